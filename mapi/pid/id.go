// Package pid names MAPI properties ([MS-OXPROPS]). This file has
// the types; each other file declares the properties of one subject.
package pid

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"uuid"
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

// Set is a property set, which a GUID identifies. It is a place in a table, so
// that an ID is quick to compare and to hash. The zero Set holds the tagged properties.
type Set struct{ index uint32 }

// The sets that Outlook uses ([MS-OXPROPS] 1.3.2). Their labels stand in reports,
// overrides and migrated items, so they never change.
var (
	SetCommon        = declareSet("00062008-0000-0000-C000-000000000046", "MAPI_0000E6C1")
	SetAppointment   = declareSet("00062002-0000-0000-C000-000000000046", "MAPI_0000BC07")
	SetTask          = declareSet("00062003-0000-0000-C000-000000000046", "MAPI_0000B518")
	SetAddress       = declareSet("00062004-0000-0000-C000-000000000046", "MAPI_00008A45")
	SetNote          = declareSet("0006200E-0000-0000-C000-000000000046", "MAPI_000046E9")
	SetLog           = declareSet("0006200A-0000-0000-C000-000000000046", "MAPI_00006295")
	SetPublicStrings = declareSet("00020329-0000-0000-C000-000000000046", "MAPI_00005328")
	SetMeeting       = declareSet("6ED8DA90-450B-101B-98DA-00AA003F1305", "MAPI_0000D57C")
)

// The sets that Exchange adds.
var (
	SetInternetHeaders      = declareSet("00020386-0000-0000-C000-000000000046", "MAPI_00001932")
	SetRemote               = declareSet("00062014-0000-0000-C000-000000000046", "MAPI_0000046C")
	SetConversationTracking = declareSet("33EBA41F-7AA8-422E-BE7B-79E1A98E54B3", "MAPI_00004925")
	SetCalendarAssistant    = declareSet("11000E07-B51B-40D6-AF21-CAA85EDAB1D0", "MAPI_00007807")
	SetMessaging            = declareSet("41F28F13-83F4-4114-A584-EEDB5A6B0BFF", "MAPI_00008AA7")
	SetSearch               = declareSet("0B63E350-9CCC-11D0-BCDB-00805FCCCE04", "MAPI_0000B0D3")
	SetInference            = declareSet("23239608-685D-4732-9C55-4C95CB4E8E33", "MAPI_0000DFAA")
)

var sets = struct {
	sync.RWMutex
	labels  []string // by index
	byLabel map[string]Set
}{labels: []string{""}, byLabel: map[string]Set{"": {}}}

// declaredSets is filled by the declarations above; nothing changes it later.
var declaredSets = map[uuid.UUID]Set{}

func declareSet(guid, label string) Set {
	set := SetLabelled(label)
	declaredSets[uuid.MustParse(guid)] = set
	return set
}

// SetOf gives the set that has this GUID. One that is not declared here has the GUID as its label.
func SetOf(guid uuid.UUID) Set {
	if set, ok := declaredSets[guid]; ok {
		return set
	}
	return SetLabelled("{" + strings.ToUpper(guid.String()) + "}")
}

// SetLabelled gives a set for a source that does not tell its GUID.
func SetLabelled(label string) Set {
	sets.Lock()
	defer sets.Unlock()
	set, ok := sets.byLabel[label]
	if !ok {
		set = Set{uint32(len(sets.labels))}
		sets.labels = append(sets.labels, label)
		sets.byLabel[label] = set
	}
	return set
}

func (s Set) String() string {
	sets.RLock()
	defer sets.RUnlock()
	return sets.labels[s.index]
}
