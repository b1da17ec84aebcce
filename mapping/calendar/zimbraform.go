package calendar

import (
	"slices"
	"strings"
	"time"

	"e4l2zimbra/mapi/timezone"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/zimbraclient"
)

// zimbraForm gives what Zimbra is to hold of a component, but for its body and files.
func (c component) zimbraForm(stamp string) zimbraclient.Component {
	held := zimbraclient.Component{
		Summary: oneLine(c.subject), Location: Storable(c.location), Fragment: c.fragment,
		Class: c.class.zimbra, Priority: c.priority, Sequence: c.sequence, Modified: c.modified,
		AllDay: c.start.isDate || c.end.isDate, Start: c.start.dateTime(), End: c.end.dateTime(), RecurrenceID: c.replaces.dateTime(),
		Rule: withoutWeekStart(c.rule), Organizer: person(c.organizer),
	}
	if task := c.progress; task != nil {
		held.Status = task.status.zimbra
		held.PercentComplete = task.percent
		held.Completed = moment{wall: task.completed}.dateTime()
	} else {
		held.Status = c.statusInZimbra().zimbra
		held.FreeBusy = c.busy.zimbra
		held.XProps = []zimbraclient.Attr{{Name: busyProperty, Value: c.busy.outlook}}
		if c.end.isDate {
			held.End = moment{wall: c.end.wall.Add(-day), isDate: true}.dateTime()
		}
	}
	if stamp != "" {
		held.XProps = append(held.XProps, zimbraclient.Attr{Name: StampProperty, Value: stamp})
	}
	for _, category := range c.categories {
		held.Categories = append(held.Categories, Storable(category))
	}
	for _, deleted := range c.deleted {
		held.Excluded = append(held.Excluded, deleted.dateTime())
	}
	for _, zone := range zonesOf(c) {
		held.Zones = append(held.Zones, zone.zimbraForm())
	}
	for _, guest := range c.attendees {
		role := roles[guest.kind]
		held.Attendees = append(held.Attendees, zimbraclient.Attendee{
			Person: person(guest.Mailbox), Role: role.role.zimbra, UserType: role.userType.zimbra,
			PartStat: guest.answer.zimbra, RSVP: c.wantsAnswer,
		})
	}
	if a := c.alarm; a != nil {
		held.Alarms = []zimbraclient.Alarm{{At: moment{wall: a.at}.dateTime(), Lead: time.Duration(a.minutes) * time.Minute}}
	}
	return held
}

func person(m address.Mailbox) zimbraclient.Person {
	return zimbraclient.Person{Address: m.Address, Name: oneLine(m.Name)}
}

func (m moment) dateTime() zimbraclient.DateTime {
	switch {
	case m.wall.IsZero():
		return zimbraclient.DateTime{}
	case m.isDate:
		return zimbraclient.DateTime{Text: m.text()}
	}
	return zimbraclient.DateTime{Text: m.text(), Zone: m.zone.id, UTC: timezone.Instant(m.zone.rule, m.wall)}
}

func (v vtimezone) zimbraForm() zimbraclient.Zone {
	onset := func(o timezone.Onset) zimbraclient.Onset {
		return zimbraclient.Onset{Month: o.Month, Week: ordinal(o.Week), Weekday: o.Weekday, Clock: o.Clock}
	}
	return zimbraclient.Zone{
		ID: v.id, Standard: v.rule.Standard, Daylight: v.rule.Daylight,
		ToStandard: onset(v.rule.ToStandard), ToDaylight: onset(v.rule.ToDaylight),
	}
}

// Storable leaves what both iCalendar and XML can carry, with CRLF for a line break.
func Storable(text string) string {
	return lineBreaks.Replace(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\r' && r != '\n' || r == 0x7F || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, text))
}

var lineBreaks = strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")

// oneLine is for the fields in which Zimbra has no line breaks.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(Storable(text), func(r rune) bool { return r == '\r' || r == '\n' }), " ")
}

// survivesICalendar reports whether Zimbra's reader of iCalendar would leave all
// texts as they are. It errs on the safe side, since versions of the reader differ.
func survivesICalendar(uid string, c zimbraclient.Component) bool {
	values := append([]string{uid, c.Summary, c.Location, c.Organizer.Address}, c.Categories...)
	names := []string{c.Organizer.Name}
	for _, guest := range c.Attendees {
		values = append(values, guest.Address)
		names = append(names, guest.Name)
	}
	// An = ends a parameter, and the reader does not know the ^ of RFC 6868.
	return !slices.ContainsFunc(values, isAlteredAsValue) &&
		!slices.ContainsFunc(names, func(name string) bool { return isAlteredAsValue(name) || strings.ContainsAny(name, "=^") })
}

// isAlteredAsValue follows Java's StreamTokenizer, by which Zimbra reads iCalendar.
// That closes an open quote, and drops tabs and the controls of Latin-1. Zimbra
// then trims the value, and undoes escapes twice, so that C:\new gets a line break.
func isAlteredAsValue(text string) bool {
	return strings.Trim(text, " ") != text || strings.ContainsFunc(text, func(r rune) bool { return r == '\\' || isAlteredByReader(r) })
}

func isAlteredByReader(r rune) bool { return r == '"' || r == '\t' || r >= 0x80 && r <= 0x9F }
