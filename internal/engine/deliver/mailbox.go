package deliver

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Mailbox delivers the items of one store to one account.
type Mailbox struct {
	target  *Target
	job     *sink.Job
	zimbra  *account.Account
	records *checkpoint.Mailbox
	account checkpoint.Account
	claim   account.Claim
	plan    *folders.Plan

	states     *itemstate.Tracker
	milestones *account.Milestones
	attempts   attemptSet
	fences     fencePool
	unstamped  sync.Mutex
	// highest is the highest id seen. Whatever is committed later lies above it.
	highest atomic.Int32

	folders     *folderSet
	tags        tagSet
	uids        uidSet
	moves       moveIndex
	existing    existingMail
	adjustments adjustmentQueue
	// recorded holds the items that earlier runs have delivered and not retired.
	recorded []finding.Key
	// removed holds the items to be sent again because they are gone in Zimbra.
	removed map[finding.Key]bool
	// unlisted has the known folders that the source's tree lacks, until they are taken for deleted.
	unlisted map[string]string
	// sawRows is set once the source has listed any item.
	sawRows bool
	// resumed reports, once, that mail was left as an earlier run of this pass had read it.
	resumed sync.Once

	lanes lanes
	later *postponed
	// busy counts the cargo that is queued or on its way, and the open doubts.
	busy sync.WaitGroup
}

// Open implements sink.Sink. It first brings the checkpoint up to what Zimbra
// holds, which after a lost checkpoint rebuilds it.
func (t *Target) Open(ctx context.Context, job *sink.Job) (sink.Mailbox, error) {
	m := &Mailbox{target: t, job: job, records: t.file.Mailbox(job.Source)}
	m.states = itemstate.NewTracker(job.Stop, t.options.Trace)
	m.later = newPostponed(t.server.Patience)
	for _, step := range []func(context.Context) error{m.begin, m.recall, m.resumeAttempts, m.closeOldFences, m.catchUp, m.findRemoved} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if m.account.Rebuilt {
		job.Report.Note("", rebuilt.With(""))
	}
	m.startLanes(ctx)
	for _, attempt := range m.attempts.unsettled() {
		if !attempt.Abandoned {
			m.doubt(ctx, attempt, mayRunOn)
		}
	}
	return m, nil
}

// recall loads what earlier runs recorded.
func (m *Mailbox) recall(ctx context.Context) error {
	floor, err := m.records.Floor()
	if err != nil {
		return err
	}
	m.saw(max(floor, zimbraclient.LastSystemID))
	m.uids = uidSet{claims: map[string]finding.Key{}, inZimbra: map[string]bool{}, ours: map[zimbraclient.ID]bool{}}
	m.moves = moveIndex{byIdentity: map[string][]finding.Key{}, renamed: map[finding.Key]finding.Key{}}
	m.existing = existingMail{read: map[zimbraclient.ID]bool{}, recorded: map[zimbraclient.ID]bool{}}
	m.recorded = nil
	unswept := map[finding.Key]*checkpoint.Intent{}
	for entry, err := range m.records.Items.All() {
		if err != nil {
			return err
		}
		if entry.Record.Undoing {
			if err := SettleUndo(ctx, m.records, m.zimbra); err != nil {
				return err
			}
			return m.recall(ctx)
		}
		if !entry.Record.Retired {
			m.recorded = append(m.recorded, entry.Key)
		}
		if len(entry.Record.Extra)+len(entry.Record.Obsolete) > 0 {
			unswept[entry.Key] = &checkpoint.Intent{Item: *entry.Record}
		}
		m.moves.add(entry.Key, entry.Record)
		m.uids.remember(entry.Key, entry.Record)
		m.existing.remember(entry.Record)
	}
	if m.folders, err = loadFolders(m); err != nil {
		return err
	}
	return m.sweep(ctx, unswept)
}

// resumeAttempts takes up the batches whose outcome an earlier run did not record.
func (m *Mailbox) resumeAttempts(context.Context) error {
	attempts, err := m.records.Attempts.Load()
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		m.attempts.keep(attempt)
		for key, intent := range attempt.Intents {
			m.uids.remember(key, &intent.Item)
			if attempt.Abandoned {
				continue
			}
			had, err := m.records.Items.Get(key)
			if err != nil {
				return err
			}
			// An older attempt's copy may have settled the item already.
			if had == nil || had.Attempt == intent.Supersedes {
				m.states.Resume(key, !attempt.Active.IsZero())
			}
		}
		if attempt.Active.IsZero() {
			attempt.Active = time.Now()
		}
	}
	return nil
}

// saw raises the highest id seen.
func (m *Mailbox) saw(id zimbraclient.ID) {
	for seen := m.highest.Load(); int32(id) > seen && !m.highest.CompareAndSwap(seen, int32(id)); {
		seen = m.highest.Load()
	}
}

func (m *Mailbox) floor() zimbraclient.ID { return zimbraclient.ID(m.highest.Load()) }

// Past implements sink.Mailbox.
func (m *Mailbox) Past() sink.Past {
	return sink.Past{Cut: m.claim.Cut, FolderNames: m.folders.PlannedNames(), Roles: m.account.Roles, Folders: m.knownFolders()}
}

// PrepareAhead implements sink.Eager. It leaves out folders that are shared in
// Zimbra, since their grants may have to be narrowed first.
func (m *Mailbox) PrepareAhead(ctx context.Context, plan *folders.Plan, wanted []*folders.Folder) ([]*folders.Folder, error) {
	m.plan = plan
	if err := m.claimAccount(ctx); err != nil {
		return nil, err
	}
	if err := m.folders.mirror(ctx, plan, wanted); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(wanted, func(folder *folders.Folder) bool { return folder.Shared }), nil
}

// Prepare implements sink.Mailbox.
func (m *Mailbox) Prepare(ctx context.Context, plan *folders.Plan) error {
	m.plan = plan
	if err := m.claimAccount(ctx); err != nil {
		return err
	}
	included := slices.DeleteFunc(slices.Clone(plan.Folders()), func(folder *folders.Folder) bool { return folder.Excluded })
	if err := m.folders.mirror(ctx, plan, included); err != nil {
		return err
	}
	m.folders.report(plan)
	if err := m.rememberFolders(); err != nil {
		return err
	}
	return m.owner().Narrow(ctx, m.job, plan, m.folders.locate)
}

func (m *Mailbox) owner() share.Owner {
	return share.Owner{
		Server: m.target.server, Zimbra: m.zimbra, Records: m.records, Rows: m.target.config.Mailboxes,
		Cut: m.claim.Cut, PlanLacksFolders: len(m.unlisted) > 0,
	}
}

// Finish implements sink.Mailbox.
func (m *Mailbox) Finish(ctx context.Context, listed inventory.Coverage) error {
	if err := m.closingSweep(ctx); err != nil {
		return err
	}
	if err := m.retireDeleted(ctx, listed); err != nil {
		return err
	}
	if m.fences.used {
		if err := RemoveFences(ctx, m.zimbra, m.attempts.unsettled()); err != nil {
			return err
		}
	}
	if err := m.owner().Apply(ctx, m.job, m.plan, m.folders.locate); err != nil {
		return err
	}
	return m.milestones.Leave(ctx, 0)
}

// Close implements sink.Mailbox. What is still in doubt waits for the next run.
func (m *Mailbox) Close() {
	m.lanes.stop()
	m.busy.Wait()
}
