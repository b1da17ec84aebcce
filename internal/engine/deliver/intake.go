package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/zimbraclient"
)

// Wants implements sink.Mailbox. Of mail that has arrived only the folder and the
// marks can change. Other kinds can change in any way, and no row shows how.
func (m *Mailbox) Wants(ctx context.Context, ref sink.Ref) sink.Need {
	m.pass.noteRow(ctx)
	if m.postponed.holdInDoubt(ref) {
		return sink.Nothing
	}
	had, err := m.records.Items.Get(ref.Key)
	if err != nil {
		m.job.Stop(err)
		return sink.Nothing
	}
	failed := m.postponed.failureOf(ref.Key)
	switch {
	case had != nil && m.sender.run.hasDelivered(had):
		m.job.Report.Item(lineOf(m.records, ref, had, failed.outcome))
	case failed.count >= triage.Tries:
		m.failures.refuse(ref.Key, ref.ReportItem(report.Failed, triage.Sort(failed.cause).Finding))
	case had == nil || m.pass.needsContent(ref, had):
		if m.sender.awaitRoom(ctx) {
			return sink.Content
		}
	case m.pass.needsMarks(ref, had):
		return sink.Marks
	default:
		m.pass.adjustToRow(ref, had)
	}
	return sink.Nothing
}

// lineOf gives the report's line for an item as its record describes it.
func lineOf(records *checkpoint.Mailbox, ref sink.Ref, item *checkpoint.Item, outcome report.Outcome) report.Item {
	line := ref.ReportItem(outcome, records.Findings(item.Remarks)...)
	line.Kind, line.Date, line.Bytes = item.Kind, item.Time(), item.Bytes
	return line
}

// PutMarks implements sink.MarksTaker.
func (m *Mailbox) PutMarks(ref sink.Ref, marks mail.Marks) error {
	return m.pass.adjustToMarks(ref, marks)
}

// Put implements sink.Mailbox.
func (m *Mailbox) Put(ctx context.Context, mapped *sink.MappedItem) {
	write := &pendingWrite{MappedItem: mapped, outcome: report.Migrated}
	send, err := m.prepareWrite(ctx, write)
	if err != nil {
		m.failures.handleError(ctx, mapped, err)
	}
	if send {
		m.sender.enqueue(write)
	} else {
		mapped.Release()
	}
}

// prepareWrite fills in the write, and finishes an item that needs no lane. It runs on a worker
// that all mailboxes share, so it never waits for Zimbra.
func (m *Mailbox) prepareWrite(ctx context.Context, write *pendingWrite) (send bool, err error) {
	defer triage.Contain(&err)
	if write.Card != nil && m.postponed.holdDistList(write.Ref, write.linkedKeys(m.job.Inventory.Key)) {
		return false, nil
	}
	if err := write.describe(m.records, m.job.Inventory.Key, m.pass.checkOf(write.Row)); err != nil {
		return false, err
	}
	had, err := m.records.Items.Get(write.Key)
	if err == nil && had == nil && m.pass.mayHaveMoved(write) {
		if m.postponed.holdUntilListed(write.Ref) {
			return false, nil
		}
		had, err = m.pass.takeMovedRecord(ctx, write)
	}
	if err != nil {
		return false, err
	}
	if write.Kind != finding.Mail || write.intent.IsDraft() || had != nil && had.TracksContent() {
		if err := write.setDigest(); err != nil {
			return false, err
		}
	}
	if zimbraclient.IsFault(m.postponed.failureOf(write.Key).cause, zimbraclient.CodeInvalidImage) {
		if err := write.sendPhotoAsFile(m.records); err != nil {
			return false, err
		}
	}
	return had == nil || m.pass.planUpdate(write, had), nil
}
