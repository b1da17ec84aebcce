package verify

import (
	"cmp"
	"slices"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Counts are a folder's items on both sides, or the sums for several folders.
type Counts struct {
	// Source is the sum of the next five.
	Source     int `json:"source_items"`
	Verified   int `json:"verified"`
	Different  int `json:"different"`
	Unreadable int `json:"unreadable"` // with failures that concern no single item
	Removed    int `json:"removed_in_zimbra"`
	Skipped    int `json:"skipped"`
	// Zimbra includes the user's own items, and each part of a split series.
	Zimbra           int `json:"zimbra_items"`
	DifferentFolders int `json:"different_folders"`
	// Shares are the grants that are as they should be; DifferentShares also counts mountpoints.
	Shares          int `json:"verified_shares"`
	DifferentShares int `json:"different_shares"`
}

func (c *Counts) add(more Counts) {
	c.Source += more.Source
	c.Verified += more.Verified
	c.Different += more.Different
	c.Unreadable += more.Unreadable
	c.Removed += more.Removed
	c.Skipped += more.Skipped
	c.Zimbra += more.Zimbra
	c.DifferentFolders += more.DifferentFolders
	c.Shares += more.Shares
	c.DifferentShares += more.DifferentShares
}

// Faults counts all that is amiss, whether accepted or not.
func (c Counts) Faults() int {
	return c.Different + c.Removed + c.Unreadable + c.DifferentFolders + c.DifferentShares
}

// tally counts one mailbox by source folder.
type tally struct {
	mu          sync.Mutex
	folders     map[*folders.Folder]*Counts
	seen        idSet
	mail, other int
}

func (v *verifier) tallyOf(store string) *tally {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.tallies[store] == nil {
		v.tallies[store] = &tally{folders: map[*folders.Folder]*Counts{}, seen: idSet{}}
	}
	return v.tallies[store]
}

func (t *tally) of(folder *folders.Folder) *Counts {
	if t.folders[folder] == nil {
		t.folders[folder] = &Counts{}
	}
	return t.folders[folder]
}

// see credits a source folder with a Zimbra folder that takes its items.
func (t *tally) see(folder *folders.Folder, home zimbraclient.Folder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.seen[home.ID] {
		t.seen[home.ID] = true
		t.of(folder).Zimbra += home.Count
	}
}

func (t *tally) countFolder(folder *folders.Folder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.of(folder).DifferentFolders++
}

func (t *tally) countShare(folder *folders.Folder, verified bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if verified {
		t.of(folder).Shares++
	} else {
		t.of(folder).DifferentShares++
	}
}

func (t *tally) count(folder *folders.Folder, kind finding.Kind, found finding.List) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !kind.IsItem() && len(found) == 0 {
		return
	}
	if kind == finding.Mail {
		t.mail++
	} else {
		t.other++
	}
	switch counts := t.of(folder); {
	case found.Has(removed):
		counts.Removed++
	case slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Severity == finding.Failed }):
		counts.Different++
	default:
		counts.Verified++
	}
}

// Case is one place where a rule applies.
type Case = report.Case

// Group is all the cases of one rule.
type Group struct {
	finding.Rule
	Count int    `json:"count"`
	Cases []Case `json:"cases"` // the first maxCases
}

// maxCases keeps memory and verify.json flat in the number of items.
const maxCases = 5000

// casebook gathers the cases of a whole run.
type casebook struct {
	mu     sync.Mutex
	groups []*Group
}

func (b *casebook) add(place report.Place, found finding.Finding) {
	b.mu.Lock()
	defer b.mu.Unlock()
	group := b.groupOf(found.Rule)
	if group.Count++; len(group.Cases) < maxCases {
		group.Cases = append(group.Cases, Case{Place: place, Detail: found.Detail})
	}
}

func (b *casebook) has(rule finding.Rule) bool {
	return slices.ContainsFunc(b.groups, func(group *Group) bool { return group.Rule == rule })
}

func (b *casebook) groupOf(rule finding.Rule) *Group {
	at := slices.IndexFunc(b.groups, func(group *Group) bool { return group.Code == rule.Code })
	if at < 0 {
		at, b.groups = len(b.groups), append(b.groups, &Group{Rule: rule})
	}
	return b.groups[at]
}

// sorted gives the groups that match in an order that does not depend on which worker came first.
func (b *casebook) sorted(match func(finding.Severity) bool) []Group {
	groups := []Group{}
	for _, group := range b.groups {
		if match(group.Severity) {
			slices.SortFunc(group.Cases, func(a, b Case) int {
				return cmp.Or(cmp.Compare(a.Mailbox, b.Mailbox), cmp.Compare(a.Folder, b.Folder), a.Date.Compare(b.Date),
					cmp.Compare(a.Object, b.Object), cmp.Compare(a.Detail, b.Detail))
			})
			groups = append(groups, *group)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code)) })
	return groups
}
