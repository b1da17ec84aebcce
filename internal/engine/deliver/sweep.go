package deliver

import (
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/zimbraclient"
)

// straysAttempt stands for batches that the checkpoint does not know of, and that
// may still commit.
const straysAttempt = "lost"

// An abandoned attempt is watched for this long; no request lives in Zimbra for a week.
const watchTime = 7 * 24 * time.Hour

// expectStrays has sweeps cover all that the mailbox gets above the floor.
func (m *Mailbox) expectStrays(floor zimbraclient.ID) checkpoint.Change {
	if earlier := m.attempts.get(straysAttempt); earlier != nil {
		floor = min(floor, earlier.Floor)
	}
	attempt := &checkpoint.Attempt{ID: straysAttempt, Floor: floor, Active: time.Now(), Abandoned: true}
	m.attempts.keep(attempt)
	return m.records.Attempts.Put(attempt.ID, attempt)
}

// isSpent reports whether all that an attempt can add has been found.
func isSpent(attempt *checkpoint.Attempt) bool {
	return len(attempt.Intents) == 0 && attempt.ID != straysAttempt
}

// catchUp looks at everything that Zimbra has gained since the last record.
func (m *Mailbox) catchUp(ctx context.Context) error {
	attempts := map[string]*checkpoint.Attempt{}
	for _, attempt := range m.attempts.unsettled() {
		attempts[attempt.ID] = attempt
	}
	return m.look(ctx, attempts, true)
}

// closingSweep removes what abandoned attempts have added after all, and
// forgets those that can add no more.
func (m *Mailbox) closingSweep(ctx context.Context) error {
	abandoned := m.attempts.unsettled()
	if len(abandoned) == 0 {
		return nil
	}
	over := map[string]bool{}
	for _, attempt := range abandoned {
		end, err := m.readMarker(ctx, attempt)
		if err != nil {
			return err
		}
		over[attempt.ID] = end != mayRunOn || time.Since(attempt.Active) > watchTime
	}
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	var changes []checkpoint.Change
	for _, attempt := range m.attempts.unsettled() {
		if over[attempt.ID] || isSpent(attempt) {
			m.attempts.end(attempt)
			changes = append(changes, m.records.Attempts.Delete(attempt.ID))
		}
	}
	return m.records.Commit(changes...)
}

// markExtra deals with the first copy of a second attempt. It is marked for
// removal only if it is provably as we sent it, and the recorded copy is still
// there. The intent is nil where that attempt has no record.
func (in *inspection) markExtra(ctx context.Context, extra account.Found, intent *checkpoint.Intent, had *checkpoint.Item) error {
	had.Spent = append(had.Spent, extra.Stamp.Attempt)
	if extra.ID == had.Copies[0].ID {
		return nil
	}
	kept, err := in.keptCopy(ctx, had)
	if err != nil {
		return err
	}
	if kept == nil {
		// The user has seen two and deleted one, so this is the item now.
		had.Copies = []checkpoint.Copy{{ID: extra.ID, Rev: editedRev}}
		return nil
	}
	if intent == nil && extra.Stamp.Digest == had.Digest {
		if intent, err = in.describeAsIs(ctx, extra.View, kept); err != nil {
			return err
		}
	}
	if intent != nil && extra.Stamp.Account == stamp.OfAccount(in.account.Address) && account.IsPlacedAs(extra.Stored, intent.Placement) {
		if edited, err := in.isEdited(ctx, extra, intent); err != nil || !edited {
			had.Extra = append(had.Extra, checkpoint.Copy{ID: extra.ID, Rev: extra.Rev})
			return err
		}
	}
	in.job.Report.Note("", extraKept.With("Zimbra ids %d and %d", kept.ID, extra.ID))
	return nil
}

// keptCopy gives nil if the copy is gone or in the Trash.
func (m *Mailbox) keptCopy(ctx context.Context, had *checkpoint.Item) (*zimbraclient.Stored, error) {
	id := had.Copies[0].ID
	states, err := m.zimbra.States(ctx, account.ViewOf(had.Kind), []zimbraclient.ID{id})
	kept, exists := states[id]
	if err != nil || !exists {
		return nil, err
	}
	if err := m.folders.learn(ctx, kept.Folder); err != nil || m.folders.isTrashed(kept.Folder, had.Folder) {
		return nil, err
	}
	return &kept, nil
}

// describeAsIs stands in for the intent of an unknown attempt, whose copy then
// goes only if it equals the kept one in all respects.
func (m *Mailbox) describeAsIs(ctx context.Context, view zimbraclient.View, kept *zimbraclient.Stored) (like *checkpoint.Intent, err error) {
	like = &checkpoint.Intent{}
	like.Placement = checkpoint.Placement{Folder: kept.Folder, Flags: kept.Flags, Tags: kept.Tags}
	if view == zimbraclient.ContactView {
		like.Fields, err = m.fieldsOf(ctx, kept.ID)
	}
	return like, err
}

// sweep removes the extra and obsolete copies that the records name. They are
// recorded first, or after a crash a user's copy of one would pass for the first
// of its attempt.
func (m *Mailbox) sweep(ctx context.Context, records map[finding.Key]*checkpoint.Intent) error {
	var changes []checkpoint.Change
	for key, record := range records {
		if len(record.Extra)+len(record.Obsolete) == 0 {
			continue
		}
		for _, old := range record.Obsolete {
			if _, err := m.zimbra.DeleteUnedited(ctx, old.ID, old.Rev); err != nil {
				return err
			}
		}
		for _, extra := range record.Extra {
			if err := m.removeExtra(ctx, key, &record.Item, extra); err != nil {
				return err
			}
		}
		record.Extra, record.Obsolete = nil, nil
		changes = append(changes, m.records.Items.Put(key, &record.Item))
	}
	return m.records.Commit(changes...)
}

func (m *Mailbox) removeExtra(ctx context.Context, key finding.Key, had *checkpoint.Item, extra checkpoint.Copy) error {
	// After a crash, days may have passed since it was marked.
	kept, err := m.keptCopy(ctx, had)
	if kept == nil {
		return err
	}
	deleted, err := m.zimbra.DeleteUnedited(ctx, extra.ID, extra.Rev)
	if deleted {
		// A doubt about a later version of the item goes on.
		if !m.states.IsUnderWay(key) {
			m.states.Step(key, itemstate.Sweep)
		}
		m.job.Report.Note("", extraRemoved.With("Zimbra id %d", extra.ID))
	}
	return err
}
