package deliver

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
)

// Mailbox delivers the items of one store to one account.
type Mailbox struct {
	job     *sink.Job
	records *checkpoint.Mailbox
	// What a claim says of the server or the file.
	sourceHash, identity string

	folders   *folderSet
	archives  []folders.Path
	postponed *postponed
	failures  failures

	recovery *recovery.Mailbox
	sender   *sender
	pass     *laterPass
}

// Open implements sink.Sink. It first brings the checkpoint up to what Zimbra holds.
func (s *Sink) Open(ctx context.Context, job *sink.Job) (sink.Mailbox, error) {
	zimbra, claim, err := s.visit(ctx, job)
	if err != nil {
		return nil, err
	}
	others, err := zimbra.OthersIn(s.file, job.Store())
	if err != nil {
		return nil, err
	}
	if err := s.guardArchives(ctx, job, zimbra, claim, others); err != nil {
		return nil, err
	}
	var identity string
	if job.Replaceable != nil {
		if identity, err = job.Replaceable.Identity(ctx); err != nil {
			return nil, err
		}
	}
	records := s.file.Mailbox(job.Store())
	states := itemstate.NewTracker(job.Stop, s.options.Trace)
	uids := newUIDSet(zimbra)
	existing := newExistingMail(zimbra, s.run.started, job.Stop)
	earlier := &earlierItems{moves: placement.NewMoves(job.Inventory.Listed)}
	recovered, err := recovery.Open(ctx, recovery.Options{
		File: s.file, Row: job.Mailbox, Zimbra: zimbra, Claim: claim,
		SettleTime: s.config.Target.SettleTime, States: states, Report: job.Report,
		OnEarlier: earlier.add,
		OnRecord: func(key finding.Key, item *checkpoint.Item) {
			uids.remember(key, item)
			existing.remember(item)
		},
	})
	if err != nil {
		return nil, err
	}
	owner := share.Owner{Server: s.server, Zimbra: zimbra, Records: records, Rows: s.config.Mailboxes, Cut: recovered.Claim.Cut}
	folders, err := loadFolders(job, owner, &recovered.Account, s.options.ResendRemoved)
	if err != nil {
		return nil, err
	}
	if folders.Archived, err = placement.ArchivedFolders(s.file, job.Mailbox, others); err != nil {
		return nil, err
	}
	folders.owner.IsDeletedInPlace = folders.isDeletedInPlace
	tags := &tagSet{zimbra: zimbra, records: records}
	postponed := newPostponed(zimbra.Patience)
	failures := failures{job: job, states: states, folders: folders, postponed: postponed}
	pass := &laterPass{
		options: s.options, job: job, zimbra: zimbra, records: records, recovery: recovered,
		folders: folders, postponed: postponed, failures: failures, earlier: earlier,
		adjuster: &adjuster{job: job, zimbra: zimbra, records: records, milestones: recovered.Milestones, folders: folders, tags: tags},
	}
	if err := pass.begin(ctx); err != nil {
		return nil, err
	}
	sender := &sender{
		run: s.run, job: job, zimbra: zimbra, records: records, states: states, recovery: recovered, pass: pass,
		folders: folders, tags: tags, postponed: postponed, failures: failures, uids: uids, existing: existing,
	}
	sender.start(ctx, s.config.Source.MaxConnections)
	return &Mailbox{
		job: job, records: records, sourceHash: s.sourceHashOf(job), identity: identity, folders: folders, postponed: postponed, failures: failures,
		recovery: recovered, sender: sender, pass: pass, archives: placement.ArchivesAmong(others),
	}, nil
}

// EarlierRuns implements sink.Mailbox.
func (m *Mailbox) EarlierRuns() sink.EarlierRuns {
	return sink.EarlierRuns{
		Cut: m.recovery.Claim.Cut, FolderNames: m.folders.PlannedNames(), Roles: m.recovery.Account.Roles,
		Folders: m.folders.sourceFolders(), Archives: m.archives,
	}
}

// PrepareAhead implements sink.AheadPreparer. It leaves out folders that are shared in
// Zimbra, since their grants may have to be narrowed first.
func (m *Mailbox) PrepareAhead(ctx context.Context, plan *folders.Plan, wanted []*folders.Folder) ([]*folders.Folder, error) {
	if err := m.recovery.ClaimAccount(ctx, m.sourceHash, m.identity); err != nil {
		return nil, err
	}
	if err := m.folders.mirror(ctx, plan, wanted); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(wanted, func(folder *folders.Folder) bool { return folder.Shared }), nil
}

// Prepare implements sink.Mailbox.
func (m *Mailbox) Prepare(ctx context.Context, plan *folders.Plan) error {
	if err := m.recovery.ClaimAccount(ctx, m.sourceHash, m.identity); err != nil {
		return err
	}
	included := slices.DeleteFunc(slices.Clone(plan.Folders()), func(folder *folders.Folder) bool { return folder.Excluded })
	if err := m.folders.mirror(ctx, plan, included); err != nil {
		return err
	}
	m.folders.report()
	return m.folders.noteUnlisted(ctx)
}

// Drain implements sink.Mailbox.
func (m *Mailbox) Drain(ctx context.Context, coverage inventory.Coverage) ([]sink.Ref, error) {
	m.sender.hurry()
	m.pass.adjuster.flush(ctx)
	m.sender.wait()
	refs, pause := m.postponed.take(coverage)
	if triage.Sleep(ctx, pause) != nil || ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return refs, nil
}

// Finish implements sink.Mailbox.
func (m *Mailbox) Finish(ctx context.Context, coverage inventory.Coverage) error {
	if err := m.recovery.SweepAbandoned(ctx); err != nil {
		return err
	}
	if err := m.pass.retireDeleted(ctx, coverage); err != nil {
		return err
	}
	if err := m.recovery.RemoveFences(ctx); err != nil {
		return err
	}
	if err := m.folders.applyShares(ctx); err != nil {
		return err
	}
	return m.recovery.Milestones.Leave(ctx, 0)
}

// Close implements sink.Mailbox. What is still in doubt waits for the next run.
func (m *Mailbox) Close() { m.sender.stop() }
