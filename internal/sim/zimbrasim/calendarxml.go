package zimbrasim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var calendarTags = map[kind]string{appointmentKind: "appt", taskKind: "task"}

func (c *call) inviteID(it *item, inv *invite) string {
	return c.formatID(it.id) + "-" + strconv.Itoa(inv.id)
}

// getCalendarItem finds an appointment or a task, whichever was asked for.
func (c *call) getCalendarItem(request, response *element) {
	id := request.get("id")
	if uid, byUID := request.lookup("uid"); byUID {
		found := c.box.byUID[collationKey(uid)]
		if found == nil {
			throw(fault("mail.NO_SUCH_CALITEM", "no such appointment or task: %s", uid).arg("uid", "STR", uid))
		}
		id = strconv.Itoa(found.id)
	}
	it, sync := c.needItem(id, calendarKinds, "r"), request.is("sync")
	ci := it.calendar
	e := c.encodeItem(calendarTags[it.kind], it, sync).set("uid", ci.uid).setSome("orphan", ci.main().recurrenceID.exists())
	if ci.alarm != nil {
		e.set("nextAlarm", ci.alarm.at)
	}
	for _, inv := range ci.invites {
		if !request.boolean("includeInvites", true) {
			break
		}
		described := c.encodeInv(it, inv).set("id", inv.id).set("seq", inv.sequence).set("compNum", 0)
		if inv.recurrenceID.exists() {
			described.set("recurId", formatRecurrenceID(inv.recurrenceID))
		}
		if request.is("includeContent") && inv.content.size > 0 && !c.mustHide(it, inv) {
			partView{allText: true, hideCalendar: true, limit: maxInlineText}.add(described, parseMIME(inv.content))
		}
		e.add(described)
	}
	addReplies(e, ci)
	addSections(e, it, sync)
	response.add(e)
}

func (c *call) encodeInv(it *item, inv *invite) *element {
	e := newElement("inv", "type", calendarTags[it.kind])
	for _, z := range it.calendar.zones {
		e.add(encodeZone(z))
	}
	component := c.encodeComponent(it, inv)
	if c.mustHide(it, inv) {
		keepPublicParts(component)
	}
	return e.add(component)
}

// mustHide reports whether an invite is private, and the caller a grantee who may not see that.
func (c *call) mustHide(it *item, inv *invite) bool {
	return inv.class != "PUB" && c.foreign() && !c.may(it.parent, "p")
}

// publicParts are the attributes and children that any grantee sees of a private component.
var publicParts = strings.Fields(`method compNum rsvp uid x_uid seq d calItemId apptId ciFolder status class
	isOrg allDay ex ridZ s e exceptId recur`)

func keepPublicParts(component *element) {
	component.attrs = slices.DeleteFunc(component.attrs, func(a attribute) bool { return !slices.Contains(publicParts, a.name) })
	component.children = slices.DeleteFunc(component.children, func(e *element) bool { return !slices.Contains(publicParts, e.name) })
}

func addReplies(parent *element, ci *calendarItem) {
	if len(ci.replies) == 0 {
		return
	}
	list := parent.addNew("replies")
	for _, r := range ci.replies {
		e := list.addNew("reply", "at", r.Address, "seq", r.Sequence, "d", r.Time.UnixMilli(), "rangeType", -1).setSome("ptst", r.PartStat)
		if r.Occurrence != "" {
			e.set("rangeType", 1).set("recurId", r.Occurrence).setSome("tz", r.zone)
			e.set("ridZ", parseMoment(r.Occurrence, ci.main().start.zone).zulu())
		}
	}
}

func (c *call) encodeInviteAsMessage(it *item, inv *invite, asked *element) *element {
	e := c.encodeItem("m", it, true).set("id", c.inviteID(it, inv))
	addSections(e, it, true)
	described := c.encodeInv(it, inv)
	addReplies(described, it.calendar)
	e.add(described)
	if inv.content.size > 0 {
		root := parseMIME(inv.content)
		addEnvelope(e, root.header)
		addContent(e, root, asked, true)
	}
	return e
}

func addAlarmData(parent *element, ci *calendarItem) {
	if a := ci.alarm; a != nil {
		parent.addNew("alarmData", "nextAlarm", a.at, "alarmInstStart", a.start.millis(), "invId", a.id,
			"compNum", 0, "name", a.name, "loc", a.location).add(encodeAlarm(a.alarm))
	}
}

// encodeCalendarHit shows, without a window, an appointment's first instance and all of a task's.
func (c *call) encodeCalendarHit(it *item, w window) *element {
	ci, main := it.calendar, it.calendar.main()
	switch {
	case w != noWindow:
	case it.kind == taskKind:
		w = allTime
	case ci.hasNothingAtStart():
		return nil
	default:
		w = window{ci.recorded.start, ci.recorded.start + 1}
	}
	instances := ci.instances(w)
	if len(c.box.items) > ci.cachedUntil {
		instances = ci.fromDatabase().instances(w)
	}
	if len(instances) == 0 {
		return nil
	}
	e := c.encodeItem(calendarTags[it.kind], it, true).set("uid", ci.uid).set("x_uid", main.uid).set("cm", true)
	e.setSome("hasEx", len(ci.invites) > 1)
	c.setHitSummary(e, it, main.single())
	for _, in := range instances {
		e.add(c.encodeInstance(it, in))
	}
	addAlarmData(e, ci)
	return e
}

func (c *call) setHitSummary(e *element, it *item, in instance) {
	if in.organizer != nil {
		e.add(encodePerson("or", *in.organizer))
	}
	setSummary(e, in.invite)
	e.set("invId", c.inviteID(it, in.invite)).set("ptst", in.partStat).set("isOrg", in.isOrganizer)
	e.setSome("recur", in.rule != nil).setSome("otherAtt", len(in.attendees) > 0).setSome("alarm", len(in.alarms) > 0)
	if it.kind == taskKind {
		return
	}
	e.set("dur", in.end.millis()-in.start.millis()).set("allDay", in.allDay).set("alarm", len(in.alarms) > 0)
	e.set("draft", false).set("neverSent", false)
	if in.allDay && in.start.exists() {
		e.set("tzo", offsetOf(in.start).Milliseconds())
	}
}

func offsetOf(m moment) time.Duration { return m.zone.offsetAt(m.instant()) }

// encodeInstance has only what differs from the hit, except for an exception.
func (c *call) encodeInstance(it *item, in instance) *element {
	e, first := newElement("inst"), it.calendar.main().single()
	if in.start.exists() {
		e.set("s", in.start.millis()).set("ridZ", cmp.Or(in.recurrenceID, in.start).zulu())
		if in.allDay && (it.kind == taskKind || offsetOf(in.start) != offsetOf(cmp.Or(first.start, in.start))) {
			e.set("tzo", offsetOf(in.start).Milliseconds())
		}
	}
	switch length := in.end.millis() - in.start.millis(); {
	case in.task && in.end.exists():
		e.set("dueDate", in.end.millis())
		if in.allDay {
			e.set("tzoDue", offsetOf(in.end).Milliseconds())
		}
	case length != first.end.millis()-first.start.millis():
		e.set("dur", length)
	}
	if in.recurrenceID.exists() {
		c.setHitSummary(e, it, in)
		e.set("ex", true).set("recur", false)
	}
	return e
}
