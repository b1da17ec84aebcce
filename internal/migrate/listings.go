package migrate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/fetch"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sink"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
)

// listings lists each folder of a store once, although the Inbox is needed
// twice: for its rows, and before that to learn the special folders.
type listings struct {
	store *fetch.Store
	// expected has the folders' sizes at the last dry run.
	expected map[string]int
	timing   *timing
	peeked   sync.Map
}

// peek lists a folder and keeps the result for take.
func (l *listings) peek(ctx context.Context, folder string) (*mapi.Listing, error) {
	listing, err := l.take(ctx, folder)
	if err == nil {
		l.peeked.Store(folder, listing)
	}
	return listing, err
}

func (l *listings) take(ctx context.Context, folder string) (*mapi.Listing, error) {
	if listing, ok := l.peeked.LoadAndDelete(folder); ok {
		return listing.(*mapi.Listing), nil
	}
	rows, known := l.expected[folder]
	if !known {
		rows = -1
	}
	defer l.timing.listed(time.Now())
	return l.store.List(ctx, folder, rows)
}

// likelySize ranks a folder whose size no dry run has measured by its role.
func (l *listings) likelySize(folder mapi.Folder) int {
	if rows, known := l.expected[folder.ID]; known {
		return rows
	}
	return map[mapi.Role]int{mapi.RoleInbox: 3000, mapi.RoleSent: 2000, mapi.RoleDeleted: 1000}[folder.Role]
}

// A folder's size shows only in its listing, so all folders are listed early,
// as far as their rows may wait in memory.
const (
	listersAMailbox = 32
	rowsAhead       = 50_000
)

type listed struct {
	folder *folders.Target
	rows   []mapi.Row
}

func (l listed) weight() int64 { return min(int64(len(l.rows)), rowsAhead/2) }

// offerFolders lists the big folders first, since the source takes quadratic
// time for them, and fills the wait with the rows of whichever is ready.
func (r *mailboxRun) offerFolders(ctx context.Context, wanted []*folders.Target) {
	slices.SortStableFunc(wanted, func(a, b *folders.Target) int {
		return cmp.Compare(r.listings.likelySize(b.Source), r.listings.likelySize(a.Source))
	})
	ready, room := make(chan listed, len(wanted)), semaphore.NewWeighted(rowsAhead)
	go func() {
		defer close(ready)
		var listers errgroup.Group
		listers.SetLimit(listersAMailbox)
		for _, folder := range wanted {
			listers.Go(func() error {
				each := listed{folder, r.list(ctx, folder)}
				if room.Acquire(ctx, each.weight()) == nil {
					ready <- each
				}
				return nil
			})
		}
		_ = listers.Wait()
	}()
	for each := range ready {
		r.rowCounts[each.folder.Source.ID] = len(each.rows)
		for _, row := range each.rows {
			r.offerRow(ctx, sink.Ref{Key: finding.NewKey(r.job.Source, row.ID), Folder: each.folder, Row: row})
		}
		room.Release(each.weight())
	}
}

// list gives a folder's rows, and accounts for the items that have none.
func (r *mailboxRun) list(ctx context.Context, folder *folders.Target) []mapi.Row {
	id := folder.Source.ID
	listing, err := r.listings.take(ctx, id)
	if ctx.Err() != nil {
		return nil
	}
	if folder.Source.Role == mapi.RoleTop && (err != nil || len(listing.Rows)+listing.Missing+listing.UnlistedAssociated > 0) {
		r.reportFolder(folder)
	}
	if err != nil {
		r.listingFailed(id, err)
		return nil
	}
	if listing.Unreadable {
		r.job.Report.Note("", topUnreadable.With(""))
	}
	rows := r.markListed(listing)
	if all := len(rows) + listing.Missing + listing.UnlistedAssociated; all > 0 {
		r.job.Report.Listed(id, all)
	}
	if listing.Shortfall != nil {
		r.record(report.Item{Folder: id, Outcome: report.Failed, Findings: finding.List{*listing.Shortfall}, Count: listing.Missing})
	}
	if hidden := listing.UnlistedAssociated; hidden > 0 {
		r.record(report.Item{Folder: id, Kind: finding.Other, Outcome: report.Skipped, Findings: finding.List{hiddenItem.With("")}, Count: hidden})
	}
	return rows
}

func (r *mailboxRun) listingFailed(folder string, err error) {
	verdict := triage.Sort(err)
	if verdict.Class > triage.ItemFails {
		r.job.Stop(err)
		return
	}
	r.mu.Lock()
	r.coverage = sink.Partial
	r.mu.Unlock()
	r.job.Report.Note(folder, verdict.Finding)
	r.countFailures(1)
}

// markListed leaves out the rows that another folder has shown already, as
// happens when an item is moved between two listings.
func (r *mailboxRun) markListed(listing *mapi.Listing) []mapi.Row {
	r.mu.Lock()
	defer r.mu.Unlock()
	if listing.Shortfall != nil {
		r.coverage = sink.Partial
	}
	return slices.DeleteFunc(listing.Rows, func(row mapi.Row) bool {
		key := finding.NewKey(r.job.Source, row.ID)
		_, again := r.listed[key]
		r.listed[key] = struct{}{}
		return again
	})
}

// relistLimit is the size of a folder that takes the source about ten seconds.
const relistLimit = 5000

// explainVanished tells items that were deleted after the listing from those
// that the source lists but cannot produce, by listing their folders again.
func (r *mailboxRun) explainVanished(ctx context.Context) {
	for folder, refs := range r.vanished {
		var gone func(sink.Ref) bool
		if rows := r.rowCounts[folder.Source.ID]; rows <= relistLimit {
			if listing, err := r.store.List(ctx, folder.Source.ID, rows); err == nil && listing.Shortfall == nil {
				still := map[string]bool{}
				for _, row := range listing.Rows {
					still[row.ID] = true
				}
				gone = func(ref sink.Ref) bool { return !still[ref.Object()] }
			}
		}
		for _, ref := range refs {
			if gone != nil && gone(ref) {
				r.record(ref.Line(report.Skipped, deletedMeanwhile.With("")))
			} else if ctx.Err() == nil {
				r.record(ref.Line(report.Failed, ListedButMissing.With("")))
			}
		}
	}
}
