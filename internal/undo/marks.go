package undo

import (
	"cmp"
	"context"
	"slices"

	"e4l2zimbra/internal/deliver"
	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/zimbraclient"
)

// raiseFloor puts the user's copies of our items below the floor. Once the
// original's record is gone, a migration would take one above it for its own.
func (m *mailbox) raiseFloor(ctx context.Context) error {
	floor, err := m.records.Floor()
	if err != nil {
		return err
	}
	for _, view := range stampedViews {
		err := m.zimbra.List(ctx, view, zimbraclient.Query{Above: floor}, func(page []zimbraclient.Stored) error {
			for _, stored := range page {
				floor = max(floor, stored.ID)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return m.records.Commit(m.records.SetFloor(floor))
}

// stampedViews are those whose items a user can copy, stamp and all.
var stampedViews = []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView}

// removeMarks forgets the mailbox if nothing of ours is left in it. Otherwise the
// records and the floor must stay, and with them the mark that ties them to it.
func (m *mailbox) removeMarks(ctx context.Context) error {
	attempts, err := m.records.Attempts.Load()
	if err != nil {
		return err
	}
	var mayStillCommit bool
	for _, attempt := range attempts {
		mayStillCommit = mayStillCommit || len(attempt.Intents) > 0
	}
	left := mayStillCommit || len(m.result.Kept) > 0
	if !left {
		if left, err = m.holdsStamps(ctx); err != nil {
			return err
		}
	}
	var requests []zimbraclient.Request
	if !mayStillCommit {
		requests = deliver.ClearAllMarkers()
	}
	if left && !m.account.Undone {
		m.result.Note = new(markStays.With(""))
		return m.runAll(ctx, requests)
	}
	milestones, err := deliver.ClearMilestones(ctx, m.zimbra, m.records)
	if err != nil {
		return err
	}
	requests, m.account.Undone = append(requests, milestones...), true
	if err := m.records.Commit(m.records.SetAccount(*m.account)); err != nil {
		return err
	}
	if err := m.runAll(ctx, append(requests, zimbraclient.SetMetadata{Item: zimbraclient.RootFolder, Section: stamp.Section})); err != nil {
		return err
	}
	return m.records.Forget()
}

func (m *mailbox) runAll(ctx context.Context, requests []zimbraclient.Request) error {
	results, err := m.zimbra.Run(ctx, requests...)
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return err
}

// holdsStamps finds the copies that a user has made of our messages and contacts.
func (m *mailbox) holdsStamps(ctx context.Context) (holds bool, _ error) {
	for _, view := range stampedViews {
		err := m.zimbra.Survey(ctx, view, zimbraclient.Query{}, func(page []target.Found) error {
			holds = holds || slices.ContainsFunc(page, func(found target.Found) bool { return found.Stamped })
			return nil
		})
		if err != nil || holds {
			return holds, err
		}
	}
	return false, nil
}
