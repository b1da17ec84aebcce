package undo

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

type (
	states = map[zimbraclient.ID]zimbraclient.Stored
	idSet  = map[zimbraclient.ID]bool
)

// isOurs leaves out the mail that the account had from elsewhere.
func isOurs(entry deliver.Entry) bool { return !entry.Record.Existing }

// present gives those of an item's copies that are still there.
func present(item *checkpoint.Item, now states) (copies []zimbraclient.Stored) {
	for _, held := range item.Copies {
		if stored, exists := now[held.ID]; exists {
			copies = append(copies, stored)
		}
	}
	return copies
}

// reasonToKeep gives nil for an item that may go, or has gone.
func reasonToKeep(item *checkpoint.Item, now states, pinned idSet) *finding.Rule {
	copies := present(item, now)
	switch {
	case len(copies) == 0:
		return nil
	case deliver.IsUntouched(item, now):
		if pinned[copies[0].ID] {
			return &inGroup
		}
		return nil
	case item.Unproven:
		return &unproven
	case slices.ContainsFunc(item.Copies, func(held checkpoint.Copy) bool { return now[held.ID].Rev > held.Rev }):
		return &edited
	case slices.ContainsFunc(copies, func(stored zimbraclient.Stored) bool { return stored.Folder != item.Folder }):
		return &moved
	default:
		return &marked
	}
}

// sortItems reports the items that stay, and counts those that may go.
func (m *mailbox) sortItems(ctx context.Context, pinned idSet) (removable int, _ error) {
	tree, err := m.zimbra.Tree(ctx)
	if err != nil {
		return 0, err
	}
	err = deliver.EachPage(ctx, m.records, m.zimbra, isOurs, func(page []deliver.Entry, now states) error {
		for _, entry := range page {
			copies := present(entry.Record, now)
			if reason := reasonToKeep(entry.Record, now, pinned); reason != nil {
				m.result.KeptItems++
				m.result.keep(*reason, Kept{Kind: entry.Record.Kind, Folder: tree.Path(copies[0].Folder), ID: copies[0].ID})
			} else if len(copies) > 0 && entry.Record.Kind.IsItem() {
				removable++
			}
		}
		return nil
	})
	return removable, err
}

// groupMembers gives the contacts that a group which stays points at, directly or through others.
func (m *mailbox) groupMembers(ctx context.Context) (idSet, error) {
	going := idSet{}
	isContact := func(entry deliver.Entry) bool { return account.ViewOf(entry.Record.Kind) == zimbraclient.ContactView }
	err := deliver.EachPage(ctx, m.records, m.zimbra, isContact, func(page []deliver.Entry, now states) error {
		for _, entry := range page {
			going[entry.Record.Copies[0].ID] = deliver.IsUntouched(entry.Record, now)
		}
		return nil
	})
	if err != nil || len(going) == 0 {
		return nil, err
	}
	var staying []zimbraclient.Request
	err = m.zimbra.List(ctx, zimbraclient.ContactView, zimbraclient.Query{}, func(page []zimbraclient.Stored) error {
		for _, stored := range page {
			if !going[stored.ID] {
				staying = append(staying, zimbraclient.GetContact{ID: stored.ID})
			}
		}
		return nil
	})
	pinned := idSet{}
	for err == nil && len(staying) > 0 {
		var members []zimbraclient.ID
		members, err = m.membersOf(ctx, staying)
		staying = nil
		for _, id := range members {
			if going[id] && !pinned[id] {
				pinned[id], staying = true, append(staying, zimbraclient.GetContact{ID: id})
			}
		}
	}
	return pinned, err
}

func (m *mailbox) membersOf(ctx context.Context, contacts []zimbraclient.Request) (members []zimbraclient.ID, _ error) {
	results, err := m.zimbra.Run(ctx, contacts...)
	for _, result := range results {
		if account.IsGone(result.Err) {
			continue
		}
		if result.Err != nil {
			return nil, result.Err
		}
		for _, member := range result.Contact.Members {
			members = append(members, member.Contact)
		}
	}
	return members, err
}

// removeItems takes the groups first: one that turns out to stay must still have its members.
func (m *mailbox) removeItems(ctx context.Context) error {
	isGroup := func(entry deliver.Entry) bool { return entry.Record.Kind == finding.DistList }
	var pinned idSet
	for _, match := range []func(deliver.Entry) bool{isGroup, isOurs} {
		err := untilCalm(func() (progress, calm bool, err error) {
			if pinned, err = m.groupMembers(ctx); err != nil {
				return false, false, err
			}
			before := m.result.Items
			calm, err = m.removeMatching(ctx, match, pinned)
			return m.result.Items > before, calm, err
		})
		if err != nil {
			return err
		}
	}
	_, err := m.sortItems(ctx, pinned)
	return err
}

// untilCalm repeats a round in which a guard has stopped something, for as long as that gets anywhere.
func untilCalm(round func() (progress, calm bool, err error)) error {
	for idle := 0; idle < triage.Tries; {
		progress, calm, err := round()
		if err != nil || calm {
			return err
		}
		if !progress {
			idle++
		}
	}
	return restless.With("")
}

// removeMatching is calm unless an item has changed between the look and the deletion.
func (m *mailbox) removeMatching(ctx context.Context, match func(deliver.Entry) bool, pinned idSet) (calm bool, _ error) {
	since, err := m.zimbra.ChangeNumber(ctx)
	if err != nil {
		return false, err
	}
	calm = true
	err = deliver.EachPage(ctx, m.records, m.zimbra, match, func(page []deliver.Entry, now states) (err error) {
		page = slices.DeleteFunc(page, func(entry deliver.Entry) bool { return reasonToKeep(entry.Record, now, pinned) != nil })
		if len(page) == 0 {
			return nil
		}
		all, err := m.removePage(ctx, page, now, since)
		if calm = calm && all; err == nil {
			since, err = m.zimbra.ChangeNumber(ctx)
		}
		return err
	})
	if err == nil && !calm {
		err = deliver.SettleUndo(ctx, m.records, m.zimbra)
	}
	return calm, err
}

// removePage marks the records, deletes the items, and only then the records.
func (m *mailbox) removePage(ctx context.Context, page []deliver.Entry, now states, since int64) (all bool, _ error) {
	var intents, ends []checkpoint.Change
	deletions := make([][]zimbraclient.Request, len(page))
	for i, entry := range page {
		entry.Record.Undoing = true
		intents = append(intents, m.records.Items.Put(entry.Key, entry.Record))
		for _, stored := range present(entry.Record, now) {
			deletions[i] = append(deletions[i], zimbraclient.Delete{ID: stored.ID})
		}
	}
	if err := m.records.Commit(intents...); err != nil {
		return false, err
	}
	done, err := m.deleteUnchanged(ctx, since, deletions)
	if err != nil {
		return false, err
	}
	for i, entry := range page {
		if !done[i] {
			continue
		}
		ends = append(ends, m.records.Items.Delete(entry.Key))
		if len(deletions[i]) > 0 && entry.Record.Kind.IsItem() {
			m.result.Items++
			m.progress.Item(report.Item{Outcome: report.Retired})
		}
	}
	return len(ends) == len(page), m.records.Commit(ends...)
}
