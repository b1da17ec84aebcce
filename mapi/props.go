package mapi

import (
	"time"

	"e4l2zimbra/mapi/pid"
)

// Props holds an object's properties. A source stores a value by its type:
//
//	String, String8             string or LongText, from TextDecoder
//	Int16, Int32, Int64         int64, with its sign
//	Float32, Float64, Currency  float64; currency in whole units
//	Bool                        bool
//	Time                        time.Time, from FileTime
//	Binary, Object, GUID        Blob of the stored bytes
//	Multi                       []any of these
//
// The getters give the zero value for a property that is absent.
type Props map[pid.ID]any

// LongText is a body too large for memory, already converted to UTF-8.
type LongText struct{ Blob }

// Has reports whether the property is present.
func (p Props) Has(id pid.ID) bool { return p[id] != nil }

// Text gives a string property. Bodies may be LongText: use TextBlob for them.
func (p Props) Text(id pid.ID) string {
	text, _ := p[id].(string)
	return text
}

// TextBlob gives a string property of any length, as UTF-8.
func (p Props) TextBlob(id pid.ID) (Blob, bool) {
	switch value := p[id].(type) {
	case string:
		return BlobOfString(value), true
	case LongText:
		return value.Blob, true
	}
	return Blob{}, false
}

// Int gives an integer property. 32-bit values are signed.
func (p Props) Int(id pid.ID) int64 {
	number, _ := p[id].(int64)
	return number
}

// Float gives a floating-point property.
func (p Props) Float(id pid.ID) float64 {
	number, _ := p[id].(float64)
	return number
}

// Bool gives a boolean property.
func (p Props) Bool(id pid.ID) bool {
	truth, _ := p[id].(bool)
	return truth
}

// Time gives a time property. Outlook's two ways to say "no date", the start
// of 1601 and the years from 4500 on, give the zero time.
func (p Props) Time(id pid.ID) time.Time {
	moment, _ := p[id].(time.Time)
	if moment.Year() <= 1601 || moment.Year() >= 4500 {
		return time.Time{}
	}
	return moment
}

// FileTime gives a stored pid.Time, cut to whole seconds so that every source gives the same.
func FileTime(ticks int64) time.Time {
	const ticksPerSecond, secondsTo1970 = 10_000_000, 11_644_473_600
	return time.Unix(int64(uint64(ticks)/ticksPerSecond)-secondsTo1970, 0).UTC()
}

// Blob gives a binary property of any size.
func (p Props) Blob(id pid.ID) (Blob, bool) {
	blob, ok := p[id].(Blob)
	return blob, ok
}

// MaxStructureSize bounds the binary values that are parsed in memory.
const MaxStructureSize = 16 << 20

// Bytes gives a binary structure. It is nil where the property is absent,
// unreadable or over MaxStructureSize; Has tells the first case from the others.
func (p Props) Bytes(id pid.ID) []byte { return structure(p[id]) }

// Texts gives the values of a multi-valued string property.
func (p Props) Texts(id pid.ID) []string {
	var texts []string
	for _, value := range p.Values(id) {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// BytesList gives the values of a multi-valued binary property, in place.
func (p Props) BytesList(id pid.ID) [][]byte {
	var list [][]byte
	for _, value := range p.Values(id) {
		list = append(list, structure(value))
	}
	return list
}

// Values gives the values of a multi-valued property. A single value is a list of one.
func (p Props) Values(id pid.ID) []any {
	switch value := p[id].(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

func structure(value any) []byte {
	blob, ok := value.(Blob)
	if !ok || blob.Size() > MaxStructureSize {
		return nil
	}
	data, err := blob.Head(MaxStructureSize)
	if err != nil {
		return nil
	}
	return data
}
