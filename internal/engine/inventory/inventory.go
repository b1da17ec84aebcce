// Package inventory keeps what one run has seen of a store: which items its
// folders list, and which of those were not read. It asks the source about an
// item that is not among them, so that "not seen" is never taken for "deleted".
//
//	inventory.go   the listed items, and the run's coverage
//	listings.go    listing a folder, and keeping a listing that is needed again
//	unfetched.go   items that were listed but not read
//	unlisted.go    asking the source about an item that no listing has shown
//	imap.go        whether a store's mail lives in IMAP
package inventory

import (
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/source"
)

// Coverage says how much of a mailbox has been offered.
type Coverage int

// The degrees of coverage.
const (
	SoFar          Coverage = iota // more folders follow
	Partial                        // a folder could not be listed, or not whole
	NamedFolders                   // the folders that the filter names
	AllButExcluded                 // all but the excluded folders
	Complete                       // what was not offered is not in the user's tree
)

// Inventory belongs to one store and one run. It is safe for concurrent use.
type Inventory struct {
	// TrustListings takes all that the source does not list for deleted.
	TrustListings bool
	// Salt goes into the keys. The sink sets it when it opens the mailbox.
	Salt string

	store   *source.Store
	mailbox config.Mailbox
	filter  config.Filter
	// sizes has the folders' rows at the last dry run.
	sizes map[string]int
	// kept holds, by folder, a listing that will be needed again.
	kept sync.Map
	// unfetched is a set of rowTraits. unfetchedOfAnyKind says that one of those rows had no class.
	unfetched          sync.Map
	unfetchedOfAnyKind atomic.Bool

	mu       sync.Mutex
	listed   map[finding.Key]struct{}
	coverage Coverage
	// The time spent on all listings, and on the slowest.
	listingTime, longestListing time.Duration
}

// New begins the inventory of a store. Its folders' sizes may be unknown.
func New(store *source.Store, mailbox config.Mailbox, filter config.Filter, sizes map[string]int) *Inventory {
	return &Inventory{store: store, mailbox: mailbox, filter: filter, sizes: sizes, listed: map[finding.Key]struct{}{}, coverage: Complete}
}

// Key gives the key of one of the store's objects.
func (in *Inventory) Key(object string) finding.Key {
	return finding.NewKey(in.mailbox.Store()+in.Salt, object)
}

// Add records that an object is listed. It reports whether that is news: an item
// that is moved between two listings shows in both.
func (in *Inventory) Add(object string) (isNew bool) {
	key := in.Key(object)
	in.mu.Lock()
	defer in.mu.Unlock()
	_, known := in.listed[key]
	in.listed[key] = struct{}{}
	return !known
}

// Listed reports whether a listing of this run has shown the item so far.
func (in *Inventory) Listed(key finding.Key) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	_, listed := in.listed[key]
	return listed
}

// Coverage gives how much of the store the run lists.
func (in *Inventory) Coverage() Coverage {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.coverage
}

// Narrow lowers the coverage.
func (in *Inventory) Narrow(atMost Coverage) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.coverage = min(in.coverage, atMost)
}
