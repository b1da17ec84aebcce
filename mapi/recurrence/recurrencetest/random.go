package recurrencetest

import (
	"math/rand/v2"
	"slices"
	"time"
)

var epoch = time.Date(1601, time.January, 1, 0, 0, 0, 0, time.UTC)

// Horizon ends the occurrences that RandomSeries gives.
var Horizon = time.Date(2040, time.January, 1, 0, 0, 0, 0, time.UTC)

func daysSinceEpoch(t time.Time) int { return int((t.Unix() - epoch.Unix()) / 86400) }

func monthsSinceEpoch(t time.Time) int { return (t.Year()-1601)*12 + int(t.Month()) - 1 }

func weekStart(t time.Time, first time.Weekday) time.Time {
	return t.AddDate(0, 0, -int(t.Weekday()-first+7)%7)
}

// fallsOn asks of one day what [MS-OXOCAL] 2.2.1.44.1.1 asks: is it a whole
// number of periods from FirstDateTime?
func fallsOn(b Blob, day time.Time) bool {
	inMask := func(t time.Time) bool { return b.Days&(1<<t.Weekday()) != 0 }
	switch b.Type {
	case Day:
		return (daysSinceEpoch(day)-daysSinceEpoch(b.First))*1440%b.Period == 0
	case Week:
		return inMask(day) && (daysSinceEpoch(weekStart(day, b.WeekStart))-daysSinceEpoch(b.First))%(7*b.Period) == 0
	}
	if (monthsSinceEpoch(day)-monthsSinceEpoch(b.First))%b.Period != 0 {
		return false
	}
	isLast := day.AddDate(0, 0, 1).Day() == 1
	switch {
	case b.Type == MonthEnd:
		return isLast
	case b.Type == Month:
		return day.Day() == b.Days || isLast && day.Day() < b.Days
	case !inMask(day):
		return false
	}
	step, want, seen := -1, b.Nth, 0
	if b.Nth == 5 {
		step, want = 1, 1
	}
	for other := day; other.Month() == day.Month(); other = other.AddDate(0, 0, step) {
		if inMask(other) {
			seen++
		}
	}
	return seen == want
}

// outlookDays tries every day up to the horizon.
func outlookDays(b Blob) (days []time.Time) {
	for day := b.Start; day.Before(Horizon) && (b.End.IsZero() || !day.After(b.End)); day = day.Add(24 * time.Hour) {
		if fallsOn(b, day) {
			days = append(days, day)
			if len(days) == b.Count {
				break
			}
		}
	}
	return days
}

func randomPattern(random *rand.Rand) Blob {
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	interval := pick(1, 1, 1, 2, 2, 3, 5)
	b := Blob{
		Type: random.IntN(5), Period: interval, Days: 1 + random.IntN(127), WeekStart: time.Weekday(random.IntN(7)),
		Start:   time.Date(1988, time.January, 1, 0, 0, 0, 0, time.UTC).AddDate(0, 0, random.IntN(42*365)),
		Version: pick(Outlook2000, Outlook2003, Outlook2007),
	}
	switch b.Type {
	case Day:
		b.Frequency, b.Period, b.First = Daily, interval*1440, epoch.AddDate(0, 0, random.IntN(interval))
	case Week:
		b.Frequency, b.First = Weekly, weekStart(epoch.AddDate(0, 0, 6+7*random.IntN(interval)), b.WeekStart)
	default:
		b.Frequency = pick(Monthly, Yearly)
		if b.Frequency == Yearly {
			b.Period *= 12
		}
		b.First = epoch.AddDate(0, random.IntN(b.Period), 0)
		b.Days = pick(1+random.IntN(31), 29, 30, 31)
		if b.Type == MonthNth {
			b.Days, b.Nth = pick(1<<random.IntN(7), 1<<random.IntN(7), 0x3E, 0x41, 0x7F), 1+random.IntN(5)
		}
	}
	// Outlook stores the first occurrence as the start; other programs do not.
	first := b.Start
	for !fallsOn(b, first) {
		first = first.AddDate(0, 0, 1)
	}
	everyPeriod := b
	everyPeriod.Period = 1
	if b.Type == Day || fallsOn(everyPeriod, b.Start) || random.IntN(4) > 0 {
		b.Start = first
	}
	switch random.IntN(3) {
	case 0:
		b.Count = 1 + random.IntN(pick(10, 999))
	case 1:
		b.End = first.AddDate(0, 0, random.IntN(pick(400, 15000)))
	}
	return b
}

// Span is an occurrence, in Unix seconds.
type Span struct{ Start, End int64 }

// RandomSeries adds times, deletions and moves, and gives what Outlook shows.
func RandomSeries(random *rand.Rand, place *time.Location, allDay bool) (b Blob, want []Span) {
	b = randomPattern(random)
	// Package time leaves open what a time in a skipped hour means, so these stay clear of the night.
	b.StartMinute, b.EndMinute = 0, 1440
	if !allDay {
		b.StartMinute = 300 + 30*random.IntN(30)
		b.EndMinute = b.StartMinute + 30*(1+random.IntN(4))
	}
	days := outlookDays(b)
	for i, day := range days {
		start, end := day.Add(time.Duration(b.StartMinute)*time.Minute), day.Add(time.Duration(b.EndMinute)*time.Minute)
		switch roll := random.IntN(4 + len(days)/2); {
		case roll == 0 && i != len(days)/2:
			b.Deleted = append(b.Deleted, day)
			continue
		case roll == 1:
			moved := Exception{Original: start}
			by := random.IntN(15) - 7
			// Two whole days cannot share a date in Zimbra, nor in Outlook's own calendar.
			if newDay := day.AddDate(0, 0, by); allDay && (slices.Contains(days, newDay) || slices.ContainsFunc(b.Exceptions, func(e Exception) bool { return e.Start.Equal(newDay) })) {
				by = 0
			}
			start, end = start.AddDate(0, 0, by), end.AddDate(0, 0, by)
			moved.Start, moved.End = start, end
			b.Exceptions = append(b.Exceptions, moved)
		}
		instant := func(wall time.Time) int64 {
			return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, place).Unix()
		}
		want = append(want, Span{instant(start), instant(end)})
	}
	return b, want
}
