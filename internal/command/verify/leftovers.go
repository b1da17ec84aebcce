package verify

import (
	"context"
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// compareLeftovers looks at the delivered items that no listing has shown. The
// source may have deleted them, or failed to list them and others with them.
func (m *mailbox) compareLeftovers(ctx context.Context, listed inventory.Coverage) error {
	holding, unlisted := idSet{}, idSet{}
	for _, folder := range m.plan.Holdings() {
		holding[m.atlas.find(folder).id] = true
	}
	unexplained := sync.OnceValue(m.unexplainedFolders)
	anyShown, anyExpected := m.tally.mail+m.tally.other > 0, false
	for key, copies := range m.byKey {
		one := copies[0]
		if m.adopted[key] || m.job.Inventory.Listed(key) {
			anyShown = true
			continue
		}
		if one.foreign || holding[one.folder] || unlisted[one.folder] {
			continue
		}
		// Where folders are left out, an item of a listed one may have moved there.
		mustBeGone := listed == inventory.Complete || m.atlas.folders.IsOrphan(one.folder)
		anyExpected = anyExpected || mustBeGone || m.tally.seen[one.folder]
		if !mustBeGone || m.mayBeUnreadFiles(key) {
			continue
		}
		rule, err := m.explainLeftover(ctx, key, !unexplained()[one.folder])
		if err != nil {
			return err
		}
		// One item tells of its folder, and spares a call for each of the others.
		unlisted[one.folder] = rule == notListed
		m.cases.add(m.placeOf(one), rule.With("Zimbra id %d", one.id))
	}
	if anyExpected && !anyShown {
		m.note("", nothingCompared.With("Zimbra has items from this store"))
	}
	return nil
}

// mayBeUnreadFiles holds for files that are not listed only because their contact was not read.
func (m *mailbox) mayBeUnreadFiles(key finding.Key) bool {
	if !m.job.Inventory.MayBeUnread(finding.ContactFiles, time.Time{}) {
		return false
	}
	record := m.recordOf(key)
	return record != nil && record.Kind == finding.ContactFiles
}

func (m *mailbox) unexplainedFolders() idSet {
	migrated := func(yield func(finding.Key, zimbraclient.ID) bool) {
		for key, copies := range m.byKey {
			if !yield(key, copies[0].folder) {
				return
			}
		}
	}
	return m.atlas.folders.Unexplained(m.plan, migrated, func(key finding.Key) bool { return m.adopted[key] || m.job.Inventory.Listed(key) })
}

// explainLeftover takes only the source's word that an item is gone. With no id
// to ask about, the listing of its folder has to do.
func (m *mailbox) explainLeftover(ctx context.Context, key finding.Key, folderIsListed bool) (finding.Rule, error) {
	record := m.recordOf(key)
	if record == nil || record.Object == "" {
		if folderIsListed {
			return onlyInZimbra, nil
		}
		return notListed, nil
	}
	exists, err := m.job.Inventory.Exists(ctx, record.Object)
	switch {
	case err == nil && !exists:
		return onlyInZimbra, nil
	case err != nil && (triage.Sort(err).Class > triage.ItemFails || ctx.Err() != nil):
		return finding.Rule{}, err
	}
	return notListed, nil
}

func (m *mailbox) placeOf(one *held) report.Place {
	place := report.Place{Mailbox: m.job.Source, Folder: m.atlas.tree.Path(one.folder)}
	if one.view == zimbraclient.MessageView {
		place.Date = time.Unix(one.date, 0).UTC()
	}
	return place
}
