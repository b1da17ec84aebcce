package mapi

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/mapi/pid"
)

// typed gives a value the type of its key (A7).
func (b *Builder) typed(key pid.Key, raw Raw) (any, bool) {
	if key.Type&pid.Multi != 0 {
		return b.list(key, raw)
	}
	if len(raw.Members) == 1 && key.Type != pid.Unspecified {
		raw = raw.Members[0]
	}
	switch key.Type {
	case pid.String, pid.String8:
		return b.text.read(key, raw), len(raw.Members) == 0
	case pid.Int16:
		number, ok := raw.Int()
		return int64(int16(number)), ok && math.MinInt16 <= number && number <= math.MaxUint16
	case pid.Int32:
		number, ok := raw.Int()
		return int64(int32(number)), ok && math.MinInt32 <= number && number <= math.MaxUint32
	case pid.Int64:
		return raw.Int()
	case pid.Currency: // in ten-thousandths ([MS-OXCDATA] 2.11.1)
		number, ok := raw.Int()
		return float64(number) / 10_000, ok
	case pid.Float32, pid.Float64:
		return raw.float()
	case pid.Bool:
		number, ok := raw.Int()
		return number != 0, ok
	case pid.Time:
		return raw.time(b.zoneOfTimes())
	case pid.GUID:
		return guid(raw)
	case pid.Binary, pid.Object:
		return b.binary(key, raw)
	case pid.ErrorCode:
		return nil, false
	}
	return b.untyped(raw), true
}

func (b *Builder) list(key pid.Key, raw Raw) (any, bool) {
	members := raw.Members
	if raw.Kind != RawList {
		members = []Raw{raw}
		// One short string in UTF-16 can have a NUL byte anywhere but at its end.
		if packed, ok := unpack(key, raw.Text); ok && (key.Type == pid.Multi|pid.Binary || strings.HasSuffix(raw.Text, "\x00")) {
			members = packed.Members
		}
	}
	key.Type &^= pid.Multi
	values := make([]any, len(members))
	for i, member := range members {
		var ok bool
		if values[i], ok = b.typed(key, member); !ok {
			return nil, false
		}
	}
	return values, true
}

// untyped keeps a value in the type that it had on the wire.
func (b *Builder) untyped(raw Raw) any {
	var value any
	var ok bool
	switch raw.Kind {
	case RawInt:
		value, ok = raw.Int()
	case RawFloat:
		value, ok = raw.float()
	case RawBool:
		value, ok = b.typed(pid.Key{Type: pid.Bool}, raw)
	case RawTime:
		value, ok = raw.time(b.zoneOfTimes())
	case RawBinary:
		return blobOfText(raw.Text)
	case RawList:
		value, ok = b.list(pid.Key{}, raw)
	}
	if !ok {
		return DecodeText(raw.Text, b.text.codePage)
	}
	return value
}

// Int reads an integer in any form. One of 64 bits may overflow into the sign.
func (r Raw) Int() (int64, bool) {
	if r.Kind == RawBinary {
		return littleEndian(r.Text)
	}
	word := r.Word()
	if number, err := strconv.ParseInt(word, 10, 64); err == nil {
		return number, true
	}
	word, base := strings.ToLower(word), 10
	switch {
	case word == "true", word == "t": // PostgreSQL writes t and f
		return 1, true
	case word == "false", word == "f":
		return 0, true
	case strings.HasPrefix(word, "0x"):
		word, base = word[2:], 16
	}
	word = strings.TrimSuffix(word, "l") // Python's long
	if number, err := strconv.ParseUint(word, base, 64); err == nil {
		return int64(number), true
	}
	number, err := strconv.ParseFloat(word, 64)
	return int64(number), err == nil && number == math.Trunc(number) && math.Abs(number) < math.MaxInt64
}

func littleEndian(data string) (int64, bool) {
	if !slices.Contains([]int{1, 2, 4, 8}, len(data)) {
		return 0, false
	}
	var padded [8]byte
	copy(padded[:], data)
	return int64(binary.LittleEndian.Uint64(padded[:])), true
}

func (r Raw) float() (float64, bool) {
	number, err := strconv.ParseFloat(r.Word(), 64)
	if r.Kind == RawBinary && len(r.Text) == 8 {
		number, err = math.Float64frombits(binary.LittleEndian.Uint64([]byte(r.Text))), nil
	}
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// guid gives the 16 bytes that MAPI stores.
func guid(raw Raw) (any, bool) {
	if len(raw.Text) == 16 {
		return blobOfText(raw.Text), true
	}
	data, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(raw.Word(), "{}"), "-", ""))
	if err != nil || len(data) != 16 {
		return nil, false
	}
	slices.Reverse(data[:4])
	slices.Reverse(data[4:6])
	slices.Reverse(data[6:8])
	return BlobOf(data), true
}

func (b *Builder) binary(key pid.Key, raw Raw) (any, bool) {
	switch raw.Kind {
	case RawBinary:
		if key.ID == pid.HTML && !key.Stated && widthOf(raw.Text) == wide {
			return fromUTF16(raw.Text), true
		}
	case RawUntyped, RawString:
		if key.ID == pid.HTML {
			return DecodeText(raw.Text, b.text.codePage), true
		}
	case RawInt:
		// An entry id may be a numeric object id (A10), but a number is never a file.
		return blobOfText(raw.Text), key.ID != pid.AttachData && key.ID != pid.HTML && key.ID != pid.RTFCompressed
	case RawNil:
	default:
		return nil, false
	}
	return blobOfText(raw.Text), true
}

func blobOfText(data string) Blob { return NewBlob(strings.NewReader(data), 0, int64(len(data))) }

func isText(value any) bool {
	_, short := value.(string)
	_, long := value.(LongText)
	return short || long
}

func sameValue(a, b any) bool {
	switch a := a.(type) {
	case []any:
		list, ok := b.([]any)
		return ok && slices.EqualFunc(a, list, sameValue)
	case Blob:
		blob, ok := b.(Blob)
		return ok && a.Size() == blob.Size() && slices.Equal(structure(a), structure(blob))
	}
	return a == b
}
