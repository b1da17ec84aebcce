package deliver

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sink"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Entry is an item's record with its key.
type Entry = checkpoint.Entry[finding.Key, checkpoint.Item]

// EachPage passes the records that match, with the present state of their
// copies, to visit, a few hundred at a time.
func EachPage(ctx context.Context, records *checkpoint.Mailbox, zimbra *target.Mailbox, match func(Entry) bool,
	visit func([]Entry, map[zimbraclient.ID]zimbraclient.Stored) error,
) error {
	var page []Entry
	var items []*checkpoint.Item
	flush := func() error {
		states, err := StatesOf(ctx, zimbra, items)
		if err == nil {
			err = visit(page, states)
		}
		page, items = nil, nil
		return err
	}
	for entry, err := range records.Items.All() {
		if err == nil && match(entry) {
			if page, items = append(page, entry), append(items, entry.Record); len(page) == adjustmentsAtOnce {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

// findRemoved notes, for --resend-removed, which items are gone in Zimbra.
func (m *Mailbox) findRemoved(ctx context.Context) error {
	if !m.target.options.ResendRemoved {
		return nil
	}
	m.removed = map[finding.Key]bool{}
	return EachPage(ctx, m.records, m.zimbra, func(Entry) bool { return true },
		func(page []Entry, states map[zimbraclient.ID]zimbraclient.Stored) error {
			for _, entry := range page {
				if _, exists := states[entry.Record.Copies[0].ID]; !exists {
					m.removed[entry.Key] = true
				}
			}
			return nil
		})
}

// retireDeleted moves what was deleted at the source to a holding folder, unless
// the user has done anything with it.
func (m *Mailbox) retireDeleted(ctx context.Context, listed sink.Coverage) error {
	if !slices.ContainsFunc(m.recorded, func(key finding.Key) bool { return !m.job.Listed(key) }) {
		return nil
	}
	postponed := listed < sink.Chosen
	defer func() {
		if postponed {
			m.job.Report.Note("", deletionsNotFollowed.With(""))
		}
	}()
	if postponed {
		return nil
	}
	unlisted := func(entry Entry) bool {
		// A rebuilt record that no listing has ever shown may belong to another store.
		item := entry.Record
		if item.Retired || item.Object == "" || m.job.Listed(entry.Key) {
			return false
		}
		mayHaveMoved := m.job.MayBeUnread(item.Kind, dateOf(item))
		postponed = postponed || mayHaveMoved
		return !mayHaveMoved
	}
	return EachPage(ctx, m.records, m.zimbra, unlisted, func(page []Entry, states map[zimbraclient.ID]zimbraclient.Stored) error {
		page = slices.DeleteFunc(page, func(entry Entry) bool {
			stored, exists := states[entry.Record.Copies[0].ID]
			return !exists || m.folders.isTrashed(stored.Folder, 0)
		})
		var group errgroup.Group
		group.SetLimit(laneCount)
		for _, entry := range page {
			group.Go(func() error { return m.retire(ctx, entry, states) })
		}
		return group.Wait()
	})
}

func (m *Mailbox) retire(ctx context.Context, entry Entry, states map[zimbraclient.ID]zimbraclient.Stored) error {
	item := entry.Record
	line := report.Item{Object: item.Object, Kind: item.Kind, Date: dateOf(item), Outcome: report.Retired}
	vanished, err := m.hasVanished(ctx, item)
	switch {
	case err != nil:
	case !vanished:
		return nil
	case !IsUntouched(item, states) && !m.isInHolding(item, states):
		line.Outcome, line.Findings = report.Conflict, finding.List{deletedButTouched.With("Zimbra id %d", item.Copies[0].ID)}
	default:
		err = m.moveToHolding(ctx, entry, states)
		line.Findings = finding.List{retired.With("")}
	}
	if err != nil {
		verdict := triage.Sort(err)
		if verdict.Class > triage.ItemFails {
			return err
		}
		line.Outcome, line.Findings = report.Failed, finding.List{verdict.Finding}
	}
	m.job.Record(line)
	return nil
}

func (m *Mailbox) holdingFor(item *checkpoint.Item) *folders.Target {
	if item.Kind == finding.Task {
		return m.plan.Holding(zimbraclient.TaskView)
	}
	return m.plan.Holding(target.ViewOf(item.Kind))
}

// isInHolding is true after a crash between the move and its record.
func (m *Mailbox) isInHolding(item *checkpoint.Item, states map[zimbraclient.ID]zimbraclient.Stored) bool {
	id, known := m.folders.known(m.holdingFor(item))
	return known && states[item.Copies[0].ID].Folder == id
}

func (m *Mailbox) moveToHolding(ctx context.Context, entry Entry, states map[zimbraclient.ID]zimbraclient.Stored) error {
	item, holding := entry.Record, m.holdingFor(entry.Record)
	id, err := m.folders.ensure(ctx, holding)
	if err != nil {
		return err
	}
	var requests []zimbraclient.Request
	for _, held := range item.Copies {
		if _, exists := states[held.ID]; exists {
			if held.UID != "" {
				item.Digest = silenced
				requests = append(requests, zimbraclient.Silence{ID: held.ID})
			}
			requests = append(requests, zimbraclient.Move{ID: held.ID, Folder: id})
		}
	}
	results, err := m.zimbra.Run(ctx, requests...)
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.Err != nil && !target.IsGone(result.Err) {
			return result.Err
		}
	}
	item.Retired, item.Home, item.Folder = true, holding.Place(), id
	return m.records.Commit(m.records.Items.Put(entry.Key, item))
}
