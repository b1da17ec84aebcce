// Package pid names MAPI properties ([MS-OXPROPS]) and reads the keys under
// which Exchange4Linux stores them.
package pid

import (
	"cmp"
	"fmt"
)

// Type is a property's data type ([MS-OXCDATA] 2.11.1).
type Type uint16

// The data types. Multi is a flag on the others.
const (
	Unspecified Type = 0x0000
	Int16       Type = 0x0002
	Int32       Type = 0x0003
	Float32     Type = 0x0004
	Float64     Type = 0x0005
	Currency    Type = 0x0006
	FloatTime   Type = 0x0007
	ErrorCode   Type = 0x000A
	Bool        Type = 0x000B
	Object      Type = 0x000D
	Int64       Type = 0x0014
	String8     Type = 0x001E
	String      Type = 0x001F
	Time        Type = 0x0040
	GUID        Type = 0x0048
	Binary      Type = 0x0102
	Multi       Type = 0x1000
)

// Set is a property set as Exchange4Linux knows it: by a hash of its GUID.
// The zero Set holds the tagged properties, which belong to no set.
type Set uint32

const inSet Set = 1 << 16

// SetOf gives the set whose GUID has this hash.
func SetOf(hash uint16) Set { return inSet | Set(hash) }

// The sets that Outlook uses.
const (
	SetCommon        = inSet | 0xE6C1
	SetAppointment   = inSet | 0xBC07
	SetTask          = inSet | 0xB518
	SetAddress       = inSet | 0x8A45
	SetNote          = inSet | 0x46E9
	SetLog           = inSet | 0x6295
	SetPublicStrings = inSet | 0x5328
	SetMeeting       = inSet | 0xD57C
)

// ID identifies a property, whatever its type. A key that fits no known form
// has only a Name.
type ID struct {
	Set    Set
	Number uint32
	Name   string
}

// String gives the property's usual name, or else a key-like form.
func (id ID) String() string {
	switch known, ok := byID[id]; {
	case ok:
		return known.name
	case id.Set == 0 && id.Name != "":
		return id.Name
	case id.Set == 0:
		return fmt.Sprintf("PR_0x%04X", id.Number)
	case id.Name != "":
		return fmt.Sprintf("MAPI_%08X %s", uint16(id.Set), id.Name)
	default:
		return fmt.Sprintf("MAPI_%08X %d", uint16(id.Set), id.Number)
	}
}

// Type gives the type that the specification states, or Unspecified.
func (id ID) Type() Type { return byID[id].dataType }

type definition struct {
	name     string
	dataType Type
}

// The declarations of this package fill both tables; nothing changes them later.
var (
	byID   = map[ID]definition{}
	byName = map[string]ID{}
)

// tag declares a tagged property. The first name is the usual one.
func tag(number uint32, dataType Type, names ...string) ID {
	return declare(ID{Number: number}, dataType, names...)
}

// lid declares a property that a set names by number.
func lid(set Set, number uint32, dataType Type, name string) ID {
	return declare(ID{Set: set, Number: number}, dataType, name)
}

func declare(id ID, dataType Type, names ...string) ID {
	if first, taken := byID[id]; taken {
		panic(fmt.Sprintf("pid: %s and %s are one property", first.name, names[0]))
	}
	byID[id] = definition{names[0], dataType}
	for _, name := range names {
		byName[name] = id
	}
	return id
}

// ByName finds a property by one of its usual names, such as PR_SUBJECT.
func ByName(name string) (ID, bool) {
	id, ok := byName[name]
	return id, ok
}

// IsNamed reports whether the property belongs to a set.
func (id ID) IsNamed() bool { return id.Set != 0 }

// Compare orders properties alike in every run, as the bytes of a mapped item depend on it.
func Compare(a, b ID) int {
	return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Name, b.Name))
}
