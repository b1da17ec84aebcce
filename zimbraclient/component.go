package zimbraclient

import (
	"cmp"
	"strings"
	"time"
)

type wireInvite struct {
	ID    ID `xml:"id,attr"`
	Zones []struct {
		ID       string `xml:"id,attr"`
		Standard int    `xml:"stdoff,attr"`
		Daylight *int   `xml:"dayoff,attr"`
	} `xml:"tz"`
	Component wireComponent  `xml:"comp"`
	Parts     []wirePartTree `xml:"mp"`
}

// wireComponent adds the parts of a Component that need converting.
type wireComponent struct {
	Component
	Completed    string      `xml:"completed,attr"`
	Modified     int64       `xml:"d,attr"`
	Alarms       []wireAlarm `xml:"alarm"`
	Start        wireTime    `xml:"s"`
	End          wireTime    `xml:"e"`
	Original     string      `xml:"ridZ,attr"`
	RecurrenceID wireTime    `xml:"exceptId"`
	Rule         *wireRule   `xml:"recur>add>rule"`
	Excluded     []struct {
		Zone  string     `xml:"tz,attr"`
		Dates []wireTime `xml:"dtval>s"`
	} `xml:"recur>exclude>dates"`
	XProps []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"xprop"`
}

type wireAlarm struct {
	At       wireTime `xml:"trigger>abs"`
	Relative struct {
		Before  bool `xml:"neg,attr"`
		Weeks   int  `xml:"w,attr"`
		Days    int  `xml:"d,attr"`
		Hours   int  `xml:"h,attr"`
		Minutes int  `xml:"m,attr"`
		Seconds int  `xml:"s,attr"`
	} `xml:"trigger>rel"`
}

func (a wireAlarm) alarm() Alarm {
	r := a.Relative
	lead := time.Duration((((r.Weeks*7+r.Days)*24+r.Hours)*60+r.Minutes)*60+r.Seconds) * time.Second
	if !r.Before {
		lead = -lead
	}
	return Alarm{At: a.At.dateTime(), Lead: lead}
}

type wireTime struct {
	Text string `xml:"d,attr"`
	Zone string `xml:"tz,attr"`
	UTC  int64  `xml:"u,attr"`
}

func (t wireTime) dateTime() DateTime { return DateTime{t.Text, t.Zone, fromMillis(t.UTC)} }

// parseUTC gives the zero time for a date.
func parseUTC(utc string) time.Time {
	at, _ := time.Parse("20060102T150405Z", utc)
	return at
}

func (i *wireInvite) component(item ID) Component {
	wire := &i.Component
	c := wire.Component
	c.Completed.Text = wire.Completed
	c.Modified = fromMillis(wire.Modified)
	c.Rule = wire.Rule.text()
	c.Start, c.End = wire.Start.dateTime(), wire.End.dateTime()
	c.RecurrenceID = wire.RecurrenceID.dateTime()
	c.RecurrenceID.UTC = parseUTC(wire.Original)
	for _, list := range wire.Excluded {
		for _, date := range list.Dates {
			date.Zone = cmp.Or(date.Zone, list.Zone)
			c.Excluded = append(c.Excluded, date.dateTime())
		}
	}
	for _, zone := range i.Zones {
		daylight := *cmp.Or(zone.Daylight, &zone.Standard)
		c.Zones = append(c.Zones, Zone{ID: zone.ID, Standard: time.Duration(zone.Standard) * time.Minute, Daylight: time.Duration(daylight) * time.Minute})
	}
	for _, alarm := range wire.Alarms {
		c.Alarms = append(c.Alarms, alarm.alarm())
	}
	for _, prop := range wire.XProps {
		c.XProps = append(c.XProps, Attr{strings.ToUpper(prop.Name), prop.Value})
	}
	c.Files = i.appendFiles(nil, item, i.Parts)
	return c
}

// XProp gives the value of an X- property, by its name in upper case.
func (c Component) XProp(name string) string {
	for _, prop := range c.XProps {
		if prop.Name == name {
			return prop.Value
		}
	}
	return ""
}

type wirePartTree struct {
	Part
	Disposition string         `xml:"cd,attr"`
	Parts       []wirePartTree `xml:"mp"`
}

func (i *wireInvite) appendFiles(files []Part, item ID, parts []wirePartTree) []Part {
	for _, part := range parts {
		if part.Filename == "" && part.Disposition != "attachment" {
			files = i.appendFiles(files, item, part.Parts)
			continue
		}
		part.Item, part.Invite = item, i.ID
		files = append(files, part.Part)
	}
	return files
}
