package undo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/zimbraclient"
)

// raiseFloor puts the user's copies of our items below the floor. Once the
// original's record is gone, a migration would take one above it for its own.
func (m *mailbox) raiseFloor(ctx context.Context) error {
	floor, err := m.records.Floor()
	if err != nil {
		return err
	}
	for _, view := range account.StampedViews {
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

// removeClaim forgets the mailbox if nothing of ours is left in it. Otherwise the
// records and the floor must stay, and with them the claim that ties them to it.
func (m *mailbox) removeClaim(ctx context.Context) error {
	attempts, err := m.records.Attempts.Load()
	if err != nil {
		return err
	}
	// Only a batch that had no fence can still arrive.
	watched := slices.DeleteFunc(slices.Collect(maps.Values(attempts)), func(attempt *checkpoint.Attempt) bool {
		return attempt.Fence != 0 || len(attempt.Intents) == 0
	})
	if err := recovery.RemoveFences(ctx, m.zimbra, watched); err != nil {
		return err
	}
	claim, err := m.zimbra.ReadClaim(ctx)
	if err != nil {
		return err
	}
	left := len(watched) > 0 || len(m.result.Kept) > 0 || claim.IsOfAnother(m.row.Store()) || claim.Salt != ""
	if !left {
		if left, err = m.holdsStamps(ctx); err != nil {
			return err
		}
	}
	if left && !m.account.Undone {
		m.result.Note = new(markStays.With(""))
		return m.withdraw(ctx, claim)
	}
	m.account.Undone = true
	if err := m.records.Commit(m.records.SetAccount(*m.account)); err != nil {
		return err
	}
	if !claim.IsOfAnother(m.row.Store()) {
		if err := m.zimbra.RemoveClaim(ctx, m.zimbra.Milestones(m.records)); err != nil {
			return err
		}
	}
	return m.records.Forget()
}

// withdraw frees the account for another store, and the store for another account.
func (m *mailbox) withdraw(ctx context.Context, claim account.Claim) (err error) {
	if !claim.IsOfAnother(m.row.Store()) {
		claim = account.Claim{Cut: claim.Cut, Store: strings.ToLower(m.row.Store()), Identity: claim.Identity, Salt: claim.Salt, Undone: true}
		// Where some stamps may be those of a third store, the next one has to look at them all.
		if !m.account.Rebuilt && m.account.Floor == 0 {
			if claim.Floor, err = m.records.Floor(); err != nil {
				return err
			}
		}
		if err := m.zimbra.WriteClaim(ctx, claim); err != nil {
			return err
		}
	}
	m.account.Withdrawn = true
	return m.records.Commit(m.records.SetAccount(*m.account))
}

// holdsStamps finds the copies that a user has made of our messages and contacts.
func (m *mailbox) holdsStamps(ctx context.Context) (holds bool, _ error) {
	for _, view := range account.StampedViews {
		err := m.zimbra.Survey(ctx, view, zimbraclient.Query{}, func(page []account.Found) error {
			holds = holds || slices.ContainsFunc(page, func(found account.Found) bool { return found.Stamped && !m.zimbra.IsOfOtherRow(found) })
			return nil
		})
		if err != nil || holds {
			return holds, err
		}
	}
	return false, nil
}
