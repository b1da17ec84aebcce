// Package timezone reads Outlook's time zone structures, and states any zone
// as yearly rules of the kind that Outlook and Zimbra know. A wall-clock time
// is held in a time.Time as if it were UTC.
package timezone

import (
	"sort"
	"time"
)

// Zone is a place's clock through the years.
type Zone interface {
	// Offset tells how far the clock is ahead of UTC at an instant.
	Offset(instant time.Time) time.Duration
	// RuleAt gives a rule that is right at the instant and, if any rule can
	// be, for the rest of that year.
	RuleAt(instant time.Time) Rule
}

// Wall gives what the zone's clock shows at an instant.
func Wall(zone Zone, instant time.Time) time.Time { return instant.UTC().Add(zone.Offset(instant)) }

// Instant gives the moment at which the zone's clock shows a time. One that
// is skipped or shown twice has the earlier offset, as in RFC 5545, 3.3.5.
func Instant(zone Zone, wall time.Time) time.Time {
	before, after := zone.Offset(wall.Add(-24*time.Hour)), zone.Offset(wall.Add(24*time.Hour))
	if before != after && zone.Offset(wall.Add(-before)) != before && zone.Offset(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

// Rule is a Zone that is the same every year. Daylight is never behind Standard.
type Rule struct {
	Standard, Daylight     time.Duration // ahead of UTC
	ToDaylight, ToStandard Onset         // zero where the offsets are equal
}

func Fixed(offset time.Duration) Rule { return Rule{Standard: offset, Daylight: offset} }

// alternating gives the rule of a clock that goes to each offset at its onset.
func alternating(a time.Duration, toA Onset, b time.Duration, toB Onset) Rule {
	switch {
	case a == b:
		return Fixed(a)
	case a < b:
		return Rule{Standard: a, ToStandard: toA, Daylight: b, ToDaylight: toB}
	default:
		return Rule{Standard: b, ToStandard: toB, Daylight: a, ToDaylight: toA}
	}
}

func (r Rule) HasDaylight() bool { return r.Standard != r.Daylight }

func (r Rule) RuleAt(time.Time) Rule { return r }

func (r Rule) Offset(instant time.Time) time.Duration {
	if !r.HasDaylight() {
		return r.Standard
	}
	year := instant.UTC().Add(r.Standard).Year()
	begin, end := r.ToDaylight.In(year).Add(-r.Standard), r.ToStandard.In(year).Add(-r.Daylight)
	begun, ended := !instant.Before(begin), !instant.Before(end)
	if southern := end.Before(begin); (begun != ended) != southern {
		return r.Daylight
	}
	return r.Standard
}

// LastWeek is the value of Onset.Week for a month's last such weekday.
const LastWeek = 5

// Onset is the yearly moment at which a clock is changed.
type Onset struct {
	Month   time.Month
	Week    int // 1 to 4, or LastWeek
	Weekday time.Weekday
	Clock   time.Duration // the time of day just before the change
}

// In gives the wall-clock time of the onset in a year.
func (o Onset) In(year int) time.Time {
	week := time.Date(year, o.Month, 7*o.Week-6, 0, 0, 0, 0, time.UTC)
	if o.Week == LastWeek {
		week = time.Date(year, o.Month+1, -6, 0, 0, 0, 0, time.UTC)
	}
	days := (o.Weekday - week.Weekday() + 7) % 7
	return week.Add(time.Duration(days)*24*time.Hour + o.Clock)
}

// onsetOn gives an onset that falls on a wall-clock time. A weekday that is
// both the fourth and the last of its month counts as the last.
func onsetOn(wall time.Time) Onset {
	onset := Onset{wall.Month(), (wall.Day() + 6) / 7, wall.Weekday(), wall.Sub(wall.Truncate(24 * time.Hour))}
	if wall.AddDate(0, 0, 7).Month() != wall.Month() {
		onset.Week = LastWeek
	}
	return onset
}

// Shifted gives a zone whose clock is ahead of another's by a fixed amount.
func Shifted(zone Zone, by time.Duration) Zone { return shifted{zone, by} }

type shifted struct {
	zone Zone
	by   time.Duration
}

func (s shifted) Offset(instant time.Time) time.Duration { return s.RuleAt(instant).Offset(instant) }

func (s shifted) RuleAt(instant time.Time) Rule {
	rule := s.zone.RuleAt(instant)
	rule.Standard += s.by
	rule.Daylight += s.by
	return rule
}

// FromLocation gives a zone of the IANA database, with its whole history.
func FromLocation(place *time.Location) Zone { return location{place} }

type location struct{ place *time.Location }

// Offset is in whole minutes, like all offsets in Outlook and Zimbra.
func (l location) Offset(instant time.Time) time.Duration {
	_, seconds := instant.In(l.place).Zone()
	return (time.Duration(seconds) * time.Second).Round(time.Minute)
}

func (l location) RuleAt(instant time.Time) Rule {
	offset := l.Offset(instant)
	if changes := l.changesIn(Wall(l, instant).Year()); len(changes) == 2 && changes[0].from == changes[1].to {
		rule := alternating(changes[0].to, l.onset(changes[0]), changes[1].to, l.onset(changes[1]))
		if rule.Offset(instant) == offset {
			return rule
		}
	}
	return Fixed(offset)
}

// change is a moment at which a clock was set.
type change struct {
	at       time.Time
	from, to time.Duration
}

func (l location) changesIn(year int) []change {
	const week = 7 * 24 * time.Hour
	var changes []change
	for start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC); start.Year() == year; start = start.Add(week) {
		from, to := l.Offset(start), l.Offset(start.Add(week))
		if from == to {
			continue
		}
		minute := func(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }
		at := minute(sort.Search(int(week/time.Minute), func(n int) bool { return l.Offset(minute(n)) != from }))
		changes = append(changes, change{at, from, to})
	}
	return changes
}

// onset states a change as a yearly one. Where it could be the fourth or the
// last weekday of its month, the next year in which those differ decides.
func (l location) onset(c change) Onset {
	wall := c.at.Add(c.from)
	onset := onsetOn(wall)
	fourth := onset
	fourth.Week = 4
	if !fourth.In(wall.Year()).Equal(wall) {
		return onset
	}
	for year := wall.Year() + 1; year <= wall.Year()+12; year++ {
		if at := fourth.In(year); !at.Equal(onset.In(year)) {
			at = at.Add(-c.from)
			if l.Offset(at.Add(-time.Minute)) == c.from && l.Offset(at) == c.to {
				return fourth
			}
			break
		}
	}
	return onset
}
