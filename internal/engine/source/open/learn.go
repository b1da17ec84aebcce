package open

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// The bounds of the sample that shows the dialect.
const (
	maxSampledItems     = 16
	maxSampledListings  = 48
	maxListingsPerStore = 10
	// After a call that takes this long, no more of its mailbox is read.
	sampleTimeout = 15 * time.Second
)

// Learn reads a few items, unless an earlier run has, so that a dialect that
// cannot be read stops the run before it writes. Any other failure is left to
// the run, where it has a place in the report. What the sample does not show is
// learnt from the first item that depends on it.
func (site *Site) Learn(ctx context.Context, mailboxes []config.Mailbox) error {
	s := site.server
	if !site.HasServer() || s.dialectFile.isSampled() {
		return nil
	}
	mailboxes = config.OnServer(mailboxes)
	sample := &sample{server: s}
	done := s.client.Dialect().Sample()
	for i := 0; i < len(mailboxes) && sample.wantsMore(ctx); i++ {
		sample.readStore(ctx, s.backend(mailboxes[i]))
	}
	done()
	if err := cmp.Or(sample.stop, context.Cause(ctx)); err != nil {
		return err
	}
	return s.dialectFile.Save(sample.itemsRead > 0)
}

type sample struct {
	*server
	listings, items, itemsRead int
	stop                       error
}

func (s *sample) wantsMore(ctx context.Context) bool {
	return ctx.Err() == nil && s.stop == nil && s.items < maxSampledItems && s.listings < maxSampledListings &&
		(s.itemsRead == 0 || !s.client.HasLearnt())
}

// try makes a call, and reports whether it was quick.
func (s *sample) try(ctx context.Context, call func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(ctx, sampleTimeout)
	defer cancel()
	if err := call(ctx); errors.Is(err, mapi.ErrDialect) {
		s.stop = err
	}
	return ctx.Err() == nil
}

func (s *sample) readStore(ctx context.Context, store *swapclient.Store) {
	var tree []mapi.Folder
	s.listings++
	isQuick := s.try(ctx, func(ctx context.Context) (err error) {
		tree, err = store.Outline(ctx)
		return err
	})
	for _, folder := range sampledFolders(tree) {
		if !isQuick || !s.wantsMore(ctx) {
			return
		}
		var rows []mapi.Row
		s.listings++
		isQuick = s.try(ctx, func(ctx context.Context) error {
			listing, err := store.List(ctx, folder.ID, mapi.UnknownRows)
			if err == nil {
				rows = listing.Rows
			}
			return err
		})
		for _, id := range source.SampleItems(rows) {
			if isQuick && s.wantsMore(ctx) {
				isQuick = s.try(ctx, func(ctx context.Context) error { return s.readItem(ctx, store, id) })
			}
		}
	}
	if !isQuick {
		s.listings += maxListingsPerStore // a slow server is not asked for long
	}
}

func (s *sample) readItem(ctx context.Context, store *swapclient.Store, id string) error {
	s.items++
	err := s.host.Store(store).TryItem(ctx, id)
	if err == nil {
		s.itemsRead++
	}
	return err
}

// sampledFolders begins with those that are likely to be small and to have attachments.
// The Inbox has the most to show, but its listing can take an hour.
func sampledFolders(tree []mapi.Folder) (chosen []mapi.Folder) {
	const maxOwn = 2
	for _, folder := range tree {
		if folder.Role == "" && folder.HoldsMail() && len(chosen) < maxOwn {
			chosen = append(chosen, folder)
		}
	}
	for _, role := range []mapi.Role{mapi.RoleDrafts, mapi.RoleSent, mapi.RoleInbox, mapi.RoleContacts, mapi.RoleCalendar, ""} {
		for _, folder := range tree {
			isChosen := slices.ContainsFunc(chosen, func(f mapi.Folder) bool { return f.ID == folder.ID })
			if folder.Role == role && !isChosen && len(chosen) < maxListingsPerStore {
				chosen = append(chosen, folder)
			}
		}
	}
	return chosen
}
