package account

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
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

// CheckSameAccount refuses an account that is not the one which was begun.
func (a *Account) CheckSameAccount(recorded *checkpoint.Account, claim Claim) error {
	if a.isPlaceOf(recorded) && claim.IsBegun() {
		return nil
	}
	return triage.Fatal(triage.MailboxStops, OtherTarget.With("recorded: %s, id %s; found: %s, id %s",
		recorded.Address, recorded.ID, a.Address(), a.ID()))
}

// IsNewTo reports whether a store's records have nothing to do with this account.
// What undo has left in a wrong account does not tie the store to that one.
func (a *Account) IsNewTo(recorded *checkpoint.Account) bool {
	return recorded == nil || recorded.IsReleased() && !a.isPlaceOf(recorded)
}

func (a *Account) isPlaceOf(recorded *checkpoint.Account) bool {
	return recorded.ID == a.ID() && stamp.OfArchive(recorded.Into) == a.archive
}

// IsOfOtherRow reports whether an item has the stamp of a row with another `into`.
func (a *Account) IsOfOtherRow(found Found) bool {
	return found.Stamped && found.Stamp.Archive != a.archive
}

// RefuseOtherZimbra passes as soon as one begun mailbox is the one recorded, since
// a single account that was made anew stops only its own mailbox. Of a begun
// store, rowOf gives the row to visit, or false to leave the store out.
func (s *Server) RefuseOtherZimbra(ctx context.Context, file *checkpoint.File, rows []config.Mailbox,
	rowOf func(config.Mailbox, *checkpoint.Account) (config.Mailbox, bool),
) error {
	var refusal error
	for _, row := range rows {
		recorded, err := file.Mailbox(row.Store()).Account()
		if err != nil {
			return err
		}
		if recorded == nil || recorded.Undone {
			continue
		}
		row, counts := rowOf(row, recorded)
		if !counts {
			continue
		}
		row.Into = recorded.Into
		zimbra, claim, err := s.Impatient().Visit(ctx, row)
		if err != nil {
			continue
		}
		refusal = zimbra.CheckSameAccount(recorded, claim)
		if refusal == nil {
			break
		}
	}
	return refusal
}

// StampedKeys gives the keys of what the row has delivered to this account above an id. Calendar
// items, which have to be read one by one, count only where there is nothing else.
func (a *Account) StampedKeys(ctx context.Context, above zimbraclient.ID) (map[finding.Key]bool, error) {
	keys := map[finding.Key]bool{}
	own := stamp.OfAccount(a.Address())
	add := func(page []Found) error {
		for _, found := range page {
			if found.Stamped && found.Stamp.Account == own && !a.IsOfOtherRow(found) {
				keys[found.Stamp.Key] = true
			}
		}
		return nil
	}
	query := zimbraclient.Query{Above: above}
	for _, view := range StampedViews {
		if err := a.Survey(ctx, view, query, add); err != nil {
			return nil, err
		}
	}
	if len(keys) > 0 {
		return keys, nil
	}
	return keys, a.SurveyCalendar(ctx, query, func(item *CalendarItem) error { return add([]Found{item.Found}) })
}
