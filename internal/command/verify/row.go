package verify

import (
	"context"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// Wants implements sink.Mailbox. It counts an item whose row tells enough, and has any other fetched.
func (m *mailbox) Wants(_ context.Context, ref sink.Ref) sink.Need {
	copies := m.byKey[ref.Key]
	kind := model.KindOf(ref.Row.Class)
	switch {
	case copies != nil:
		if m.Deep || len(copies) > 1 || m.mayBeDoubled(copies[0]) {
			return sink.Content
		}
		verified := m.verifyByRow(ref, copies[0])
		if !verified {
			return sink.Content
		}
		return sink.Nothing
	case m.coverage == inventory.SoFar:
		m.unfound = append(m.unfound, ref)
		return sink.Nothing
	case m.anyMoved || m.mayExist(ref, kind) || account.ViewOf(kind) == zimbraclient.AppointmentView:
		return sink.Content
	case ref.Row.Class == "" || !ref.Row.HasFlags || ref.Row.Delivered.IsZero():
		return sink.Content // the item itself may show that a rule leaves it behind
	case m.job.File != "":
		return sink.Content // it costs little to tell a damaged item from one that has not been migrated
	}
	m.countItem(ref.ReportItem(report.AlreadyMigrated), ref.Folder, nil, finding.List{m.missingOrRemoved(m.recordOf(ref.Key), 0, missing)})
	return sink.Nothing
}

// verifyByRow counts a message as verified if it is as its row describes it.
func (m *mailbox) verifyByRow(ref sink.Ref, stored *storedItem) bool {
	kind := model.KindOf(ref.Row.Class)
	if ref.Row.Class == "" && stored.view == zimbraclient.MessageView {
		kind = finding.Mail
	}
	// Only a contact itself shows whether it has files, which lie apart from it.
	if stored.view != zimbraclient.MessageView || stored.view != account.ViewOf(kind) {
		return false
	}
	// No row tells whether an item is private, which gives it another home in a shared folder.
	var private bool
	if ref.Folder.Shared {
		record := m.recordOf(ref.Key)
		if record == nil || !record.PrivateChecked {
			return false
		}
		private = record.Private
	}
	home := m.plan.Home(ref.Folder.Source.ID, kind, private)
	if stored.folder != m.folders.idOf(home) || m.folders.isTrashed(stored, home, nil) {
		return false
	}
	if stored.date != ref.Row.Delivered.Unix() {
		if kind != finding.Mail || !ref.Row.Delivered.IsZero() || ref.Folder.System == zimbraclient.DraftsFolder {
			return false
		}
		m.undated++
	}
	line := ref.ReportItem(report.AlreadyMigrated)
	line.Kind = kind
	m.countItem(line, ref.Folder, home, nil)
	return true
}

// mayExist reports whether mail from elsewhere can stand for a row, which only the item itself can tell.
func (m *mailbox) mayExist(ref sink.Ref, kind finding.Kind) bool {
	if account.ViewOf(kind) != zimbraclient.MessageView {
		return false
	}
	record := m.recordOf(ref.Key)
	anyInHome := func(private bool) bool {
		return m.existing.anyIn(m.folders.idOf(m.plan.Home(ref.Folder.Source.ID, kind, private)))
	}
	return record != nil && record.Existing || anyInHome(false) || ref.Folder.Shared && anyInHome(true)
}

// mayBeDoubled reports whether a delivered message has an equal from elsewhere beside it.
func (m *mailbox) mayBeDoubled(stored *storedItem) bool {
	return m.existing.has(mailMatch{[]zimbraclient.ID{stored.folder}, []placement.Fingerprint{stored.fingerprint}})
}
