package report

import (
	"cmp"
	"slices"
	"strings"

	"e4l2zimbra/finding"
)

// These bounds keep memory and report.json flat in the number of items.
const (
	maxListed    = 5000 // each of failures, conflicts and oversize items
	maxSamples   = 5    // of a rule
	maxAddresses = 20000
)

// PlacedFinding is a finding and where it was made.
type PlacedFinding struct {
	Place
	Finding finding.Finding `json:"cause"`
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

func (l *Listing[T]) add(entry T, limit int) {
	if len(l.Entries) < limit {
		l.Entries = append(l.Entries, entry)
	} else {
		l.LeftOff++
	}
}

func (l Listing[T]) first(n int) Listing[T] {
	n = min(n, len(l.Entries))
	return Listing[T]{Entries: append([]T{}, l.Entries[:n]...), LeftOff: l.Len() - n}
}

func firstOf[T any](entries []T, n int) Listing[T] { return Listing[T]{Entries: entries}.first(n) }

func sortedByPlace(list Listing[PlacedFinding]) Listing[PlacedFinding] {
	sorted := list.first(list.Len())
	slices.SortFunc(sorted.Entries, func(a, b PlacedFinding) int { return a.Compare(b.Place) })
	return sorted
}

// findingLog sums up the findings of a run.
type findingLog struct {
	groups Groups[Case]
	// general has the codes that were found of the run or of a whole mailbox.
	general                       map[string]bool
	addresses                     map[string]*Address
	addressesLeftOff              int
	failures, conflicts, oversize Listing[PlacedFinding]
}

// add counts the findings of one place: each rule once, and each address apart.
func (l *findingLog) add(place Place, findings finding.List) {
	count := max(place.Count, 1)
	counted := make([]finding.Rule, 0, 8)
	for _, f := range findings {
		if f.Code == finding.CodeUnresolvedAddress {
			l.addAddress(place, count, f.Address)
		}
		if slices.Contains(counted, f.Rule) {
			continue
		}
		counted = append(counted, f.Rule)
		l.groups.Of(f.Rule).Add(Case{place, f.Detail}, count, maxSamples)
		if place == (Place{Mailbox: place.Mailbox}) {
			l.general[f.Code] = true
		}
		if f.Code == finding.CodeOversize {
			l.oversize.add(PlacedFinding{place, f}, maxListed)
		}
	}
}

func (l *findingLog) addAddress(place Place, count int, address string) {
	key := strings.ToLower(address)
	switch known := l.addresses[key]; {
	case known != nil:
		known.Count += count
	case len(l.addresses) < maxAddresses:
		l.addresses[key] = &Address{Address: address, Count: count, Sample: place}
	default:
		l.addressesLeftOff++
	}
}

// isWarning holds for what no count of items shows, and yet wants a decision:
// a user left out, a rule that matched nothing, a rebuilt checkpoint.
func (l *findingLog) isWarning(g Group[Case]) bool {
	noticeable := g.Severity == finding.Changed || g.Severity == finding.Skipped
	return noticeable && (l.general[g.Code] || g.Code == finding.CodeGrantWithheld)
}

func (l *findingLog) sortedAddresses() Listing[Address] {
	sorted := []Address{}
	for _, address := range l.addresses {
		sorted = append(sorted, *address)
	}
	slices.SortFunc(sorted, func(a, b Address) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Address, b.Address)) })
	return Listing[Address]{sorted, l.addressesLeftOff}
}
