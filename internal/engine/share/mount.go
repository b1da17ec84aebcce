package share

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// A shared folder's metadata names the accounts that have been given a
// mountpoint, so that a deleted one stays deleted without the checkpoint too.
const (
	mountsSection = stamp.Section + "-mounts"
	mountsKey     = "accounts"
	// mostSignedMounts leaves room for the signature of the grants.
	mostSignedMounts = 400
)

// mountpoint is a link to a shared folder that an account should have.
type mountpoint struct {
	located
	account string
}

func (m mountpoint) key() string { return recordKey(m.id, m.account) }

func (r *reconciler) wantMounts(folder located, grantee zimbraclient.Grantee, rights string) {
	if reads(rights) {
		for _, account := range r.mountersOf(grantee) {
			r.wantedMounts = append(r.wantedMounts, mountpoint{folder, account})
		}
	}
}

// mountersOf gives the accounts that get a mountpoint for a grant. Of a grant to the
// domain only public folders are mounted, since everyone would otherwise get
// everyone's calendar.
func (o Owner) mountersOf(grantee zimbraclient.Grantee) (accounts []string) {
	switch {
	case grantee.Type == zimbraclient.UserGrantee:
		return []string{strings.ToLower(grantee.Name)}
	case grantee.Type == zimbraclient.DomainGrantee && o.rowOf(o.Zimbra.Address()).Source == config.PublicStore:
		for _, row := range o.Rows {
			if account := strings.ToLower(row.Target); row.Source != config.PublicStore && !row.IsArchive() && strings.HasSuffix(account, "@"+grantee.Name) {
				accounts = append(accounts, account)
			}
		}
	}
	return accounts
}

// recoverMounts records the mountpoints of recovered grants as about to be made,
// which holds whether or not they are there. It gives those records.
func (a *acls) recoverMounts(recovered []*checkpoint.Share) (records []*checkpoint.Mount) {
	for _, share := range recovered {
		grantee := a.current(share.Folder, granteeOf(share)).Grantee
		grantee.Name = share.Grantee
		if a.rowOf(grantee.Name).Source != "" {
			grantee.Type = zimbraclient.UserGrantee
		}
		for _, account := range a.mountersOf(grantee) {
			key := recordKey(share.Folder, account)
			if a.mounts[key] == nil || !a.isMountSigned(share.Folder, account) {
				a.mounts[key] = &checkpoint.Mount{Folder: share.Folder, Account: account}
				records = append(records, a.mounts[key])
			}
		}
	}
	return records
}

func (r *reconciler) wantedKeys() map[string]bool {
	keys := map[string]bool{}
	for _, mount := range r.wantedMounts {
		keys[mount.key()] = true
	}
	return keys
}

// dueMounts leaves out the folders that their parent's mountpoint shows.
func (r *reconciler) dueMounts() []mountpoint {
	wanted := r.wantedKeys()
	return slices.DeleteFunc(slices.Clone(r.wantedMounts), func(mount mountpoint) bool {
		parent := r.tree[r.tree[mount.id].Parent]
		return mount.Excluded || wanted[recordKey(parent.ID, mount.account)] && parent.View == mount.View
	})
}

// surplusMounts gives the recorded mountpoints that are no longer wanted.
func (r *reconciler) surplusMounts() (records []*checkpoint.Mount) {
	wanted := r.wantedKeys()
	for _, key := range slices.Sorted(maps.Keys(r.mounts)) {
		if record := r.mounts[key]; !wanted[key] && !r.leftAlone[record.Folder] {
			records = append(records, record)
		}
	}
	return records
}

func (a *acls) wasMounted(id zimbraclient.ID, account string) bool {
	record := a.mounts[recordKey(id, account)]
	return record != nil && record.ID != 0 || a.isMountSigned(id, account)
}

func (a *acls) isMountSigned(id zimbraclient.ID, account string) bool {
	return slices.Contains(a.signedMounts(id), stamp.OfAccount(account))
}

func (a *acls) signedMounts(id zimbraclient.ID) []string {
	return strings.Fields(a.tree[id].Metadata[mountsSection][mountsKey])
}

func (a *acls) signMounts(ctx context.Context, id zimbraclient.ID, accounts []string) error {
	slices.Sort(accounts)
	accounts = accounts[:min(len(accounts), mostSignedMounts)]
	if slices.Equal(accounts, a.signedMounts(id)) {
		return nil
	}
	values := map[string]string{}
	if len(accounts) > 0 {
		values[mountsKey] = strings.Join(accounts, " ")
	}
	return a.writeSection(ctx, id, mountsSection, values)
}

// mountAll makes each mountpoint once; one that its user deletes stays deleted.
func (r *reconciler) mountAll(ctx context.Context) error {
	for _, mount := range r.dueMounts() {
		if record := r.mounts[mount.key()]; record == nil || record.ID == 0 {
			err := r.mount(ctx, mount)
			if err := r.noteMountError(ctx, mount.Source.ID, mount.account, err); err != nil {
				return err
			}
		}
	}
	mounted := map[zimbraclient.ID][]string{}
	for _, mount := range r.wantedMounts {
		if r.wasMounted(mount.id, mount.account) {
			mounted[mount.id] = append(mounted[mount.id], stamp.OfAccount(mount.account))
		}
	}
	for _, id := range r.recordedFolders() {
		if !r.leftAlone[id] {
			if err := r.signMounts(ctx, id, mounted[id]); err != nil {
				return err
			}
		}
	}
	for _, record := range r.surplusMounts() {
		_, err := r.unmount(ctx, record)
		if err := r.noteMountError(ctx, "", record.Account, err); err != nil {
			return err
		}
	}
	return nil
}

// noteMountError turns an error of a grantee's mailbox into a note, so that the owner's goes on.
func (r *reconciler) noteMountError(ctx context.Context, folderID, account string, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, checkpoint.ErrAccess) {
		return err
	}
	r.job.Report.Note(folderID, notMounted.With("%s: %s", account, causeOf(err)))
	return nil
}

// mount records its intent first, so that a later pass knows the mountpoint for ours after a crash.
func (r *reconciler) mount(ctx context.Context, mount mountpoint) error {
	record := &checkpoint.Mount{Folder: mount.id, Account: mount.account}
	for try := 1; ; try++ {
		mailbox, err := r.openGrantee(ctx, mount.account)
		if err != nil {
			return err
		}
		if r.mounts[mount.key()] != nil {
			record.ID = r.ourMountpoint(mailbox, record)
		}
		if record.ID == 0 {
			if len(mailbox.mountpoints[mount.id]) > 0 || r.wasMounted(mount.id, mount.account) {
				return nil // the user has made their own, or deleted ours
			}
			if err := r.saveMount(record); err != nil {
				return err
			}
			name, _ := names.Folder(r.mountPrefix() + " " + mount.Name)
			record.ID, err = mailbox.create(ctx, zimbraclient.CreateMountpoint{Name: name, View: mount.View, Owner: r.Zimbra.ID(), Remote: mount.id})
		}
		if err == nil {
			return r.saveMount(record)
		}
		delete(r.grantees, mount.account)
		if try == triage.Tries || !zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) {
			return err
		}
	}
}

func (a *acls) saveMount(record *checkpoint.Mount) error {
	key := recordKey(record.Folder, record.Account)
	a.mounts[key] = record
	return a.Records.Commit(a.Records.Mounts.Put(key, record))
}

// mountPrefix begins the name of each mountpoint that we make for this owner.
func (o Owner) mountPrefix() string {
	user, _, _ := strings.Cut(o.Zimbra.Address(), "@")
	prefix, _ := names.Folder(cmp.Or(o.rowOf(o.Zimbra.Address()).Name, user) + " -")
	return prefix
}

// ourMountpoint finds a recorded mountpoint by its id, and else by its name.
func (o Owner) ourMountpoint(mailbox *granteeMailbox, record *checkpoint.Mount) zimbraclient.ID {
	ids := mailbox.mountpoints[record.Folder]
	if slices.Contains(ids, record.ID) {
		return record.ID
	}
	for _, id := range ids {
		if strings.HasPrefix(mailbox.tree[id].Name, o.mountPrefix()) {
			return id
		}
	}
	return 0
}

func (a *acls) unmount(ctx context.Context, record *checkpoint.Mount) (removed bool, _ error) {
	mailbox, err := a.openGrantee(ctx, record.Account)
	neverMade := record.ID == 0 && errors.Is(err, zimbraclient.ErrNoLogin)
	if err != nil && !neverMade && !zimbraclient.IsFault(err, zimbraclient.CodeNoSuchAccount) {
		return false, err
	}
	var id zimbraclient.ID
	if err == nil {
		id = a.ourMountpoint(mailbox, record)
	}
	if id != 0 {
		// After a crash, a record with its id would mean that the user deleted it.
		record.ID = 0
		if err := a.saveMount(record); err != nil {
			return false, err
		}
		if _, err := mailbox.RunOne(ctx, zimbraclient.DeleteFolder{ID: id}); err != nil && !account.IsGoneOrNoFolder(err) {
			return false, err
		}
	}
	return id != 0, a.Records.Commit(a.Records.Mounts.Delete(recordKey(record.Folder, record.Account)))
}
