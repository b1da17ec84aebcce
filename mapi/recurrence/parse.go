package recurrence

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"e4l2zimbra/mapi/structure"
)

// ErrLunar is the error for a pattern whose months are not the Gregorian ones.
var ErrLunar = errors.New("the pattern counts the months of a non-Gregorian calendar")

// Field values of a RecurrencePattern ([MS-OXOCAL] 2.2.1.44.1).
const (
	patternVersion  = 0x3004
	frequencyYearly = 0x200D

	typeDay           = 0x0
	typeWeek          = 0x1
	typeMonth         = 0x2
	typeMonthNth      = 0x3
	typeMonthEnd      = 0x4
	typeHijriMonth    = 0xA
	typeHijriMonthNth = 0xB
	typeHijriMonthEnd = 0xC

	endAfterDate  = 0x2021
	endAfterCount = 0x2022
	endNever      = 0x2023
	endNeverOld   = 0xFFFFFFFF
)

// gregorianCalendars differ only in how they name years and months.
var gregorianCalendars = []int{0, 1, 2, 3, 4, 5, 7, 9, 10, 11, 12}

type stored struct {
	frequency, patternType, calendar int
	firstDate                        Date
	period                           int
	sliding                          bool
	days, nth                        int
	endType, count, weekStart        int
	deleted                          []Date
	start, end                       Date
}

// ParseTask reads pid.TaskRecurrence.
func ParseTask(raw []byte) (Pattern, error) {
	s, err := readStored(&structure.Reader{Rest: raw})
	if err != nil {
		return Pattern{}, err
	}
	// Outlook counts down as a task is done again and again, but the end stays.
	if s.endType == endAfterCount && s.end >= s.start && s.end < Never {
		s.endType = endAfterDate
	}
	return s.pattern()
}

func readStored(r *structure.Reader) (s stored, err error) {
	if version := r.Uint16(); r.Err == nil && version != patternVersion {
		return s, fmt.Errorf("unknown version %#x", version)
	}
	r.Uint16() // the writer's version
	s.frequency, s.patternType, s.calendar = r.Uint16(), r.Uint16(), r.Uint16()
	s.firstDate = readDate(r)
	s.period = r.Uint32()
	s.sliding = r.Uint32() != 0
	if s.patternType != typeDay {
		s.days = r.Uint32()
	}
	if s.patternType == typeMonthNth || s.patternType == typeHijriMonthNth {
		s.nth = r.Uint32()
	}
	s.endType, s.count = r.Uint32(), r.Uint32()
	s.weekStart = r.Uint32()
	s.deleted = readDates(r)
	readDates(r) // the new days of changed occurrences, which the exceptions repeat
	s.start, s.end = readDate(r), readDate(r)
	return s, r.Err
}

func (s stored) pattern() (Pattern, error) {
	p, err := s.shape()
	if err != nil {
		return Pattern{}, err
	}
	p.Start = s.start
	if !p.Regenerates {
		p.Start = s.firstOccurrence(p)
	}
	switch {
	case s.endType == endNever || s.endType == endNeverOld:
	case s.endType == endAfterCount && s.count > 0:
		p.Until, p.Counted = p.nthDate(s.count), true
	case s.endType == endAfterCount || s.endType == endAfterDate:
		p.Until = min(s.end, Never)
	default:
		return Pattern{}, fmt.Errorf("unknown kind of end %#x", s.endType)
	}
	if p.Start > p.Until {
		return Pattern{}, errors.New("the series ends before its first occurrence")
	}
	return p, nil
}

// shape gives the pattern without its start and end.
func (s stored) shape() (Pattern, error) {
	p := Pattern{Frequency: Monthly, Interval: s.period, WeekStart: time.Weekday(s.weekStart % 7), Until: Never, Regenerates: s.sliding}
	weekdays := Weekdays(s.days) & EveryDay
	hasDay := true
	switch s.patternType {
	case typeDay:
		p.Frequency, p.Interval = Daily, s.period/minutesPerDay
	case typeWeek:
		p.Frequency, p.Weekdays = Weekly, weekdays
		hasDay = weekdays != 0
	case typeMonth:
		p.MonthDay = s.days
		hasDay = s.days >= 1 && s.days <= 31
	case typeMonthEnd:
		p.MonthDay = 31
	case typeMonthNth:
		p.Weekdays, p.Nth = weekdays, s.nth
		hasDay = weekdays != 0 && s.nth >= 1 && s.nth <= Last
	case typeHijriMonth, typeHijriMonthNth, typeHijriMonthEnd:
		return p, ErrLunar
	default:
		return p, fmt.Errorf("unknown pattern type %#x", s.patternType)
	}
	switch {
	case p.Frequency == Monthly && !slices.Contains(gregorianCalendars, s.calendar):
		return p, ErrLunar
	case p.Interval < 1 || p.Interval > int(Never):
		return p, fmt.Errorf("impossible period %d", s.period)
	case !hasDay && !p.Regenerates:
		return p, errors.New("the pattern names no day")
	case p.Frequency == Monthly && s.frequency == frequencyYearly && p.Interval%12 == 0:
		p.Frequency, p.Interval = Yearly, p.Interval/12
	}
	return p, nil
}

// firstOccurrence is the stored start, where that fits the pattern. Otherwise
// FirstDateTime, a day early in 1601, tells which weeks or months count.
func (s stored) firstOccurrence(p Pattern) Date {
	if p.Includes(s.start) {
		return s.start
	}
	p.Start = s.firstDate
	if first, ok := p.Next(s.start); ok {
		return first
	}
	return Never + 1
}

// nthDate gives the day of an occurrence, counted from 1, or else Never.
func (p Pattern) nthDate(n int) Date {
	if n > int(Never-p.Start) {
		return Never
	}
	for day := range p.Dates(p.Start) {
		n--
		if n == 0 {
			return day
		}
	}
	return Never
}

const minutesPerDay = 24 * 60

// readDate reads a day, which is stored as the minutes since 1601.
func readDate(r *structure.Reader) Date { return Date(r.Uint32() / minutesPerDay) }

func readDates(r *structure.Reader) (dates []Date) {
	for count := r.Uint32(); count > 0 && r.Err == nil; count-- {
		dates = append(dates, readDate(r))
	}
	return dates
}

func readTime(r *structure.Reader) time.Time {
	minutes := r.Uint32()
	return Date(minutes / minutesPerDay).Time().Add(time.Duration(minutes%minutesPerDay) * time.Minute)
}
