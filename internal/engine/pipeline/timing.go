package pipeline

import (
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
)

// timing measures a run, to tell how long the next one will take.
type timing struct {
	mu sync.Mutex
	// all is the time spent in calls to the source; repeated is the part of it
	// that every later pass spends again: listings, and items that can change.
	all, repeated  time.Duration
	longestListing time.Duration
	items, most    int
	// byAccount counts items, since all sources of an account wait for one lock.
	byAccount map[string]int
}

// What Zimbra takes for a message under the mailbox's lock, and in all.
const (
	zimbraLockTime = 7 * time.Millisecond
	zimbraCPUTime  = 12 * time.Millisecond
	// A small Zimbra server has this many cores.
	zimbraCores = 4
)

func (t *timing) fetched(took, repeated time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.all, t.repeated = t.all+took, t.repeated+repeated
}

// repeatedPart gives how much of an item's fetch every later pass repeats.
func repeatedPart(mapped *sink.MappedItem, took time.Duration) time.Duration {
	if mapped.Kind != finding.Mail {
		return took
	}
	calls := 1 + len(mapped.Source.Recipients) + len(mapped.Source.Attachments)
	return recheckTime(mapped.Row, took/time.Duration(calls))
}

// recheckTime gives what a mail that has not changed costs a later pass.
func recheckTime(row mapi.Row, oneCall time.Duration) time.Duration {
	if row.ShowsChanges() {
		return 0
	}
	return oneCall
}

func (t *timing) mailboxDone(account string, items int, seen *inventory.Inventory) {
	listing, longest := seen.ListingTime()
	t.fetched(listing, listing)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.longestListing = max(t.longestListing, longest)
	if t.byAccount == nil {
		t.byAccount = map[string]int{}
	}
	t.byAccount[account] += items
	t.items += items
	t.most = max(t.most, t.byAccount[account])
}

// estimate gives, after a dry run, the time of the migration: the slower of the
// source as measured and a usual Zimbra. After a migration it gives the time of
// a pass that finds little new.
func (t *timing) estimate(mode report.Mode, elapsed time.Duration) time.Duration {
	switch {
	case mode == report.DryRun:
		return max(elapsed, time.Duration(t.most)*zimbraLockTime, time.Duration(t.items)*zimbraCPUTime/zimbraCores)
	case mode == report.Migrate && t.all > 0:
		return max(t.longestListing, time.Duration(float64(elapsed)*float64(t.repeated)/float64(t.all)))
	default:
		return 0
	}
}
