package zimbrasim

import (
	"strconv"
	"strings"
)

// access says what a request needs, and so which locks its handler runs under.
type access int

const (
	logsIn access = iota // needs no token
	reads
	writes
	stores // writes an item, at Options.MessageCost
	stages // likewise, but parses first and takes the locks itself
)

type handler struct {
	access access
	serve  func(c *call, request, response *element)
}

var handlers = map[string]map[string]handler{
	accountNS: {
		"AuthRequest":                {logsIn, (*call).userAuth},
		"GetInfoRequest":             {reads, (*call).getInfo},
		"GetAccountInfoRequest":      {reads, (*call).getPublicAccountInfo},
		"GetDistributionListRequest": {reads, (*call).getPublicDistributionList},

		"GetDistributionListMembersRequest": {reads, (*call).getDistributionListMembers},
	},
	adminNS: {
		"AuthRequest":                {logsIn, (*call).adminAuth},
		"GetAllDomainsRequest":       {reads, (*call).getAllDomains},
		"GetConfigRequest":           {reads, (*call).getConfig},
		"DelegateAuthRequest":        {reads, (*call).delegateAuth},
		"GetAccountInfoRequest":      {reads, (*call).getAccountInfo},
		"GetAccountRequest":          {reads, (*call).getAccount},
		"GetDomainRequest":           {reads, (*call).getDomain},
		"GetDomainInfoRequest":       {logsIn, (*call).getDomainInfo},
		"GetDistributionListRequest": {reads, (*call).getDistributionList},
		"CreateAccountRequest":       {writes, (*call).createAccount},
	},
	mailNS: {
		"NoOpRequest":              {reads, func(*call, *element, *element) {}},
		"GetFolderRequest":         {reads, (*call).getFolder},
		"CreateFolderRequest":      {writes, (*call).createFolder},
		"CreateMountpointRequest":  {writes, (*call).createMountpoint},
		"FolderActionRequest":      {writes, (*call).folderAction},
		"GetTagRequest":            {reads, (*call).getTag},
		"CreateTagRequest":         {writes, (*call).createTag},
		"TagActionRequest":         {writes, (*call).tagAction},
		"AddMsgRequest":            {stages, (*call).addMsg},
		"GetMsgRequest":            {reads, (*call).getMsg},
		"GetMsgMetadataRequest":    {reads, (*call).getMsgMetadata},
		"SaveDraftRequest":         {writes, (*call).saveDraft},
		"ItemActionRequest":        {writes, actionOn(anyKind)},
		"MsgActionRequest":         {writes, actionOn(messageKind)},
		"ContactActionRequest":     {writes, actionOn(contactKind)},
		"GetCustomMetadataRequest": {reads, (*call).getCustomMetadata},
		"SetCustomMetadataRequest": {writes, (*call).setCustomMetadata},
		"SearchRequest":            {reads, (*call).search},
		"CreateContactRequest":     {stores, (*call).createContact},
		"ModifyContactRequest":     {stores, (*call).modifyContact},
		"GetContactsRequest":       {reads, (*call).getContacts},

		"SetAppointmentRequest":           {stores, setCalendarItem(appointmentKind)},
		"SetTaskRequest":                  {stores, setCalendarItem(taskKind)},
		"GetAppointmentRequest":           {reads, (*call).getCalendarItem},
		"GetTaskRequest":                  {reads, (*call).getCalendarItem},
		"ModifyAppointmentRequest":        {writes, (*call).modifyCalendarItem},
		"ModifyTaskRequest":               {writes, (*call).modifyCalendarItem},
		"DismissCalendarItemAlarmRequest": {writes, (*call).dismissAlarms},
	},
}

// dispatch works on a copy of the call, as a request may lead to another mailbox.
func (c call) dispatch(request *element) *element {
	h, known := handlers[request.space][request.name]
	if !known || request.space == adminNS && !c.adminPort {
		throw(unknownDocument(request))
	}
	c.refuseAsCarbonio(request)
	if h.access != logsIn {
		c.locked(func() { c.admit(request) })
	}
	response := newElement(strings.TrimSuffix(request.name, "Request")+"Response", "xmlns", request.space)
	serve := func() { h.serve(&c, request, response) }
	switch h.access {
	case logsIn:
		c.locked(serve)
	case reads:
		c.locked(func() { c.box.transact(serve) })
	case writes:
		c.write(0, serve)
	case stores:
		c.store(serve)
	case stages:
		serve()
	}
	return response
}

func unknownDocument(request *element) *Fault {
	return fault("service.UNKNOWN_DOCUMENT", "unknown document: %s", request.name)
}

func (c *call) admit(request *element) {
	switch {
	case c.token == nil:
		throw(fault("service.AUTH_REQUIRED", "no valid authtoken present"))
	case c.token.account.maintenance:
		throw(tokenExpired())
	case request.space == adminNS && !c.token.admin:
		throw(denied("need admin token"))
	case request.space == mailNS:
		c.followQualifiedID(request)
	}
	c.box.owner.checkAvailable()
	if request.space != adminNS && !c.atHome() {
		c.forward()
	}
}

func (a *account) checkAvailable() {
	if a.maintenance {
		throw(fault("account.MAINTENANCE_MODE", "account is in maintenance mode"))
	}
}

// followQualifiedID turns to the mailbox that the request's main id names.
func (c *call) followQualifiedID(request *element) {
	for _, e := range append([]*element{request}, request.children...) {
		for _, name := range []string{"id", "l"} {
			if owner, _, qualified := strings.Cut(e.get(name), ":"); qualified && c.account(owner) != nil {
				c.box = c.account(owner).box
				return
			}
		}
	}
}

func (c *call) foreign() bool { return c.token.account != c.box.owner }

func (c *call) formatID(id int) string {
	if c.foreign() && !c.noQualify {
		return c.box.owner.id + ":" + strconv.Itoa(id)
	}
	return strconv.Itoa(id)
}

func (c *call) parseID(text string) int {
	id, ok := c.localID(text)
	if !ok {
		throw(invalid("malformed item ID: %s", text))
	}
	return id
}

func (c *call) localID(text string) (int, bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, c.box.owner.id+":"), 10, 32)
	return int(id), err == nil
}

// guard is the <change> element of a request's context.
type guard struct {
	set         bool
	token       int
	contentOnly bool
}

func (g guard) allows(it *item) bool {
	return !g.set || it.rev <= g.token && (g.contentOnly || it.modified <= g.token)
}

// checkModified is for the requests that heed type="mod" but not type="new".
func (g guard) checkModified(items ...*item) {
	if !g.contentOnly {
		g.check(items...)
	}
}

func (g guard) check(items ...*item) {
	for _, it := range items {
		if !g.allows(it) {
			throw(conflict())
		}
	}
}
