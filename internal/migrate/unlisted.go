package migrate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"e4l2zimbra/internal/sink"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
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
	if r.trustListings {
		return nil
	}
	hasDetached := slices.ContainsFunc(tree, func(folder mapi.Folder) bool { return folder.Findings.Has(swapclient.DetachedFolder) })
	for _, id := range r.unlistedIn(tree) {
		found := folderNotListed.With("%s: the source still has it", r.knownFolders[id])
		switch _, err := r.store.List(ctx, id, -1); {
		case errors.Is(err, swapclient.ErrNotFound):
			continue
		case err != nil && triage.Sort(err).Class > triage.ItemFails:
			return err
		case err != nil:
			found = folderNotListed.With("%s: %v", r.knownFolders[id], err)
		}
		if r.to.Past().Roles[id] != "" || hasDetached {
			return triage.Fatal(triage.MailboxStops, found)
		}
		r.listingFailed("", found)
	}
	return nil
}

// exists reports whether the source still has an item that was not listed.
func (r *mailboxRun) exists(ctx context.Context, id string) (bool, error) {
	object, gone := r.sourceOf(id)
	if gone {
		return false, nil
	}
	exists, err := r.store.Exists(ctx, object)
	if r.passesForGone(err) {
		return false, nil
	}
	return exists, err
}

// fateOf asks the source what has become of an item that was not listed.
func (r *mailboxRun) fateOf(ctx context.Context, id string) (sink.Fate, error) {
	object, gone := r.sourceOf(id)
	if gone {
		return sink.Gone, nil
	}
	parent, err := r.store.Parent(ctx, object)
	folder := r.plan.Of(parent)
	leftOut := folder != nil && !r.job.Includes(folder)
	switch {
	case errors.Is(err, swapclient.ErrNotFound), r.passesForGone(err):
		return sink.Gone, nil
	case err != nil:
		return 0, err
	case leftOut && folder.Discarded:
		return sink.Discarded, nil
	case leftOut, folder == nil && r.coverage < sink.Complete:
		return sink.LeftOut, nil
	case r.trustListings:
		return sink.Gone, nil
	}
	return sink.Overlooked, nil
}

// passesForGone reports whether the administrator has us take an error for "no such object".
func (r *mailboxRun) passesForGone(err error) bool {
	return r.trustListings && err != nil && triage.Sort(err).Class <= triage.ItemFails
}
