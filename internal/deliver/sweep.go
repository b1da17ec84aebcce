package deliver

import (
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/zimbraclient"
)

// straysAttempt stands for the batches of a lost checkpoint, which may still commit.
const straysAttempt = "lost"

// An abandoned attempt is watched for this long; no request lives in Zimbra for a week.
const watchTime = 7 * 24 * time.Hour

// expectStrays makes the mailbox end with a sweep over all that it is yet to get.
func (m *Mailbox) expectStrays() checkpoint.Change {
	attempt := &checkpoint.Attempt{ID: straysAttempt, Floor: max(m.floor(), zimbraclient.LastSystemID), Abandoned: true}
	m.attempts.keep(attempt)
	return m.records.Attempts.Put(attempt.ID, attempt)
}

// catchUp looks at everything that Zimbra has gained since the last record.
func (m *Mailbox) catchUp(ctx context.Context) error {
	attempts := map[string]*checkpoint.Attempt{}
	for _, attempt := range m.attempts.unsettled() {
		attempts[attempt.ID] = attempt
	}
	if err := m.look(ctx, attempts, true); err != nil {
		return err
	}
	return m.records.Commit(m.records.SetFloor(m.floor()))
}

// closingSweep removes what abandoned attempts have added after all, and
// forgets those that can add no more.
func (m *Mailbox) closingSweep(ctx context.Context) error {
	abandoned := m.attempts.unsettled()
	if len(abandoned) == 0 {
		return nil
	}
	over := map[string]bool{straysAttempt: true}
	for _, attempt := range abandoned {
		ended, err := m.hasEnded(ctx, attempt)
		if err != nil {
			return err
		}
		over[attempt.ID] = over[attempt.ID] || ended || time.Since(attempt.Active) > watchTime
	}
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	var changes []checkpoint.Change
	for _, attempt := range m.attempts.unsettled() {
		if over[attempt.ID] || len(attempt.Intents) == 0 {
			m.attempts.end(attempt)
			changes = append(changes, m.records.Attempts.Delete(attempt.ID))
		} else if m.target.isOfThisRun(attempt.ID) {
			m.job.Report.Note("", batchUnaccounted.With("%d items, sent again since", len(attempt.Intents)))
		}
	}
	return m.records.Commit(changes...)
}

// sweep deals with the first copy of a second attempt. It is removed only if it
// is provably as we sent it; intent is nil where that attempt has no record.
func (in *inspection) sweep(ctx context.Context, key finding.Key, extra target.Found, intent *checkpoint.Intent, had *checkpoint.Item) error {
	had.Spent = append(had.Spent, extra.Stamp.Attempt)
	if extra.ID == had.Copies[0].ID {
		return nil
	}
	var err error
	if intent == nil {
		if intent, err = in.likeKeptCopy(ctx, extra, had); err != nil {
			return err
		}
	}
	removable := intent != nil && extra.Stamp.Account == stamp.OfAccount(in.account.Address) && isPlacedAs(extra.Stored, intent.Placement)
	if removable {
		var edited bool
		edited, err = in.isEdited(ctx, extra, intent)
		removable = !edited && err == nil
	}
	if removable {
		removable, err = in.zimbra.DeleteUnedited(ctx, extra.ID, extra.Rev)
	}
	switch {
	case err != nil:
		return err
	case removable:
		in.ledger.step(key, Sweep)
		in.job.Report.Note("", extraRemoved.With("Zimbra id %d", extra.ID))
	default:
		in.job.Report.Note("", extraKept.With("Zimbra ids %d and %d", had.Copies[0].ID, extra.ID))
	}
	return nil
}

// likeKeptCopy describes the recorded copy as it is now, so that an extra one
// of unknown origin goes only if nothing at all goes with it.
func (in *inspection) likeKeptCopy(ctx context.Context, extra target.Found, had *checkpoint.Item) (*checkpoint.Intent, error) {
	id := had.Copies[0].ID
	states, err := in.zimbra.States(ctx, extra.View, []zimbraclient.ID{id})
	kept, exists := states[id]
	if err != nil || !exists || extra.Stamp.Digest != had.Digest {
		return nil, err
	}
	like := &checkpoint.Intent{}
	like.Placement = checkpoint.Placement{Folder: kept.Folder, Flags: kept.Flags, Tags: kept.Tags}
	if extra.View == zimbraclient.ContactView {
		like.Fields, err = in.fieldsOf(ctx, id)
	}
	return like, err
}
