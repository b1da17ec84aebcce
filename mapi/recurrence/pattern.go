// Package recurrence reads Outlook's recurrence structures ([MS-OXOCAL]
// 2.2.1.44) and lists the days on which they fall. Its times are wall-clock
// times of the series' zone, held in a time.Time as if they were UTC.
package recurrence

import (
	"fmt"
	"iter"
	"strings"
	"time"
)

// Date is a day, counted from 1 January 1601.
type Date int

// Never is the last day that Outlook knows, where endless series end.
const Never Date = 1059202 // 31 December 4500

const (
	secondsPerDay = 24 * 60 * 60
	unixEpoch     = 134774 // 1 January 1970
)

// DateOf gives the day that t shows in its own location.
func DateOf(t time.Time) Date { return dateOf(t.Date()) }

func dateOf(year int, month time.Month, day int) Date {
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + unixEpoch)
}

// Time gives the midnight at which the day begins.
func (d Date) Time() time.Time { return time.Unix(int64(d-unixEpoch)*secondsPerDay, 0).UTC() }

func (d Date) Weekday() time.Weekday { return time.Weekday(mod(int(d)+int(time.Monday), 7)) }

func (d Date) String() string { return d.Time().Format(time.DateOnly) }

// month counts the months from January 1601.
func (d Date) month() int {
	year, month, _ := d.Time().Date()
	return (year-1601)*12 + int(month) - 1
}

// Frequency is the unit of a pattern's interval.
type Frequency int

// The frequencies. "Every weekday" is Weekly.
const (
	Daily Frequency = iota
	Weekly
	Monthly
	Yearly
)

// Weekdays is a set of days, with Sunday in the lowest bit.
type Weekdays uint8

const EveryDay Weekdays = 0x7F

func (w Weekdays) Has(day time.Weekday) bool { return w&(1<<day) != 0 }

// Last is the value of Pattern.Nth for the last such day of a month.
const Last = 5

// Pattern says on which days a series falls.
type Pattern struct {
	Frequency Frequency
	Interval  int
	// Weekdays are the days of a weekly pattern, or those that Nth counts.
	Weekdays  Weekdays
	WeekStart time.Weekday
	// A monthly or yearly pattern has either Nth or MonthDay. In a month that
	// is too short, MonthDay means the last day.
	Nth, MonthDay int
	// Start is the first occurrence. None comes after Until.
	Start, Until Date
	// Counted is set where the user gave the end as a number of occurrences.
	Counted bool
	// Regenerates is set for a task that falls due an interval after it is done.
	Regenerates bool
}

func (p Pattern) Endless() bool { return p.Until >= Never }

// Dates lists the occurrences on and after a day, deleted ones included.
func (p Pattern) Dates(from Date) iter.Seq[Date] {
	from = max(from, p.Start)
	return func(yield func(Date) bool) {
		step, unit := p.step(), p.unit(from)
		for unit += mod(p.unit(p.Start)-unit, step); ; unit += step {
			first, last := p.candidates(unit)
			if first > p.Until {
				return
			}
			for day := max(first, from); day <= min(last, p.Until); day++ {
				if (p.Frequency != Weekly || p.Weekdays.Has(day.Weekday())) && !yield(day) {
					return
				}
			}
		}
	}
}

// Next gives the first occurrence on or after a day.
func (p Pattern) Next(from Date) (Date, bool) {
	for day := range p.Dates(from) {
		return day, true
	}
	return 0, false
}

func (p Pattern) Includes(day Date) bool {
	next, ok := p.Next(day)
	return ok && next == day
}

// unit numbers the day, week or month that holds a date.
func (p Pattern) unit(day Date) int {
	switch p.Frequency {
	case Daily:
		return int(day)
	case Weekly:
		return (int(day) + 8 - int(p.WeekStart)) / 7
	default:
		return day.month()
	}
}

// step is the interval in units.
func (p Pattern) step() int {
	if p.Frequency == Yearly {
		return 12 * p.Interval
	}
	return p.Interval
}

// candidates gives the days of a unit on which the pattern can fall.
func (p Pattern) candidates(unit int) (first, last Date) {
	switch p.Frequency {
	case Daily:
		return Date(unit), Date(unit)
	case Weekly:
		first = Date(7*unit - 8 + int(p.WeekStart))
		return first, first + 6
	default:
		day := p.dayOfMonth(unit)
		return day, day
	}
}

func (p Pattern) dayOfMonth(month int) Date {
	first, last := dateOf(1601, time.Month(month+1), 1), dateOf(1601, time.Month(month+2), 0)
	if p.Nth == 0 {
		return min(first+Date(p.MonthDay-1), last)
	}
	found, seen := first, 0
	for day := first; day <= last && (seen < p.Nth || p.Nth == Last); day++ {
		if p.Weekdays.Has(day.Weekday()) {
			found, seen = day, seen+1
		}
	}
	return found
}

func mod(a, b int) int { return (a%b + b) % b }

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
