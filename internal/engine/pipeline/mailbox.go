package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// mailboxRun takes one mailbox from its folder tree to its last item.
type mailboxRun struct {
	*Pipeline
	job       sink.Job
	store     *source.Store
	inventory *inventory.Inventory
	to        sink.Mailbox
	plan      *folders.Plan
	folders   []*folders.Folder // those that pass the filter
	context   model.Context
	// knownFolders are those of earlier runs.
	knownFolders map[string]string
	// begun is set once both servers have let us in.
	begun     bool
	fetching  sync.WaitGroup
	passed    atomic.Int64   // items handed to the sink
	rowCounts map[string]int // of the folders listed so far

	mu sync.Mutex
	// contactFiles are listed, and yet to be offered.
	contactFiles []sink.Ref
	// vanished holds, by folder, the items that were listed but then not found.
	vanished map[*folders.Folder][]sink.Ref
}

func (p *Pipeline) newMailboxRun(row config.Mailbox) *mailboxRun {
	r := &mailboxRun{
		Pipeline:  p,
		rowCounts: map[string]int{}, vanished: map[*folders.Folder][]sink.Ref{},
		context: model.Context{Owner: row.Target, Zone: p.Config.Source.Zone, Directory: p.directory, ContactFields: p.contactFields},
	}
	r.context.Archive = ArchiveOf(p.Config, row)
	r.job = sink.Job{Mailbox: row, Directory: p.directory, Report: p.recorder.Load().Mailbox(row)}
	return r
}

// run gives the error that stopped this mailbox, if the run goes on.
func (r *mailboxRun) run(runCtx context.Context, to sink.Sink) error {
	ctx, stop := context.WithCancelCause(runCtx)
	defer stop(nil)
	r.job.Stop = stop
	// The stop is reported at once, as the workers may take a while to end.
	reportStop := sync.OnceValue(func() error { return r.reportStop(runCtx, context.Cause(ctx)) })
	defer context.AfterFunc(ctx, func() { _ = reportStop() })()

	r.job.Report.Start()
	if err := r.work(ctx, to); err != nil {
		stop(err)
	}
	r.close()
	if ctx.Err() != nil {
		return reportStop()
	}
	r.job.Report.Done()
	r.timing.mailboxDone(r.job.Target, int(r.passed.Load()), r.inventory)
	return nil
}

// reportStop tells why the mailbox has stopped, unless the whole run has, and ends the run if the cause calls for it.
func (r *mailboxRun) reportStop(runCtx context.Context, cause error) error {
	if runCtx.Err() != nil && errors.Is(cause, context.Cause(runCtx)) {
		return cause
	}
	verdict := triage.Sort(cause)
	slog.Error("mailbox stops", "mailbox", r.job.Source, "cause", verdict.Error())
	r.job.Report.Stop(verdict.Finding)
	if verdict.Class == triage.RunStops {
		r.stop(verdict)
	}
	return verdict
}

// open opens the store, and then its place in the sink.
func (r *mailboxRun) open(ctx context.Context, to sink.Sink) (err error) {
	if r.store, err = r.Source.Open(r.job.Mailbox); err != nil {
		return err
	}
	r.inventory = inventory.New(r.store, r.job.Mailbox, r.Config.Filter, r.sizes.Of(r.job.Store()).Folders)
	r.inventory.TrustListings = r.TrustListings
	r.job.Inventory = r.inventory
	r.job.Replaceable, _ = r.store.Backend().(source.Replaceable)
	r.to, err = to.Open(ctx, &r.job)
	return err
}

func (r *mailboxRun) close() {
	r.fetching.Wait()
	if r.to != nil {
		r.to.Close()
	}
	if r.store != nil {
		r.store.Close()
	}
}

func (r *mailboxRun) work(ctx context.Context, to sink.Sink) error {
	if err := r.open(ctx, to); err != nil {
		return err
	}
	r.knownFolders = r.to.EarlierRuns().Folders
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
		if err := r.drain(ctx, inventory.SoFar); err != nil {
			return err
		}
		first = last
	}
	r.offerFolders(ctx, first)
	if err := r.drain(ctx, r.inventory.Coverage()); err != nil {
		return err
	}
	r.explainVanished(ctx)
	return r.to.Finish(ctx, r.inventory.Coverage())
}

func (r *mailboxRun) planFor(tree []mapi.Folder) *folders.Plan {
	earlier := r.to.EarlierRuns()
	r.context.Cut = cmp.Or(earlier.Cut, r.context.Cut, sink.Today(r.context.Zone))
	return folders.NewPlan(tree, folders.Options{
		Overrides: r.folderRules, Previous: earlier.FolderNames, Owner: r.job.Target, Directory: r.directory, Passes: r.Config.Filter.Folder,
		Into: r.job.Into, Archives: append(r.Config.ArchivesIn(r.job.Target), earlier.Archives...),
	})
}

// chooseFolders reports the folders that pass the filter, and keeps those that are yet to be listed.
func (r *mailboxRun) chooseFolders(tree []mapi.Folder) {
	if len(r.Config.Filter.Folders) > 0 {
		r.inventory.Narrow(inventory.NamedFolders)
	}
	var leftOut []string
	for _, source := range tree {
		if source.LostSubfolders != nil {
			r.listingFailed("", source.LostSubfolders) // they may pass the filter even if their parent does not
		}
		folder := r.plan.Of(source.ID)
		if folder.Excluded {
			r.inventory.Narrow(inventory.AllButExcluded)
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

func (r *mailboxRun) reportFolder(folder *folders.Folder) {
	r.job.Report.Folder(report.Folder{
		ID: folder.Source.ID, SourcePath: folder.SourcePath.String(), TargetPath: folder.Path().String(),
		Findings: folder.Findings,
	})
}

// rounds puts further calendars last: where a meeting is in two, the copy in the
// main calendar must be the one that gets the UID that all attendees share.
func (r *mailboxRun) rounds() (first, last []*folders.Folder) {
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
func (r *mailboxRun) drain(ctx context.Context, coverage inventory.Coverage) error {
	for {
		r.offerFiles(ctx)
		again, err := r.to.Drain(ctx, coverage)
		if err != nil || len(again) == 0 {
			return cmp.Or(err, context.Cause(ctx))
		}
		for _, ref := range again {
			r.offer(ctx, ref)
		}
	}
}
