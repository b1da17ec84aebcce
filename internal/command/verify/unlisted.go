package verify

import (
	"context"
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// compareUnlisted looks at the delivered items that no listing has shown. The
// source may have deleted them, or failed to list them and others with them.
func (m *mailbox) compareUnlisted(ctx context.Context, coverage inventory.Coverage) error {
	holding, reported := idSet{}, idSet{}
	for _, folder := range m.plan.Holdings() {
		holding[m.folders.idOf(folder)] = true
	}
	unexplained := sync.OnceValue(m.unexplainedFolders)
	anyShown := m.counts.mail+m.counts.other > 0
	anyExpected := false
	for key, copies := range m.byKey {
		stored := copies[0]
		if m.isListed(key) {
			anyShown = true
			continue
		}
		if stored.foreign || holding[stored.folder] || reported[stored.folder] {
			continue
		}
		// Where folders are left out, an item of a listed one may have moved there.
		mustBeGone := coverage == inventory.Complete || m.folders.placement.IsOrphan(stored.folder)
		anyExpected = anyExpected || mustBeGone || m.counts.zimbraFolders[stored.folder]
		if !mustBeGone || m.mayBeUnreadFiles(key) {
			continue
		}
		rule, err := m.explainUnlisted(ctx, key, !unexplained()[stored.folder])
		if err != nil {
			return err
		}
		// One item tells of its folder, and spares a call for each of the others.
		reported[stored.folder] = rule == notListed
		m.addCase(m.placeOf(stored), rule.With("Zimbra id %d", stored.id))
	}
	if anyExpected && !anyShown {
		m.note("", nothingCompared.With("Zimbra has items from this store"))
	}
	return nil
}

// isListed also holds for the old key of an item that a move has given a new one.
func (m *mailbox) isListed(key finding.Key) bool {
	return m.adopted[key] || m.job.Inventory.Listed(key)
}

// mayBeUnreadFiles holds for files that are not listed only because their contact was not read.
func (m *mailbox) mayBeUnreadFiles(key finding.Key) bool {
	if !m.job.Inventory.MayBeUnfetched(finding.ContactFiles, time.Time{}) {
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
	return m.folders.placement.Unexplained(m.plan, migrated, m.isListed)
}

// explainUnlisted takes only the source's word that an item is gone. With no id
// to ask about, the listing of its folder has to do.
func (m *mailbox) explainUnlisted(ctx context.Context, key finding.Key, folderIsListed bool) (finding.Rule, error) {
	isGone := folderIsListed
	if record := m.recordOf(key); record != nil && record.KnowsObject() {
		exists, err := m.job.Inventory.Exists(ctx, record.Object)
		if err != nil && stopsMailbox(ctx, err) {
			return finding.Rule{}, err
		}
		isGone = err == nil && !exists
	}
	if isGone {
		return noLongerAtSource, nil
	}
	return notListed, nil
}

func (m *mailbox) placeOf(stored *storedItem) report.Place {
	place := report.Place{Mailbox: m.job.Source, Folder: m.folders.tree.Path(stored.folder)}
	if stored.view == zimbraclient.MessageView {
		place.Date = time.Unix(stored.date, 0).UTC()
	}
	return place
}
