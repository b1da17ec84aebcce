package source

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/mapi"
)

// The bounds of the sample that shows the dialect.
const (
	mostSampledItems    = 16
	mostSampledListings = 48
	mostListingsAStore  = 10
	// After a call that takes this long, no more of its mailbox is read.
	samplePatience = 15 * time.Second
)

// Learn reads a few items, unless an earlier run has, so that a dialect that
// cannot be read stops the run before it writes. Any other failure is left to
// the run, where it has a place in the report. What the sample does not show is
// learnt from the first item that depends on it.
func (s *Source) Learn(ctx context.Context, mailboxes []config.Mailbox) error {
	if s.kept.isSampled() {
		return nil
	}
	sample := &sample{Source: s}
	done := s.client.Dialect().Sample()
	for i := 0; i < len(mailboxes) && sample.goesOn(ctx); i++ {
		sample.mailbox(ctx, s.Store(mailboxes[i]))
	}
	done()
	if err := cmp.Or(sample.stop, context.Cause(ctx)); err != nil {
		return err
	}
	return s.kept.Save(sample.itemsRead > 0)
}

type sample struct {
	*Source
	listings, items, itemsRead int
	stop                       error
}

func (s *sample) goesOn(ctx context.Context) bool {
	return ctx.Err() == nil && s.stop == nil && s.items < mostSampledItems && s.listings < mostSampledListings &&
		(s.itemsRead == 0 || !s.client.HasLearnt())
}

// try reports whether a call was quick.
func (s *sample) try(ctx context.Context, call func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(ctx, samplePatience)
	defer cancel()
	if err := call(ctx); errors.Is(err, mapi.ErrDialect) {
		s.stop = err
	}
	return ctx.Err() == nil
}

func (s *sample) mailbox(ctx context.Context, store *Store) {
	var tree []mapi.Folder
	s.listings++
	isQuick := s.try(ctx, func(ctx context.Context) (err error) {
		tree, err = store.store.Outline(ctx)
		return err
	})
	for _, folder := range sampledFolders(tree) {
		if !isQuick || !s.goesOn(ctx) {
			return
		}
		var rows []mapi.Row
		s.listings++
		isQuick = s.try(ctx, func(ctx context.Context) error {
			listing, err := store.store.List(ctx, folder.ID, -1)
			if err == nil {
				rows = listing.Rows
			}
			return err
		})
		for _, id := range Promising(rows) {
			if isQuick && s.goesOn(ctx) {
				isQuick = s.try(ctx, func(ctx context.Context) error { return s.item(ctx, store, id) })
			}
		}
	}
	if !isQuick {
		s.listings += mostListingsAStore // a slow server is not asked for long
	}
}

func (s *sample) item(ctx context.Context, store *Store, id string) error {
	values := &spool{dir: s.spoolDir, pace: func(int) error { return nil }}
	defer values.close()
	s.items++
	_, _, err := store.read(ctx, id, values)
	if err == nil {
		s.itemsRead++
	}
	return err
}

// sampledFolders begins with those that are likely to be small and to have attachments.
// The Inbox has the most to show, but its listing can take an hour.
func sampledFolders(tree []mapi.Folder) (chosen []mapi.Folder) {
	const mostOwn = 2
	for _, folder := range tree {
		if folder.Role == "" && folder.HoldsMail() && len(chosen) < mostOwn {
			chosen = append(chosen, folder)
		}
	}
	for _, role := range []mapi.Role{mapi.RoleDrafts, mapi.RoleSent, mapi.RoleInbox, mapi.RoleContacts, mapi.RoleCalendar, ""} {
		for _, folder := range tree {
			isChosen := slices.ContainsFunc(chosen, func(f mapi.Folder) bool { return f.ID == folder.ID })
			if folder.Role == role && !isChosen && len(chosen) < mostListingsAStore {
				chosen = append(chosen, folder)
			}
		}
	}
	return chosen
}

// Promising picks the few items that show most of a server: with an attachment,
// inline and large, with a large value, and any. Of each it takes the smallest.
func Promising(rows []mapi.Row) (ids []string) {
	const largeValue = 4 << 10
	hasAttachment := func(row mapi.Row) bool { return row.Flags&mapi.FlagHasAttach != 0 || !row.HasFlags }
	mayBeLarge := func(row mapi.Row) bool { return row.Size >= largeValue || row.Size == 0 }
	for _, suits := range []func(mapi.Row) bool{
		hasAttachment,
		func(row mapi.Row) bool { return hasAttachment(row) && mayBeLarge(row) },
		mayBeLarge,
		func(mapi.Row) bool { return true },
	} {
		best := -1
		for i, row := range rows {
			if row.Flags&mapi.FlagAssociated == 0 && suits(row) && !slices.Contains(ids, row.ID) && (best < 0 || row.Size < rows[best].Size) {
				best = i
			}
		}
		if best >= 0 {
			ids = append(ids, rows[best].ID)
		}
	}
	return ids
}
