package deliver

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// findRemoved notes, for --resend-removed, which items are gone in Zimbra.
func (m *Mailbox) findRemoved(ctx context.Context) error {
	if err := m.finishMoves(ctx); err != nil {
		return err
	}
	if !m.target.options.ResendRemoved {
		return nil
	}
	m.removed = map[finding.Key]bool{}
	return m.zimbra.EachPage(ctx, m.records, func(account.Entry) bool { return true },
		func(page []account.Entry, states account.States) error {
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
func (m *Mailbox) retireDeleted(ctx context.Context, listed inventory.Coverage) error {
	deleted, err := m.findDeleted(ctx, listed)
	if err != nil {
		return err
	}
	for keys := range slices.Chunk(deleted, adjustmentsAtOnce) {
		changes := make([]*adjustment, len(keys))
		for i, key := range keys {
			had, err := m.records.Items.Get(key)
			if err != nil {
				return err
			}
			changes[i] = m.retirementOf(account.Entry{Key: key, Record: had})
		}
		if err := m.place(ctx, changes); err != nil {
			return err
		}
		for _, change := range changes {
			m.recordRetirement(change)
		}
	}
	if listed <= inventory.Partial {
		return nil
	}
	return m.followDeletedFolders(ctx)
}

func lineOfRecord(item *checkpoint.Item, outcome report.Outcome, findings ...finding.Finding) report.Item {
	return report.Item{Object: item.Object, Kind: item.Kind, Date: dateOf(item), Outcome: outcome, Findings: findings}
}

func (m *Mailbox) retirementOf(entry account.Entry) *adjustment {
	want, holding := *entry.Record, m.holdingFor(entry.Record)
	want.Home = holding.Place()
	return &adjustment{key: entry.Key, had: entry.Record, want: &want, home: holding, retires: true, line: lineOfRecord(&want, report.Retired)}
}

func (m *Mailbox) recordRetirement(change *adjustment) {
	if change.line.Outcome == report.Retired {
		change.line.Findings.Add(retired, "")
	}
	m.job.Report.Item(change.line)
}

func (m *Mailbox) holdingFor(item *checkpoint.Item) *folders.Folder {
	if item.Kind == finding.Task {
		return m.plan.Holding(zimbraclient.TaskView)
	}
	return m.plan.Holding(account.ViewOf(item.Kind))
}
