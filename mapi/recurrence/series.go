package recurrence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/structure"
)

// Series is an AppointmentRecurrencePattern ([MS-OXOCAL] 2.2.1.44.5).
type Series struct {
	Pattern
	// HasTimes is false where the structure breaks off before StartTime.
	HasTimes bool
	// StartTime and EndTime count from the midnight of an occurrence's day.
	StartTime, EndTime time.Duration
	// Deleted holds the days of deleted occurrences, in order. Changed ones
	// are not among them.
	Deleted    []Date
	Exceptions []Exception
}

// Exception is a changed occurrence.
type Exception struct {
	Original   Date
	Start, End time.Time
	// Changes holds the properties that differ from the series'.
	Changes mapi.Props
}

// versionWithHighlight is what Outlook writes from 2007 on.
const versionWithHighlight = 0x3009

// overrides are the optional fields of an ExceptionInfo, in the order of their bytes and of their flags.
var overrides = []pid.ID{
	pid.Subject, pid.AppointmentStateFlags, pid.ReminderDelta, pid.ReminderSet, pid.Location,
	pid.BusyStatus, pid.HasAttachments, pid.AppointmentSubType, pid.AppointmentColor,
}

// ParseSeries reads pid.AppointmentRecur, whose 8-bit text is in the given
// code page. If the damage lies behind the pattern, it returns both what it
// could read and an error.
func ParseSeries(raw []byte, codePage int) (*Series, error) {
	r := &structure.Reader{Rest: raw}
	s, err := readStored(r)
	if err != nil {
		return nil, err
	}
	s.sliding = false // only tasks regenerate
	pattern, err := s.pattern()
	if err != nil {
		return nil, err
	}
	series := &Series{Pattern: pattern}
	err = series.readTail(r, codePage)

	changed := make(map[Date]bool, len(series.Exceptions))
	series.Exceptions = slices.DeleteFunc(series.Exceptions, func(exception Exception) bool {
		again := changed[exception.Original]
		changed[exception.Original] = true
		return again
	})
	slices.Sort(s.deleted)
	series.Deleted = slices.DeleteFunc(slices.Compact(s.deleted), func(day Date) bool { return changed[day] })
	return series, err
}

func (s *Series) readTail(r *structure.Reader, codePage int) error {
	r.Uint32() // the reader's version
	version := r.Uint32()
	start, end := r.Uint32(), r.Uint32()
	if r.Err != nil {
		return r.Err
	}
	const century = 100 * 366 * minutesPerDay
	if start >= minutesPerDay || end < start || end > century {
		return fmt.Errorf("impossible times of day: minute %d to minute %d", start, end)
	}
	s.HasTimes = true
	s.StartTime, s.EndTime = time.Duration(start)*time.Minute, time.Duration(end)*time.Minute

	for range r.Uint16() {
		exception := readException(r, codePage)
		if r.Err != nil {
			break
		}
		s.Exceptions = append(s.Exceptions, exception)
	}
	// Before Outlook 2003, at most the sizes of two empty blocks follow.
	if len(r.Rest) <= 8 {
		return r.Err
	}
	r.Counted() // reserved
	for _, exception := range s.Exceptions {
		readWideTexts(r, version, exception.Changes)
	}
	return r.Err
}

// readException reads an ExceptionInfo ([MS-OXOCAL] 2.2.1.44.2).
func readException(r *structure.Reader, codePage int) Exception {
	exception := Exception{Start: readTime(r), End: readTime(r), Original: readDate(r), Changes: mapi.Props{}}
	flags := r.Uint16()
	for bit, property := range overrides {
		if flags&(1<<bit) == 0 {
			continue
		}
		switch property.Type() {
		case pid.String:
			r.Uint16() // the length plus one
			text := codepage.Decode(string(r.Bytes(r.Uint16())), codePage)
			exception.Changes[property] = strings.TrimRight(text, "\x00")
		case pid.Bool:
			exception.Changes[property] = r.Uint32() != 0
		default:
			exception.Changes[property] = int64(int32(r.Uint32()))
		}
	}
	return exception
}

// readWideTexts reads an ExtendedException ([MS-OXOCAL] 2.2.1.44.4), which
// repeats the subject and the location in Unicode.
func readWideTexts(r *structure.Reader, version int, changes mapi.Props) {
	if version >= versionWithHighlight {
		r.Counted() // the change highlight
	}
	r.Counted() // reserved
	changed := slices.DeleteFunc([]pid.ID{pid.Subject, pid.Location}, func(id pid.ID) bool { return !changes.Has(id) })
	if len(changed) == 0 {
		return
	}
	r.Bytes(12) // the three times again
	for _, property := range changed {
		text := r.UTF16(r.Uint16())
		if r.Err == nil {
			changes[property] = strings.TrimRight(text, "\x00")
		}
	}
	r.Counted() // reserved
}
