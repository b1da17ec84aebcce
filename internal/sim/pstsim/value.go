package pstsim

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"e4l2zimbra/internal/sim/bag"
)

// The types that package bag does not name.
const (
	float32Type  bag.Type = 0x0004
	currencyType bag.Type = 0x0006
	daysType     bag.Type = 0x0007
	errorType    bag.Type = 0x000A
)

// fixedBytes gives the size of a number or time, and 0 for other types.
func fixedBytes(typ bag.Type) int {
	switch typ {
	case bag.Bool:
		return 1
	case bag.Int16:
		return 2
	case bag.Int32, float32Type, errorType:
		return 4
	case bag.Float, currencyType, daysType, bag.Int64, bag.Time:
		return 8
	}
	return 0
}

// storedType gives the type that a value has in this file.
func (s *scope) storedType(typ bag.Type) bag.Type {
	if s.ansi && typ&^bag.Multi == bag.Unicode {
		return typ&bag.Multi | bag.String8
	}
	return typ
}

// valueBytes gives a value as the file stores it. Bytes are taken as they are.
func (s *scope) valueBytes(typ bag.Type, value any) []byte {
	size := fixedBytes(typ)
	number := func(n uint64) []byte { return le.AppendUint64(nil, n)[:size] }
	switch v := value.(type) {
	case []byte:
		return v
	case bag.Stream:
		data, _ := io.ReadAll(v.Reader()) // never fails
		return data
	case string:
		if typ == bag.String8 {
			return s.text.encode(v)
		}
		return utf16Bytes(v)
	case []any:
		return s.listBytes(typ&^bag.Multi, v)
	case int64:
		return number(uint64(v))
	case float64:
		if typ == float32Type {
			return number(uint64(math.Float32bits(float32(v))))
		}
		return number(math.Float64bits(v))
	case time.Time:
		const secondsBefore1970 = 11644473600
		return number(uint64(v.Unix()+secondsBefore1970)*1e7 + uint64(v.Nanosecond()/100))
	case bool:
		if v {
			return number(1)
		}
	}
	return number(0)
}

// listBytes gives a multi-valued property, [MS-PST] 2.3.3.4.
func (s *scope) listBytes(typ bag.Type, values []any) []byte {
	var data []byte
	offsets := le.AppendUint32(nil, uint32(len(values)))
	for _, value := range values {
		offsets = le.AppendUint32(offsets, uint32(4+4*len(values)+len(data)))
		data = append(data, s.valueBytes(typ, value)...)
	}
	if fixedBytes(typ) > 0 || typ == bag.GUID {
		return data
	}
	return append(offsets, data...)
}

func utf16Bytes(text string) []byte {
	data := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		data = le.AppendUint16(data, unit)
	}
	return data
}

type codePage struct{ encoding.Encoding }

var codePageNames = map[int]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 65001: "utf-8"}

func newCodePage(number int) (*codePage, error) {
	name, ok := codePageNames[number]
	if !ok {
		name = "windows-" + strconv.Itoa(number)
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("%d is not an ANSI code page", number)
	}
	return &codePage{found}, nil
}

// encode gives 8-bit text, with "?" for what the code page lacks, as Windows does.
func (c *codePage) encode(text string) []byte {
	data := make([]byte, 0, len(text))
	for _, r := range text {
		if r < utf8.RuneSelf {
			data = append(data, byte(r))
			continue
		}
		character, err := c.NewEncoder().String(string(r))
		if err != nil {
			character = "?"
		}
		data = append(data, character...)
	}
	return data
}

func (c *codePage) decode(data []byte) string {
	text, _ := c.NewDecoder().Bytes(data) // a decoder replaces what it cannot read
	return string(text)
}
