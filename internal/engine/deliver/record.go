package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// record gives stored items their second stamp, which can be repeated after a
// crash, and then writes their records with the other changes.
func (m *Mailbox) record(ctx context.Context, arrived map[finding.Key]*checkpoint.Intent, changes ...checkpoint.Change) error {
	var stamps []zimbraclient.Request
	for key, intent := range arrived {
		for _, held := range intent.Copies {
			m.saw(held.ID)
		}
		m.milestones.NoteWrite()
		m.uids.remember(key, &intent.Item)
		m.existing.remember(&intent.Item)
		if id := intent.Copies[0].ID; id != 0 && isEditable(&intent.Item) && !intent.Unproven {
			stamps = append(stamps, zimbraclient.SetMetadata{Item: id, Section: stamp.Section,
				Values: []zimbraclient.Attr{{Name: stamp.MetadataKey, Value: m.stampOf(key, &intent.Item)}}})
		}
		changes = append(changes, m.records.Items.Put(key, &intent.Item))
	}
	// A member's fault means that the user has deleted the item already.
	if _, err := m.zimbra.Run(ctx, stamps...); err != nil {
		return err
	}
	return m.records.Commit(changes...)
}

// recordFound records and reports items that need not be sent. It is false if the mailbox has stopped.
func (m *Mailbox) recordFound(ctx context.Context, found map[finding.Key]*checkpoint.Intent, lines []report.Item) bool {
	if err := m.record(ctx, found); err != nil {
		m.job.Stop(err)
		return false
	}
	for key := range found {
		m.states.Step(key, itemstate.Find)
	}
	for _, line := range lines {
		m.job.Report.Item(line)
	}
	return true
}

// isEditable reports whether an edit in Zimbra can erase the item's stamp, so
// that it needs a second one in its metadata, which no edit touches.
func isEditable(item *checkpoint.Item) bool {
	return isDraft(item.Flags) || account.ViewOf(item.Kind) != zimbraclient.MessageView
}
