package company

import (
	"slices"
	"time"

	"e4l2zimbra/internal/sim/bag"
)

// Frequency is how a series repeats.
type Frequency int

// The frequencies. The day comes from the series' start.
const (
	Daily Frequency = iota
	Weekly
	Monthly          // such as each 15th; days after the 28th are not supported
	MonthlyByWeekday // such as each second Tuesday
	Yearly
	YearlyByWeekday
)

// frequencyCodes are RecurFrequency, PatternType and the Period of one interval, [MS-OXOCAL] 2.2.1.44.1.
var frequencyCodes = [...]struct{ frequency, pattern, period int }{
	Daily: {0x200A, 0, minutesADay}, Weekly: {0x200B, 1, 1},
	Monthly: {0x200C, 2, 1}, MonthlyByWeekday: {0x200C, 3, 1},
	Yearly: {0x200D, 2, 12}, YearlyByWeekday: {0x200D, 3, 12},
}

const (
	minutesADay  = 24 * 60
	windowsEpoch = -11644473600 // 1601 in Unix seconds
	endlessDate  = 0x5AE980DF
)

// Pattern describes a series. Occurrences are numbered from 0.
type Pattern struct {
	Frequency Frequency
	Interval  int            // default 1
	Weekdays  []time.Weekday // of a weekly series, besides that of Start
	Start     time.Time      // the first occurrence; its clock is read as the company's, whatever its zone
	Length    time.Duration
	Count     int // 0 is endless
	Deleted   []int
	Changed   []Change // in ascending order
}

// Change is one changed occurrence.
type Change struct {
	Occurrence int
	Shift      time.Duration
	Subject    string
}

// minutes gives a clock reading as minutes since 1601.
func minutes(t time.Time) int {
	_, offset := t.Zone()
	return int((t.Unix() + int64(offset) - windowsEpoch) / 60)
}

func midnight(t time.Time) int { return minutes(t) / minutesADay * minutesADay }

func monthsSince1601(t time.Time) int { return (t.Year()-1601)*12 + int(t.Month()) - 1 }

// weekStart gives the Monday before a day; 1601 began on one.
func weekStart(t time.Time) int { return minutes(t) / (7 * minutesADay) * (7 * minutesADay) }

func (p *Pattern) period() int { return max(p.Interval, 1) * frequencyCodes[p.Frequency].period }

func (p *Pattern) weekdayMask() int {
	mask := 1 << p.Start.Weekday()
	for _, day := range p.Weekdays {
		mask |= 1 << day
	}
	return mask
}

// phase is FirstDateTime: it is the same for all days of the days, weeks or months in which the series occurs.
func (p *Pattern) phase(day time.Time) int {
	switch p.Frequency {
	case Daily:
		return midnight(day) % p.period()
	case Weekly:
		return weekStart(day) % (p.period() * 7 * minutesADay)
	}
	return minutes(time.Date(1601, time.Month(1+monthsSince1601(day)%p.period()), 1, 0, 0, 0, 0, time.UTC))
}

// nth counts a weekday within its month. As for Outlook, 5 is the last.
func nth(day time.Time) int { return (day.Day() + 6) / 7 }

func (p *Pattern) occursOn(day time.Time) bool {
	rightWeekday := p.weekdayMask()&(1<<day.Weekday()) != 0
	var rightDay bool
	switch p.Frequency {
	case Daily:
		rightDay = true
	case Weekly:
		rightDay = rightWeekday
	case Monthly, Yearly:
		rightDay = day.Day() == p.Start.Day()
	default:
		isLast := day.AddDate(0, 0, 7).Month() != day.Month()
		rightDay = rightWeekday && (nth(day) == nth(p.Start) || nth(p.Start) == 5 && isLast)
	}
	return rightDay && p.phase(day) == p.phase(p.Start)
}

// Occurrences gives the first n starts, before any is changed or deleted.
func (p *Pattern) Occurrences(n int) (starts []time.Time) {
	for day := time.Unix(int64(minutes(p.Start))*60+windowsEpoch, 0).UTC(); len(starts) < n; day = day.Add(24 * time.Hour) {
		if p.occursOn(day) {
			starts = append(starts, time.Date(day.Year(), day.Month(), day.Day(), day.Hour(), day.Minute(), 0, 0, berlin()))
		}
	}
	return starts
}

// mentioned gives the starts up to the last that the pattern refers to.
func (p *Pattern) mentioned() []time.Time {
	n := max(p.Count, 1)
	for _, i := range p.Deleted {
		n = max(n, i+1)
	}
	for _, change := range p.Changed {
		n = max(n, change.Occurrence+1)
	}
	return p.Occurrences(n)
}

// recurrence gives the RecurrencePattern structure.
func (p *Pattern) recurrence(starts []time.Time) []byte {
	const version, endAfterCount, neverEnds, monday = 0x3004, 0x2022, 0x2023, 1
	codes := frequencyCodes[p.Frequency]
	out := appendShorts(nil, version, version, codes.frequency, codes.pattern, 0)
	out = appendWords(out, p.phase(p.Start), p.period(), 0)
	out = appendWords(out, [][]int{{}, {p.weekdayMask()}, {p.Start.Day()}, {p.weekdayMask(), nth(p.Start)}}[codes.pattern]...)
	endDate := endlessDate
	if p.Count > 0 {
		out, endDate = appendWords(out, endAfterCount, p.Count, monday), midnight(starts[p.Count-1])
	} else {
		out = appendWords(out, neverEnds, 10, monday)
	}
	var deleted, modified []int
	for _, i := range p.Deleted {
		deleted = append(deleted, midnight(starts[i]))
	}
	for _, change := range p.Changed {
		original := starts[change.Occurrence]
		deleted, modified = append(deleted, midnight(original)), append(modified, midnight(original.Add(change.Shift)))
	}
	for _, dates := range [][]int{deleted, modified} {
		slices.Sort(dates)
		out = appendWords(appendWords(out, len(dates)), dates...)
	}
	return appendWords(out, midnight(p.Start), endDate)
}

// appointmentRecurrence gives the AppointmentRecurrencePattern as Outlook 2003 writes it, [MS-OXOCAL] 2.2.1.44.5.
func (p *Pattern) appointmentRecurrence(starts []time.Time) []byte {
	const readerVersion, writerVersion, subjectChanged = 0x3006, 0x3008, 1
	offset, length := minutes(p.Start)%minutesADay, int(p.Length.Minutes())
	out := appendWords(p.recurrence(starts), readerVersion, writerVersion, offset, offset+length)
	out = appendShorts(out, len(p.Changed))
	var extended []byte
	for _, change := range p.Changed {
		original := starts[change.Occurrence]
		start := minutes(original.Add(change.Shift))
		times := appendWords(nil, start, start+length, minutes(original))
		out, extended = append(out, times...), appendWords(extended, 0)
		if change.Subject == "" {
			out = appendShorts(out, 0)
			continue
		}
		narrow, wide := western(change.Subject), appendUTF16(nil, change.Subject)
		out = append(appendShorts(out, subjectChanged, len(narrow)+1, len(narrow)), narrow...)
		extended = appendWords(slices.Concat(extended, times, appendShorts(nil, len(wide)/2), wide), 0)
	}
	return appendWords(append(appendWords(out, 0), extended...), 0)
}

// Series is a recurring appointment.
func (b *Builder) Series(p Pattern) *bag.Bag {
	starts := p.mentioned()
	item := b.AppointmentAt(starts[0], starts[0].Add(p.Length)).
		SetNamed(bag.Appointment, lidRecurring, bag.Bool, true).
		SetNamed(bag.Appointment, 0x8231, bag.Int32, frequencyCodes[p.Frequency].frequency-0x2009).
		SetNamed(bag.Appointment, 0x8216, bag.Binary, p.appointmentRecurrence(starts)).
		SetNamed(bag.Appointment, 0x8233, bag.Binary, zoneStruct())
	for _, change := range p.Changed {
		Attach(item, exception(change, starts[change.Occurrence], p.Length))
	}
	return item
}

// exception is the attachment of a changed occurrence, [MS-OXOCAL] 2.2.10.
func exception(change Change, original time.Time, length time.Duration) *bag.Bag {
	const isException = 2
	start := original.Add(change.Shift)
	message := setTimes(bag.New(), start, start.Add(length)).Set(tagClass, "IPM.OLE.CLASS.{00061055-0000-0000-C000-000000000046}").
		SetNamed(bag.Appointment, 0x8228, bag.Time, original.UTC())
	if change.Subject != "" {
		message.Set(tagSubject, change.Subject)
	}
	clock := func(t time.Time) time.Time { return time.Unix(int64(minutes(t))*60+windowsEpoch, 0).UTC() }
	return Embed(message).Set(tagAttachHidden, true).Set(0x7FFD0003, isException).
		Set(0x7FF90040, clock(original)).Set(0x7FFB0040, clock(start)).Set(0x7FFC0040, clock(start.Add(length)))
}

// WeeklySince2006 is an endless series on Mondays, with two changed and two deleted occurrences.
func (b *Builder) WeeklySince2006() *bag.Bag {
	return b.Series(Pattern{
		Frequency: Weekly, Start: time.Date(2006, time.January, 9, 9, 30, 0, 0, time.UTC), Length: time.Hour,
		Deleted: []int{14, 50},
		Changed: []Change{{3, 2 * time.Hour, "Montagsrunde, später"}, {25, 24 * time.Hour, ""}},
	}).Set(tagSubject, "Montagsrunde")
}

// AnySeries is a short series of a random pattern.
func (b *Builder) AnySeries() *bag.Bag {
	return b.seriesOf(Frequency(b.random.IntN(len(frequencyCodes))))
}

func (b *Builder) seriesOf(frequency Frequency) *bag.Bag {
	start := b.moment().Truncate(time.Hour)
	p := Pattern{Frequency: frequency, Start: start.AddDate(0, 0, min(28-start.Day(), 0)), Length: 45 * time.Minute, Count: 3 + b.random.IntN(8)}
	if frequency < Yearly {
		p.Interval = 1 + b.random.IntN(3)
	}
	if frequency == Weekly {
		p.Weekdays = []time.Weekday{time.Thursday}
	}
	return b.Series(p)
}
