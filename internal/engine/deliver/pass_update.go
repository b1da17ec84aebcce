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

// planUpdate reports whether an item that has a record must be sent. If not, it queues its adjustment.
func (p *laterPass) planUpdate(write *pendingWrite, had *checkpoint.Item) bool {
	if p.removed[write.Key] {
		write.intent.Supersede(had)
		return true
	}
	want := *had
	now := &write.intent.Item
	want.Object, want.Kind, want.Private, want.Date, want.Bytes = now.Object, now.Kind, now.Private, now.Date, now.Bytes
	want.Home, want.Flags, want.Tags, want.PrivateChecked, want.Checked = now.Home, now.Flags, now.Tags, now.PrivateChecked, now.Checked
	change := adjustment{key: write.Key, had: had, want: &want, home: write.Home, line: write.ReportItem(report.AlreadyMigrated)}
	if had.Digest == now.Digest || !had.TracksContent() && had.Unproven {
		want.Digest = now.Digest
		change.line.Findings = p.withRemarks(write.Findings, had)
		write.needsComparing = write.Message != nil && p.comparesContent(had)
		if !write.needsComparing {
			p.adjuster.enqueue(change)
			return false
		}
	}
	write.update = &change
	return true
}

// checkUpdate adjusts the item, and reports whether new content may replace what Zimbra has.
func (p *laterPass) checkUpdate(ctx context.Context, write *pendingWrite) (send bool, err error) {
	had, want := write.update.had, write.update.want
	if err := p.adjuster.apply(ctx, write.update); err != nil {
		return false, err
	}
	if write.current, err = p.zimbra.StatesOf(ctx, had); err != nil {
		return false, err
	}
	obstacle := p.obstacleToUpdate(write)
	if obstacle == nil && write.Entry != nil {
		if err := p.readReplies(ctx, write); err != nil {
			return false, err
		}
		obstacle = p.changedOrganizer(write)
	}
	remarks := p.withRemarks(nil, had)
	switch {
	case obstacle == nil:
		return true, p.prepareUpdate(ctx, write, want)
	case write.needsComparing: // its user has deleted it, or made it their own
		p.job.Report.Item(write.ReportItem(report.AlreadyMigrated, remarks...))
	case write.alteredDigest == "" || write.alteredDigest != had.Digest:
		p.job.Report.Item(write.ReportItem(report.Conflict, *obstacle))
	case obstacle.Rule == changedButRemoved || remarks.Has(alreadyInZimbra):
		p.job.Report.Item(write.ReportItem(report.AlreadyMigrated, remarks...))
	default:
		p.job.Report.Item(write.ReportItem(report.AlreadyMigrated, notRepaired.With("Zimbra id %d", had.Copies[0].ID)))
	}
	return false, nil
}

func (p *laterPass) obstacleToUpdate(write *pendingWrite) *finding.Finding {
	had := write.update.had
	main, exists := write.current.Main(had)
	switch {
	case had.Copies[0].ID != 0 && (!exists || p.folders.isTrashed(main.Folder, write.update.want.Folder)):
		return new(changedButRemoved.With(""))
	case had.Unproven:
		return new(changedButUnproven.With("Zimbra id %d", main.ID))
	case account.ViewOf(had.Kind) != account.ViewOf(write.Kind) || write.current.IsEdited(had):
		return new(editedOnBothSides.With("Zimbra id %d", main.ID))
	case write.Entry != nil && !write.Entry.SurvivesUpdate():
		return new(tooOldToUpdate.With("Zimbra id %d", main.ID))
	default:
		return nil
	}
}

var otherOrganizer = finding.Rule{Code: "organizer-changed", Severity: finding.Changed,
	Summary: "A meeting has another organizer now. Zimbra does not allow that change, so the old version was kept.",
	Remedy:  resendByHand}

// changedOrganizer follows CalendarItem.organizerChangeCheck, which lets only the owner come and go.
func (p *laterPass) changedOrganizer(write *pendingWrite) *finding.Finding {
	stored := write.storedParts[write.update.had.Copies[0].ID]
	if stored == nil {
		return nil
	}
	was, is := stored.Default.Organizer.Address, write.Parts()[0].Default.Component.Organizer.Address
	if strings.EqualFold(cmp.Or(was, p.job.Target), cmp.Or(is, p.job.Target)) {
		return nil
	}
	return new(otherOrganizer.With("Zimbra id %d", stored.ID))
}

// withRemarks adds to the mapping's findings what delivery once had to say.
func (p *laterPass) withRemarks(found finding.List, had *checkpoint.Item) finding.List {
	for _, remark := range p.records.Findings(had.Remarks) {
		if remark.Code == alreadyInZimbra.Code || remark.Code == photoAsFile.Code {
			found = append(slices.Clip(found), remark)
		}
	}
	return found
}

// prepareUpdate makes the write replace the content of had.
func (p *laterPass) prepareUpdate(ctx context.Context, write *pendingWrite, had *checkpoint.Item) error {
	intent := &write.intent
	intent.Supersede(had)
	intent.Placement, intent.Displaced = had.Placement, had.Displaced
	if !had.IsIncomplete() {
		write.outcome = report.Updated
	}
	if write.Entry == nil {
		write.guard = zimbraclient.Guard{Token: had.Copies[0].Rev, ContentOnly: true}
	}
	switch {
	case write.Message != nil:
		intent.Obsolete = had.Copies
		if write.Kind == finding.Mail && !write.Message.Flags.Has(zimbraclient.FlagDraft) {
			intent.Digest = "" // a draft that has been sent can change no more
		}
	case write.Card != nil:
		intent.Copies[0].ID = had.Copies[0].ID
		return p.findStaleAttrs(ctx, write)
	default:
		write.setParts(had.Copies[0].UID)
		for _, held := range had.Copies {
			matchOldPart(write, held)
		}
		if len(write.current) == 0 {
			write.current = nil
		}
	}
	return nil
}

// matchOldPart decides what an update does with a part of the old series.
func matchOldPart(write *pendingWrite, old checkpoint.Copy) {
	intent := &write.intent
	_, exists := write.current[old.ID]
	i := slices.Index(intent.UIDs(), old.UID)
	switch {
	case i < 0 && exists:
		intent.Obsolete = append(intent.Obsolete, old)
	case i >= 0 && exists:
		intent.Copies[i].ID = old.ID
	case i >= 0 && old.ID != 0:
		intent.Copies[i] = old // the user has deleted it, so it is not written
	}
}

// findStaleAttrs lists the attributes that the new version no longer has.
func (p *laterPass) findStaleAttrs(ctx context.Context, write *pendingWrite) error {
	result, err := p.zimbra.RunOne(ctx, zimbraclient.GetContact{ID: write.intent.Copies[0].ID})
	if err != nil {
		return err
	}
	kept := map[string]bool{stamp.ContactAttr: true}
	for _, attr := range write.contact.Attrs {
		kept[attr.Name] = true
	}
	for _, file := range write.contact.Files {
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
		if !kept[name] && !slices.Contains(write.staleAttrs, name) {
			write.staleAttrs = append(write.staleAttrs, name)
		}
	}
	return nil
}
