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
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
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
	folder  *folders.Folder
	id      zimbraclient.ID
	account string
}

func (m mountpoint) key() string { return recordKey(m.id, m.account) }

func (p *pass) planMounts(folder *folders.Folder, id zimbraclient.ID, grantee zimbraclient.Grantee, rights string) {
	if reads(rights) {
		for _, account := range p.mountersOf(grantee) {
			p.wanted = append(p.wanted, mountpoint{folder, id, account})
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
			if account := strings.ToLower(row.Target); row.Source != config.PublicStore && strings.HasSuffix(account, "@"+grantee.Name) {
				accounts = append(accounts, account)
			}
		}
	}
	return accounts
}

// recogniseMounts takes the mountpoints of the recognised grants to be under way,
// which holds whether or not they are there. It gives those records.
func (a *acls) recogniseMounts(recognised []*checkpoint.Share) (records []*checkpoint.Mount) {
	for _, share := range recognised {
		grantee := a.current(share.Folder, granteeOf(share)).Grantee
		grantee.Name = share.Grantee
		if a.rowOf(grantee.Name).Source != "" {
			grantee.Type = zimbraclient.UserGrantee
		}
		for _, account := range a.mountersOf(grantee) {
			key := recordKey(share.Folder, account)
			if a.mounts[key] == nil || !slices.Contains(a.signedMounts(share.Folder), stamp.OfAccount(account)) {
				a.mounts[key] = &checkpoint.Mount{Folder: share.Folder, Account: account}
				records = append(records, a.mounts[key])
			}
		}
	}
	return records
}

func (p *pass) wantedKeys() map[string]bool {
	keys := map[string]bool{}
	for _, link := range p.wanted {
		keys[link.key()] = true
	}
	return keys
}

// dueMounts leaves out the folders that their parent's mountpoint shows.
func (p *pass) dueMounts() []mountpoint {
	wanted := p.wantedKeys()
	return slices.DeleteFunc(slices.Clone(p.wanted), func(link mountpoint) bool {
		parent := p.tree[p.tree[link.id].Parent]
		return link.folder.Excluded || wanted[recordKey(parent.ID, link.account)] && parent.View == link.folder.View
	})
}

func (p *pass) surplusMounts() (records []*checkpoint.Mount) {
	wanted := p.wantedKeys()
	for _, key := range slices.Sorted(maps.Keys(p.mounts)) {
		if record := p.mounts[key]; !wanted[key] && !p.unjudged[record.Folder] {
			records = append(records, record)
		}
	}
	return records
}

func (a *acls) wasMounted(link mountpoint) bool {
	record := a.mounts[link.key()]
	return record != nil && record.ID != 0 || slices.Contains(a.signedMounts(link.id), stamp.OfAccount(link.account))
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
func (p *pass) mountAll(ctx context.Context) error {
	visited := guests{}
	for _, link := range p.dueMounts() {
		if record := p.mounts[link.key()]; record == nil || record.ID == 0 {
			if err := p.excuse(ctx, link.folder.Source.ID, link.account, p.mount(ctx, visited, link)); err != nil {
				return err
			}
		}
	}
	mounted := map[zimbraclient.ID][]string{}
	for _, link := range p.wanted {
		if p.wasMounted(link) {
			mounted[link.id] = append(mounted[link.id], stamp.OfAccount(link.account))
		}
	}
	for _, id := range p.recordedFolders() {
		if !p.unjudged[id] {
			if err := p.signMounts(ctx, id, mounted[id]); err != nil {
				return err
			}
		}
	}
	for _, record := range p.surplusMounts() {
		_, err := p.unmount(ctx, visited, record)
		if err := p.excuse(ctx, "", record.Account, err); err != nil {
			return err
		}
	}
	return nil
}

// excuse keeps the trouble of a grantee's mailbox from stopping the owner's.
func (p *pass) excuse(ctx context.Context, folderID, account string, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, checkpoint.ErrAccess) {
		return err
	}
	p.job.Report.Note(folderID, notMounted.With("%s: %s", account, causeOf(err)))
	return nil
}

func (p *pass) mount(ctx context.Context, visited guests, link mountpoint) error {
	record := &checkpoint.Mount{Folder: link.id, Account: link.account}
	for try := 1; ; try++ {
		host, err := p.visit(ctx, visited, link.account)
		if err != nil {
			return err
		}
		if p.mounts[link.key()] != nil {
			record.ID = p.ourLink(host, record)
		}
		if record.ID == 0 {
			if len(host.linksTo(p.Zimbra.ID(), link.id)) > 0 || p.wasMounted(link) {
				return nil // the user has made their own, or deleted ours
			}
			if err := p.keepMount(record); err != nil {
				return err
			}
			name, _ := names.Folder(p.linkPrefix() + " " + link.folder.Name)
			record.ID, err = host.add(ctx, name, link.folder.View, p.Zimbra.ID(), link.id)
		}
		if err == nil {
			return p.keepMount(record)
		}
		delete(visited, link.account)
		if try == triage.Tries || !zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) {
			return err
		}
	}
}

func (a *acls) keepMount(record *checkpoint.Mount) error {
	key := recordKey(record.Folder, record.Account)
	a.mounts[key] = record
	return a.Records.Commit(a.Records.Mounts.Put(key, record))
}

// linkPrefix begins the name of each mountpoint that we make for this owner.
func (o Owner) linkPrefix() string {
	user, _, _ := strings.Cut(o.Zimbra.Address(), "@")
	prefix, _ := names.Folder(cmp.Or(o.rowOf(o.Zimbra.Address()).Name, user) + " -")
	return prefix
}

// ourLink finds a recorded mountpoint by its id, and else by its name.
func (o Owner) ourLink(host *guest, record *checkpoint.Mount) zimbraclient.ID {
	links := host.linksTo(o.Zimbra.ID(), record.Folder)
	if slices.Contains(links, record.ID) {
		return record.ID
	}
	for _, id := range links {
		if strings.HasPrefix(host.tree[id].Name, o.linkPrefix()) {
			return id
		}
	}
	return 0
}

func (a *acls) unmount(ctx context.Context, visited guests, record *checkpoint.Mount) (removed bool, _ error) {
	host, err := a.visit(ctx, visited, record.Account)
	neverMade := record.ID == 0 && errors.Is(err, zimbraclient.ErrNoLogin)
	if err != nil && !neverMade && !zimbraclient.IsFault(err, zimbraclient.CodeNoSuchAccount) {
		return false, err
	}
	var id zimbraclient.ID
	if err == nil {
		id = a.ourLink(host, record)
	}
	if id != 0 {
		// After a crash, a record with its id would mean that the user deleted it.
		record.ID = 0
		if err := a.keepMount(record); err != nil {
			return false, err
		}
		if _, err := host.RunOne(ctx, zimbraclient.DeleteFolder{ID: id}); err != nil && !isGone(err) {
			return false, err
		}
	}
	return id != 0, a.Records.Commit(a.Records.Mounts.Delete(recordKey(record.Folder, record.Account)))
}
