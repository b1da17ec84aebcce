package share

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// granteeMailbox is the mailbox that a mountpoint is in.
type granteeMailbox struct {
	*account.Account
	tree account.Tree
	// mountpoints has those that lead to the owner, by the owner's folder and by rising id.
	mountpoints map[zimbraclient.ID][]zimbraclient.ID
	// err says why it cannot be opened.
	err error
}

// openGrantee reads each mailbox once. It does not wait long, since the owner's mailbox waits meanwhile.
func (a *acls) openGrantee(ctx context.Context, address string) (*granteeMailbox, error) {
	if g := a.grantees[address]; g != nil {
		return g, g.err
	}
	g := &granteeMailbox{mountpoints: map[zimbraclient.ID][]zimbraclient.ID{}}
	a.grantees[address] = g
	g.Account, g.err = a.Server.Impatient().Mailbox(ctx, a.rowOf(address))
	if g.err == nil {
		g.tree, g.err = g.Tree(ctx)
	}
	for _, id := range slices.Sorted(maps.Keys(g.tree)) {
		if folder := g.tree[id]; folder.Link && folder.Owner == a.Zimbra.ID() {
			g.mountpoints[folder.Remote] = append(g.mountpoints[folder.Remote], id)
		}
	}
	return g, g.err
}

// causeOf says why a grantee's mailbox could not be used.
func causeOf(err error) string {
	if errors.Is(err, zimbraclient.ErrNoLogin) {
		return "the mailbox list has no password for it"
	}
	return triage.Sort(err).Error()
}

// rowOf prefers the account's own store to its archives. It gives a row without
// a source for an account that is not listed.
func (o Owner) rowOf(address string) config.Mailbox {
	found := config.Mailbox{Target: address}
	for _, row := range o.Rows {
		if strings.EqualFold(row.Target, address) && (found.Source == "" || !row.IsArchive()) {
			found = row
		}
	}
	return found
}

func (g *granteeMailbox) isOutsideTrash(id zimbraclient.ID) bool { return !g.tree.InTrash(id) }

// create makes a mountpoint at the top level, with a number if its name is taken.
func (g *granteeMailbox) create(ctx context.Context, request zimbraclient.CreateMountpoint) (zimbraclient.ID, error) {
	request.Parent = zimbraclient.RootFolder
	taken := map[string]bool{}
	for _, folder := range g.tree {
		if folder.Parent == request.Parent {
			taken[names.Fold(folder.Name)] = true
		}
	}
	for name, number := request.Name, 2; taken[names.Fold(request.Name)]; number++ {
		request.Name = names.Numbered(name, number)
	}
	result, err := g.RunOne(ctx, request)
	if err == nil {
		g.tree[result.ID] = zimbraclient.Folder{ID: result.ID, Parent: request.Parent, Name: request.Name}
		g.mountpoints[request.Remote] = append(g.mountpoints[request.Remote], result.ID)
	}
	return result.ID, err
}
