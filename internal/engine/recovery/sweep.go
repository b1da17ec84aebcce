package recovery

import (
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/zimbraclient"
)

var (
	extraRemoved = finding.Rule{Code: "extra-copy-removed", Severity: finding.Info,
		Summary: "A batch committed after it had been given up on; the extra copy was removed.", Remedy: "None."}
	extraKept = finding.Rule{Code: "extra-copy-kept", Severity: finding.Changed,
		Summary: "An item is in Zimbra twice, and the user may have worked with the second copy, so both were kept.",
		Remedy:  "The user deletes the one that is not wanted."}
)

// An abandoned attempt is watched for this long; no request lives in Zimbra for a week.
const watchTime = 7 * 24 * time.Hour

// expectStrays has sweeps cover all that the mailbox gets above the floor. Only Open may call it.
func (m *Mailbox) expectStrays(floor zimbraclient.ID) checkpoint.Change {
	if earlier := m.attempts[checkpoint.StraysID]; earlier != nil {
		floor = min(floor, earlier.Floor)
	}
	attempt := &checkpoint.Attempt{ID: checkpoint.StraysID, Floor: floor, Active: time.Now(), Abandoned: true}
	m.watch(attempt)
	return m.records.SetAttempt(attempt)
}

// SweepAbandoned removes what abandoned attempts have added after all, and
// forgets those that can add no more. No batch may be on its way or in doubt.
func (m *Mailbox) SweepAbandoned(ctx context.Context) error {
	abandoned := m.Attempts()
	if len(abandoned) == 0 {
		return nil
	}
	over := map[string]bool{}
	for _, attempt := range abandoned {
		end, err := m.readEnd(ctx, attempt)
		if err != nil {
			return err
		}
		over[attempt.ID] = end != MayRunOn || time.Since(attempt.Active) > watchTime
	}
	if err := m.scanAll(ctx); err != nil {
		return err
	}
	var changes []checkpoint.Change
	for _, attempt := range abandoned {
		if over[attempt.ID] || attempt.IsAllFound() {
			m.unwatch(attempt)
			changes = append(changes, m.records.Attempts.Delete(attempt.ID))
		}
	}
	return m.records.Commit(changes...)
}

// markExtra deals with the first copy of a second attempt. It is marked for
// removal only if it is provably as we sent it, and the recorded copy is still
// there. The intent is nil where that attempt has no record.
func (m *Mailbox) markExtra(ctx context.Context, extra account.Found, intent *checkpoint.Intent, had *checkpoint.Item) error {
	had.HandledAttempts = append(had.HandledAttempts, extra.Stamp.Attempt)
	if extra.ID == had.Copies[0].ID {
		return nil
	}
	kept, err := m.keptCopy(ctx, had)
	if err != nil {
		return err
	}
	if kept == nil {
		// The user has seen two and deleted one, so this is the item now.
		had.Copies = []checkpoint.Copy{checkpoint.EditedCopy(extra.ID)}
		return nil
	}
	if intent == nil && extra.Stamp.Digest == had.Digest {
		// The copy of an unknown attempt goes only if it equals the kept one in all respects.
		intent = &checkpoint.Intent{Item: checkpoint.Item{Placement: placementOf(*kept)}}
		if extra.View == zimbraclient.ContactView {
			if intent.Fields, err = m.readFields(ctx, kept.ID); err != nil {
				return err
			}
		}
	}
	if intent != nil && m.stampNamesThisAccount(extra) && account.IsPlacedAs(extra.Stored, intent.Placement) {
		edited, err := m.isEdited(ctx, extra, intent)
		if err != nil {
			return err
		}
		if !edited {
			had.Extra = append(had.Extra, checkpoint.Copy{ID: extra.ID, Rev: extra.Rev})
			return nil
		}
	}
	m.Report.Note("", extraKept.With("Zimbra ids %d and %d", kept.ID, extra.ID))
	return nil
}

// keptCopy gives nil if the recorded copy is gone or in the Trash. Extra copies
// are rare, so it reads the folders anew each time.
func (m *Mailbox) keptCopy(ctx context.Context, had *checkpoint.Item) (*zimbraclient.Stored, error) {
	states, err := m.Zimbra.StatesOf(ctx, had)
	kept, exists := states.Main(had)
	if !exists {
		return nil, err
	}
	records, err := m.records.Folders.Load()
	if err != nil {
		return nil, err
	}
	tree, err := m.Zimbra.Tree(ctx)
	if err != nil {
		return nil, err
	}
	folders := placement.NewFolders(records)
	folders.SetTree(tree)
	if folders.IsTrashed(kept.Folder, had.Folder) {
		return nil, nil
	}
	return &kept, nil
}

// Sweep removes the extra and obsolete copies that the records name. They are
// recorded first, or after a crash a user's copy of one would pass for the first
// of its attempt.
func (m *Mailbox) Sweep(ctx context.Context, records Arrivals) error {
	var changes []checkpoint.Change
	for key, record := range records {
		if len(record.Extra)+len(record.Obsolete) == 0 {
			continue
		}
		for _, old := range record.Obsolete {
			if _, err := m.Zimbra.DeleteUnedited(ctx, old.ID, old.Rev); err != nil {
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
	deleted, err := m.Zimbra.DeleteUnedited(ctx, extra.ID, extra.Rev)
	if deleted {
		// A doubt about a later version of the item goes on.
		if !m.States.IsUnderWay(key) {
			m.States.Step(key, itemstate.Sweep)
		}
		m.Report.Note("", extraRemoved.With("Zimbra id %d", extra.ID))
	}
	return err
}
