package pipeline

import (
	"context"
	"errors"
	"maps"
	"slices"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

// unlistedIn gives the ids of the earlier runs' folders that a tree lacks.
func (r *mailboxRun) unlistedIn(tree []mapi.Folder) []string {
	unlisted := maps.Clone(r.knownFolders)
	for _, folder := range tree {
		delete(unlisted, folder.ID)
	}
	return slices.Sorted(maps.Keys(unlisted))
}

// explainUnlistedFolders fails each folder that the tree lacks, unless the source
// says that it is gone. The mailbox stops where the rest of the tree would be
// misread without it: its role or its subfolders would pass to others.
func (r *mailboxRun) explainUnlistedFolders(ctx context.Context, tree []mapi.Folder) error {
	if r.TrustListings {
		return nil
	}
	hasDetached := slices.ContainsFunc(tree, func(folder mapi.Folder) bool { return folder.Findings.Has(mapi.DetachedFolder) })
	for _, id := range r.unlistedIn(tree) {
		found := folderNotListed.With("%s: the source still has it", r.knownFolders[id])
		switch _, err := r.store.List(ctx, id, mapi.UnknownRows); {
		case errors.Is(err, mapi.ErrNotFound):
			continue
		case triage.Stops(err):
			return err
		case err != nil:
			found = folderNotListed.With("%s: %v", r.knownFolders[id], err)
		}
		if r.to.EarlierRuns().Roles[id] != "" || hasDetached {
			return triage.Fatal(triage.MailboxStops, found)
		}
		r.listingFailed("", found)
	}
	return nil
}
