package undo

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

type idSet = map[zimbraclient.ID]bool

// isOurs leaves out the mail that the account had from elsewhere.
func isOurs(entry account.Entry) bool { return !entry.Record.Existing }

// reasonToKeep gives nil for an item that may go, or has gone.
func reasonToKeep(item *checkpoint.Item, now account.States, inKeptGroups idSet) *finding.Rule {
	copies := now.Present(item)
	switch {
	case len(copies) == 0:
		return nil
	case now.IsUntouched(item):
		if inKeptGroups[copies[0].ID] {
			return &inGroup
		}
		return nil
	case item.Unproven:
		return &unproven
	case now.IsEdited(item):
		return &edited
	case slices.ContainsFunc(copies, func(stored zimbraclient.Stored) bool { return stored.Folder != item.Folder }):
		return &moved
	default:
		return &marked
	}
}

// reportKeptItems also counts the items that may go.
func (m *mailbox) reportKeptItems(ctx context.Context, inKeptGroups idSet) (removable int, _ error) {
	tree, err := m.zimbra.Tree(ctx)
	if err != nil {
		return 0, err
	}
	err = m.zimbra.EachPage(ctx, m.records, isOurs, func(page []account.Entry, now account.States) error {
		for _, entry := range page {
			copies := now.Present(entry.Record)
			if reason := reasonToKeep(entry.Record, now, inKeptGroups); reason != nil {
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

// membersOfKeptGroups gives the contacts that a group which stays points at, directly or through others.
func (m *mailbox) membersOfKeptGroups(ctx context.Context) (idSet, error) {
	going := idSet{}
	isContact := func(entry account.Entry) bool { return account.ViewOf(entry.Record.Kind) == zimbraclient.ContactView }
	err := m.zimbra.EachPage(ctx, m.records, isContact, func(page []account.Entry, now account.States) error {
		for _, entry := range page {
			going[entry.Record.Copies[0].ID] = now.IsUntouched(entry.Record)
		}
		return nil
	})
	if err != nil || len(going) == 0 {
		return nil, err
	}
	var staying []zimbraclient.ID
	err = m.zimbra.List(ctx, zimbraclient.ContactView, zimbraclient.Query{}, func(page []zimbraclient.Stored) error {
		for _, stored := range page {
			if !going[stored.ID] {
				staying = append(staying, stored.ID)
			}
		}
		return nil
	})
	members := idSet{}
	for err == nil && len(staying) > 0 {
		var contacts []zimbraclient.Result
		contacts, err = m.zimbra.ReadContacts(ctx, staying...)
		staying = nil
		for _, stored := range contacts {
			for _, member := range stored.Contact.Members {
				if id := member.Contact; going[id] && !members[id] {
					members[id] = true
					staying = append(staying, id)
				}
			}
		}
	}
	return members, err
}

// removeItems takes the groups first: one that turns out to stay must still have its members.
func (m *mailbox) removeItems(ctx context.Context) error {
	isGroup := func(entry account.Entry) bool { return entry.Record.Kind == finding.DistList }
	var inKeptGroups idSet
	for _, match := range []func(account.Entry) bool{isGroup, isOurs} {
		err := retryUntilStable(func() (progress, stable bool, err error) {
			if inKeptGroups, err = m.membersOfKeptGroups(ctx); err != nil {
				return false, false, err
			}
			before := m.result.Items
			stable, err = m.removeMatching(ctx, match, inKeptGroups)
			return m.result.Items > before, stable, err
		})
		if err != nil {
			return err
		}
	}
	_, err := m.reportKeptItems(ctx, inKeptGroups)
	return err
}

// removeMatching is stable unless an item has changed between the reading of its state and the deletion.
func (m *mailbox) removeMatching(ctx context.Context, match func(account.Entry) bool, inKeptGroups idSet) (stable bool, _ error) {
	since, err := m.zimbra.ChangeNumber(ctx)
	if err != nil {
		return false, err
	}
	stable = true
	err = m.zimbra.EachPage(ctx, m.records, match, func(page []account.Entry, now account.States) (err error) {
		page = slices.DeleteFunc(page, func(entry account.Entry) bool { return reasonToKeep(entry.Record, now, inKeptGroups) != nil })
		if len(page) == 0 {
			return nil
		}
		all, err := m.removePage(ctx, page, now, since)
		stable = stable && all
		if err == nil {
			since, err = m.zimbra.ChangeNumber(ctx)
		}
		return err
	})
	if err == nil && !stable {
		err = recovery.ResolveUndo(ctx, m.zimbra, m.records, nil)
	}
	return stable, err
}

// removePage marks the records, deletes the items, and only then the records.
func (m *mailbox) removePage(ctx context.Context, page []account.Entry, now account.States, since int64) (all bool, _ error) {
	var intents, ends []checkpoint.Change
	deletions := make([][]zimbraclient.Request, len(page))
	for i, entry := range page {
		entry.Record.Undoing = true
		intents = append(intents, m.records.Items.Put(entry.Key, entry.Record))
		for _, stored := range now.Present(entry.Record) {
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
