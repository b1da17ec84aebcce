package verify

import (
	"context"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/zimbraclient"
)

// listLeftovers names the delivered items that no listing of the source has
// shown, and gives their number.
func (m *mailbox) listLeftovers(ctx context.Context) (count int, _ error) {
	holding, unlisted := idSet{}, idSet{}
	for _, view := range []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView, zimbraclient.AppointmentView, zimbraclient.TaskView} {
		holding[m.atlas.find(m.plan.Holding(view)).id] = true
	}
	for key, copies := range m.byKey {
		one := copies[0]
		if one.foreign || holding[one.folder] || unlisted[one.folder] || m.adopted[key] || m.job.Listed(key) {
			continue
		}
		place := report.Place{Mailbox: m.job.Source, Folder: m.atlas.tree.Path(one.folder)}
		if one.view == zimbraclient.MessageView {
			place.Date = time.Unix(one.date, 0).UTC()
		}
		rule, err := m.explainLeftover(ctx, key)
		if err != nil {
			return count, err
		}
		// One item tells of its folder, and spares a call for each of the others.
		unlisted[one.folder] = rule == notListed
		m.cases.add(place, rule.With("Zimbra id %d", one.id))
		count++
	}
	return count, nil
}

// explainLeftover takes only the source's word that an item is gone.
func (m *mailbox) explainLeftover(ctx context.Context, key finding.Key) (finding.Rule, error) {
	record := m.recordOf(key)
	if record == nil || record.Object == "" {
		return onlyInZimbra, nil
	}
	exists, err := m.job.Exists(ctx, record.Object)
	switch {
	case err != nil && (triage.Sort(err).Class > triage.ItemFails || ctx.Err() != nil):
		return finding.Rule{}, err
	case err != nil || exists:
		return notListed, nil
	}
	return onlyInZimbra, nil
}
