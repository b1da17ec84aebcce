package deliver

import (
	"context"
	"strings"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// OtherTarget is the rule under which a checkpoint of another Zimbra is refused.
var OtherTarget = finding.Rule{
	Code: "other-target", Severity: finding.Failed,
	Summary: "The checkpoint belongs to another Zimbra mailbox than this one.",
	Remedy: "Correct target.url or the mailbox list, or use another state folder. " +
		"If the store went to the wrong account, or that was made anew, run `e4l2zimbra undo --mailbox STORE` first.",
}

// OtherStore is the rule under which a second store is kept out of an account.
var OtherStore = finding.Rule{
	Code: "other-store", Severity: finding.Failed,
	Summary: "Another store has been migrated into this account, so nothing was changed.",
	Remedy: "Correct the mailbox list. If it is the other store that does not belong there, " +
		"run `e4l2zimbra undo --mailbox STORE` for it with its own state folder.",
}

// CheckSameAccount refuses a mailbox that is not the one which was begun.
func CheckSameAccount(recorded *checkpoint.Account, zimbra *account.Account, cut time.Time) error {
	if recorded.ID == zimbra.ID() && !cut.IsZero() {
		return nil
	}
	return triage.Fatal(triage.MailboxStops, OtherTarget.With("recorded: %s, id %s; found: %s, id %s",
		recorded.Address, recorded.ID, zimbra.Address(), zimbra.ID()))
}

// begin ties the store to the account, or checks that they are the same as before.
func (m *Mailbox) begin(ctx context.Context) error {
	recorded, err := m.records.Account()
	if err != nil {
		return err
	}
	if m.zimbra, m.claim, err = VisitClaim(ctx, m.target.server, m.job.Mailbox); err != nil {
		return err
	}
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
			m.claim = Claim{}
		}
		return false, nil
	}
	if err := CheckSameAccount(recorded, m.zimbra, m.claim.Cut); err != nil {
		return false, err
	}
	restored, err := WasRestored(ctx, m.zimbra, m.records)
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
	m.claim = Claim{Cut: m.target.cut, Floor: m.account.Floor}
	if err := m.claim.Write(ctx, m.zimbra); err != nil {
		return err
	}
	return m.records.Commit(changes...)
}

// claimAccount keeps other stores out from now on. It waits until the store has
// been read, so that a mistyped name claims nothing.
func (m *Mailbox) claimAccount(ctx context.Context) error {
	ours := Claim{Cut: m.claim.Cut, Store: strings.ToLower(m.job.Source), Server: m.target.sourceHash, Floor: m.account.Floor}
	if m.claim != ours {
		if err := ours.Write(ctx, m.zimbra); err != nil {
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
	keys, err := m.stampedKeys(ctx)
	if len(keys) == 0 || err != nil {
		return err
	}
	listed, err := m.job.Inventory.ListsAny(ctx, func(key finding.Key) bool { return keys[key] })
	if listed || err != nil {
		return err
	}
	return triage.Fatal(triage.MailboxStops, OtherStore.With("of the %d migrated items in %s, this store has none", len(keys), m.zimbra.Address()))
}

// stampedKeys gives the keys of what was delivered to this account. Calendar
// items, which have to be read one by one, count only where there is nothing else.
func (m *Mailbox) stampedKeys(ctx context.Context) (map[finding.Key]bool, error) {
	keys, own, query := map[finding.Key]bool{}, stamp.OfAccount(m.zimbra.Address()), zimbraclient.Query{Above: m.claim.Floor}
	add := func(page []account.Found) error {
		for _, found := range page {
			if found.Stamped && found.Stamp.Account == own {
				keys[found.Stamp.Key] = true
			}
		}
		return nil
	}
	for _, view := range []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView} {
		if err := m.zimbra.Survey(ctx, view, query, add); err != nil {
			return nil, err
		}
	}
	if len(keys) > 0 {
		return keys, nil
	}
	return keys, m.zimbra.SurveyCalendar(ctx, query, add)
}
