package bag

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Type is a MAPI property type, [MS-OXCDATA] 2.11.1.
type Type uint16

// The types, each with the Go type of its values.
const (
	Int16   Type = 0x0002 // int64
	Int32   Type = 0x0003 // int64
	Float   Type = 0x0005 // float64
	Bool    Type = 0x000B // bool
	Object  Type = 0x000D // []byte or Stream
	Int64   Type = 0x0014 // int64
	String8 Type = 0x001E // []byte or Stream, in the item's code page
	Unicode Type = 0x001F // string
	Time    Type = 0x0040 // time.Time
	GUID    Type = 0x0048 // []byte
	Binary  Type = 0x0102 // []byte or Stream
	Multi   Type = 0x1000 // []any; a flag on another type
)

// The property sets that Outlook's own items use.
const (
	Appointment   = "00062002-0000-0000-C000-000000000046"
	Task          = "00062003-0000-0000-C000-000000000046"
	Address       = "00062004-0000-0000-C000-000000000046"
	Common        = "00062008-0000-0000-C000-000000000046"
	Log           = "0006200A-0000-0000-C000-000000000046"
	Note          = "0006200E-0000-0000-C000-000000000046"
	PublicStrings = "00020329-0000-0000-C000-000000000046"
	Meeting       = "6ED8DA90-450B-101B-98DA-00AA003F1305"
)

// Key names a property: by ID alone, or within a Set by ID or Name.
type Key struct {
	ID   uint32
	Type Type
	Set  string // a GUID in upper case, without braces
	Name string
}

// Tag is the key of a tagged property, such as 0x0037001F.
func Tag(tag uint32) Key { return Key{ID: tag >> 16, Type: Type(tag)} }

// sameProperty ignores the type: an object holds one value a property.
func (k *Key) sameProperty(other *Key) bool {
	return k.ID == other.ID && k.Set == other.Set && k.Name == other.Name
}

// GUIDBytes gives a GUID's stored form, whose first three fields are little-endian.
func GUIDBytes(guid string) ([]byte, error) {
	raw, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(guid, "{}"), "-", ""))
	if err != nil || len(raw) != 16 {
		return nil, fmt.Errorf("%q is not a GUID", guid)
	}
	slices.Reverse(raw[0:4])
	slices.Reverse(raw[4:6])
	slices.Reverse(raw[6:8])
	return raw, nil
}
