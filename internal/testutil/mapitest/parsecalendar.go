package mapitest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/emersion/go-ical"
	"github.com/teambition/rrule-go"
)

// Calendar is one entry as go-ical reads it and rrule-go expands it. Its only
// zones are the VTIMEZONEs that came with it.
type Calendar struct {
	Components []*CalendarComponent
}

// CalendarComponent is a VEVENT or a VTODO with its body and files.
type CalendarComponent struct {
	*ical.Component
	Content *Mail
	zones   map[string]*vtimezone
}

// Instance is one occurrence. The dates of an all-day one are midnights in UTC.
type Instance struct {
	Start, End time.Time
	AllDay     bool
	Original   time.Time // differs from Start where it was moved
	Component  *CalendarComponent
}

// ParseICS reads an exported calendar, and from files those that it links to.
func ParseICS(raw []byte, files fs.FS) (*Calendar, error) {
	components, err := parseComponents(raw)
	if err != nil {
		return nil, err
	}
	for _, c := range components {
		c.Content = &Mail{Text: c.Text("DESCRIPTION"), HTML: c.Text("X-ALT-DESC")}
		for _, link := range c.Props.Values("ATTACH") {
			target, err := url.Parse(link.Value)
			if err != nil {
				return nil, err
			}
			data, err := fs.ReadFile(files, path.Clean(target.Path))
			if err != nil {
				return nil, err
			}
			c.Content.Files = append(c.Content.Files, MailFile{Name: link.Params.Get("X-FILENAME"), MediaType: link.Params.Get("FMTTYPE"), Data: data})
		}
	}
	return &Calendar{components}, nil
}

// ParseInvites reads the messages of all invites of all parts of an entry.
func ParseInvites(messages ...[]byte) (*Calendar, error) {
	calendar := &Calendar{}
	for _, raw := range messages {
		message, err := ParseMail(raw)
		if err != nil {
			return nil, err
		}
		if len(message.Files) == 0 || message.Files[0].MediaType != "text/calendar" || !bytes.Contains(raw, []byte("method=")) {
			return nil, errors.New("no calendar part with a method follows the body")
		}
		components, err := parseComponents(message.Files[0].Data)
		if err != nil {
			return nil, err
		}
		if len(components) != 1 {
			return nil, fmt.Errorf("an invite has %d components", len(components))
		}
		message.Files, components[0].Content = message.Files[1:], message
		calendar.Components = append(calendar.Components, components[0])
	}
	return calendar, nil
}

func parseComponents(raw []byte) (components []*CalendarComponent, err error) {
	calendar, err := ical.NewDecoder(bytes.NewReader(raw)).Decode()
	if err != nil {
		return nil, err
	}
	zones := map[string]*vtimezone{}
	for _, child := range calendar.Children {
		c := &CalendarComponent{Component: child, zones: zones}
		if child.Name != "VTIMEZONE" {
			components = append(components, c)
		} else if zones[c.Text("TZID")], err = parseZone(child); err != nil {
			return nil, err
		}
	}
	if len(components) == 0 {
		return nil, errors.New("the calendar has no event or task")
	}
	return components, nil
}

// Value gives a property as it is written, or nothing.
func (c *CalendarComponent) Value(name string) string {
	return cmp.Or(c.Props.Get(name), &ical.Prop{}).Value
}

// Text gives a text property without its escapes.
func (c *CalendarComponent) Text(name string) string {
	text, _ := (&ical.Prop{Name: "SUMMARY", Value: c.Value(name)}).Text() // a bad one is empty, and so differs
	return text
}

// Time gives a date or time property, and the zero time if there is none.
func (c *CalendarComponent) Time(name string) (time.Time, error) {
	if c.Props.Get(name) == nil {
		return time.Time{}, nil
	}
	wall, zone, err := c.wall(c.Props.Get(name))
	return zone.instant(wall), err
}

func (c *CalendarComponent) wall(prop *ical.Prop) (time.Time, *vtimezone, error) {
	layout := "20060102T150405Z"
	id := prop.Params.Get("TZID")
	switch {
	case prop.Params.Get("VALUE") == "DATE":
		layout = "20060102"
	case id != "" && c.zones[id] == nil:
		return time.Time{}, nil, fmt.Errorf("%s has the undefined zone %q", prop.Name, id)
	case id != "":
		layout = wallLayout
	}
	wall, err := time.Parse(layout, prop.Value)
	return wall, c.zones[id], err
}

// Instances gives, by start, the occurrences of all events that were first planned before a time.
func (c *Calendar) Instances(before time.Time) ([]Instance, error) {
	type slot struct {
		uid      string
		original int64
	}
	slots := map[slot]Instance{}
	for _, component := range c.Components {
		instances, err := component.expand(before)
		if err != nil {
			return nil, err
		}
		for _, instance := range instances {
			key := slot{component.Text("UID"), instance.Original.Unix()}
			if _, taken := slots[key]; instance.Original.Before(before) && (!taken || component.Value("RECURRENCE-ID") != "") {
				slots[key] = instance
			}
		}
	}
	var all []Instance
	for _, instance := range slots {
		all = append(all, instance)
	}
	slices.SortFunc(all, func(a, b Instance) int { return cmp.Or(a.Start.Compare(b.Start), a.Original.Compare(b.Original)) })
	return all, nil
}

func (c *CalendarComponent) expand(before time.Time) ([]Instance, error) {
	startProp := c.Props.Get("DTSTART")
	endProp := cmp.Or(c.Props.Get("DTEND"), c.Props.Get("DUE"))
	if startProp == nil || endProp == nil {
		return nil, errors.New("the start or the end is missing")
	}
	start, startZone, startErr := c.wall(startProp)
	end, endZone, endErr := c.wall(endProp)
	original, originalErr := c.Time("RECURRENCE-ID")
	walls, ruleErr := c.ruleTimes(start, startZone, before)
	if err := errors.Join(startErr, endErr, originalErr, ruleErr); err != nil {
		return nil, err
	}
	deleted := map[int64]bool{}
	for _, prop := range c.Props.Values("EXDATE") {
		wall, zone, err := c.wall(&prop)
		if err != nil {
			return nil, err
		}
		deleted[zone.instant(wall).Unix()] = true
	}
	var instances []Instance
	for _, wall := range walls {
		if at := startZone.instant(wall); !deleted[at.Unix()] {
			instances = append(instances, Instance{
				Start: at, End: endZone.instant(wall.Add(end.Sub(start))), Original: cmp.Or(original, at),
				AllDay: startProp.Params.Get("VALUE") == "DATE", Component: c,
			})
		}
	}
	return instances, nil
}

// ruleTimes expands in wall-clock time, and so applies UNTIL itself.
func (c *CalendarComponent) ruleTimes(start time.Time, zone *vtimezone, before time.Time) ([]time.Time, error) {
	if c.Value("RRULE") == "" {
		return []time.Time{start}, nil
	}
	options, err := rrule.StrToROption(c.Value("RRULE"))
	if err != nil {
		return nil, err
	}
	if until := options.Until; !until.IsZero() && until.Before(before) {
		before = until.Add(time.Second)
	}
	options.Dtstart = start
	options.Until = time.Time{}
	rule, err := rrule.NewRRule(*options)
	if err != nil {
		return nil, err
	}
	var walls []time.Time
	next := rule.Iterator()
	for wall, ok := next(); ok && zone.instant(wall).Before(before); wall, ok = next() {
		walls = append(walls, wall)
	}
	if first := rule.After(start, true); !first.Equal(start) {
		return nil, fmt.Errorf("the start %v is not on the rule %s", start, c.Value("RRULE"))
	}
	return walls, nil
}
