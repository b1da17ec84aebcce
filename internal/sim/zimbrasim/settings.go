package zimbrasim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// classOfService has the settings that SetAttr can change, as Zimbra ships them.
var classOfService = []attribute{
	{"zimbraMailMessageLifetime", "0"},
	{"zimbraMailTrashLifetime", "30d"},
	{"zimbraMailSpamLifetime", "30d"},
	{"zimbraMailDumpsterLifetime", "30d"},
	{"zimbraMailPurgeUseChangeDateForTrash", "TRUE"},
	{"zimbraMailPurgeUseChangeDateForSpam", "TRUE"},
	{"zimbraShareLifetime", "0"},
	{"zimbraPublicShareLifetime", "0"},
	{"zimbraExternalShareLifetime", "0"},
	{"zimbraFileShareLifetime", "0"},
	{"zimbraFilePublicShareLifetime", "0"},
	{"zimbraFileExternalShareLifetime", "0"},
	{"zimbraFeatureMailForwardingEnabled", "TRUE"},
	{"zimbraFeatureMarkMailForwardedAsRead", "FALSE"},
	{"zimbraPrefInboxReadLifetime", "0"},
	{"zimbraPrefInboxUnreadLifetime", "0"},
	{"zimbraPrefSentLifetime", "0"},
	{"zimbraPrefTrashLifetime", "0"},
	{"zimbraPrefJunkLifetime", "0"},
	{"zimbraPrefMailForwardingAddress", ""},
	{"zimbraPrefMailSendReadReceipts", "prompt"},
}

func defaultSettings() map[string]string {
	settings := map[string]string{}
	for _, a := range classOfService {
		settings[a.name] = a.value
	}
	return settings
}

// SetAttr changes a lifetime of an account, or a setting about forwarding.
func (s *Server) SetAttr(address, name, value string) {
	s.locked(func() {
		settings := s.mustAccount(address).settings
		if _, known := settings[name]; !known {
			panic("zimbrasim: no setting " + name)
		}
		settings[name] = value
	})
}

// infoSection gives the part of GetInfo's answer that has an attribute, if any does.
func infoSection(name string) string {
	switch {
	case strings.HasPrefix(name, "zimbraPref"):
		return "prefs"
	case strings.HasPrefix(name, "zimbraMailPurge"):
		return ""
	}
	return "attrs"
}

// SetPurgePolicy gives the folder or tag with this id a disposal policy, such as "90d".
func (m *Mailbox) SetPurgePolicy(id int, lifetime string) {
	m.server.locked(func() { m.box.owner.purgePolicies[id] = lifetime })
}

func (c *call) withRetention(e *element, id int) *element {
	if lifetime := c.box.owner.purgePolicies[id]; lifetime != "" {
		policies := e.addNew("retentionPolicy")
		policies.addNew("keep")
		policies.addNew("purge").addNew("policy", "lifetime", lifetime, "type", "user")
	}
	return e
}

// markForwardedRead follows Mailbox.addMessage, which takes every added mail for a forwarded one.
func (b *mailbox) markForwardedRead(it *item, h header) {
	settings := b.owner.settings
	if settings["zimbraFeatureMarkMailForwardedAsRead"] != "TRUE" || settings["zimbraFeatureMailForwardingEnabled"] != "TRUE" ||
		settings["zimbraPrefMailForwardingAddress"] == "" {
		return
	}
	it.flags = it.flags.with('u', false)
	if settings["zimbraPrefMailSendReadReceipts"] == "always" && h.get("Disposition-Notification-To") != "" {
		b.sent++
	}
}

// refuseAsCarbonio follows Carbonio, from which tasks were removed.
func (c *call) refuseAsCarbonio(request *element) {
	switch {
	case !c.options.Carbonio:
	case strings.HasSuffix(request.name, "TaskRequest"):
		throw(unknownDocument(request))
	case request.name == "SearchRequest" && strings.Contains(request.get("types"), "task"):
		throw(fault("mail.INVALID_TYPE", "invalid item type: task"))
	}
}

func (c *call) getConfig(request, response *element) {
	global := cmp.Or(c.options.GlobalUploadLimit, c.options.UploadLimit)
	addAttrs(response, "a", "n", []attribute{{"zimbraFileUploadMaxSize", strconv.FormatInt(global, 10)}}, request.needChild("a").need("n"))
}

func (c *call) getAllDomains(_, response *element) {
	for _, key := range slices.Sorted(maps.Keys(c.domains)) {
		if d := c.domains[key]; d.name == key {
			response.addNew("domain", "id", d.id, "name", d.name)
		}
	}
}
