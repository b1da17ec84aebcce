// Package share turns a mailbox's folder ACLs into grants and mountpoints. It
// takes rights away before the items arrive and gives them afterwards, so that
// nobody ever has more than at the source.
//
// A grant is ours while it is as the migration left it; any other is the owner's,
// and is never changed. A wanted grant is one that the source gives, and it is
// withheld where it would show more than the source's share did. A folder's
// signature is the copy of our records that lies in its metadata. An archive has no
// shares, and leaves alone those of its account's own store.
//
//   - apply.go, audit.go, withdraw.go: what migrate, verify and undo call
//   - wanted.go, exposure.go: which grants a folder should have, for all three
//   - records.go, signature.go: which of Zimbra's grants are ours, and how rights compare
//   - write.go: the only code that changes grants
//   - mount.go, grantee.go: mountpoints, and the mailboxes that they are in
//   - directory.go: Zimbra's accounts and groups
package share

import (
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Owner is the mailbox whose folders are shared.
type Owner struct {
	Server *account.Server
	Zimbra *account.Account
	// Records may be nil for Audit.
	Records *checkpoint.Mailbox
	// Rows is the whole mailbox list, which has the grantees' logins.
	Rows []config.Mailbox
	// Cut is the day on which the mailbox's migration began.
	Cut time.Time
	// PlanLacksFolders says that the source has not listed a folder which it may
	// still have. The shares of folders that have no source then stay as they are.
	PlanLacksFolders bool
	// IsDeletedInPlace tells of a deleted folder that stays where it was in Zimbra. It may be nil.
	IsDeletedInPlace func(*folders.Folder) bool
}

// Locator gives a planned folder's id, if it exists in Zimbra.
type Locator func(*folders.Folder) (zimbraclient.ID, bool)

// located is a planned folder with its id, which is zero if Zimbra lacks it.
type located struct {
	*folders.Folder
	id zimbraclient.ID
	// contacts is set for a folder of files, and is Zimbra's folder of their contacts.
	contacts zimbraclient.ID
}

// reconciler compares the source's shares with Zimbra's, for one Narrow, Apply or Audit.
type reconciler struct {
	*acls
	job       *sink.Job
	directory *directory
	delivered *deliveredItems // read when first needed
	// folders are those that follow an ACL, parents first.
	folders []located
	byID    map[zimbraclient.ID]located
	// leftAlone has the folders whose shares and mountpoints stay as they are.
	leftAlone    map[zimbraclient.ID]bool
	wantedMounts []mountpoint
}

func (o Owner) newReconciler(ctx context.Context, job *sink.Job, plan *folders.Plan, locate Locator) (*reconciler, error) {
	lists, err := o.loadACLs(ctx)
	if err != nil {
		return nil, err
	}
	r := &reconciler{acls: lists, job: job, directory: newDirectory(o.Zimbra), byID: map[zimbraclient.ID]located{}, leftAlone: map[zimbraclient.ID]bool{}}
	for _, folder := range plan.Folders() {
		r.add(located{Folder: folder, id: locate.idOf(folder)})
	}
	for _, files := range plan.FileFolders() {
		if id := locate.idOf(files); id != 0 {
			r.add(located{files, id, locate.idOf(plan.Of(files.Source.ID))})
		}
	}
	for id := range r.recorded {
		r.leftAlone[id] = o.PlanLacksFolders && r.byID[id].Folder == nil
	}
	return r, nil
}

// add passes over a folder that the filter leaves out and that we have never shared.
func (r *reconciler) add(folder located) {
	if folder.id != 0 {
		r.byID[folder.id] = folder
	}
	if folder.Excluded && len(r.recorded[folder.id]) == 0 {
		r.leftAlone[folder.id] = true
		return
	}
	r.folders = append(r.folders, folder)
}

func (locate Locator) idOf(folder *folders.Folder) zimbraclient.ID {
	if id, exists := locate(folder); exists {
		return id
	}
	return 0
}
