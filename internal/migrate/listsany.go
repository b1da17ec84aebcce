package migrate

import (
	"cmp"
	"context"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapi"
)

// listsAny lists the store's folders, whatever the filter, until one shows an item that matches.
func (r *mailboxRun) listsAny(ctx context.Context, match func(finding.Key) bool) (bool, error) {
	tree, err := r.store.Folders(ctx, func(context.Context, string) (*mapi.Listing, error) { return nil, errNotYetListed })
	if err != nil {
		return false, err
	}
	slices.SortStableFunc(tree, func(a, b mapi.Folder) int { return cmp.Compare(r.listings.likelySize(a), r.listings.likelySize(b)) })
	var failure error
	for _, folder := range tree {
		listing, err := r.listings.take(ctx, folder.ID)
		if err != nil && triage.Sort(err).Class > triage.ItemFails {
			return false, err
		}
		if failure = cmp.Or(failure, err); err != nil {
			continue
		}
		if slices.ContainsFunc(listing.Rows, func(row mapi.Row) bool { return match(finding.NewKey(r.job.Source, row.ID)) }) {
			r.listings.peeked.Store(folder.ID, listing)
			return true, nil
		}
	}
	return false, failure
}
