package calendar

import (
	"io"
	"slices"
	"strconv"
	"time"

	"e4l2zimbra/mapping/contentline"
)

// component is a VEVENT or a VTODO.
type component struct {
	*details
	start, end moment
	rule       string
	// ruleForXML differs where Zimbra would lower the rule's count.
	ruleForXML string
	deleted    []moment
	replaces   moment // the original start of a changed occurrence
	// inZimbra is set where Zimbra needs other times to show the same.
	inZimbra *component
}

// details is all of a component but its times. The parts of a series share it.
type details struct {
	subject, location string
	categories        []string
	class             keyword
	priority          int
	created, modified time.Time
	sequence          int
	alarm             *alarm
	content
	people

	busy      busyStatus
	cancelled bool
	progress  *progress // of a task

	bodyStats
}

// keyword is a value as iCalendar and as Zimbra's XML spell it.
type keyword struct{ ical, zimbra string }

// alarm rings at a time, or else some minutes before the start.
type alarm struct {
	at      time.Time
	minutes int64
}

// form is what differs between the writings of a component.
type form struct {
	uid, stamp string
	forZimbra  bool
	// link writes the reference to a file that is not in the same message.
	link func(out *contentline.Writer, file int)
}

func param(name, value string) contentline.Param { return contentline.Param{Name: name, Value: value} }

// writeCalendar writes the zones that the components use, and then the content.
// The method is PUBLISH, which asks no client to answer or to send anything.
func writeCalendar(w io.Writer, components []component, content func(*contentline.Writer)) error {
	out := contentline.NewWriter(w)
	out.Begin("VCALENDAR")
	out.Raw("VERSION", "2.0")
	out.Raw("PRODID", "-//e4l2zimbra//EN")
	out.Raw("METHOD", method)
	since := 1970
	for _, c := range components {
		for _, m := range c.zoned() {
			since = min(since, m.wall.Year()-1)
		}
	}
	for _, zone := range zonesOf(components...) {
		zone.write(out, since)
	}
	content(out)
	out.End("VCALENDAR")
	return out.Flush()
}

// zoned gives the component's times that name a zone.
func (c component) zoned() []moment {
	return slices.DeleteFunc([]moment{c.start, c.end, c.replaces}, func(m moment) bool { return m.zone.id == "" })
}

func zonesOf(components ...component) (zones []vtimezone) {
	for _, c := range components {
		for _, m := range c.zoned() {
			if !slices.Contains(zones, m.zone) {
				zones = append(zones, m.zone)
			}
		}
	}
	return zones
}

func (c component) write(out *contentline.Writer, form form) {
	kind, end := "VEVENT", "DTEND"
	if c.progress != nil {
		kind, end = "VTODO", "DUE"
	}
	out.Begin(kind)
	out.Text("UID", form.uid)
	c.replaces.write(out, "RECURRENCE-ID")
	out.Raw("DTSTAMP", c.modified.Format(utcLayout))
	moment{wall: c.created}.write(out, "CREATED")
	out.Raw("SEQUENCE", strconv.Itoa(c.sequence))
	c.start.write(out, "DTSTART")
	c.end.write(out, end)
	if rule := c.rule; rule != "" {
		if form.forZimbra {
			rule = withoutWeekStart(rule)
		}
		out.Raw("RRULE", rule)
	}
	for _, deleted := range c.deleted {
		deleted.write(out, "EXDATE")
	}
	c.writeContent(out, form)
	if form.forZimbra && !c.replaces.wall.IsZero() && len(c.files) > 0 {
		// Zimbra looks for files only in the series' message. This one byte, which it
		// shows nowhere, has it keep an exception's too (Invite.addIcalendarAttach).
		out.Raw("ATTACH", "AA==", param("ENCODING", "BASE64"), param("VALUE", "BINARY"))
	}
	if c.progress != nil {
		c.progress.write(out)
	} else {
		c.writeStatus(out, form)
	}
	c.people.write(out)
	if form.stamp != "" {
		out.Text(StampProperty, form.stamp)
	}
	c.alarm.write(out)
	out.End(kind)
}

func (d *details) writeContent(out *contentline.Writer, form form) {
	out.Text("SUMMARY", d.subject)
	if d.location != "" {
		out.Text("LOCATION", d.location)
	}
	if d.text.Write != nil {
		out.StreamText("DESCRIPTION", d.text.Write)
	}
	if d.html.Write != nil {
		out.StreamText("X-ALT-DESC", d.html.Write, param("FMTTYPE", "text/html"))
	}
	if len(d.categories) > 0 {
		out.List("CATEGORIES", d.categories)
	}
	out.Raw("CLASS", d.class.ical)
	out.Raw("PRIORITY", strconv.Itoa(d.priority))
	if form.link != nil {
		for _, file := range d.files {
			form.link(out, file)
		}
	}
}

const busyProperty = "X-MICROSOFT-CDO-BUSYSTATUS"

// statusInZimbra is never CANCELLED, which Zimbra takes for an order to delete (Invite.isCancel).
func (d *details) statusInZimbra() keyword {
	if d.cancelled {
		return keyword{"TENTATIVE", "TENT"}
	}
	return keyword{"CONFIRMED", "CONF"}
}

func (d *details) writeStatus(out *contentline.Writer, form form) {
	status := d.statusInZimbra().ical
	if d.cancelled && !form.forZimbra {
		status = "CANCELLED"
	}
	out.Raw("STATUS", status)
	out.Raw("TRANSP", d.busy.transparency)
	out.Raw(busyProperty, d.busy.outlook)
	out.Raw("X-MICROSOFT-CDO-INTENDEDSTATUS", d.busy.intended)
}

// write makes a DISPLAY alarm, the one kind that mails nobody.
func (a *alarm) write(out *contentline.Writer) {
	if a == nil {
		return
	}
	out.Begin("VALARM")
	out.Raw("ACTION", "DISPLAY")
	out.Text("DESCRIPTION", "Reminder")
	switch {
	case !a.at.IsZero():
		out.Raw("TRIGGER", a.at.Format(utcLayout), param("VALUE", "DATE-TIME"))
	case a.minutes < 0:
		out.Raw("TRIGGER", "PT"+strconv.FormatInt(-a.minutes, 10)+"M")
	default:
		out.Raw("TRIGGER", "-PT"+strconv.FormatInt(a.minutes, 10)+"M")
	}
	out.End("VALARM")
}
