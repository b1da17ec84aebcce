package share

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// prepareWrites comes before any change. It has the checkpoint catch up with the
// signatures, and takes our grants from the subfolders that have come since.
func (a *acls) prepareWrites(ctx context.Context) error {
	var changes []checkpoint.Change
	for _, record := range a.unsavedMounts {
		changes = append(changes, a.Records.Mounts.Put(recordKey(record.Folder, record.Account), record))
	}
	if err := a.Records.Commit(changes...); err != nil {
		return err
	}
	for _, id := range a.recordedFolders() {
		if len(a.ourGrants(id)) > 0 {
			if err := a.detachChildren(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// setGrants makes our grants on a folder the wanted ones, and keeps all others. Each
// write is recorded first, and fails if the owner has changed the folder since it
// was read.
func (a *acls) setGrants(ctx context.Context, id zimbraclient.ID, wanted []zimbraclient.Grant) error {
	for conflicts := 0; ; {
		request, changed := a.nextWrite(id, wanted)
		if request == nil {
			return a.save(ctx, id)
		}
		if !maps.Equal(signatureOf(a.recorded[id]), a.signed[id]) {
			// Signing changes the folder, so the guard needs a new reading.
			if err := cmp.Or(a.save(ctx, id), a.reread(ctx, id)); err != nil {
				return err
			}
			continue
		}
		if err := cmp.Or(a.save(ctx, id), a.detachChildren(ctx, id)); err != nil {
			return err
		}
		err := a.write(ctx, id, request)
		switch {
		case err == nil:
			for record, rights := range changed {
				record.Rights, record.Intended = rights, ""
			}
		case isConflict(err) && conflicts < triage.Tries:
			conflicts++
		default:
			return err
		}
		if err := a.reread(ctx, id); err != nil {
			return err
		}
	}
}

// nextWrite gives the request that brings a folder nearer to the wanted grants,
// or nil, and the rights that it sets. It leaves the intents in the records.
func (a *acls) nextWrite(id zimbraclient.ID, wanted []zimbraclient.Grant) (zimbraclient.Request, map[*checkpoint.Share]string) {
	if _, exists := a.tree[id]; !exists {
		delete(a.recorded, id)
		return nil, nil
	}
	a.addRecords(id, wanted)
	after := slices.Clone(a.tree.Grants(id))
	changed := map[*checkpoint.Share]string{}
	var byName *checkpoint.Share // a domain whose id this login cannot look up
	for _, record := range a.recorded[id] {
		now := a.current(id, granteeOf(record))
		want := zimbraclient.Grant{Grantee: now.Grantee}
		if at := indexOf(wanted, now.Grantee); at >= 0 {
			want = wanted[at]
		}
		record.GranteeID = cmp.Or(now.ID, want.ID)
		mustChange := recordIntent(record, now.Rights, want.Rights)
		switch {
		case !mustChange:
		case record.GranteeID == "":
			byName = record
		default:
			changed[record] = want.Rights
			want.ID, want.Kept = record.GranteeID, now.Kept
			after = slices.DeleteFunc(after, func(grant zimbraclient.Grant) bool { return grant.ID == want.ID })
			if want.Rights != "" {
				after = append(after, want)
			}
		}
	}
	switch {
	case len(changed) > 0:
		return zimbraclient.SetACL{Folder: id, Grants: after}, changed
	case byName != nil:
		changed[byName] = byName.Intended
		return zimbraclient.GrantToDomain{Folder: id, Domain: asciiDomain(byName.Grantee), Rights: byName.Intended}, changed
	}
	return nil, nil
}

// addRecords gives each wanted grant a record, unless the grantee has rights that
// the folder only inherits from one that the owner has shared.
func (a *acls) addRecords(id zimbraclient.ID, wanted []zimbraclient.Grant) {
	for _, grant := range wanted {
		if _, ours := a.rightsOf(id, grant.Grantee); a.recordOf(id, grant.Grantee) == nil && (ours || !a.tree.Inherits(id)) {
			a.recorded[id] = append(a.recorded[id], &checkpoint.Share{Folder: id, Grantee: grant.Name, GranteeID: grant.ID})
		}
	}
}

// recordIntent brings a record up to date, and reports whether its grant has to change.
func recordIntent(record *checkpoint.Share, now, want string) bool {
	switch {
	case !isAsRecorded(record, now):
		record.OwnerDecides = true
		record.Rights, record.Intended = "", ""
		return false
	case sameRights(now, want):
		record.Rights, record.Intended = want, ""
		return false
	case want == "":
		// As before it was made, both having the grant and lacking it are our doing.
		record.Rights, record.Intended = "", now
	default:
		record.Rights, record.Intended = now, want
	}
	if record.Since == 0 && reads(want) {
		record.Since = time.Now().Unix()
	}
	return true
}

// write sends a request that is made from the grants in force on a folder. It is
// a conflict if these have changed since they were read.
func (a *acls) write(ctx context.Context, id zimbraclient.ID, request zimbraclient.Request) error {
	guard := zimbraclient.Guard{Token: a.tree[id].Modified}
	requests := []zimbraclient.Request{request}
	if holder := a.holderOf(id); holder.ID != id && len(holder.Grants) > 0 {
		guard.Token = max(guard.Token, holder.Modified)
		requests = []zimbraclient.Request{account.GuardCheck(holder.ID), request}
	}
	results, err := a.Zimbra.RunGuarded(ctx, guard, requests...)
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return err
}

// reread reads a folder again, and those from which it inherits.
func (a *acls) reread(ctx context.Context, id zimbraclient.ID) error {
	for {
		folder, err := triage.Persist(ctx, a.Zimbra.Patience, func() (zimbraclient.Folder, error) { return a.Zimbra.Folder(ctx, id) })
		if account.IsGoneOrNoFolder(err) {
			delete(a.tree, id)
			return nil
		}
		if err != nil {
			return err
		}
		a.tree[id] = folder
		if !a.tree.Inherits(id) || id == zimbraclient.RootFolder {
			return nil
		}
		id = folder.Parent
	}
}

// isConflict reports whether a write failed because the folder is not as it was read.
func isConflict(err error) bool {
	return account.IsGoneOrNoFolder(err) || zimbraclient.IsFault(err, zimbraclient.CodeModifyConflict, zimbraclient.CodeGrantExists)
}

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
