package recurrence

import (
	"encoding/binary"
	"errors"
	"time"
	"unicode/utf16"
)

const minutesPerDay = 24 * 60

var errTruncated = errors.New("the structure ends too early")

// reader takes little-endian values off a structure. Past its end, all are zero.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.rest, r.err = nil, errTruncated
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) uint16() int {
	if raw := r.bytes(2); raw != nil {
		return int(binary.LittleEndian.Uint16(raw))
	}
	return 0
}

func (r *reader) uint32() int {
	if raw := r.bytes(4); raw != nil {
		return int(binary.LittleEndian.Uint32(raw))
	}
	return 0
}

func (r *reader) date() Date { return Date(r.uint32() / minutesPerDay) }

func (r *reader) dates() []Date {
	var dates []Date
	for count := r.uint32(); count > 0 && r.err == nil; count-- {
		dates = append(dates, r.date())
	}
	return dates
}

func (r *reader) time() time.Time {
	minutes := r.uint32()
	return Date(minutes / minutesPerDay).Time().Add(time.Duration(minutes%minutesPerDay) * time.Minute)
}

func (r *reader) wideText() string {
	raw := r.bytes(2 * r.uint16())
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

// skipBlock passes over bytes that are preceded by their number.
func (r *reader) skipBlock() { r.bytes(r.uint32()) }
