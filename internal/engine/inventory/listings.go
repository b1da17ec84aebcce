package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

var errInboxNotListed = errors.New("the Inbox is still being listed")

// GuessTree gives the folders at once. Without the Inbox's listing, some roles are guessed from names.
func (in *Inventory) GuessTree(ctx context.Context) ([]mapi.Folder, error) {
	return in.store.Folders(ctx, func(context.Context, string) (*mapi.Listing, error) { return nil, errInboxNotListed })
}

// List gives a folder's rows.
func (in *Inventory) List(ctx context.Context, folder string) (*mapi.Listing, error) {
	if listing, ok := in.kept.LoadAndDelete(folder); ok {
		return listing.(*mapi.Listing), nil
	}
	rows, known := in.sizes[folder]
	if !known {
		rows = mapi.UnknownRows
	}
	defer in.timeListing(time.Now())
	return in.store.List(ctx, folder, rows)
}

// Peek is List, but keeps the rows for the next call.
func (in *Inventory) Peek(ctx context.Context, folder string) (*mapi.Listing, error) {
	listing, err := in.List(ctx, folder)
	if err == nil {
		in.kept.Store(folder, listing)
	}
	return listing, err
}

func (in *Inventory) timeListing(start time.Time) {
	took := time.Since(start)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.listingTime, in.longestListing = in.listingTime+took, max(in.longestListing, took)
}

// ListingTime gives the time spent on all listings, and on the slowest.
func (in *Inventory) ListingTime() (all, longest time.Duration) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.listingTime, in.longestListing
}

// LikelySize gives a folder's rows at the last dry run, or else a guess.
func (in *Inventory) LikelySize(folder mapi.Folder) int { return source.LikelyRows(folder, in.sizes) }

// ListsAny lists the store's folders, whatever the filter, until one shows an item that matches.
func (in *Inventory) ListsAny(ctx context.Context, match func(finding.Key) bool) (bool, error) {
	tree, err := in.GuessTree(ctx)
	if err != nil {
		return false, err
	}
	slices.SortStableFunc(tree, func(a, b mapi.Folder) int { return cmp.Compare(in.LikelySize(a), in.LikelySize(b)) })
	var failure error
	for _, folder := range tree {
		listing, err := in.List(ctx, folder.ID)
		switch {
		case triage.Stops(err):
			return false, err
		case err != nil:
			failure = cmp.Or(failure, err)
		case slices.ContainsFunc(listing.Rows, func(row mapi.Row) bool { return match(in.Key(row.ID)) }):
			in.kept.Store(folder.ID, listing)
			return true, nil
		}
	}
	return false, failure
}
