package pipeline

import (
	"context"
	"slices"
	"sync"
	"time"

	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// aheadAfter is how long the Inbox may take before other folders go ahead of it.
const aheadAfter = 500 * time.Millisecond

// awaitTree gives the folders with their roles. Only the Inbox's listing names
// the special ones for certain, and that can take an hour, so meanwhile the mail
// folders that it cannot affect are worked on.
func (r *mailboxRun) awaitTree(ctx context.Context) (tree []mapi.Folder, err error) {
	known, slow := make(chan struct{}), make(chan struct{})
	startTimer := sync.OnceFunc(func() { time.AfterFunc(aheadAfter, func() { close(slow) }) })
	var guessed bool
	go func() {
		defer close(known)
		listInbox := func(ctx context.Context, inbox string) (*mapi.Listing, error) {
			startTimer()
			listing, err := r.inventory.Peek(ctx, inbox)
			guessed = err != nil
			return listing, err
		}
		tree, err = r.store.Folders(ctx, listInbox)
		if err == nil && len(r.unlistedIn(tree)) > 0 {
			tree, err = r.store.Folders(ctx, listInbox) // one list may have missed it
		}
	}()
	select {
	case <-known:
	case <-slow:
		if err := r.workAhead(ctx); err != nil {
			r.job.Stop(err)
		}
		<-known
	}
	if guessed {
		r.recallRoles(tree)
	}
	return tree, err
}

// recallRoles prefers what an earlier run was told to a guess from the names.
func (r *mailboxRun) recallRoles(tree []mapi.Folder) {
	roles := r.to.EarlierRuns().Roles
	for i, folder := range tree {
		if len(roles) > 0 && folder.Role != mapi.RoleTop {
			tree[i].Role = roles[folder.ID]
		}
	}
}

func (r *mailboxRun) workAhead(ctx context.Context) error {
	eager, ok := r.to.(sink.AheadPreparer)
	if !ok {
		return nil
	}
	guess, err := r.inventory.GuessTree(ctx)
	if err != nil || len(r.unlistedIn(guess)) > 0 {
		return err
	}
	r.recallRoles(guess)
	r.plan = r.planFor(guess)
	wanted, err := eager.PrepareAhead(ctx, r.plan, r.certainFolders(guess))
	if err != nil {
		return err
	}
	for _, folder := range wanted {
		r.reportFolder(folder)
	}
	r.offerFolders(ctx, wanted)
	r.fetching.Wait()
	return nil
}

// certainFolders gives the mail folders that cannot turn out to be special, nor
// lie in one that does. The Inbox names Drafts, Junk and the folders of the other
// kinds. Junk goes to an ordinary folder anyway, unless a rule names it in English.
func (r *mailboxRun) certainFolders(guess []mapi.Folder) (certain []*folders.Folder) {
	seen := func(role mapi.Role) bool {
		return slices.ContainsFunc(guess, func(folder mapi.Folder) bool { return folder.Role == role })
	}
	hasRules := len(r.Config.Filter.ExcludeFolders)+r.folderRules.Len() > 0
	topIsKnown := seen(mapi.RoleDrafts) && (seen(mapi.RoleJunk) || !hasRules)
	isCertain := map[string]bool{"": true}
	for _, folder := range guess {
		target := r.plan.Of(folder.ID)
		switch folder.Role {
		case mapi.RoleInbox:
			isCertain[folder.ID] = true
			continue
		case mapi.RoleSent, mapi.RoleDeleted:
			isCertain[folder.ID] = len(folder.Findings) == 0
		case "":
			holdsMail := folder.HoldsMail() && target.View == zimbraclient.MessageView
			isCertain[folder.ID] = holdsMail && isCertain[folder.ParentID] && (topIsKnown || folder.ParentID != "")
		}
		if isCertain[folder.ID] && !target.Excluded {
			certain = append(certain, target)
		}
	}
	return certain
}
