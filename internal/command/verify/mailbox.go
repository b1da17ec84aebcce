package verify

import (
	"context"
	"sync/atomic"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// mailbox compares one store with its account.
type mailbox struct {
	*verifier
	*itemIndex
	job      *sink.Job
	zimbra   *account.Account
	records  *checkpoint.Mailbox // nil unless they are of this very account
	claim    account.Claim
	roles    map[string]mapi.Role
	archives []folders.Path
	archived []zimbraclient.ID
	folders  *folderIndex
	plan     *folders.Plan
	counts   *mailboxCounts
	// rewritten is set once a message has had the same content in other bytes.
	rewritten atomic.Bool

	// unfound holds the rows whose key Zimbra lacks until all are listed, since
	// only then does it show which ids have vanished in a move.
	unfound  []sink.Ref
	coverage inventory.Coverage
	anyMoved bool
	undated  int // mails whose row has no date
}

// Open implements sink.Sink.
func (v *verifier) Open(ctx context.Context, job *sink.Job) (_ sink.Mailbox, err error) {
	m := &mailbox{verifier: v, job: job, counts: v.countsOf(job.Source)}
	if m.zimbra, m.claim, err = v.server.Visit(ctx, job.Mailbox); err != nil {
		return nil, err
	}
	row := account.Row{Mailbox: job.Mailbox, Opened: job.Replaceable, List: v.config.Mailboxes, Checkpoint: v.file}
	var notes finding.List
	if m.claim, notes, err = m.zimbra.Admit(ctx, row, m.claim); err != nil {
		return nil, err
	}
	for _, note := range notes {
		m.note("", note)
	}
	job.Inventory.Salt = m.claim.Salt
	folderRecords, err := m.loadRecords(ctx)
	if err != nil {
		return nil, err
	}
	if m.itemIndex, err = readItems(ctx, m.zimbra, m.Deep, job.Inventory.Listed); err != nil {
		return nil, err
	}
	tree, err := m.zimbra.Tree(ctx)
	m.folders = newFolderIndex(tree, folderRecords)
	m.folders.placement.Archived = m.archived
	return m, err
}

// loadRecords takes up the records if they describe this account as it is, and gives those of its folders.
func (m *mailbox) loadRecords(ctx context.Context) (map[string]*checkpoint.Folder, error) {
	if m.file == nil {
		return nil, nil
	}
	others, err := m.zimbra.OthersIn(m.file, m.job.Store())
	if err != nil {
		return nil, err
	}
	m.archives = placement.ArchivesAmong(others)
	if m.archived, err = placement.ArchivedFolders(m.file, m.job.Mailbox, others); err != nil {
		return nil, err
	}
	records := m.file.Mailbox(m.job.Store())
	recorded, err := records.Account()
	if recorded == nil {
		return nil, err
	}
	if sameAccount := m.zimbra.CheckSameAccount(recorded, m.claim) == nil; !sameAccount {
		m.note("", noCheckpoint.With("its records are of another Zimbra mailbox"))
		return nil, nil
	}
	restored, err := m.zimbra.Milestones(records).WasRestored(ctx)
	if err != nil {
		return nil, err
	}
	if restored {
		m.note("", noCheckpoint.With("Zimbra has been restored to an earlier state"))
		return nil, nil
	}
	m.records, m.roles = records, recorded.Roles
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

// EarlierRuns implements sink.Mailbox.
func (m *mailbox) EarlierRuns() sink.EarlierRuns {
	return sink.EarlierRuns{
		Cut: m.claim.Cut, FolderNames: m.folders.placement.PlannedNames(), Roles: m.roles,
		Folders: m.folders.placement.SourceFolders(m.roles), Archives: m.archives,
	}
}

// Prepare implements sink.Mailbox. It looks for every folder, the empty ones too.
func (m *mailbox) Prepare(_ context.Context, plan *folders.Plan) error {
	m.plan = plan
	m.folders.placement.SetPlan(plan)
	for _, folder := range plan.Folders() {
		if folder.Excluded || folder.IsAdded() {
			continue
		}
		match := m.folders.match(folder)
		m.folders.placement.HeedGrants(folder, match.id)
		m.counts.addZimbraFolder(folder, m.folders.tree[match.id])
		if match.found.Code != "" {
			m.note(folder.SourcePath.String(), match.found)
		}
		if match.found.Severity == finding.Failed {
			m.counts.add(folder, Counts{DifferentFolders: 1})
		}
	}
	return nil
}

// Put implements sink.Mailbox.
func (m *mailbox) Put(ctx context.Context, mapped *sink.MappedItem) {
	defer mapped.Release()
	line := mapped.Ref.ReportItem(report.AlreadyMigrated)
	line.Kind, line.Date, line.Bytes = mapped.Kind, mapped.Date, mapped.Source.Size()
	copies := m.byKey[mapped.Key]
	if copies == nil {
		// With folders left out, an unlisted id may well be an equal item that is still there.
		copies = m.adopt(stamp.Identity(mapped.Source, mapped.Item), m.folders.idOf(mapped.Home), m.coverage == inventory.Complete)
	}
	found, wanted, err := m.compare(ctx, mapped, copies)
	switch {
	case err == nil && m.existing.has(wanted):
		m.existing.postpone(undecidedMail{wanted, line, mapped.Folder, mapped.Home, found})
	case err == nil:
		m.countItem(line, mapped.Folder, mapped.Home, found)
	case stopsMailbox(ctx, err):
		m.job.Stop(err)
	default:
		m.job.Report.Item(mapped.Ref.ReportItem(report.Failed, triage.Sort(err).Finding))
	}
}

func stopsMailbox(ctx context.Context, err error) bool {
	return triage.Stops(err) || ctx.Err() != nil
}

// countItem counts an item and its findings. Its home may be nil.
func (m *mailbox) countItem(line report.Item, folder, home *folders.Folder, found finding.List) {
	if home != nil {
		m.counts.addZimbraFolder(folder, m.folders.tree[m.folders.idOf(home)])
	}
	m.counts.addItem(folder, line.Kind, found)
	for _, each := range found {
		place := report.Place{Mailbox: m.job.Source, Folder: folder.SourcePath.String(), Object: line.Object, Kind: line.Kind, Date: line.Date}
		m.addCase(place, each)
	}
	m.job.Report.Item(line)
}

func (m *mailbox) note(folder string, found finding.Finding) {
	m.addCase(report.Place{Mailbox: m.job.Source, Folder: folder}, found)
}

// Drain implements sink.Mailbox. Once all is listed, it has the unfound rows offered again.
func (m *mailbox) Drain(_ context.Context, coverage inventory.Coverage) ([]sink.Ref, error) {
	if coverage == inventory.SoFar || m.coverage != inventory.SoFar {
		return nil, nil
	}
	m.coverage = coverage
	m.anyMoved = m.moves.Any()
	again := m.unfound
	m.unfound = nil
	return again, nil
}

// Finish implements sink.Mailbox.
func (m *mailbox) Finish(ctx context.Context, coverage inventory.Coverage) error {
	m.countUndecided()
	if m.undated > 0 {
		m.note("", dateNotCompared.With("mails: %d", m.undated))
	}
	if coverage == inventory.Complete {
		m.suspectIMAP()
	} else {
		m.note("", partlyCompared.With(""))
	}
	if err := m.compareUnlisted(ctx, coverage); err != nil {
		return err
	}
	return m.compareShares(ctx, coverage)
}

// suspectIMAP does so only where no filter hides the mail.
func (m *mailbox) suspectIMAP() {
	filter := &m.config.Filter
	seesAllMail := filter.Kind(finding.Mail, m.job.Mailbox) && filter.Since.IsZero() && filter.Until.IsZero()
	if inventory.SuspectIMAP(m.counts.mail, m.counts.other) && seesAllMail && m.job.Source != config.PublicStore && m.job.File == "" {
		m.note("", inventory.MailInIMAP.With("no mail; other items: %d", m.counts.other))
	}
}

// Close implements sink.Mailbox.
func (m *mailbox) Close() {}
