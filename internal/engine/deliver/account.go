package deliver

import (
	"context"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// begin ties the store to the account, or checks that they are the same as before.
func (m *Mailbox) begin(ctx context.Context) error {
	recorded, err := m.records.Account()
	if err != nil {
		return err
	}
	if m.zimbra, m.claim, err = m.target.server.Visit(ctx, m.job.Mailbox); err != nil {
		return err
	}
	m.milestones = m.zimbra.Milestones(m.records)
	if err := m.zimbra.RefuseHazards(ctx, m.target.config); err != nil {
		return err
	}
	if refusal := m.claim.Refusal(m.job.Mailbox); refusal != nil && !m.target.options.ForUndo {
		return triage.Fatal(triage.MailboxStops, triage.Sort(refusal).Finding)
	}
	// What undo has left in a wrong account does not tie the store to it.
	if recorded == nil || recorded.IsReleased() && recorded.ID != m.zimbra.ID() {
		if err := m.refuseOtherStamps(ctx); err != nil {
			return err
		}
		return m.beginAnew(ctx)
	}
	holds, err := m.stillHolds(ctx, recorded)
	if holds || err != nil {
		m.account = *recorded
		return err
	}
	return m.beginAnew(ctx)
}

// stillHolds reports whether the records describe the mailbox as it is.
func (m *Mailbox) stillHolds(ctx context.Context, recorded *checkpoint.Account) (bool, error) {
	if recorded.Undone {
		if !m.claim.IsOfAnother(m.job.Source) {
			m.claim = account.Claim{}
		}
		return false, nil
	}
	if err := m.zimbra.CheckSameAccount(recorded, m.claim); err != nil {
		return false, err
	}
	restored, err := m.milestones.WasRestored(ctx)
	if restored {
		m.job.Report.Note("", restoredEarlier.With(""))
	}
	return !restored, err
}

// beginAnew starts the store's records, which are rebuilt if the account has been begun.
func (m *Mailbox) beginAnew(ctx context.Context) error {
	if err := m.records.Forget(); err != nil {
		return err
	}
	m.account = checkpoint.Account{Address: m.zimbra.Address(), ID: m.zimbra.ID(), Floor: m.claim.Floor}
	if m.claim.Undone && !m.claim.IsOfAnother(m.job.Source) {
		m.account.Floor = 0 // what undo has left is this store's own
	}
	m.account.Rebuilt = !m.claim.Cut.IsZero() && (!m.claim.Undone || m.account.Floor == 0)
	changes := []checkpoint.Change{m.records.SetAccount(m.account), m.records.SetFloor(m.account.Floor)}
	if m.account.Rebuilt {
		return m.records.Commit(append(changes, m.expectStrays(max(m.account.Floor, zimbraclient.LastSystemID)))...)
	}
	m.claim = account.Claim{Cut: m.target.cut, Floor: m.account.Floor}
	if err := m.zimbra.WriteClaim(ctx, m.claim); err != nil {
		return err
	}
	return m.records.Commit(changes...)
}

// claimAccount keeps other stores out from now on. It waits until the store has
// been read, so that a mistyped name claims nothing.
func (m *Mailbox) claimAccount(ctx context.Context) error {
	ours := account.Claim{Cut: m.claim.Cut, Store: strings.ToLower(m.job.Source), Server: m.target.sourceHash, Floor: m.account.Floor}
	if m.claim != ours {
		if err := m.zimbra.WriteClaim(ctx, ours); err != nil {
			return err
		}
		m.claim = ours
	}
	if !m.account.Withdrawn {
		return nil
	}
	m.account.Withdrawn = false
	return m.records.Commit(m.records.SetAccount(m.account))
}

// refuseOtherStamps tells a lost checkpoint from a second store where the claim
// cannot. A stamp's key is made of the store's name, so the store must list at
// least one item that the account has.
func (m *Mailbox) refuseOtherStamps(ctx context.Context) error {
	if m.claim.Cut.IsZero() || m.claim.Undone || m.claim.Server == m.target.sourceHash {
		return nil
	}
	keys, err := m.zimbra.StampedKeys(ctx, m.claim.Floor)
	if len(keys) == 0 || err != nil {
		return err
	}
	listed, err := m.job.Inventory.ListsAny(ctx, func(key finding.Key) bool { return keys[key] })
	if listed || err != nil {
		return err
	}
	return triage.Fatal(triage.MailboxStops, account.OtherStore.With("of the %d migrated items in %s, this store has none", len(keys), m.zimbra.Address()))
}
