package mapitest

import (
	"errors"
	"time"

	"github.com/emersion/go-ical"
	"github.com/teambition/rrule-go"
)

const wallLayout = "20060102T150405"

// vtimezone is a zone by RFC 5545, 3.6.5. A nil one is UTC.
type vtimezone struct{ observances []*observance }

type observance struct {
	start    time.Time
	from, to time.Duration
	rule     *rrule.ROption
	byYear   map[int]time.Time
}

func parseZone(component *ical.Component) (*vtimezone, error) {
	zone := &vtimezone{}
	for _, child := range component.Children {
		c := &CalendarComponent{Component: child}
		start, startErr := time.Parse(wallLayout, c.Value("DTSTART"))
		from, fromErr := parseOffset(c.Value("TZOFFSETFROM"))
		to, toErr := parseOffset(c.Value("TZOFFSETTO"))
		rule, ruleErr := child.Props.RecurrenceRule()
		if err := errors.Join(startErr, fromErr, toErr, ruleErr); err != nil {
			return nil, err
		}
		zone.observances = append(zone.observances, &observance{start, from, to, rule, map[int]time.Time{}})
	}
	if len(zone.observances) == 0 {
		return nil, errors.New("a VTIMEZONE is empty")
	}
	return zone, nil
}

func parseOffset(text string) (time.Duration, error) {
	parsed, err := time.Parse("-0700", text)
	_, seconds := parsed.Zone()
	return time.Duration(seconds) * time.Second, err
}

// instant gives a time that is skipped or comes twice the earlier offset.
func (z *vtimezone) instant(wall time.Time) time.Time {
	if z == nil {
		return wall
	}
	var latest time.Time
	offset := z.observances[0].from
	for _, o := range z.observances {
		for _, year := range []int{wall.Year() - 1, wall.Year()} {
			if onset := o.in(year).Add(max(o.to-o.from, 0)); !onset.After(wall) && onset.After(latest) {
				latest, offset = onset, o.to
			}
		}
	}
	return wall.Add(-offset)
}

// in gives the onset of a year, or the first one of all.
func (o *observance) in(year int) time.Time {
	if o.rule == nil || year <= o.start.Year() {
		return o.start
	}
	if _, known := o.byYear[year]; !known {
		options := *o.rule
		options.Dtstart = time.Date(year, 1, 1, o.start.Hour(), o.start.Minute(), o.start.Second(), 0, time.UTC)
		if rule, err := rrule.NewRRule(options); err == nil {
			o.byYear[year] = rule.After(options.Dtstart, true)
		}
	}
	return o.byYear[year]
}
