package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
)

// These bounds keep memory and report.json flat in the number of items.
const (
	maxCases     = 5000 // each of failures, conflicts and oversize items
	maxSamples   = 5    // a finding
	maxAddresses = 20000
)

// Place names an item, or as much of folder, mailbox and run as is concerned.
type Place struct {
	Mailbox string       `json:"mailbox,omitempty"`
	Folder  string       `json:"folder,omitempty"`
	Object  string       `json:"item,omitempty"`
	Kind    finding.Kind `json:"kind,omitempty"`
	Date    time.Time    `json:"date,omitzero"`
	Bytes   int64        `json:"bytes,omitempty"`
	Count   int          `json:"count,omitempty"` // where it stands for several items that have no id
}

// Case is a finding and where it was made.
type Case struct {
	Place
	Finding finding.Finding `json:"cause"`
}

// Sample is one case of a Group's rule.
type Sample struct {
	Place
	Detail string `json:"detail,omitempty"`
}

// Group is all the cases of one rule.
type Group struct {
	finding.Rule
	Count   int      `json:"count"` // of the items, folders or mailboxes concerned
	Samples []Sample `json:"samples"`

	general bool // of the run or a whole mailbox, and of no folder or item
}

// Address is an old address that no account or override accounts for.
type Address struct {
	Address string `json:"address"`
	Count   int    `json:"count"`
	Sample  Place  `json:"sample"`
}

// Listing is the start of a list, and the number of entries that are left off.
type Listing[T any] struct {
	Entries []T `json:"entries"`
	LeftOff int `json:"left_off"`
}

// Len counts the whole list.
func (l Listing[T]) Len() int { return len(l.Entries) + l.LeftOff }

func (l Listing[T]) first(n int) Listing[T] {
	n = min(n, len(l.Entries))
	return Listing[T]{Entries: append([]T{}, l.Entries[:n]...), LeftOff: l.Len() - n}
}

func firstOf[T any](entries []T, n int) Listing[T] { return Listing[T]{Entries: entries}.first(n) }

type bounded[T any] struct {
	Listing[T]
	limit int
}

func (b *bounded[T]) add(entry T) {
	if len(b.Entries) < b.limit {
		b.Entries = append(b.Entries, entry)
	} else {
		b.LeftOff++
	}
}

// tally sums up the findings of a run.
type tally struct {
	groups                        map[groupKey]*Group
	addresses                     map[string]*Address
	addressesLeftOff              int
	failures, conflicts, oversize bounded[Case]
}

type groupKey struct {
	code     string
	severity finding.Severity
}

func newTally() tally {
	cases := bounded[Case]{limit: maxCases}
	return tally{groups: map[groupKey]*Group{}, addresses: map[string]*Address{}, failures: cases, conflicts: cases, oversize: cases}
}

// add counts the findings of one place: each rule once, each address apart.
func (t *tally) add(place Place, count int, found finding.List) {
	counted := make([]*Group, 0, 8)
	for i := range found {
		f := &found[i]
		if f.Code == unresolvedAddressCode {
			t.addAddress(place, count, f.Address)
		}
		group := t.group(f.Rule)
		if slices.Contains(counted, group) {
			continue
		}
		counted = append(counted, group)
		group.Count += count
		group.general = group.general || place == Place{Mailbox: place.Mailbox}
		if len(group.Samples) < maxSamples {
			group.Samples = append(group.Samples, Sample{Place: place, Detail: f.Detail})
		}
		if f.Code == oversizeCode {
			t.oversize.add(Case{Place: place, Finding: *f})
		}
	}
}

func (t *tally) group(rule finding.Rule) *Group {
	key := groupKey{rule.Code, rule.Severity}
	group := t.groups[key]
	if group == nil {
		group = &Group{Rule: rule}
		t.groups[key] = group
	}
	return group
}

func (t *tally) addAddress(place Place, count int, address string) {
	key := strings.ToLower(address)
	switch known := t.addresses[key]; {
	case known != nil:
		known.Count += count
	case len(t.addresses) < maxAddresses:
		t.addresses[key] = &Address{Address: address, Count: count, Sample: place}
	default:
		t.addressesLeftOff++
	}
}

// sortedGroups puts the gravest first, then the most frequent.
func (t *tally) sortedGroups() []Group {
	return sortedValues(t.groups, func(a, b Group) int {
		return cmp.Or(rank(b.Severity)-rank(a.Severity), b.Count-a.Count, cmp.Compare(a.Code, b.Code))
	})
}

func (t *tally) sortedAddresses() Listing[Address] {
	return Listing[Address]{LeftOff: t.addressesLeftOff, Entries: sortedValues(t.addresses, func(a, b Address) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Address, b.Address))
	})}
}

func sortedValues[K comparable, V any](m map[K]*V, compare func(a, b V) int) []V {
	values := make([]V, 0, len(m))
	for value := range maps.Values(m) {
		values = append(values, *value)
	}
	slices.SortFunc(values, compare)
	return values
}

// sortedCases gives an order that does not depend on which worker came first.
func sortedCases(cases bounded[Case]) Listing[Case] {
	sorted := cases.first(cases.limit)
	slices.SortFunc(sorted.Entries, func(a, b Case) int {
		return cmp.Or(cmp.Compare(a.Mailbox, b.Mailbox), cmp.Compare(a.Folder, b.Folder), a.Date.Compare(b.Date), cmp.Compare(a.Object, b.Object))
	})
	return sorted
}
