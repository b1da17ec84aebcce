package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// mountpoint is a link to a shared folder that an account should have.
type mountpoint struct {
	folder  *folders.Target
	id      zimbraclient.ID
	account string
}

// planMounts gives a user a mountpoint. Of a grant to the domain only public
// folders are mounted, since everyone would otherwise get everyone's calendar.
func (p *pass) planMounts(folder *folders.Target, id zimbraclient.ID, grantee zimbraclient.Grant) {
	switch {
	case !strings.Contains(grantee.Rights, "r"):
	case grantee.Type == zimbraclient.UserGrantee:
		p.wanted = append(p.wanted, mountpoint{folder, id, strings.ToLower(grantee.Name)})
	case grantee.Type == zimbraclient.DomainGrantee && p.job.Source == config.PublicStore:
		for _, row := range p.Rows {
			if account := strings.ToLower(row.Target); row.Source != config.PublicStore && strings.HasSuffix(account, "@"+strings.ToLower(grantee.Name)) {
				p.wanted = append(p.wanted, mountpoint{folder, id, account})
			}
		}
	}
}

// mountAll makes each mountpoint once; one that its user deletes stays deleted.
func (p *pass) mountAll(ctx context.Context) error {
	records, err := p.Records.Mounts.Load()
	if err != nil {
		return err
	}
	wanted, visited := map[string]bool{}, guests{}
	for _, link := range p.wanted {
		wanted[recordKey(link.id, link.account)] = true
	}
	for _, link := range p.wanted {
		key, parent := recordKey(link.id, link.account), p.tree[p.tree[link.id].Parent]
		shownByParent := wanted[recordKey(parent.ID, link.account)] && parent.View == link.folder.View
		if record := records[key]; p.skipped[link.id] || shownByParent || record != nil && record.ID != 0 {
			continue
		}
		if err := p.excuse(ctx, link.folder.Source.ID, link.account, p.mount(ctx, visited, link, records[key] != nil)); err != nil {
			return err
		}
	}
	for key, record := range records {
		if !p.skipped[record.Folder] && !wanted[key] {
			_, err := p.unmount(ctx, visited, key, record)
			if err := p.excuse(ctx, "", record.Account, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// excuse keeps the trouble of a grantee's mailbox from stopping the owner's.
func (p *pass) excuse(ctx context.Context, folderID, account string, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, checkpoint.ErrAccess) {
		return err
	}
	p.job.Report.Note(folderID, notMounted.With("%s: %v", account, triage.Sort(err).Finding))
	return nil
}

func (p *pass) mount(ctx context.Context, visited guests, link mountpoint, begun bool) error {
	key, record := recordKey(link.id, link.account), &checkpoint.Mount{Folder: link.id, Account: link.account}
	for try := 1; ; try++ {
		host, err := p.visit(ctx, visited, link.account)
		if err != nil {
			return err
		}
		if record.ID = host.linkTo(p.Zimbra.ID(), link.id); record.ID != 0 && !begun {
			return nil // the user's own
		}
		if record.ID == 0 {
			if err := p.Records.Commit(p.Records.Mounts.Put(key, record)); err != nil {
				return err
			}
			begun = true
			record.ID, err = host.add(ctx, p.nameOf(link.folder), link.folder.View, p.Zimbra.ID(), link.id)
		}
		if err == nil {
			return p.Records.Commit(p.Records.Mounts.Put(key, record))
		}
		if delete(visited, link.account); try == triage.Tries || !zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) {
			return err
		}
	}
}

func (p *pass) nameOf(folder *folders.Target) string {
	owner, _, _ := strings.Cut(p.job.Target, "@")
	name, _ := names.Folder(cmp.Or(p.job.Name, owner) + " - " + folder.Name)
	return name
}

func (o Owner) unmount(ctx context.Context, visited guests, key string, record *checkpoint.Mount) (removed bool, _ error) {
	host, err := o.visit(ctx, visited, record.Account)
	if err != nil && !zimbraclient.IsFault(err, zimbraclient.CodeNoSuchAccount) {
		return false, err
	}
	if err == nil {
		id := cmp.Or(record.ID, host.linkTo(o.Zimbra.ID(), record.Folder))
		if removed = host.tree[id].Link && host.tree[id].Owner == o.Zimbra.ID(); removed {
			// After a crash, a record with its id would mean that the user deleted it.
			record.ID = 0
			if err := o.Records.Commit(o.Records.Mounts.Put(key, record)); err != nil {
				return false, err
			}
			if _, err := host.RunOne(ctx, zimbraclient.DeleteFolder{ID: id}); err != nil && !zimbraclient.IsFault(err, zimbraclient.CodeNoSuchFolder) {
				return false, err
			}
		}
	}
	return removed, o.Records.Commit(o.Records.Mounts.Delete(key))
}

// guest is a grantee's mailbox.
type guest struct {
	*target.Mailbox
	tree target.Tree
	// err says why it cannot be opened.
	err error
}

type guests map[string]*guest

// visit does not wait long, since the owner's mailbox waits meanwhile.
func (o Owner) visit(ctx context.Context, visited guests, account string) (*guest, error) {
	host := visited[account]
	if host != nil {
		return host, host.err
	}
	row := config.Mailbox{Target: account}
	for _, listed := range o.Rows {
		if strings.EqualFold(listed.Target, account) {
			row = listed
		}
	}
	host = &guest{}
	if host.Mailbox, host.err = o.Server.Impatient().Mailbox(ctx, row); host.err == nil {
		host.tree, host.err = host.Tree(ctx)
	}
	visited[account] = host
	return host, host.err
}

func (g *guest) linkTo(owner string, remote zimbraclient.ID) zimbraclient.ID {
	for id, folder := range g.tree {
		if folder.Link && folder.Owner == owner && folder.Remote == remote {
			return id
		}
	}
	return 0
}

func (g *guest) add(ctx context.Context, name string, view zimbraclient.View, owner string, remote zimbraclient.ID) (zimbraclient.ID, error) {
	taken := map[string]bool{}
	for _, folder := range g.tree {
		if folder.Parent == zimbraclient.RootFolder {
			taken[names.Fold(folder.Name)] = true
		}
	}
	link := zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: name, View: view, Owner: owner, Remote: remote}
	for number := 2; taken[names.Fold(link.Name)]; number++ {
		link.Name = names.WithSuffix(name, fmt.Sprintf(" (%d)", number))
	}
	result, err := g.RunOne(ctx, link)
	if err == nil {
		g.tree[result.ID] = zimbraclient.Folder{ID: result.ID, Parent: link.Parent, Name: link.Name, Link: true, Owner: owner, Remote: remote}
	}
	return result.ID, err
}
