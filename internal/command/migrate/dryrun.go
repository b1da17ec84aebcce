package migrate

import (
	"context"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// DryRun fetches and maps everything as Deliver would, and only counts it. It
// needs no Zimbra and changes nothing in the checkpoint.
func DryRun(ctx context.Context, setup pipeline.Setup) (*report.Report, error) {
	run, err := pipeline.Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	recorder, err := report.NewWriter(setup.Report(report.DryRun))
	if err != nil {
		return nil, err
	}
	return recorder.Finish(run.Run(ctx, recorder.Recorder, dryRun{limits: report.ReadUploadLimits(setup.Config.State), begun: readBegun(setup.Config.State)}))
}

// readBegun gives nothing if the checkpoint cannot be read. It lets go of it at once, so that a migration can start.
func readBegun(state string) map[string]*checkpoint.Account {
	file, err := checkpoint.OpenReadOnly(state, "migrate --dry-run")
	if err != nil {
		return nil
	}
	defer file.Close()
	begun, _ := file.Accounts()
	return begun
}

var oversize = finding.Rule{Code: triage.Oversize.Code, Severity: triage.Oversize.Severity, Summary: triage.Oversize.Summary,
	Remedy: "Run `e4l2zimbra check`, which writes the command that raises zimbraFileUploadMaxSize. The next dry run goes by the limit that check has last seen."}

// dryRun is the sink that only counts and measures.
type dryRun struct {
	sink.Immediate
	limits report.UploadLimits
	begun  map[string]*checkpoint.Account
	job    *sink.Job
}

func (d dryRun) Open(_ context.Context, job *sink.Job) (sink.Mailbox, error) {
	d.job = job
	recorded := d.begun[strings.ToLower(job.Store())]
	if job.Replaceable == nil || recorded == nil || recorded.IsReleased() || recorded.File.Identity == "" {
		return d, nil
	}
	return d, job.Replaceable.Continues(recorded.File.Identity)
}

func (dryRun) PrepareAhead(_ context.Context, _ *folders.Plan, wanted []*folders.Folder) ([]*folders.Folder, error) {
	return wanted, nil
}

func (d dryRun) Prepare(_ context.Context, plan *folders.Plan) error {
	for _, folder := range plan.Folders() {
		if folder.Excluded || folder.IsAdded() {
			continue
		}
		for _, grant := range d.job.Grants(folder) {
			d.job.Report.Share(report.Share{Folder: folder.Source.ID, Grantee: grant.Grantee, Rights: grant.Rights, Withheld: share.NeverShared(d.job, folder)})
		}
	}
	return nil
}

// Put writes every document, to find those that cannot be, and to measure them.
func (d dryRun) Put(_ context.Context, mapped *sink.MappedItem) {
	defer mapped.Release()
	total, largest, err := measure(mapped.Documents())
	limit := d.limits.Of(d.job.Store())
	line := mapped.ReportItem(report.Migrated)
	switch {
	case err != nil:
		line = mapped.ReportItem(report.Failed, triage.Sort(err).Finding)
	case largest > zimbraclient.LargestAccepted(limit):
		line = mapped.ReportItem(report.Failed, oversize.With("%d bytes, the limit is %d", largest, limit))
	}
	line.Bytes = max(total, line.Bytes)
	d.job.Report.Item(line)
}

func measure(documents []stream.Content) (total, largest int64, err error) {
	defer triage.Contain(&err)
	for _, document := range documents {
		size, err := document.Measure()
		if err != nil {
			return 0, 0, err
		}
		total, largest = total+size, max(largest, size)
	}
	return total, largest, nil
}
