package zimbraclient

import (
	"cmp"
	"strings"
	"time"
)

// Component is a stored series' rule, or one of its changed occurrences.
type Component struct {
	Summary, Location, Description string
	Status, Class                  string // in Zimbra's words, such as CONF and PRI
	AllDay                         bool
	// End is the last day of an all-day event, not the one after, and a task's due date.
	Start, End   DateTime
	RecurrenceID DateTime // set in an exception
	Rule         string   // as an RRULE's value, its parts in the order of RFC 5545
	Excluded     []DateTime
	Zones        []Zone
	Organizer    string
	Attendees    []string
	Files        []Part // only from GetCalendarItem.WithFiles
}

// DateTime is a date or time as iCalendar writes it.
type DateTime struct {
	Text string // 20060102, 20060102T150405 or 20060102T150405Z
	// Zone may differ from the one that was sent: Zimbra swaps a private zone
	// for a known one that has the same rules.
	Zone string
	UTC  time.Time // given for the start and end of a timed item
}

// Zone is a time zone's offsets east of UTC.
type Zone struct {
	ID                 string
	Standard, Daylight time.Duration
}

type wireInvite struct {
	ID    wireID `xml:"id,attr"`
	Zones []struct {
		ID       string `xml:"id,attr"`
		Standard int    `xml:"stdoff,attr"`
		Daylight *int   `xml:"dayoff,attr"`
	} `xml:"tz"`
	Component wireComponent  `xml:"comp"`
	Parts     []wirePartTree `xml:"mp"`
}

type wireComponent struct {
	Summary      string       `xml:"name,attr"`
	Location     string       `xml:"loc,attr"`
	Status       string       `xml:"status,attr"`
	Class        string       `xml:"class,attr"`
	AllDay       bool         `xml:"allDay,attr"`
	Description  string       `xml:"desc"`
	Start        wireTime     `xml:"s"`
	End          wireTime     `xml:"e"`
	RecurrenceID wireTime     `xml:"exceptId"`
	Rule         *wireRule    `xml:"recur>add>rule"`
	Organizer    wirePerson   `xml:"or"`
	Attendees    []wirePerson `xml:"at"`
	Excluded     []struct {
		Zone  string     `xml:"tz,attr"`
		Dates []wireTime `xml:"dtval>s"`
	} `xml:"recur>exclude>dates"`
	XProps []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"xprop"`
}

type wirePerson struct {
	Address string `xml:"a,attr"`
}

type wireTime struct {
	Text string `xml:"d,attr"`
	Zone string `xml:"tz,attr"`
	UTC  int64  `xml:"u,attr"`
}

func (t wireTime) dateTime() DateTime { return DateTime{t.Text, t.Zone, moment(t.UTC)} }

func (i *wireInvite) component(item ID) Component {
	wire := &i.Component
	c := Component{
		Summary: wire.Summary, Location: wire.Location, Description: wire.Description,
		Status: wire.Status, Class: wire.Class, AllDay: wire.AllDay,
		Start: wire.Start.dateTime(), End: wire.End.dateTime(), RecurrenceID: wire.RecurrenceID.dateTime(),
		Rule: wire.Rule.text(), Organizer: wire.Organizer.Address,
	}
	for _, list := range wire.Excluded {
		for _, date := range list.Dates {
			date.Zone = cmp.Or(date.Zone, list.Zone)
			c.Excluded = append(c.Excluded, date.dateTime())
		}
	}
	for _, zone := range i.Zones {
		daylight := *cmp.Or(zone.Daylight, &zone.Standard)
		c.Zones = append(c.Zones, Zone{zone.ID, time.Duration(zone.Standard) * time.Minute, time.Duration(daylight) * time.Minute})
	}
	for _, attendee := range wire.Attendees {
		c.Attendees = append(c.Attendees, attendee.Address)
	}
	c.Files = i.appendFiles(nil, item, i.Parts)
	return c
}

func (i *wireInvite) xProps() map[string]string {
	props := map[string]string{}
	for _, prop := range i.Component.XProps {
		props[strings.ToUpper(prop.Name)] = prop.Value
	}
	return props
}

type wirePartTree struct {
	wirePart
	Disposition string         `xml:"cd,attr"`
	Parts       []wirePartTree `xml:"mp"`
}

func (i *wireInvite) appendFiles(files []Part, item ID, parts []wirePartTree) []Part {
	for _, part := range parts {
		if part.Filename == "" && part.Disposition != "attachment" {
			files = i.appendFiles(files, item, part.Parts)
			continue
		}
		file := part.part(item)
		file.Invite = ID(i.ID)
		files = append(files, file)
	}
	return files
}
