package pipeline

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
)

// A folder's size shows only in its listing, so all folders are listed early,
// as far as their rows may wait in memory.
const (
	listersPerMailbox = 32
	rowsAhead         = 50_000
)

type listedFolder struct {
	folder *folders.Folder
	rows   []mapi.Row
}

func (l listedFolder) weight() int64 { return min(int64(len(l.rows)), rowsAhead/2) }

// offerFolders lists the big folders first, since the source takes quadratic
// time for them, and fills the wait with the rows of whichever is ready.
func (r *mailboxRun) offerFolders(ctx context.Context, wanted []*folders.Folder) {
	slices.SortStableFunc(wanted, func(a, b *folders.Folder) int {
		return cmp.Compare(r.inventory.LikelySize(b.Source), r.inventory.LikelySize(a.Source))
	})
	ready := make(chan listedFolder, len(wanted))
	room := semaphore.NewWeighted(rowsAhead)
	go func() {
		defer close(ready)
		var listers errgroup.Group
		listers.SetLimit(listersPerMailbox)
		for _, folder := range wanted {
			listers.Go(func() error {
				each := listedFolder{folder, r.list(ctx, folder)}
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
			r.offerRow(ctx, sink.Ref{Key: r.inventory.Key(row.ID), Folder: each.folder, Row: row})
		}
		room.Release(each.weight())
	}
}

// list gives a folder's rows, and accounts for the items that have none.
func (r *mailboxRun) list(ctx context.Context, folder *folders.Folder) []mapi.Row {
	id := folder.Source.ID
	listing, err := r.inventory.List(ctx, id)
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
	rows := slices.DeleteFunc(listing.Rows, func(row mapi.Row) bool { return !r.inventory.Add(row.ID) })
	if all := len(rows) + listing.Missing + listing.UnlistedAssociated; all > 0 {
		r.job.Report.Listed(id, all)
	}
	if listing.Shortfall != nil {
		r.inventory.Narrow(inventory.Partial)
		r.job.Report.Item(report.Item{Folder: id, Outcome: report.Failed, Findings: finding.List{*listing.Shortfall}, Count: listing.Missing})
	}
	if hidden := listing.UnlistedAssociated; hidden > 0 {
		r.job.Report.Item(report.Item{Folder: id, Kind: finding.Other, Outcome: report.Skipped, Findings: finding.List{hiddenItem.With("")}, Count: hidden})
	}
	return rows
}

func (r *mailboxRun) listingFailed(folder string, err error) {
	verdict := triage.Sort(err)
	if triage.Stops(err) {
		r.job.Stop(err)
		return
	}
	r.inventory.Narrow(inventory.Partial)
	r.job.Report.ListingFailed(folder, verdict.Finding)
}

// relistLimit is the size of a folder that takes the source about ten seconds.
const relistLimit = 5000

// explainVanished tells items that were deleted after the listing from those
// that the source lists but cannot produce, by listing their folders again.
func (r *mailboxRun) explainVanished(ctx context.Context) {
	for folder, refs := range r.vanished {
		stillListed, isKnown := r.listAgain(ctx, folder.Source.ID)
		for _, ref := range refs {
			if isKnown && !stillListed[ref.Object()] {
				r.job.Report.Item(ref.ReportItem(report.Skipped, deletedMeanwhile.With("")))
			} else if ctx.Err() == nil {
				r.job.Report.Item(ref.ReportItem(report.Failed, ListedButMissing.With("")))
			}
		}
	}
}

func (r *mailboxRun) listAgain(ctx context.Context, folder string) (objects map[string]bool, isWhole bool) {
	if r.rowCounts[folder] > relistLimit {
		return nil, false
	}
	listing, err := r.store.List(ctx, folder, r.rowCounts[folder])
	if err != nil {
		return nil, false
	}
	objects = map[string]bool{}
	for _, row := range listing.Rows {
		objects[row.ID] = true
	}
	return objects, listing.Shortfall == nil
}
