package share

import (
	"context"
	"errors"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// guest is a grantee's mailbox.
type guest struct {
	*account.Account
	tree account.Tree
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
	host = &guest{}
	if host.Account, host.err = o.Server.Impatient().Mailbox(ctx, o.rowOf(account)); host.err == nil {
		host.tree, host.err = host.Tree(ctx)
	}
	visited[account] = host
	return host, host.err
}

// causeOf says why a visit has failed.
func causeOf(err error) string {
	if errors.Is(err, zimbraclient.ErrNoLogin) {
		return "the mailbox list has no password for it"
	}
	return triage.Sort(err).Error()
}

// rowOf gives a row without a source for an account that is not listed.
func (o Owner) rowOf(account string) config.Mailbox {
	for _, row := range o.Rows {
		if strings.EqualFold(row.Target, account) {
			return row
		}
	}
	return config.Mailbox{Target: account}
}

func (g *guest) linksTo(owner string, remote zimbraclient.ID) (ids []zimbraclient.ID) {
	for id, folder := range g.tree {
		if folder.Link && folder.Owner == owner && folder.Remote == remote {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (g *guest) isKept(id zimbraclient.ID) bool { return !g.tree.InTrash(id) }

func (g *guest) add(ctx context.Context, name string, view zimbraclient.View, owner string, remote zimbraclient.ID) (zimbraclient.ID, error) {
	taken := map[string]bool{}
	for _, folder := range g.tree {
		if folder.Parent == zimbraclient.RootFolder {
			taken[names.Fold(folder.Name)] = true
		}
	}
	link := zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: name, View: view, Owner: owner, Remote: remote}
	for number := 2; taken[names.Fold(link.Name)]; number++ {
		link.Name = names.Numbered(name, number)
	}
	result, err := g.RunOne(ctx, link)
	if err == nil {
		g.tree[result.ID] = zimbraclient.Folder{ID: result.ID, Parent: link.Parent, Name: link.Name, Link: true, Owner: owner, Remote: remote}
	}
	return result.ID, err
}
