package deliver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// revise deals with an item that an earlier pass has brought over. It reports
// whether its content has changed.
func (m *Mailbox) revise(load *cargo, had *checkpoint.Item) (changed bool) {
	want := *had
	now := &load.intent.Item
	want.Object, want.Kind, want.Private, want.Date, want.Bytes = now.Object, now.Kind, now.Private, now.Date, now.Bytes
	want.Home, want.Flags, want.Tags, want.Vetted, want.Checked = now.Home, now.Flags, now.Tags, now.Vetted, now.Checked
	change := adjustment{key: load.Key, had: had, want: &want, home: load.Home, line: load.Line(report.AlreadyMigrated)}
	if had.Digest == now.Digest || had.Digest == "" && had.Unproven {
		want.Digest, change.line.Findings = now.Digest, m.withRemarks(load.Findings, had)
		load.compared = load.Message != nil && m.comparesContent(had)
		if !load.compared {
			m.adjust(change)
			return false
		}
	}
	load.revision = &change
	return true
}

// review reports whether new content may replace what Zimbra has.
func (m *Mailbox) review(ctx context.Context, load *cargo) (send bool, err error) {
	had, want := load.revision.had, load.revision.want
	if err := m.place(ctx, []*adjustment{load.revision}); err != nil {
		return false, err
	}
	if load.current, err = m.zimbra.States(ctx, account.ViewOf(had.Kind), had.IDs()); err != nil {
		return false, err
	}
	obstacle := m.obstacleToUpdate(load)
	if obstacle == nil && load.Entry != nil {
		if err := m.readReplies(ctx, load); err != nil {
			return false, err
		}
		obstacle = m.organizerInTheWay(load)
	}
	switch remarks := m.withRemarks(nil, had); {
	case obstacle == nil:
		return true, m.prepareUpdate(ctx, load, want)
	case load.compared: // its user has deleted it, or made it their own
		m.job.Report.Item(load.Line(report.AlreadyMigrated, remarks...))
	case load.unrepaired == "" || load.unrepaired != had.Digest:
		m.job.Report.Item(load.Line(report.Conflict, *obstacle))
	case obstacle.Rule == changedButRemoved || remarks.Has(alreadyInZimbra):
		m.job.Report.Item(load.Line(report.AlreadyMigrated, remarks...))
	default:
		m.job.Report.Item(load.Line(report.AlreadyMigrated, notRepaired.With("Zimbra id %d", had.Copies[0].ID)))
	}
	return false, nil
}

func (m *Mailbox) obstacleToUpdate(load *cargo) *finding.Finding {
	had := load.revision.had
	main, exists := load.current[had.Copies[0].ID]
	switch {
	case had.Copies[0].ID != 0 && (!exists || m.folders.isTrashed(main.Folder, load.revision.want.Folder)):
		return new(changedButRemoved.With(""))
	case had.Unproven:
		return new(changedButUnproven.With("Zimbra id %d", main.ID))
	case account.ViewOf(had.Kind) != account.ViewOf(load.Kind) || load.current.IsEdited(had):
		return new(editedOnBothSides.With("Zimbra id %d", main.ID))
	case load.Entry != nil && !load.Entry.SurvivesUpdate():
		return new(tooOldToUpdate.With("Zimbra id %d", main.ID))
	default:
		return nil
	}
}

var otherOrganizer = finding.Rule{Code: "organizer-changed", Severity: finding.Changed,
	Summary: "A meeting has another organizer now. Zimbra does not allow that change, so the old version was kept.",
	Remedy:  "To get the new version, delete the item in Zimbra, empty the Trash, and run `e4l2zimbra migrate --resend-removed`."}

// organizerInTheWay follows CalendarItem.organizerChangeCheck, which lets only the owner come and go.
func (m *Mailbox) organizerInTheWay(load *cargo) *finding.Finding {
	stored := load.answered[load.revision.had.Copies[0].ID]
	if stored == nil {
		return nil
	}
	was, is := stored.Default.Organizer.Address, load.Parts()[0].Default.Component.Organizer.Address
	if strings.EqualFold(cmp.Or(was, m.job.Target), cmp.Or(is, m.job.Target)) {
		return nil
	}
	return new(otherOrganizer.With("Zimbra id %d", stored.ID))
}

// withRemarks adds to the mapping's findings what delivery once had to say.
func (m *Mailbox) withRemarks(found finding.List, had *checkpoint.Item) finding.List {
	for _, remark := range m.target.file.Findings(had.Remarks) {
		if remark.Code == alreadyInZimbra.Code || remark.Code == photoAsFile.Code {
			found = append(slices.Clip(found), remark)
		}
	}
	return found
}

func supersede(intent *checkpoint.Intent, had *checkpoint.Item) {
	intent.Supersedes, intent.StampedKey = had.Attempt, had.StampedKey
	intent.Spent = append(slices.Clip(had.Spent), had.Attempt)
}

// prepareUpdate turns the cargo into one that replaces the content of had.
func (m *Mailbox) prepareUpdate(ctx context.Context, load *cargo, had *checkpoint.Item) error {
	intent := &load.intent
	supersede(intent, had)
	intent.Placement, intent.Displaced = had.Placement, had.Displaced
	if had.Digest != incomplete {
		load.outcome = report.Updated
	}
	if load.Entry == nil {
		load.guard = zimbraclient.Guard{Token: had.Copies[0].Rev, ContentOnly: true}
	}
	switch {
	case load.Message != nil:
		if intent.Obsolete = had.Copies; load.Kind == finding.Mail && !isDraft(load.Message.Flags) {
			intent.Digest = "" // a draft that has been sent can change no more
		}
	case load.Card != nil:
		intent.Copies[0].ID = had.Copies[0].ID
		return m.findStaleAttrs(ctx, load)
	default:
		intent.Copies = partsOf(load, had.Copies[0].UID)
		for _, held := range had.Copies {
			carryOver(load, held)
		}
		if len(load.current) == 0 {
			load.current = nil
		}
	}
	return nil
}

// carryOver decides what an update does with a part of the old series.
func carryOver(load *cargo, old checkpoint.Copy) {
	intent := &load.intent
	_, exists := load.current[old.ID]
	switch i := slices.IndexFunc(intent.Copies, func(held checkpoint.Copy) bool { return held.UID == old.UID }); {
	case i < 0 && exists:
		intent.Obsolete = append(intent.Obsolete, old)
	case i >= 0 && exists:
		intent.Copies[i].ID = old.ID
	case i >= 0 && old.ID != 0:
		intent.Copies[i] = old // the user has deleted it, so it is not written
	}
}

// findStaleAttrs lists the attributes that the new version no longer has.
func (m *Mailbox) findStaleAttrs(ctx context.Context, load *cargo) error {
	result, err := m.zimbra.RunOne(ctx, zimbraclient.GetContact{ID: load.intent.Copies[0].ID})
	if err != nil {
		return err
	}
	kept := map[string]bool{stamp.ContactAttr: true}
	for _, attr := range load.contact.Attrs {
		kept[attr.Name] = true
	}
	for _, file := range load.contact.Files {
		kept[file.Attr] = true
	}
	var stored []string
	for _, attr := range result.Contact.Attrs {
		stored = append(stored, attr.Name)
	}
	for _, file := range result.Contact.Files {
		stored = append(stored, file.Attr)
	}
	for _, name := range stored {
		if !kept[name] {
			kept[name], load.staleAttrs = true, append(load.staleAttrs, name)
		}
	}
	return nil
}
