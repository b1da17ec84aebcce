package recurrence

import (
	"fmt"
	"strings"
	"time"
)

var (
	unitNames = [...]string{Daily: "day", Weekly: "week", Monthly: "month", Yearly: "year"}
	nthNames  = [...]string{1: "first", "second", "third", "fourth", "last"}
)

// String says the pattern in English, as in "every 2 weeks on Monday, Friday".
func (p Pattern) String() string {
	text := "every " + unitNames[p.Frequency]
	if p.Interval > 1 {
		text = fmt.Sprintf("every %d %ss", p.Interval, unitNames[p.Frequency])
	}
	switch {
	case p.Regenerates:
		text += ", counted from each completion"
	case p.Frequency == Weekly:
		text += " on " + strings.Join(p.Weekdays.Names(), ", ")
	case p.Nth != 0:
		text += " on the " + nthNames[p.Nth] + " " + strings.Join(p.Weekdays.Names(), " or ")
	case p.MonthDay != 0:
		text += fmt.Sprintf(" on day %d", p.MonthDay)
	}
	if p.Frequency == Yearly && !p.Regenerates {
		text += " of " + p.Start.Time().Month().String()
	}
	if !p.Endless() {
		text += ", until " + p.Until.String()
	}
	return text
}

// Names gives the days in English, in order from Sunday.
func (w Weekdays) Names() (names []string) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if w.Has(day) {
			names = append(names, day.String())
		}
	}
	return names
}
