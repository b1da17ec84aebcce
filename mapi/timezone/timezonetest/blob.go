// Package timezonetest writes time zone structures for tests, field by field
// as [MS-OXOCAL] 2.2.1.39 and 2.2.1.41 lay them out.
package timezonetest

import (
	"encoding/binary"
	"unicode/utf16"
)

// Rule is a zone's rule from a year on. Biases are minutes behind UTC.
type Rule struct {
	Year                   uint16
	Bias, DaylightBias     int32
	ToStandard, ToDaylight SystemTime
}

// SystemTime is a SYSTEMTIME. With no year, Day is the week, and 5 the last.
type SystemTime struct{ Year, Month, Weekday, Day, Hour, Minute, Second, Millisecond uint16 }

func sunday(month, week, hour uint16) SystemTime {
	return SystemTime{Month: month, Day: week, Hour: hour}
}

// Some of Windows' rules.
var (
	Berlin      = Rule{1601, -60, -60, sunday(10, 5, 3), sunday(3, 5, 2)}
	NewYork2006 = Rule{2006, 300, -60, sunday(10, 5, 2), sunday(4, 1, 2)}
	NewYork2007 = Rule{2007, 300, -60, sunday(11, 1, 2), sunday(3, 2, 2)}
	Auckland    = Rule{2008, -720, -60, sunday(4, 1, 3), sunday(9, 5, 2)}
	Tokyo       = Rule{Year: 1601, Bias: -540, DaylightBias: -60}
)

func encode(values ...any) (raw []byte) {
	for _, value := range values {
		raw, _ = binary.Append(raw, binary.LittleEndian, value) // all have a fixed size
	}
	return raw
}

// Struct gives a PidLidTimeZoneStruct.
func (r Rule) Struct() []byte {
	return encode(r.Bias, int32(0), r.DaylightBias, r.ToStandard.Year, r.ToStandard, r.ToDaylight.Year, r.ToDaylight)
}

// Definition gives a time zone definition whose last rule is the effective one.
func Definition(name string, rules ...Rule) []byte {
	units := utf16.Encode([]rune(name))
	raw := encode([]uint16{0x0102, uint16(6 + 2*len(units)), 2, uint16(len(units))}, units, uint16(len(rules)))
	for i, r := range rules {
		var flags uint16
		if i == len(rules)-1 {
			flags = 2
		}
		raw = append(raw, encode([]uint16{0x0102, 0x3E, flags, r.Year}, [14]byte{}, r.Bias, int32(0), r.DaylightBias, r.ToStandard, r.ToDaylight)...)
	}
	return raw
}
