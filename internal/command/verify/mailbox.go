package verify

import (
	"context"
	"sync/atomic"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// mailbox compares one store with its account.
type mailbox struct {
	*verifier
	*contents
	job     *sink.Job
	zimbra  *account.Account
	records *checkpoint.Mailbox // nil unless they are of this very account
	cut     time.Time
	roles   map[string]mapi.Role
	atlas   *atlas
	plan    *folders.Plan
	tally   *tally
	// rewritten is set once a message has had the same content in other bytes.
	rewritten atomic.Bool

	// unfound holds the rows whose key Zimbra lacks until all are listed, since
	// only then does it show which ids have vanished in a move.
	unfound   []sink.Ref
	listed    inventory.Coverage
	anyMoved  bool
	dateBlind int
}

// Open implements sink.Sink.
func (v *verifier) Open(ctx context.Context, job *sink.Job) (_ sink.Mailbox, err error) {
	m := &mailbox{verifier: v, job: job, tally: v.tallyOf(job.Source)}
	if m.zimbra, m.cut, err = deliver.Visit(ctx, v.server, job.Mailbox); err != nil {
		return nil, err
	}
	folderRecords, err := m.consultCheckpoint(ctx)
	if err != nil {
		return nil, err
	}
	if m.contents, err = takeContents(ctx, m.zimbra, m.Deep, job.Inventory.Listed); err != nil {
		return nil, err
	}
	tree, err := m.zimbra.Tree(ctx)
	m.atlas = newAtlas(tree, folderRecords)
	return m, err
}

func (m *mailbox) consultCheckpoint(ctx context.Context) (map[string]*checkpoint.Folder, error) {
	if m.file == nil {
		return nil, nil
	}
	records := m.file.Mailbox(m.job.Source)
	account, err := records.Account()
	if account == nil {
		return nil, err
	}
	if sameAccount := deliver.CheckSameAccount(account, m.zimbra, m.cut) == nil; !sameAccount {
		m.note("", noCheckpoint.With("its records are of another Zimbra mailbox"))
		return nil, nil
	}
	if restored, err := deliver.WasRestored(ctx, m.zimbra, records); restored || err != nil {
		m.note("", noCheckpoint.With("Zimbra has been restored to an earlier state"))
		return nil, err
	}
	m.records, m.roles = records, account.Roles
	return records.Folders.Load()
}

// recordOf gives nil unless the checkpoint says that the item was delivered.
func (m *mailbox) recordOf(key finding.Key) *checkpoint.Item {
	if m.records == nil {
		return nil
	}
	record, err := m.records.Items.Get(key)
	if err != nil {
		m.job.Stop(err)
	}
	if record == nil || record.Undoing {
		return nil
	}
	return record
}

// Past implements sink.Mailbox.
func (m *mailbox) Past() sink.Past {
	return sink.Past{Cut: m.cut, FolderNames: m.atlas.folders.PlannedNames(), Roles: m.roles, Folders: m.atlas.folders.SourceFolders(m.roles)}
}

// Prepare implements sink.Mailbox. It looks for every folder, the empty ones too.
func (m *mailbox) Prepare(_ context.Context, plan *folders.Plan) error {
	m.plan = plan
	m.atlas.folders.SetPlan(plan)
	for _, folder := range plan.Folders() {
		if folder.Excluded || folder.IsAdded() {
			continue
		}
		site := m.atlas.find(folder)
		m.atlas.folders.HeedGrants(folder, site.id)
		m.tally.see(folder, m.atlas.tree[site.id])
		if site.remark == nil {
			continue
		}
		m.note(folder.SourcePath.String(), *site.remark)
		if site.remark.Severity == finding.Failed {
			m.tally.countFolder(folder)
		}
	}
	return nil
}

// Wants implements sink.Mailbox.
func (m *mailbox) Wants(_ context.Context, ref sink.Ref) sink.Need {
	if m.needsContent(ref) {
		return sink.Content
	}
	return sink.Nothing
}

// needsContent holds only where an item's row cannot settle it.
func (m *mailbox) needsContent(ref sink.Ref) bool {
	copies, kind := m.byKey[ref.Key], mapping.KindOf(ref.Row.Class)
	switch {
	case copies != nil:
		return m.Deep || m.mayBeDoubled(copies[0]) || !m.passByRow(ref, copies)
	case m.listed == inventory.SoFar:
		m.unfound = append(m.unfound, ref)
		return false
	case m.anyMoved || m.mayExist(ref, kind) || account.ViewOf(kind) == zimbraclient.AppointmentView:
		return true
	case ref.Row.Class == "" || !ref.Row.HasFlags || ref.Row.Delivered.IsZero():
		return true // the item itself may show that a rule leaves it behind
	}
	m.conclude(ref.Line(report.AlreadyMigrated), ref.Folder, nil, finding.List{m.absence(m.recordOf(ref.Key), 0, missing)})
	return false
}

// passByRow settles a message that is there once, as its row describes it.
func (m *mailbox) passByRow(ref sink.Ref, copies []*held) bool {
	one, kind := copies[0], mapping.KindOf(ref.Row.Class)
	if ref.Row.Class == "" && one.view == zimbraclient.MessageView {
		kind = finding.Mail
	}
	// Only a contact itself shows whether it has files, which lie apart from it.
	if len(copies) > 1 || one.view != zimbraclient.MessageView || one.view != account.ViewOf(kind) {
		return false
	}
	// No row tells whether an item is private, which gives it another home in a shared folder.
	var private bool
	if ref.Folder.Shared {
		record := m.recordOf(ref.Key)
		if record == nil || !record.Vetted {
			return false
		}
		private = record.Private
	}
	home := m.plan.Home(ref.Folder.Source.ID, kind, private)
	if one.folder != m.atlas.find(home).id || m.atlas.isTrashed(one, home, nil) {
		return false
	}
	switch {
	case one.date == ref.Row.Delivered.Unix():
	case kind != finding.Mail || !ref.Row.Delivered.IsZero() || ref.Folder.System == zimbraclient.DraftsFolder:
		return false
	default:
		m.dateBlind++
	}
	line := ref.Line(report.AlreadyMigrated)
	line.Kind = kind
	m.conclude(line, ref.Folder, home, nil)
	return true
}

// Put implements sink.Mailbox.
func (m *mailbox) Put(ctx context.Context, parcel *sink.Parcel) {
	defer parcel.Release()
	line := parcel.Ref.Line(report.AlreadyMigrated)
	line.Kind, line.Date, line.Bytes = parcel.Kind, parcel.Date, parcel.Source.Size()
	copies := m.byKey[parcel.Key]
	if copies == nil {
		// With folders left out, an unlisted id may well be a twin that is still there.
		copies = m.adopt(stamp.Identity(parcel.Source, parcel.Item), m.atlas.find(parcel.Home).id, m.listed == inventory.Complete)
	}
	found, wanted, err := m.compare(ctx, parcel, copies)
	if err == nil && m.existing.has(wanted) {
		m.existing.postpone(undecidedMail{wanted, line, parcel.Folder, parcel.Home, found})
		return
	}
	if err == nil {
		m.conclude(line, parcel.Folder, parcel.Home, found)
		return
	}
	if verdict := triage.Sort(err); verdict.Class > triage.ItemFails || ctx.Err() != nil {
		m.job.Stop(err)
	} else {
		m.job.Report.Item(parcel.Ref.Line(report.Failed, verdict.Finding))
	}
}

// conclude counts an item, and files what there is to say of it.
func (m *mailbox) conclude(line report.Item, folder, home *folders.Folder, found finding.List) {
	if home != nil {
		m.tally.see(folder, m.atlas.tree[m.atlas.find(home).id])
	}
	m.tally.count(folder, line.Kind, found)
	for _, each := range found {
		place := report.Place{Mailbox: m.job.Source, Folder: folder.SourcePath.String(), Object: line.Object, Kind: line.Kind, Date: line.Date}
		m.cases.add(place, each)
	}
	m.job.Report.Item(line)
}

func (m *mailbox) note(folder string, found finding.Finding) {
	m.cases.add(report.Place{Mailbox: m.job.Source, Folder: folder}, found)
}

// Drain implements sink.Mailbox.
func (m *mailbox) Drain(_ context.Context, listed inventory.Coverage) (again []sink.Ref, _ error) {
	if listed == inventory.SoFar || m.listed != inventory.SoFar {
		return nil, nil
	}
	m.listed, m.anyMoved = listed, m.moves.Any()
	again, m.unfound = m.unfound, nil
	return again, nil
}

// Finish implements sink.Mailbox.
func (m *mailbox) Finish(ctx context.Context, listed inventory.Coverage) error {
	m.concludeUndecided()
	if m.dateBlind > 0 {
		m.note("", dateUnseen.With("mails: %d", m.dateBlind))
	}
	if listed == inventory.Complete {
		m.suspectIMAP()
	} else {
		m.note("", partlyCompared.With(""))
	}
	if err := m.compareLeftovers(ctx, listed); err != nil {
		return err
	}
	return m.compareShares(ctx, listed)
}

// suspectIMAP judges only where no filter hides the mail.
func (m *mailbox) suspectIMAP() {
	filter := &m.config.Filter
	seesAllMail := filter.Kind(finding.Mail, m.job.Mailbox) && filter.Since.IsZero() && filter.Until.IsZero()
	if inventory.SuspectIMAP(m.tally.mail, m.tally.other) && seesAllMail && m.job.Source != config.PublicStore {
		m.note("", inventory.MailInIMAP.With("no mail; other items: %d", m.tally.other))
	}
}

// Close implements sink.Mailbox.
func (m *mailbox) Close() {}
