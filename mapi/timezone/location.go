package timezone

import (
	"sort"
	"time"
)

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
