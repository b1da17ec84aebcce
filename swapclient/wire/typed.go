package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// typed gives a value the type of its key.
func (b *Builder) typed(key Key, raw Value) (any, bool) {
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

func (b *Builder) list(key Key, raw Value) (any, bool) {
	members := raw.Members
	if raw.Kind != List {
		members = []Value{raw}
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
func (b *Builder) untyped(raw Value) any {
	var value any
	var ok bool
	switch raw.Kind {
	case Int:
		value, ok = raw.Int()
	case Float:
		value, ok = raw.float()
	case Bool:
		value, ok = b.typed(Key{Type: pid.Bool}, raw)
	case Time:
		value, ok = raw.time(b.zoneOfTimes())
	case Binary:
		return mapi.BlobOfString(raw.Text)
	case List:
		value, ok = b.list(Key{}, raw)
	}
	if !ok {
		return DecodeText(raw.Text, b.text.CodePage(pid.ID{}))
	}
	return value
}

// Int reads an integer in any form. One of 64 bits may overflow into the sign.
func (v Value) Int() (int64, bool) {
	if v.Kind == Binary {
		return littleEndian(v.Text)
	}
	return ParseInt(v.Word())
}

// Number is Int where a value that is no number may count as 0.
func (v Value) Number() int64 {
	number, _ := v.Int()
	return number
}

// ParseInt is Int for a word.
func ParseInt(word string) (int64, bool) {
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

func (v Value) float() (float64, bool) {
	number, err := strconv.ParseFloat(v.Word(), 64)
	if v.Kind == Binary && len(v.Text) == 8 {
		number, err = math.Float64frombits(binary.LittleEndian.Uint64([]byte(v.Text))), nil
	}
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// guid gives the 16 bytes that MAPI stores.
func guid(raw Value) (any, bool) {
	if len(raw.Text) == 16 {
		return mapi.BlobOfString(raw.Text), true
	}
	data, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(raw.Word(), "{}"), "-", ""))
	if err != nil || len(data) != 16 {
		return nil, false
	}
	slices.Reverse(data[:4])
	slices.Reverse(data[4:6])
	slices.Reverse(data[6:8])
	return mapi.BlobOf(data), true
}

func (b *Builder) binary(key Key, raw Value) (any, bool) {
	switch raw.Kind {
	case Binary:
		if key.ID == pid.HTML && !key.Stated && widthOf(raw.Text) == wide {
			return mapi.DecodeUTF16(raw.Text), true
		}
	case Untyped, String:
		if key.ID == pid.HTML {
			return DecodeText(raw.Text, b.text.CodePage(pid.ID{})), true
		}
	case Int:
		// An entry id may be a numeric object id, but a number is never a file.
		return mapi.BlobOfString(raw.Text), key.ID != pid.AttachData && key.ID != pid.HTML && key.ID != pid.RTFCompressed
	case Nil:
	default:
		return nil, false
	}
	return mapi.BlobOfString(raw.Text), true
}

func isText(value any) bool {
	_, short := value.(string)
	_, long := value.(mapi.LongText)
	return short || long
}

func sameValue(a, b any) bool {
	switch a := a.(type) {
	case []any:
		list, ok := b.([]any)
		return ok && slices.EqualFunc(a, list, sameValue)
	case mapi.Blob:
		blob, ok := b.(mapi.Blob)
		if !ok || a.Size() != blob.Size() {
			return false
		}
		first, _ := a.Head(mapi.MaxStructureSize)
		second, _ := blob.Head(mapi.MaxStructureSize)
		return bytes.Equal(first, second)
	}
	return a == b
}
