package zimbrasim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const foldWidth = 75

type icalWriter struct{ strings.Builder }

var escaper = strings.NewReplacer(`\`, `\\`, "\r\n", `\n`, "\n", `\n`, ",", `\,`, ";", `\;`)

// line leaves out a property without a value.
func (w *icalWriter) line(name, value string) {
	if value == "" {
		return
	}
	text := name + ":" + value
	for len(text) > foldWidth {
		cut := foldWidth - 1
		for !utf8.RuneStart(text[cut]) {
			cut--
		}
		w.WriteString(text[:cut] + "\r\n ")
		text = text[cut:]
	}
	w.WriteString(text + "\r\n")
}

func (w *icalWriter) text(name, value string) { w.line(name, escaper.Replace(value)) }

func param(name, value string) string {
	switch {
	case value == "":
		return ""
	case strings.ContainsAny(value, ",;:"):
		value = `"` + value + `"`
	}
	return ";" + name + "=" + value
}

func (w *icalWriter) moment(name string, m moment) {
	if m.dateOnly {
		name += ";VALUE=DATE"
	}
	if m.exists() {
		w.line(name+param("TZID", m.tzid()), m.String())
	}
}

func zonesOf(known []*zone, invites ...*invite) []*zone {
	for _, inv := range invites {
		for _, m := range append([]moment{inv.start, inv.end, inv.recurrenceID}, inv.excluded...) {
			if m.tzid() != "" && !slices.ContainsFunc(known, func(z *zone) bool { return z.id == m.zone.id }) {
				known = append(known, m.zone)
			}
		}
	}
	return known
}

func formatICalendar(invites ...*invite) string {
	var w icalWriter
	w.WriteString("BEGIN:VCALENDAR\r\nPRODID:Zimbra-Calendar-Provider\r\nVERSION:2.0\r\nMETHOD:PUBLISH\r\n")
	for _, z := range zonesOf(nil, invites...) {
		w.line("BEGIN", "VTIMEZONE")
		w.text("TZID", z.id)
		w.observance("STANDARD", z.standard, z.daylight)
		if z.hasDaylight() {
			w.observance("DAYLIGHT", z.daylight, z.standard)
		}
		w.line("END", "VTIMEZONE")
	}
	for _, inv := range invites {
		w.invite(inv)
	}
	w.line("END", "VCALENDAR")
	return w.String()
}

func (w *icalWriter) observance(name string, o, other observance) {
	offset := func(d time.Duration) string {
		return time.Time{}.In(time.FixedZone("", int(d.Seconds()))).Format("-0700")
	}
	w.line("BEGIN", name)
	w.line("DTSTART", date(1601, 1, 1).Add(o.clock).Format(timeLayout))
	w.line("TZOFFSETTO", offset(o.offset))
	w.line("TZOFFSETFROM", offset(other.offset))
	if o.offset != other.offset {
		r := rule{frequency: "YEARLY", months: []int{o.month}, monthDays: []int{o.day}}
		if o.week != 0 {
			r.monthDays, r.days = nil, []weekdayOfMonth{{time.Weekday(o.weekday), o.week}}
		}
		w.line("RRULE", r.String())
	}
	w.text("TZNAME", o.name)
	w.line("END", name)
}

func (w *icalWriter) invite(inv *invite) {
	component, endName := "VEVENT", "DTEND"
	if inv.task {
		component, endName = "VTODO", "DUE"
	}
	w.line("BEGIN", component)
	for _, field := range append([]attribute{
		{"UID", inv.uid}, {"SUMMARY", inv.name}, {"LOCATION", inv.location}, {"URL", inv.url},
		{"DESCRIPTION", inv.description}, {"X-ALT-DESC;FMTTYPE=text/html", inv.html},
		{"CLASS", classes.word(inv.class)}, {"PRIORITY", inv.priority}, {"PERCENT-COMPLETE", inv.percent},
		{"TRANSP", transparencies.word(inv.transparency)}, {"X-MICROSOFT-CDO-INTENDEDSTATUS", freeBusyStates.word(inv.freeBusy)},
		{"SEQUENCE", strconv.Itoa(inv.sequence)},
	}, inv.xprops...) {
		w.text(field.name, field.value)
	}
	if status := statuses.word(inv.status); strings.HasPrefix(status, "X-") {
		w.line("STATUS"+param("X-ZIMBRA-STATUS", status), "IN-PROCESS")
	} else {
		w.line("STATUS", status)
	}
	for _, category := range inv.categories {
		w.text("CATEGORIES", category)
	}
	for _, comment := range inv.comments {
		w.text("COMMENT", comment)
	}
	w.moment("DTSTAMP", momentAt(time.UnixMilli(inv.stamp), utcZone))
	w.moment("DTSTART", inv.start)
	w.moment(endName, inv.end)
	w.moment("RECURRENCE-ID", inv.recurrenceID)
	w.moment("COMPLETED", inv.completed)
	if inv.rule != nil {
		w.line("RRULE", inv.rule.String())
		for _, excluded := range inv.excluded {
			w.moment("EXDATE", excluded)
		}
	}
	if inv.organizer != nil {
		w.person("ORGANIZER", *inv.organizer)
	}
	for _, a := range inv.attendees {
		w.person("ATTENDEE", a)
	}
	for _, a := range inv.alarms {
		w.alarm(a)
	}
	w.line("END", component)
}

func (w *icalWriter) person(name string, a Attendee) {
	w.line(name+param("CN", strings.ReplaceAll(a.Name, `"`, "'"))+param("CUTYPE", userTypes.word(a.UserType))+param("ROLE", roles.word(a.Role))+
		param("PARTSTAT", partStats.word(a.PartStat))+param("RSVP", booleans.word(a.RSVP)), "mailto:"+a.Address)
}

func (w *icalWriter) alarm(a alarm) {
	w.line("BEGIN", "VALARM")
	w.line("ACTION", a.action)
	if a.absolute.exists() {
		w.moment("TRIGGER;VALUE=DATE-TIME", a.absolute)
	} else {
		text := fmt.Sprintf("PT%dM", a.offset.Abs()/time.Minute)
		if a.offset < 0 {
			text = "-" + text
		}
		w.line("TRIGGER"+param("RELATED", a.related), text)
	}
	w.text("DESCRIPTION", a.description)
	w.line("END", "VALARM")
}
