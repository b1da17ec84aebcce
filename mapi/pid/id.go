// Package pid names MAPI properties ([MS-OXPROPS]). This file and set.go
// have the types; each other file declares the properties of one subject.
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

// ID identifies a property, whatever its type. A tagged property has a Number,
// and a named one a Set with a Number or a Name. Any other value has only a Name.
type ID struct {
	Set    Set
	Number uint32
	Name   string
}

// ByName finds a property by one of its usual names, such as PR_SUBJECT.
func ByName(name string) (ID, bool) {
	id, ok := byName[name]
	return id, ok
}

// IsNamed reports whether the property belongs to a set.
func (id ID) IsNamed() bool { return id.Set != Set{} }

// String gives the property's usual name, or else one made of its parts.
func (id ID) String() string {
	switch known, ok := byID[id]; {
	case ok:
		return known.name
	case id.IsNamed() && id.Name != "":
		return id.Set.String() + " " + id.Name
	case id.IsNamed():
		return fmt.Sprintf("%s %d", id.Set, id.Number)
	case id.Name != "":
		return id.Name
	}
	return fmt.Sprintf("PR_0x%04X", id.Number)
}

// Compare orders properties alike in every run, as the bytes of a mapped item depend on it.
func Compare(a, b ID) int {
	if a.Set != b.Set {
		return cmp.Compare(a.Set.String(), b.Set.String())
	}
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Name, b.Name))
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
