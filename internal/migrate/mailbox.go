package migrate

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/fetch"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sink"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// mailboxRun takes one mailbox from its folder tree to its last item.
type mailboxRun struct {
	*Pipeline
	job      sink.Job
	store    *fetch.Store
	listings listings
	to       sink.Mailbox
	plan     *folders.Plan
	folders  []*folders.Target // those that pass the filter
	context  model.Context
	// knownFolders are those of earlier runs.
	knownFolders map[string]string
	// begun is set once both servers have let us in.
	begun     bool
	coverage  sink.Coverage
	fetching  sync.WaitGroup
	passed    atomic.Int64   // items handed to the sink
	rowCounts map[string]int // of the folders listed so far

	mu     sync.Mutex
	listed map[finding.Key]struct{}
	// contactFiles are listed, and yet to be offered.
	contactFiles []sink.Ref
	// unread holds the rows of the items that could not be read.
	unread unreadRows
	// vanished holds, by folder, the items that were listed but then not found.
	vanished map[*folders.Target][]sink.Ref
}

func (p *Pipeline) newMailboxRun(row config.Mailbox) *mailboxRun {
	r := &mailboxRun{
		Pipeline: p, store: p.Source.Store(row), coverage: sink.Complete,
		rowCounts: map[string]int{}, listed: map[finding.Key]struct{}{}, vanished: map[*folders.Target][]sink.Ref{},
		context: model.Context{Owner: row.Target, Zone: p.Config.Source.Zone, Directory: p.directory, ContactFields: p.contactFields},
	}
	r.job = sink.Job{
		Mailbox: row, Directory: p.directory, Report: p.recorder.Load().Mailbox(row.Source, row.Target),
		Includes: func(folder *folders.Target) bool {
			return p.Config.Filter.Folder(folder.SourcePath, folder.EnglishPath)
		},
		Record: r.record, Listed: r.isListed, Exists: r.exists, FateOf: r.fateOf, MayBeUnread: r.mayBeUnread,
	}
	r.job.ListsAny = r.listsAny
	r.listings = listings{store: r.store, expected: p.sizes.Of(row.Source).Folders, timing: &p.timing}
	return r
}

// run gives the error that stopped this mailbox, if the run goes on.
func (r *mailboxRun) run(runCtx context.Context, to sink.Sink) error {
	ctx, cancel := context.WithCancelCause(runCtx)
	defer cancel(nil)
	r.job.Stop = func(err error) {
		if ctx.Err() != nil {
			return
		}
		verdict := triage.Sort(err)
		slog.Error("mailbox stops", "mailbox", r.job.Source, "cause", verdict.Error())
		r.job.Report.Stop(verdict.Finding)
		if verdict.Class == triage.RunStops {
			r.stop(verdict)
		}
		cancel(verdict)
	}
	r.job.Report.Start()
	if err := r.work(ctx, to); err != nil {
		r.job.Stop(err)
	}
	r.fetching.Wait()
	if r.to != nil {
		r.to.Close()
	}
	if ctx.Err() == nil {
		r.job.Report.Done()
		r.timing.mailboxDone(int(r.passed.Load()))
	}
	return context.Cause(ctx)
}

func (r *mailboxRun) work(ctx context.Context, to sink.Sink) (err error) {
	if r.to, err = to.Open(ctx, &r.job); err != nil {
		return err
	}
	r.knownFolders = r.to.Past().Folders
	tree, err := r.awaitTree(ctx)
	if err != nil {
		if triage.Sort(err).Rule == triage.SourceFault {
			return storeUnreadable.With("%v", err)
		}
		return err
	}
	r.begun = true
	if err := r.explainUnlistedFolders(ctx, tree); err != nil {
		return err
	}
	r.plan = r.planFor(tree)
	r.chooseFolders(tree)
	if err := r.to.Prepare(ctx, r.plan); err != nil {
		return err
	}
	first, last := r.rounds()
	if len(last) > 0 {
		r.offerFolders(ctx, first)
		if err := r.drain(ctx, sink.SoFar); err != nil {
			return err
		}
		first = last
	}
	r.offerFolders(ctx, first)
	if err := r.drain(ctx, r.coverage); err != nil {
		return err
	}
	r.explainVanished(ctx)
	return r.to.Finish(ctx, r.coverage)
}

func (r *mailboxRun) planFor(tree []mapi.Folder) *folders.Plan {
	past := r.to.Past()
	r.context.Cut = cmp.Or(past.Cut, r.context.Cut, sink.Today(r.context.Zone))
	return folders.NewPlan(tree, folders.Options{Overrides: r.folderRules, Previous: past.FolderNames, Owner: r.job.Target, Directory: r.directory})
}

// chooseFolders reports the folders that pass the filter, and keeps those that are yet to be listed.
func (r *mailboxRun) chooseFolders(tree []mapi.Folder) {
	if len(r.Config.Filter.Folders) > 0 {
		r.coverage = min(r.coverage, sink.Selected)
	}
	var leftOut []string
	for _, source := range tree {
		folder := r.plan.Of(source.ID)
		if !r.job.Includes(folder) {
			r.coverage = min(r.coverage, sink.Chosen)
			if source.Role != mapi.RoleTop {
				leftOut = append(leftOut, folder.SourcePath.String())
			}
			continue
		}
		if _, listed := r.rowCounts[source.ID]; !listed {
			r.folders = append(r.folders, folder)
		}
		if source.Role != mapi.RoleTop {
			r.reportFolder(folder)
		}
		for _, found := range source.Findings {
			r.job.Report.Note(source.ID, found)
		}
	}
	if len(leftOut) > 0 {
		const mostNamed = 10
		r.job.Report.Note("", foldersFilteredOut.With("%s", human.List(leftOut, mostNamed)))
	}
}

func (r *mailboxRun) reportFolder(folder *folders.Target) {
	r.job.Report.Folder(report.Folder{
		ID: folder.Source.ID, SourcePath: folder.SourcePath.String(), TargetPath: folder.Path().String(),
		Findings: folder.Findings,
	})
}

// rounds puts further calendars last: where a meeting is in two, the copy in the
// main calendar must be the one that gets the UID that all attendees share.
func (r *mailboxRun) rounds() (first, last []*folders.Target) {
	for _, folder := range r.folders {
		if folder.View == zimbraclient.AppointmentView && folder.Source.Role != mapi.RoleCalendar && !folder.Discarded {
			last = append(last, folder)
		} else {
			first = append(first, folder)
		}
	}
	return first, last
}

// drain offers again what the sink has put off, until nothing is left.
func (r *mailboxRun) drain(ctx context.Context, listed sink.Coverage) error {
	for {
		r.offerFiles(ctx)
		again, err := r.to.Drain(ctx, listed)
		if err != nil || len(again) == 0 {
			return cmp.Or(err, context.Cause(ctx))
		}
		for _, ref := range again {
			r.offer(ctx, ref)
		}
	}
}

// record passes every outcome to the report.
func (r *mailboxRun) record(line report.Item) {
	line.Date = line.Date.In(r.context.Zone)
	r.job.Report.Item(line)
	r.noteDelegates(line.Findings)
	switch line.Outcome {
	case report.Failed:
		slog.Warn("item failed", "mailbox", r.job.Source, "folder", line.Folder, "item", line.Object,
			"cause", line.Findings[len(line.Findings)-1].Error())
		r.countFailures(max(1, line.Count))
	case report.AlreadyMigrated:
		r.spared.Add(1)
	}
}

func (r *mailboxRun) isListed(key finding.Key) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, listed := r.listed[key]
	return listed
}
