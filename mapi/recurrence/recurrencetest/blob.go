// Package recurrencetest writes recurrence structures for tests, field by
// field as [MS-OXOCAL] 2.2.1.44 lays them out.
package recurrencetest

import (
	"cmp"
	"encoding/binary"
	"time"
	"unicode/utf16"
)

// Values of Blob.Frequency, Blob.Type and Blob.Version.
const (
	Daily   = 0x200A
	Weekly  = 0x200B
	Monthly = 0x200C
	Yearly  = 0x200D

	Day      = 0
	Week     = 1
	Month    = 2
	MonthNth = 3
	MonthEnd = 4

	Outlook2000 = 0x3006 // no Unicode text
	Outlook2003 = 0x3008
	Outlook2007 = 0x3009
)

// Blob describes a structure. Its times are wall-clock times, given as UTC.
type Blob struct {
	Frequency, Type, Calendar int
	First                     time.Time // FirstDateTime
	Period                    int
	Sliding                   bool
	Days, Nth                 int // a weekday mask or a day of the month; 5 is the last
	WeekStart                 time.Weekday
	// With neither a Count nor an End, the series is endless.
	Count      int
	Start, End time.Time
	Deleted    []time.Time

	Version                int // Outlook2007 if zero
	StartMinute, EndMinute int
	Exceptions             []Exception
}

// Exception is a changed occurrence. Empty fields are unchanged.
type Exception struct {
	Original, Start, End time.Time
	// Subject is written byte for byte as 8-bit text, and WideSubject, or else
	// Subject, as Unicode.
	Subject, WideSubject, Location string
	Busy, AllDay                   *int
}

type buffer []byte

func (b *buffer) short(values ...int) {
	for _, value := range values {
		*b = binary.LittleEndian.AppendUint16(*b, uint16(value))
	}
}

func (b *buffer) long(values ...int) {
	for _, value := range values {
		*b = binary.LittleEndian.AppendUint32(*b, uint32(value))
	}
}

func minutes(t time.Time) int {
	if t.IsZero() {
		return 0
	}
	return int((t.Unix() - time.Date(1601, 1, 1, 0, 0, 0, 0, time.UTC).Unix()) / 60)
}

func midnight(t time.Time) int { return minutes(t) / 1440 * 1440 }

// Task gives a RecurrencePattern.
func (s Blob) Task() []byte {
	var b buffer
	b.short(0x3004, 0x3004, s.Frequency, s.Type, s.Calendar)
	sliding := 0
	if s.Sliding {
		sliding = 1
	}
	b.long(minutes(s.First), s.Period, sliding)
	if s.Type != Day {
		b.long(s.Days)
	}
	if s.Type == MonthNth {
		b.long(s.Nth)
	}
	switch {
	case s.Count > 0:
		b.long(0x2022, s.Count)
	case s.End.IsZero():
		b.long(0x2023, 10)
	default:
		b.long(0x2021, 10)
	}
	b.long(int(s.WeekStart), len(s.Deleted)+len(s.Exceptions))
	for _, day := range s.Deleted {
		b.long(midnight(day))
	}
	for _, exception := range s.Exceptions {
		b.long(midnight(exception.Original))
	}
	b.long(len(s.Exceptions))
	for _, exception := range s.Exceptions {
		b.long(midnight(exception.Start))
	}
	b.long(midnight(s.Start), cmp.Or(midnight(s.End), 0x5AE980DF))
	return b
}

// Appointment gives an AppointmentRecurrencePattern.
func (s Blob) Appointment() []byte {
	b, version := buffer(s.Task()), cmp.Or(s.Version, Outlook2007)
	b.long(0x3006, version, s.StartMinute, s.EndMinute)
	b.short(len(s.Exceptions))
	for _, exception := range s.Exceptions {
		exception.writeInfo(&b)
	}
	b.long(0)
	if version == Outlook2000 {
		return b
	}
	for _, exception := range s.Exceptions {
		if version == Outlook2007 {
			b.long(4, 0)
		}
		exception.writeExtended(&b)
	}
	b.long(0)
	return b
}

func (e Exception) writeInfo(b *buffer) {
	var fields buffer
	flags := 0
	text := func(flag int, value string) {
		if value != "" {
			flags |= flag
			fields.short(len(value)+1, len(value))
			fields = append(fields, value...)
		}
	}
	number := func(flag int, value *int) {
		if value != nil {
			flags |= flag
			fields.long(*value)
		}
	}
	text(0x01, e.Subject)
	text(0x10, e.Location)
	number(0x20, e.Busy)
	number(0x80, e.AllDay)
	b.long(minutes(e.Start), minutes(e.End), minutes(e.Original))
	b.short(flags)
	*b = append(*b, fields...)
}

func (e Exception) writeExtended(b *buffer) {
	b.long(0)
	if e.Subject == "" && e.Location == "" {
		return
	}
	b.long(minutes(e.Start), minutes(e.End), minutes(e.Original))
	for _, text := range []string{cmp.Or(e.WideSubject, e.Subject), e.Location} {
		units := utf16.Encode([]rune(text))
		if len(units) > 0 {
			b.short(len(units))
		}
		for _, unit := range units {
			b.short(int(unit))
		}
	}
	b.long(0)
}
