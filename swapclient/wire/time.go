package wire

import (
	"math"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// noDate is FILETIME 0. Props.Time gives the zero time for it.
var noDate = mapi.FileTime(0)

const ticksPerSecond = 10_000_000

// time reads a time in any known form, cut to whole seconds: most forms have no more, and
// ZSI writes the weekday where a dateTime has its fraction. A form that names
// no zone is read in the given one.
func (v Value) time(zone *time.Location) (time.Time, bool) {
	switch v.Kind {
	case List:
		return timeFromList(v.Members, zone)
	case Binary:
		if ticks, ok := littleEndian(v.Text); ok && len(v.Text) == 8 {
			return mapi.FileTime(ticks), true
		}
		return Value{Kind: String, Text: v.Word()}.time(zone)
	case Bool:
		return time.Time{}, false
	}
	word := v.Word()
	if len(word) > 4 && word[4] == '-' {
		return parseDateTime(word, zone)
	}
	if number, ok := v.Int(); ok {
		return timeFromNumber(number)
	}
	if number, ok := v.float(); ok && math.Abs(number) < math.MaxInt64 {
		return timeFromNumber(int64(math.Floor(number)))
	}
	return time.Time{}, false
}

// timeFromNumber tells Unix seconds from a FILETIME by size. What lies between
// them, such as milliseconds, is refused unless it is a whole minute of 1601.
func timeFromNumber(number int64) (time.Time, bool) {
	const (
		lastUnixTime = 253402300799 // the end of 9999
		ticksTo1602  = 365 * 24 * 3600 * ticksPerSecond
	)
	switch {
	case number == 0, number == -1, number == math.MaxInt32: // the last two: Outlook's year 4501 in 32 bits
		return noDate, true
	case number <= lastUnixTime:
		return time.Unix(number, 0).UTC(), number >= noDate.Unix()
	}
	return mapi.FileTime(number), number >= ticksTo1602 || number%(60*ticksPerSecond) == 0
}

var dateTimeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
	"2006-01-02", "2006-01-02Z07:00",
}

func parseDateTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range dateTimeLayouts {
		if moment, err := time.ParseInLocation(layout, text, zone); err == nil {
			return moment.UTC().Truncate(time.Second), true
		}
	}
	return time.Time{}, false
}

// timeFromList reads a Python time tuple, or the two halves of a FILETIME.
func timeFromList(members []Value, zone *time.Location) (time.Time, bool) {
	halves := Value{Members: members}
	if high, ok := halves.Member("dwHighDateTime"); ok {
		low, _ := halves.Member("dwLowDateTime")
		upper, upperOK := high.Int()
		lower, lowerOK := low.Int()
		return mapi.FileTime(upper<<32 | int64(uint32(lower))), upperOK && lowerOK
	}
	var n [6]int
	if len(members) < len(n) || len(members) > 9 {
		return time.Time{}, false
	}
	for i := range n {
		number, ok := members[i].Int()
		if !ok {
			return time.Time{}, false
		}
		n[i] = int(number)
	}
	moment := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, zone)
	return moment.UTC(), moment.Year() == n[0] && int(moment.Month()) == n[1] && moment.Day() == n[2]
}

// zoneOfTimes is UTC, in which MAPI keeps every time, unless the item proves otherwise.
func (b *Builder) zoneOfTimes() *time.Location {
	if b.localTimes {
		return b.Zone
	}
	return time.UTC
}

// writesLocalTimes reports whether a time that names no zone agrees with the
// server's copy of it, in Unix seconds, only when it is read as local time.
func writesLocalTimes(fields, copies []field, zone *time.Location) bool {
	for _, f := range fields {
		if f.key.Type != pid.Time || f.Value.Kind == Int || strings.HasSuffix(f.Value.Text, "Z") {
			continue
		}
		local, _ := f.Value.time(zone)
		universal, _ := f.Value.time(time.UTC)
		if !local.Equal(universal) && slices.ContainsFunc(copies, func(c field) bool {
			return c.key.ID == f.key.ID && c.Value.Number() == local.Unix()
		}) {
			return true
		}
	}
	return false
}
