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

// component writes the children of <inv> in Zimbra's XML form.
func (w *xmlWriter) component(item *CalendarItem, c *Component) {
	for _, zone := range c.Zones {
		w.zone(zone)
	}
	w.open("comp", attr{"uid", item.UID}, attr{"name", c.Summary}, attr{"loc", c.Location},
		optional("status", c.Status), optional("class", c.Class), optional("fb", c.FreeBusy), number("priority", c.Priority),
		when(item.Task, number("percentComplete", c.PercentComplete)), optional("completed", c.Completed.Text),
		number("seq", c.Sequence), when(!c.Modified.IsZero(), number("d", c.Modified.UnixMilli())), when(c.AllDay, attr{"allDay", "1"}))
	w.dateTime("s", c.Start)
	w.dateTime("e", c.End)
	w.dateTime("exceptId", c.RecurrenceID)
	w.recurrence(c)
	for _, category := range c.Categories {
		w.text("category", category)
	}
	if c.Organizer.Address != "" {
		w.leaf("or", attr{"a", c.Organizer.Address}, optional("d", c.Organizer.Name))
	}
	for _, guest := range c.Attendees {
		w.leaf("at", attr{"a", guest.Address}, optional("d", guest.Name), optional("role", guest.Role),
			optional("cutype", guest.UserType), optional("ptst", guest.PartStat), when(guest.RSVP, attr{"rsvp", "1"}))
	}
	for _, alarm := range c.Alarms {
		w.alarm(alarm)
	}
	for _, prop := range c.XProps {
		w.leaf("xprop", attr{"name", prop.Name}, attr{"value", prop.Value})
	}
	w.text("fr", c.Fragment)
	w.close()
}

func (w *xmlWriter) zone(zone Zone) {
	w.open("tz", attr{"id", zone.ID}, number("stdoff", zone.Standard/time.Minute), number("dayoff", zone.Daylight/time.Minute))
	if zone.Daylight != zone.Standard {
		w.onset("standard", zone.ToStandard)
		w.onset("daylight", zone.ToDaylight)
	}
	w.close()
}

func (w *xmlWriter) onset(name string, o Onset) {
	w.leaf(name, number("mon", o.Month), number("week", o.Week), number("wkday", o.Weekday+1),
		number("hour", o.Clock/time.Hour), number("min", o.Clock%time.Hour/time.Minute), number("sec", o.Clock%time.Minute/time.Second))
}

func (w *xmlWriter) dateTime(name string, at DateTime) {
	if at.Text != "" {
		w.leaf(name, attr{"d", at.Text}, optional("tz", at.Zone))
	}
}

func (w *xmlWriter) recurrence(c *Component) {
	if c.Rule == "" {
		return
	}
	w.open("recur")
	w.open("add")
	w.rule(c.Rule)
	w.close()
	if len(c.Excluded) > 0 {
		w.open("exclude")
		for _, date := range c.Excluded {
			w.open("dates", optional("tz", date.Zone))
			w.open("dtval")
			w.leaf("s", attr{"d", date.Text})
			w.close()
			w.close()
		}
		w.close()
	}
	w.close()
}

func (w *xmlWriter) alarm(alarm Alarm) {
	w.open("alarm", attr{"action", "DISPLAY"})
	w.open("trigger")
	if alarm.At.Text != "" {
		w.dateTime("abs", alarm.At)
	} else {
		w.leaf("rel", when(alarm.Lead >= 0, attr{"neg", "1"}), number("m", alarm.Lead.Abs()/time.Minute), attr{"related", "START"})
	}
	w.close()
	w.text("desc", "Reminder")
	w.close()
}
