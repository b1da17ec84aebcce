package verify

import (
	"slices"
	"sync"

	"e4l2zimbra/finding"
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

// mailboxCounts counts one mailbox by source folder.
type mailboxCounts struct {
	mu       sync.Mutex
	byFolder map[*folders.Folder]Counts
	// zimbraFolders are those whose items have been counted.
	zimbraFolders idSet
	mail, other   int
}

func (v *verifier) countsOf(store string) *mailboxCounts {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.counts[store] == nil {
		v.counts[store] = &mailboxCounts{byFolder: map[*folders.Folder]Counts{}, zimbraFolders: idSet{}}
	}
	return v.counts[store]
}

func (c *mailboxCounts) add(folder *folders.Folder, more Counts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	more.add(c.byFolder[folder])
	c.byFolder[folder] = more
}

// addZimbraFolder credits a source folder with the items of a Zimbra folder that takes its own.
func (c *mailboxCounts) addZimbraFolder(folder *folders.Folder, home zimbraclient.Folder) {
	c.mu.Lock()
	counted := c.zimbraFolders[home.ID]
	c.zimbraFolders[home.ID] = true
	c.mu.Unlock()
	if !counted {
		c.add(folder, Counts{Zimbra: home.Count})
	}
}

func (c *mailboxCounts) addItem(folder *folders.Folder, kind finding.Kind, found finding.List) {
	switch {
	case !kind.IsItem() && len(found) == 0:
		return
	case found.Has(removed):
		c.add(folder, Counts{Removed: 1})
	case slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Severity == finding.Failed }):
		c.add(folder, Counts{Different: 1})
	default:
		c.add(folder, Counts{Verified: 1})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kind == finding.Mail {
		c.mail++
	} else {
		c.other++
	}
}
