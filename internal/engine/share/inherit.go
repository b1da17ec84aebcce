package share

import (
	"context"
	"slices"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// holderOf gives the folder whose own grants are in force on this one, if any.
func (a *acls) holderOf(id zimbraclient.ID) zimbraclient.Folder {
	for folder := range a.tree.Upward(id) {
		if !a.tree.Inherits(folder.ID) {
			return folder
		}
	}
	return zimbraclient.Folder{}
}

func (a *acls) detachChildren(ctx context.Context, id zimbraclient.ID) error {
	for _, child := range a.children[id] {
		if err := a.detach(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

// detach ends a folder's inheritance. It keeps the owner's grants, but not ours.
func (a *acls) detach(ctx context.Context, id zimbraclient.ID) error {
	for try := 1; ; try++ {
		folder, exists := a.tree[id]
		if !exists || !a.tree.Inherits(id) {
			return nil
		}
		holder := a.holderOf(id)
		ours := a.ourGrants(holder.ID)
		kept := slices.DeleteFunc(slices.Clone(holder.Grants), func(grant zimbraclient.Grant) bool { return indexOf(ours, grant.Grantee) >= 0 })
		err := a.write(ctx, id, zimbraclient.SetACL{Folder: id, Grants: kept})
		if err == nil {
			folder.Grants = kept
			folder.Flags += zimbraclient.FolderNoInherit
			a.tree[id] = folder
		}
		if !isConflict(err) || try == triage.Tries {
			return err
		}
		if err := a.reread(ctx, id); err != nil {
			return err
		}
	}
}

// Detach ends the inheritance of a folder that is about to be moved, which would
// otherwise take on its new parent's grants. It gives the folder as it is then.
func (o Owner) Detach(ctx context.Context, id zimbraclient.ID) (zimbraclient.Folder, error) {
	a, err := o.loadACLs(ctx)
	if err != nil {
		return zimbraclient.Folder{}, err
	}
	err = a.detach(ctx, id)
	folder := a.tree[id]
	folder.ID = id // one that is gone then fails to move
	return folder, err
}
