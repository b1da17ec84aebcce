package zimbrasim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// readInvite reads the <m> of a <default>, <except> or <cancel>, in any of its forms.
func (c *call) readInvite(m *element, task bool) (*invite, []*upload) {
	var inv *invite
	var calendar string
	if e := m.child("inv"); e != nil {
		inv = c.readInv(e, task)
		calendar = formatICalendar(inv)
	}
	raw, used := c.mimeOf(m, calendar)
	root := parseMIME(raw)
	described := inv != nil
	if !described {
		inv = c.inviteIn(root)
	}
	if described && m.child("content") == nil && m.get("aid") == "" {
		inv.fragment = cmp.Or(fragment(root.firstText("text/plain")), inv.fragment)
	}
	if described || inv.hasLongDescription() {
		inv.description = cmp.Or(root.firstText("text/plain"), inv.description)
		inv.html = cmp.Or(root.firstText("text/html"), inv.html)
	}
	inv.content = raw
	return inv, used
}

// keepMessages keeps the invites' messages from the first on that has attachments
// or a long description. Only the first invite's message is searched for
// attachments, and an exception that finds no message kept discards all later
// ones (CalendarItem.processNewInviteExceptions).
func (c *call) keepMessages(invites ...*invite) {
	invites[0].hasAttachments = len(parseMIME(invites[0].content).attachments()) > 0
	from := slices.IndexFunc(invites, (*invite).needsMessage)
	for i, inv := range invites {
		if from >= 0 && from <= min(i, 1) {
			inv.content = c.blobs.keep(inv.content)
			continue
		}
		inv.content = blob{}
		if inv.hasLongDescription() {
			inv.description, inv.html = "", ""
		}
	}
}

func (c *call) inviteIn(root *part) *invite {
	p := root.invitation()
	if p == nil {
		throw(systemFailure("SetCalendarItem could not build an iCalendar object"))
	}
	text, _ := p.text(maxICalendarText)
	return c.readICalendar(text)
}

func (c *call) readInvites(request *element, task bool) (invites []*invite, used []*upload) {
	for _, e := range slices.Concat(request.all("default"), request.all("except"), request.all("cancel")) {
		inv, uploads := c.readInvite(e.needChild("m"), task)
		if e.name == "cancel" && e.child("m").child("inv").child("comp") != nil {
			inv.method = "CANCEL"
			inv.status = "CANC"
			inv.name = "Cancelled: " + inv.name
			inv.stamp = 0
		}
		if e.name == "except" && !inv.recurrenceID.exists() {
			throw(systemFailure("java.lang.NullPointerException: an exception has no recurrence id"))
		}
		inv.uid, inv.partStat = cmp.Or(inv.uid, newUUID()), cmp.Or(partStats.read(e, "ptst"), "NE")
		inv.sanitize(c.box.owner)
		invites, used = append(invites, inv), append(used, uploads...)
	}
	if invites == nil {
		throw(invalid("No default/except/cancel specified"))
	}
	c.keepMessages(invites...)
	return invites, used
}

// setCalendarItem ignores the request's guard and the invites' sequence numbers.
func setCalendarItem(k kind) func(c *call, request, response *element) {
	return func(c *call, request, response *element) {
		defaultFolder := map[kind]int{appointmentKind: calendarID, taskKind: tasksID}[k]
		to := c.newItemFolder(cmp.Or(request.get("l"), strconv.Itoa(defaultFolder)))
		invites, used := c.readInvites(request, k == taskKind)
		replies := readReplies(request.child("replies"))
		silent := request.is("noNextAlarm")
		nextAlarm := request.number("nextAlarm", 0)
		id, revised := 0, len(invites) > 1 || c.box.byUID[collationKey(invites[0].uid)] != nil
		if it := c.putCalendarItem(invites, to, parseFlags(request.get("f")), c.tagsOf(request)); it != nil {
			id = it.id
			if request.child("replies") != nil {
				it.calendar.replies = replies
			} else {
				it.calendar.replies = slices.DeleteFunc(slices.Clone(it.calendar.replies), func(r Reply) bool { return r.Occurrence != "" })
			}
			if silent {
				it.calendar.alarm = nil
			} else {
				c.keepAlarm(it.calendar, nextAlarm)
			}
			it.calendar.unsaved = request.child("replies") == nil && !it.calendar.savesExceptions()
			it.calendar.cachedUntil = len(c.box.items) + cachedItems
			// Zimbra looks for a remaining instance only from 1970 on.
			if main := it.calendar.main(); revised && main.start.exists() && len(it.calendar.instances(window{0, allTime.end})) == 0 {
				c.box.remove(it)
			}
		}
		c.consume(used...)
		response.set("calItemId", c.formatID(id))
		if !invites[0].task {
			response.set("apptId", c.formatID(id))
		}
		for _, inv := range invites {
			if inv.recurrenceID.exists() {
				response.addNew("except", "id", c.formatID(inv.id), "recurId", formatRecurrenceID(inv.recurrenceID))
			} else {
				response.addNew("default", "id", c.formatID(inv.id))
			}
		}
	}
}

func readReplies(list *element) (replies []Reply) {
	for _, e := range list.all("reply") {
		e.need("d")
		reply := Reply{Address: e.need("at"), PartStat: partStats.read(e, "ptst"), Sequence: e.count("seq", 0), Time: time.UnixMilli(e.number("d", 0))}
		reply.Occurrence, reply.zone = e.get("recurId"), e.get("tz")
		replies = append(replies, reply)
	}
	return replies
}

// keepAlarm goes on from the alarm that was pending, else from the one asked for, else from now.
func (c *call) keepAlarm(ci *calendarItem, asked int64) {
	if ci.alarm != nil {
		asked = ci.alarm.at
	}
	ci.scheduleAlarm(cmp.Or(max(asked, 0), c.now().UnixMilli()), c.now())
}

// putCalendarItem replaces and moves whatever item has the UID. It gives nil if nothing is stored.
func (c *call) putCalendarItem(invites []*invite, to *folder, f flags, tags []*tag) *item {
	first := invites[0]
	it := c.box.byUID[collationKey(first.uid)]
	for _, inv := range invites {
		inv.checkOrganizer(first)
		if it != nil && it.calendar.inviteFor(inv.recurrenceID) != nil {
			inv.id = it.calendar.inviteFor(inv.recurrenceID).id
		} else if inv.id == 0 {
			inv.id = c.box.nextID()
		}
		if slices.ContainsFunc(inv.alarms, func(a alarm) bool { return a.action == "EMAIL" }) {
			c.box.sent++
		}
	}
	f &^= computedFlags | folderFlags | flagBit('u')
	if it == nil {
		return c.createCalendarItem(&item{parent: to, flags: f, tags: tags}, invites)
	}
	c.needRights(it.parent, "w")
	first.checkOrganizer(it.calendar.main())
	if first.isCancel() && !first.recurrenceID.exists() {
		c.box.move(it, c.box.folder(trashID))
		return it
	}
	c.replaceInvites(it, invites)
	c.box.alter(it, func() { it.parent, it.flags, it.tags = to, f|it.flags&computedFlags, tags })
	return it
}

func sizeAndFlags(invites []*invite) (size int64, f flags) {
	for _, inv := range invites {
		size, f = size+inv.content.size, f|inv.flags()
	}
	return size, f
}

func (c *call) createCalendarItem(it *item, invites []*invite) *item {
	first := invites[0]
	switch {
	case first.method != "PUBLISH" && first.method != "REQUEST":
		return nil
	case len(first.own(allTime)) == 0:
		throw(fault("service.FORBIDDEN", "forbidden: Recurring series has effectively zero instances"))
	case !fitsColumn(first.uid, maxNameLength):
		throw(systemFailure("writing invite to calendar item table: UID=%s", first.uid))
	}
	it.kind = appointmentKind
	if first.task {
		it.kind = taskKind
	}
	size, computed := sizeAndFlags(invites)
	it.size = size
	it.flags |= computed
	it.date = c.now().Unix()
	it.calendar = &calendarItem{uid: first.uid}
	it.calendar.setInvites(invites)
	c.box.insert(it)
	c.box.byUID[collationKey(first.uid)] = it
	return it
}

func (c *call) replaceInvites(it *item, invites []*invite) {
	size, computed := sizeAndFlags(invites)
	c.box.checkRoom(size - it.size)
	c.box.alter(it, func() { it.size, it.flags, it.date = size, it.flags&^computedFlags|computed, c.now().Unix() })
	it.calendar.setInvites(invites)
	c.box.touchContent(it)
}

// acceptInvitation is what AddMsg does without noICal: the mail, however old, changes the calendar.
func (c *call) acceptInvitation(mail *item, root *part) {
	// A broken invitation does not fail the mail.
	_ = catch(func() {
		inv := c.inviteIn(root)
		inv.id, inv.partStat = mail.id, "NE"
		inv.alarms = []alarm{{action: "DISPLAY", offset: -5 * time.Minute, related: "START"}}
		inv.sanitize(c.box.owner)
		if inv.method != "REQUEST" && !inv.isCancel() || inv.recurrenceID.exists() {
			return
		}
		if it := c.putCalendarItem([]*invite{inv}, c.box.folder(calendarID), 0, nil); it != nil {
			c.keepAlarm(it.calendar, 0)
		}
	})
}

// inviteNamed reads "item-invite". It gives nil for any other id.
func (c *call) inviteNamed(id, rights string) (*item, *invite) {
	itemID, inviteID, found := strings.Cut(strings.TrimPrefix(id, c.box.owner.id+":"), "-")
	if !found || itemID == "" {
		return nil, nil
	}
	it := c.needItem(itemID, calendarKinds, rights)
	at := slices.IndexFunc(it.calendar.invites, func(inv *invite) bool { return inv.id == c.parseID(inviteID) })
	if at < 0 {
		throw(fault("mail.INVITE_OUT_OF_DATE", "The specified Invite is out of date (has been updated): %s", id))
	}
	return it, it.calendar.invites[at]
}

// modifyCalendarItem keeps nothing of the old invite but its UID, and mails those that <m> names.
func (c *call) modifyCalendarItem(request, response *element) {
	it, old := c.inviteNamed(request.need("id"), "w")
	if old == nil {
		it = c.needItem(request.get("id"), calendarKinds, "w")
		old = it.calendar.main()
	}
	m := request.needChild("m")
	m.needChild("inv")
	inv, used := c.readInvite(m, old.task)
	c.keepMessages(inv)
	inv.id = old.id
	inv.uid = old.uid
	inv.sequence = old.sequence + 1
	inv.recurrenceID = old.recurrenceID
	inv.partStat = old.partStat
	inv.sanitize(c.box.owner)
	invites := slices.Clone(it.calendar.invites)
	invites[slices.Index(invites, old)] = inv
	if !old.recurrenceID.exists() && inv.rule == nil {
		invites = []*invite{inv}
	}
	c.box.nextID() // Zimbra draws one for the new invite, and then keeps the old
	c.replaceInvites(it, invites)
	c.keepAlarm(it.calendar, 0)
	it.calendar.unsaved = false
	c.consume(used...)
	if m.child("e") != nil {
		c.box.sent++
	}
	response.set("calItemId", c.formatID(it.id)).set("invId", c.inviteID(it, inv)).set("rev", it.rev).set("ms", it.modified)
	if !inv.task {
		response.set("apptId", c.formatID(it.id))
	}
}

func (c *call) dismissAlarms(request, response *element) {
	for _, e := range request.children {
		id := c.parseID(e.need("id"))
		e.need("dismissedAt")
		result := response.addNew(e.name, "calItemId", c.formatID(id))
		if it := c.box.find(id, calendarKinds); it != nil {
			c.needRights(it.parent, "w")
			it.calendar.scheduleAlarm(e.number("dismissedAt", 0)+1, c.now())
			c.box.touch(it)
			c.box.commit()
			addAlarmData(result, it.calendar)
		}
	}
}
