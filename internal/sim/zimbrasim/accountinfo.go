package zimbrasim

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	version    = "10.1.3_GA_0000 zimbrasim"
	defaultCOS = "e00428a1-0c00-11d9-836a-000d93afea2a"
)

func (c *call) hostname(a *account) string {
	base, err := url.Parse(c.homeURL(a))
	check(err)
	return base.Hostname()
}

func (c *call) accountAttrs(a *account) []attribute {
	status := "active"
	if a.maintenance {
		status = "maintenance"
	}
	attrs := []attribute{
		{"zimbraId", a.id},
		{"zimbraMailHost", c.hostname(a)},
		{"displayName", a.DisplayName},
		{"mail", a.Address},
		{"zimbraAccountStatus", status},
		{"zimbraMailQuota", strconv.FormatInt(a.Quota, 10)},
		{"zimbraContactMaxNumEntries", strconv.Itoa(a.ContactLimit)},
		{"zimbraMtaMaxMessageSize", strconv.FormatInt(c.options.MessageLimit, 10)},
		{"zimbraFileUploadMaxSize", strconv.FormatInt(c.options.UploadLimit, 10)},
		{"zimbraPrefTimeZoneId", accountZoneID},
	}
	for _, setting := range classOfService {
		attrs = append(attrs, attribute{setting.name, a.settings[setting.name]})
	}
	for _, alias := range a.Aliases {
		attrs = append(attrs, attribute{"zimbraMailAlias", alias})
	}
	return attrs
}

// addAttrs writes the attributes that have a value: all, or those of a comma-separated list.
func addAttrs(parent *element, tag, key string, attrs []attribute, only string) {
	for _, a := range attrs {
		if a.value != "" && (only == "" || slices.Contains(strings.Split(only, ","), a.name)) {
			parent.addNew(tag, key, a.name).setText(a.value)
		}
	}
}

func (c *call) addServiceURLs(response *element, a *account) {
	public := cmp.Or(c.options.PublicURL, c.homeURL(a))
	response.addText("name", a.Address)
	response.addText("soapURL", public+"/service/soap/")
	response.addText("publicURL", public)
}

func (c *call) getInfo(request, response *element) {
	if c.foreign() && !c.token.admin {
		throw(denied("can not access account"))
	}
	owner := c.box.owner
	response.set("attSizeLimit", c.options.MessageLimit).set("docSizeLimit", c.options.UploadLimit)
	response.addText("version", version)
	response.addText("id", owner.id)
	response.addText("lifetime", strconv.FormatInt(c.token.expires.Sub(c.now()).Milliseconds(), 10))
	response.addNew("cos", "id", defaultCOS, "name", "default")
	c.addServiceURLs(response, owner)
	sections := strings.Split(cmp.Or(request.get("sections"), "mbox,attrs,prefs"), ",")
	if slices.Contains(sections, "mbox") {
		response.addText("rest", c.homeURL(owner)+"/home/"+owner.Address)
		response.addText("used", strconv.FormatInt(c.box.used, 10))
	}
	for _, section := range []string{"attrs", "prefs"} {
		if slices.Contains(sections, section) {
			attrs := slices.DeleteFunc(c.accountAttrs(owner), func(a attribute) bool { return infoSection(a.name) != section })
			addAttrs(response.addNew(section), strings.TrimSuffix(section, "s"), "name", attrs, "")
		}
	}
}

// getPublicAccountInfo answers any user, and hides that an account is missing.
func (c *call) getPublicAccountInfo(request, response *element) {
	a := c.selectAccount(request.needChild("account"))
	if a == nil {
		throw(denied("can not access account"))
	}
	c.addServiceURLs(response, a)
	addAttrs(response, "attr", "name", c.accountAttrs(a), "zimbraId,zimbraMailHost,displayName")
}

func (c *call) getAccountInfo(request, response *element) {
	a := c.needAccount(request.needChild("account"))
	response.addText("name", a.Address)
	addAttrs(response, "a", "n", c.accountAttrs(a), "zimbraId,zimbraMailHost")
	response.addNew("cos", "id", defaultCOS, "name", "default")
	response.addText("soapURL", c.homeURL(a)+"/service/soap/")
	response.addText("adminSoapURL", c.homeURL(a)+adminPath+"/")
	response.addText("publicMailURL", cmp.Or(c.options.PublicURL, c.homeURL(a)))
}

func (c *call) addAccountEntry(response *element, a *account, only string) {
	addAttrs(response.addNew("account", "id", a.id, "name", a.Address), "a", "n", c.accountAttrs(a), only)
}

func (c *call) getAccount(request, response *element) {
	c.addAccountEntry(response, c.needAccount(request.needChild("account")), request.get("attrs"))
}

func (c *call) createAccount(request, response *element) {
	described := Account{Address: request.need("name"), Password: request.get("password")}
	switch {
	case !strings.Contains(described.Address, "@"):
		throw(invalid("must be valid email address: %s", described.Address))
	case c.account(described.Address) != nil || c.group(described.Address) != nil:
		throw(fault("account.ACCOUNT_EXISTS", "email address already exists: %s", described.Address))
	}
	c.needDomain(domainOf(described.Address))
	for _, a := range request.all("a") {
		switch a.get("n") {
		case "displayName":
			described.DisplayName = a.text()
		case "zimbraMailQuota":
			described.Quota, _ = strconv.ParseInt(a.text(), 10, 64)
		}
	}
	c.addAccountEntry(response, c.addAccount(described), "")
}

func (c *call) needDomain(key string) *domain {
	found := c.domain(key)
	if found == nil {
		throw(fault("account.NO_SUCH_DOMAIN", "no such domain: %s", key))
	}
	return found
}

func (c *call) getDomain(request, response *element) {
	d := c.needDomain(request.needChild("domain").text())
	attrs := []attribute{{"zimbraId", d.id}, {"zimbraDomainName", d.name}, {"zimbraPreAuthKey", c.options.PreauthKey}}
	addAttrs(response.addNew("domain", "id", d.id, "name", d.name), "a", "n", attrs, request.get("attrs"))
}

// getDomainInfo answers for an unknown domain too, with the global settings.
func (c *call) getDomainInfo(request, response *element) {
	d := cmp.Or(c.domain(request.needChild("domain").text()), &domain{"globalconfig-dummy-id", "globalconfig"})
	response.addNew("domain", "id", d.id, "name", d.name)
}
