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

// retireDeleted moves what was deleted at the source to a holding folder, unless
// the user has done anything with it.
func (p *laterPass) retireDeleted(ctx context.Context, coverage inventory.Coverage) error {
	deleted, err := p.findDeleted(ctx, coverage)
	if err != nil {
		return err
	}
	for keys := range slices.Chunk(deleted, adjustmentsAtOnce) {
		items, err := p.records.Items.GetAll(keys)
		if err != nil {
			return err
		}
		changes := make([]*adjustment, len(keys))
		for i, had := range items {
			holding := p.holdingFolderOf(had)
			want := *had
			want.Home = holding.Place()
			changes[i] = &adjustment{key: keys[i], had: had, want: &want, home: holding, retires: true, line: lineOfRecord(had, report.Retired)}
		}
		if err := p.adjuster.apply(ctx, changes...); err != nil {
			return err
		}
		for _, change := range changes {
			p.adjuster.reportRetirement(change)
		}
	}
	if coverage <= inventory.Partial {
		return nil
	}
	return p.folders.endSharesOfUnlisted(ctx)
}

func lineOfRecord(item *checkpoint.Item, outcome report.Outcome, findings ...finding.Finding) report.Item {
	return report.Item{Object: item.Object, Kind: item.Kind, Date: item.Time(), Outcome: outcome, Findings: findings}
}

func (p *laterPass) holdingFolderOf(item *checkpoint.Item) *folders.Folder {
	if item.Kind == finding.Task {
		return p.folders.plan.Holding(zimbraclient.TaskView)
	}
	return p.folders.plan.Holding(account.ViewOf(item.Kind))
}

func (a *adjuster) reportRetirement(change *adjustment) {
	if change.line.Outcome == report.Retired {
		change.line.Findings.Add(retired, "")
	}
	a.job.Report.Item(change.line)
}
