package share

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/zimbraclient"
)

// acls sets the grants of a mailbox's folders, and knows which of them are ours.
type acls struct {
	Owner
	// recorded has our grants by folder and grantee id.
	recorded map[zimbraclient.ID]map[string]*checkpoint.Share
	tree     target.Tree
	children map[zimbraclient.ID][]zimbraclient.ID
}

func (o Owner) loadACLs() (*acls, error) {
	records, err := o.Records.Shares.Load()
	lists := &acls{Owner: o, recorded: map[zimbraclient.ID]map[string]*checkpoint.Share{}}
	for _, record := range records {
		lists.remember(record)
	}
	return lists, err
}

func (a *acls) remember(record *checkpoint.Share) {
	if a.recorded[record.Folder] == nil {
		a.recorded[record.Folder] = map[string]*checkpoint.Share{}
	}
	a.recorded[record.Folder][record.GranteeID] = record
}

func recordKey(folder zimbraclient.ID, who string) string { return fmt.Sprint(folder, " ", who) }

func (a *acls) readTree(ctx context.Context) (err error) {
	if a.tree != nil {
		return nil
	}
	if a.tree, err = a.Zimbra.Tree(ctx); err != nil {
		a.tree = nil
		return err
	}
	a.children = map[zimbraclient.ID][]zimbraclient.ID{}
	for id, folder := range a.tree {
		a.children[folder.Parent] = append(a.children[folder.Parent], id)
	}
	return nil
}

// state gives a grantee's rights now, and whether they are as we left them.
func (a *acls) state(folder zimbraclient.ID, granteeID string) (rights string, ours bool) {
	for _, grant := range a.tree.Grants(folder) {
		if grant.ID == granteeID {
			rights = grant.Rights
		}
	}
	record := a.recorded[folder][granteeID]
	if record == nil {
		return rights, rights == ""
	}
	return rights, sameRights(rights, record.Rights) || record.Intended != "" && sameRights(rights, record.Intended)
}

// sameRights ignores the order, and "c", which Zimbra adds by itself.
func sameRights(a, b string) bool {
	return strings.Trim(a, b+"c") == "" && strings.Trim(b, a+"c") == ""
}

// set makes our grants on a folder the wanted ones, and keeps all others. It
// gives the number of grants that it has revoked.
func (a *acls) set(ctx context.Context, folder zimbraclient.ID, wanted []zimbraclient.Grant) (revoked int, err error) {
	before := a.tree.Grants(folder)
	after, table := slices.Clone(before), a.Records.Shares
	var intents, results []checkpoint.Change
	drop := func(granteeID string) {
		after = slices.DeleteFunc(after, func(grant zimbraclient.Grant) bool { return grant.ID == granteeID })
	}
	for granteeID := range a.recorded[folder] {
		current, ours := a.state(folder, granteeID)
		if ours && !slices.ContainsFunc(wanted, func(grant zimbraclient.Grant) bool { return grant.ID == granteeID }) {
			if drop(granteeID); current != "" {
				revoked++
			}
			results = append(results, table.Delete(recordKey(folder, granteeID)))
		}
	}
	for _, grant := range wanted {
		current, _ := a.state(folder, grant.ID)
		key, record := recordKey(folder, grant.ID), a.recorded[folder][grant.ID]
		if !sameRights(current, grant.Rights) {
			drop(grant.ID)
			after = append(after, grant)
			record = &checkpoint.Share{Folder: folder, Grantee: grant.Name, GranteeID: grant.ID, Rights: current, Intended: grant.Rights}
			intents = append(intents, table.Put(key, record))
		}
		if record != nil && record.Intended != "" {
			record.Rights, record.Intended = grant.Rights, ""
			results = append(results, table.Put(key, record))
		}
	}
	if len(intents) > 0 || revoked > 0 {
		if err := a.Records.Commit(intents...); err != nil {
			return 0, err
		}
		if err := a.write(ctx, folder, before, after); err != nil {
			return 0, err
		}
	}
	return revoked, a.Records.Commit(results...)
}

// write first ends the inheritance of subfolders, which would share them too.
// They keep what they have inherited from the owner's own grants.
func (a *acls) write(ctx context.Context, id zimbraclient.ID, before, after []zimbraclient.Grant) error {
	owners := slices.DeleteFunc(slices.Clone(before), func(grant zimbraclient.Grant) bool {
		_, ours := a.state(id, grant.ID)
		return ours
	})
	for _, child := range a.children[id] {
		if a.tree.Inherits(child) && !a.tree[child].Link {
			if err := a.writeOne(ctx, child, owners); err != nil {
				return err
			}
		}
	}
	if err := a.signGrants(ctx, id, after, owners); err != nil {
		return err
	}
	return a.writeOne(ctx, id, after)
}

func (a *acls) writeOne(ctx context.Context, id zimbraclient.ID, grants []zimbraclient.Grant) error {
	if _, err := a.Zimbra.RunOne(ctx, zimbraclient.SetACL{Folder: id, Grants: grants}); err != nil {
		return err
	}
	folder := a.tree[id]
	folder.Grants, folder.Flags = grants, folder.Flags+"i"
	a.tree[id] = folder
	return nil
}

// Withdraw revokes the grants and removes the mountpoints that the migration
// has made, where they are still as it made them.
func (o Owner) Withdraw(ctx context.Context) (grants, mountpoints int, err error) {
	lists, err := o.loadACLs()
	if err == nil {
		err = lists.readTree(ctx)
	}
	if err != nil {
		return 0, 0, err
	}
	mounts, err := o.Records.Mounts.Load()
	if err != nil {
		return 0, 0, err
	}
	visited := guests{}
	for key, record := range mounts {
		removed, err := o.unmount(ctx, visited, key, record)
		if err != nil {
			return 0, mountpoints, err
		}
		if removed {
			mountpoints++
		}
	}
	for folder := range lists.recorded {
		revoked, err := lists.set(ctx, folder, nil)
		if grants += revoked; err != nil {
			return grants, mountpoints, err
		}
	}
	return grants, mountpoints, nil
}
