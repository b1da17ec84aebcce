package deliver

import (
	"cmp"
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/contact"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Wants implements sink.Mailbox. Of mail that has arrived only the folder and the
// marks can change. Other kinds can change in any way, and no row shows how.
func (m *Mailbox) Wants(ctx context.Context, ref sink.Ref) sink.Need {
	m.sawRows = true
	if m.adjustments.isFull() {
		m.flushAdjustments(ctx)
	}
	if m.later.holdInDoubt(ref) {
		return sink.Nothing
	}
	had, err := m.records.Items.Get(ref.Key)
	if err != nil {
		m.job.Stop(err)
		return sink.Nothing
	}
	trouble := m.later.troubleOf(ref.Key)
	switch {
	case had != nil && m.target.isOfThisRun(had.Attempt) && had.Digest != incomplete:
		m.job.Report.Item(m.lineOf(ref, had, trouble.outcome))
	case trouble.strikes >= triage.Tries:
		m.states.Step(ref.Key, itemstate.Refuse)
		m.job.Report.Item(ref.Line(report.Failed, triage.Sort(trouble.cause).Finding))
	case had == nil || m.needsFetch(ref, had):
		if m.awaitRoom(ctx) {
			return sink.Content
		}
	case m.needsRecheck(ref, had):
		return sink.Marks
	default:
		m.followRow(ref, had)
	}
	return sink.Nothing
}

func (m *Mailbox) needsFetch(ref sink.Ref, had *checkpoint.Item) bool {
	// It may have been marked private, which matters once others can see its folder.
	entersShare := ref.Folder.Shared && (!had.Vetted || had.Home != m.homeOf(ref, had).Place())
	return had.Digest != "" || entersShare || m.removed[ref.Key] || m.comparesContent(had)
}

func (m *Mailbox) homeOf(ref sink.Ref, had *checkpoint.Item) *folders.Folder {
	return m.plan.Home(ref.Folder.Source.ID, had.Kind, had.Private)
}

// lineOf gives the report's line for an item as its record describes it.
func (m *Mailbox) lineOf(ref sink.Ref, had *checkpoint.Item, outcome report.Outcome) report.Item {
	line := ref.Line(outcome, m.target.file.Findings(had.Remarks)...)
	line.Kind, line.Date, line.Bytes = had.Kind, dateOf(had), had.Bytes
	return line
}

func dateOf(item *checkpoint.Item) time.Time {
	if item.Date == 0 {
		return time.Time{}
	}
	return time.Unix(item.Date, 0).UTC()
}

// Put implements sink.Mailbox.
func (m *Mailbox) Put(ctx context.Context, parcel *sink.Parcel) {
	load := &cargo{Parcel: parcel, outcome: report.Migrated}
	send, err := m.decide(ctx, load)
	if err != nil {
		m.mishap(ctx, parcel, err)
	}
	if !send || err != nil {
		parcel.Release()
		return
	}
	m.busy.Add(1)
	m.lanes.queue <- load
}

// decide reports whether the item needs a lane, and deals with it if not. It runs
// on a worker that all mailboxes share, so it never waits for Zimbra.
func (m *Mailbox) decide(ctx context.Context, load *cargo) (send bool, err error) {
	defer triage.Contain(&err)
	if load.Card != nil && m.later.holdList(load.Ref, m.linkedKeys(load)) {
		return false, nil
	}
	if err := m.describe(load); err != nil {
		return false, err
	}
	had, err := m.records.Items.Get(load.Key)
	if err == nil && had == nil && m.moves.mayHaveMoved(load.intent.Identity, m.job.Inventory.Listed) {
		if m.later.holdUntilListed(load.Ref) {
			return false, nil
		}
		had, err = m.followMove(ctx, load)
	}
	if err != nil {
		return false, err
	}
	if load.Kind != finding.Mail || isDraft(load.intent.Flags) || had != nil && had.Digest != "" {
		if load.intent.Digest, err = digestOf(load); err != nil {
			return false, err
		}
	}
	if zimbraclient.IsFault(m.later.troubleOf(load.Key).cause, zimbraclient.CodeInvalidImage) {
		if err := m.demotePhoto(load); err != nil {
			return false, err
		}
	}
	switch {
	case had == nil:
		return true, nil
	case m.removed[load.Key]:
		supersede(&load.intent, had)
		return true, nil
	default:
		return m.revise(load, had), nil
	}
}

// describe fills in the record that the item will have.
func (m *Mailbox) describe(load *cargo) (err error) {
	item := &load.intent.Item
	*item = checkpoint.Item{
		Object: load.Row.ID, Kind: load.Kind, Identity: stamp.Identity(load.Source, load.Item), Copies: make([]checkpoint.Copy, 1),
		Placement: checkpoint.Placement{Home: load.Home.Place()}, Private: load.Private, Vetted: load.Folder.Shared, Bytes: load.Source.Size(),
	}
	if load.Kind == finding.Mail {
		item.Checked = m.checkOf(load.Row)
	}
	if !load.Date.IsZero() {
		item.Date = load.Date.Unix()
	}
	switch {
	case load.Message != nil:
		item.Flags, item.Tags = load.Message.Flags, load.Message.Tags
	case load.Card != nil:
		load.contact = load.Card.Zimbra(func(object string) (zimbraclient.ID, bool) {
			linked, readErr := m.records.Items.Get(finding.NewKey(m.job.Source, object))
			if err = cmp.Or(err, readErr); linked == nil || account.ViewOf(linked.Kind) != zimbraclient.ContactView || linked.Retired {
				return 0, false
			}
			return linked.Copies[0].ID, true
		})
		item.Tags, load.intent.Fields = load.contact.Tags, fieldsDigest(load.contact.Attrs)
	default:
		item.Tags = load.Entry.Tags()
	}
	for _, document := range load.Documents() {
		load.size += document.Size
	}
	if err == nil {
		item.Remarks, err = m.target.file.Remarks(load.Findings)
	}
	return err
}

// demotePhoto sends a photo that Zimbra cannot decode as a plain file.
func (m *Mailbox) demotePhoto(load *cargo) (err error) {
	for i, file := range load.contact.Files {
		if file.Attr == contact.PhotoAttr {
			load.contact.Files[i].Attr = contact.RefusedPhotoAttr
		}
	}
	load.Findings.Add(photoAsFile, "")
	load.intent.Remarks, err = m.target.file.Remarks(load.Findings)
	return err
}

func (m *Mailbox) linkedKeys(load *cargo) (keys []finding.Key) {
	for _, object := range load.Card.Links() {
		keys = append(keys, finding.NewKey(m.job.Source, object))
	}
	return keys
}

// mishap deals with an error after which the item is certainly not stored.
func (m *Mailbox) mishap(ctx context.Context, parcel *sink.Parcel, err error) {
	verdict := triage.Sort(err)
	switch {
	case ctx.Err() != nil:
	case account.IsGone(err) || zimbraclient.IsFault(err, zimbraclient.CodeNoSuchFolder):
		// The user has deleted the folder, or the item that was to be updated.
		m.folders.distrust()
		fallthrough
	case verdict.Class <= triage.Unknown:
		m.later.strike(parcel.Ref, err, report.Migrated)
	default:
		m.states.Step(parcel.Key, itemstate.Refuse)
		m.job.Report.Item(parcel.Line(report.Failed, verdict.Finding))
		if verdict.Class > triage.ItemFails {
			m.job.Stop(err)
		}
	}
}
