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
	if err := m.finishMoves(ctx); err != nil {
		return err
	}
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
		changes := make([]*adjustment, len(page))
		var group errgroup.Group
		group.SetLimit(laneCount)
		for i, entry := range page {
			group.Go(func() error {
				vanished, err := m.hasVanished(ctx, entry.Record)
				if err == nil && vanished {
					changes[i] = m.retirementOf(entry)
				}
				if err != nil && triage.Sort(err).Class <= triage.ItemFails {
					m.job.Record(lineOfRecord(entry.Record, report.Failed, triage.Sort(err).Finding))
					return nil
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		changes = slices.DeleteFunc(changes, func(change *adjustment) bool { return change == nil })
		if err := m.place(ctx, changes); err != nil {
			return err
		}
		for _, change := range changes {
			m.recordRetirement(change)
		}
		return nil
	})
}

func lineOfRecord(item *checkpoint.Item, outcome report.Outcome, findings ...finding.Finding) report.Item {
	return report.Item{Object: item.Object, Kind: item.Kind, Date: dateOf(item), Outcome: outcome, Findings: findings}
}

func (m *Mailbox) retirementOf(entry Entry) *adjustment {
	want, holding := *entry.Record, m.holdingFor(entry.Record)
	want.Home = holding.Place()
	return &adjustment{key: entry.Key, had: entry.Record, want: &want, home: holding, retires: true, line: lineOfRecord(&want, report.Retired)}
}

func (m *Mailbox) recordRetirement(change *adjustment) {
	if change.line.Outcome == report.Retired {
		change.line.Findings.Add(retired, "")
	}
	m.job.Record(change.line)
}

func (m *Mailbox) holdingFor(item *checkpoint.Item) *folders.Target {
	if item.Kind == finding.Task {
		return m.plan.Holding(zimbraclient.TaskView)
	}
	return m.plan.Holding(target.ViewOf(item.Kind))
}
