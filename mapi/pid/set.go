package pid

import (
	"strings"
	"sync"
	"uuid"
)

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

// String gives the set's label.
func (s Set) String() string {
	sets.RLock()
	defer sets.RUnlock()
	return sets.labels[s.index]
}
