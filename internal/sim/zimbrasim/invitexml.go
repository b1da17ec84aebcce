package zimbrasim

import (
	"strings"
	"time"
)

func encodeZone(z *zone) *element {
	e := newElement("tz", "id", z.id, "stdoff", int(z.standard.offset.Minutes())).setSome("stdname", z.standard.name)
	if z.hasDaylight() {
		e.set("dayoff", int(z.daylight.offset.Minutes())).setSome("dayname", z.daylight.name)
		e.add(encodeObservance("standard", z.standard), encodeObservance("daylight", z.daylight))
	}
	return e
}

func encodeObservance(name string, o observance) *element {
	e := newElement(name, "mon", o.month, "hour", int(o.clock/time.Hour), "min", int(o.clock%time.Hour/time.Minute), "sec", 0)
	if o.week == 0 {
		return e.set("mday", o.day)
	}
	return e.set("week", o.week).set("wkday", o.weekday+1)
}

func encodeMoment(name string, m moment) *element {
	return newElement(name, "d", m.String()).setSome("tz", m.tzid())
}

func encodePerson(name string, a Attendee) *element {
	return newElement(name, "a", a.Address, "url", a.Address).setSome("d", a.Name).
		setSome("role", a.Role).setSome("ptst", a.PartStat).setSome("cutype", a.UserType).setSome("rsvp", a.RSVP)
}

func encodeAlarm(a alarm) *element {
	e := newElement("alarm", "action", a.action)
	trigger := e.addNew("trigger")
	if a.absolute.exists() {
		trigger.add(encodeMoment("abs", a.absolute))
	} else {
		trigger.addNew("rel").setSome("neg", a.offset < 0).setSome("related", a.related).
			set("m", int(a.offset.Abs()/time.Minute)).setSome("s", int(a.offset.Abs()%time.Minute/time.Second))
	}
	e.addText("desc", a.description)
	return e
}

func encodeRecurrence(inv *invite) *element {
	recur := newElement("recur")
	e := recur.addNew("add").addNew("rule", "freq", frequencies.code(inv.rule.frequency))
	for _, part := range ruleParts {
		_, rest, present := strings.Cut(inv.rule.String(), ";"+part.name+"=")
		value, _, _ := strings.Cut(rest, ";")
		switch {
		case !present:
		case part.attribute != "":
			e.addNew(part.element, part.attribute, value)
		default:
			days := e.addNew(part.element)
			for _, day := range inv.rule.days {
				days.addNew("wkday", "day", weekdayNames[day.weekday]).setSome("ordwk", day.ordinal)
			}
		}
	}
	if len(inv.excluded) > 0 {
		exclude := recur.addNew("exclude")
		for _, m := range inv.excluded {
			exclude.addNew("dates").setSome("tz", m.tzid()).addNew("dtval").addNew("s", "d", m.String())
		}
	}
	return recur
}

// setSummary writes what a component, a search hit and an exceptional instance all have.
func setSummary(e *element, inv *invite) {
	e.set("name", inv.name).set("loc", inv.location).set("compNum", 0).set("status", inv.status).set("class", inv.class)
	e.setSome("priority", inv.priority).setSome("percentComplete", inv.percent).setSome("allDay", inv.allDay).setSome("isOrg", inv.isOrganizer)
	if !inv.task {
		e.set("fb", inv.freeBusy).set("fba", inv.actualFreeBusy()).set("transp", inv.transparency)
	}
	for _, category := range inv.categories {
		e.addText("category", category)
	}
	e.addSome("fr", inv.fragment)
}

func (c *call) encodeComponent(it *item, inv *invite) *element {
	e := newElement("comp", "method", inv.method, "rsvp", inv.rsvp, "url", inv.url, "uid", inv.uid, "x_uid", inv.uid,
		"seq", inv.sequence, "d", inv.stamp, "calItemId", c.formatID(it.id), "ciFolder", c.formatID(it.parent.id))
	e.setSome("noBlob", !inv.needsMessage())
	if !inv.task {
		e.set("apptId", c.formatID(it.id))
	}
	if inv.completed.exists() {
		e.set("completed", inv.completed.zulu())
	}
	setSummary(e, inv)
	for _, comment := range inv.comments {
		e.addText("comment", comment)
	}
	for _, a := range inv.attendees {
		e.add(encodePerson("at", a))
	}
	for _, a := range inv.alarms {
		e.add(encodeAlarm(a))
	}
	for _, x := range inv.xprops {
		e.addNew("xprop", "name", x.name, "value", x.value)
	}
	e.addSome("desc", inv.description)
	e.addSome("descHtml", inv.html)
	if inv.organizer != nil {
		e.add(encodePerson("or", *inv.organizer))
	}
	addTimes(e, inv)
	return e
}

func addTimes(e *element, inv *invite) {
	if inv.rule != nil {
		e.add(encodeRecurrence(inv))
	}
	if id := inv.recurrenceID; id.exists() {
		e.set("ex", true).set("ridZ", id.zulu()).add(encodeMoment("exceptId", id))
	}
	add := func(name string, m moment) {
		switch {
		case !m.exists():
		case !inv.allDay:
			e.add(encodeMoment(name, m).set("u", m.millis()))
		case name == "e" && !inv.task:
			e.addNew(name, "d", m.add(-oneDay).wall.Format(dateLayout))
		default:
			e.addNew(name, "d", m.wall.Format(dateLayout))
		}
	}
	add("s", inv.start)
	add("e", inv.end)
}

func formatRecurrenceID(m moment) string {
	switch {
	case m.dateOnly:
		return "VALUE=DATE:" + m.String()
	case m.tzid() != "":
		return "TZID=" + m.tzid() + ":" + m.String()
	}
	return m.String()
}
