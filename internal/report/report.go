package report

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/report/runs"
)

// Ending says how a run ended.
type Ending struct {
	Err         error // what stopped the whole run
	Interrupted bool
	// Estimate is how long the real run will take, or after a migration the
	// final pass. Zero means unknown.
	Estimate time.Duration
}

// Run is what the report and its summary both say.
type Run struct {
	Mode  Mode   `json:"mode"`
	State State  `json:"state"` // Finished, Stopped or Interrupted
	Error string `json:"error,omitempty"`
	Counts
	StoppedMailboxes int     `json:"stopped_mailboxes"`
	Seconds          float64 `json:"seconds"`
	EstimateSeconds  float64 `json:"estimate_seconds,omitempty"`
	Path             string  `json:"report"` // of the page; empty if it could not be written
	Kept             string  `json:"kept"`   // the folder that keeps this run's files
}

// Report is a finished run, as report.json holds it.
type Report struct {
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	Run
	Findings   []Group          `json:"findings"`
	Failures   Listing[Case]    `json:"failures"`
	Conflicted Listing[Case]    `json:"conflicted"`
	Oversize   Listing[Case]    `json:"oversize"`
	Unresolved Listing[Address] `json:"unresolved_addresses"`
	Mailboxes  []MailboxReport  `json:"mailboxes"`
	Properties []KindProperties `json:"properties"`
}

// MailboxSummary is a mailbox in one line.
type MailboxSummary struct {
	Source string           `json:"source"`
	Target string           `json:"target"`
	State  State            `json:"state"`
	Stop   *finding.Finding `json:"stopped_by,omitempty"`
	Counts
}

// MailboxReport is a mailbox in full.
type MailboxReport struct {
	MailboxSummary
	Kinds     map[finding.Kind]Volume `json:"kinds"` // of the moved items
	Folders   []FolderReport          `json:"folders"`
	Shares    []Share                 `json:"shares,omitempty"`
	Delegates []string                `json:"delegates,omitempty"`
}

// FolderReport is a folder's mapping and counts.
type FolderReport struct {
	Source  string   `json:"source"`
	Target  string   `json:"target"`
	Reasons []string `json:"reasons,omitempty"` // why the two differ
	Counts
}

// Finish ends the run and writes its files. It returns the report even with an
// error, which is the run's own, or else that of a file.
func (r *Recorder) Finish(ending Ending) (*Report, error) {
	report := r.build(ending)
	if r.lists == nil {
		return report, ending.Err
	}
	var errs []error
	if r.status != nil {
		errs = append(errs, r.status.finish(report.Run))
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.options.Mode {
	case DryRun:
		errs = append(errs, r.writeSizes())
	case Migrate:
		errs = append(errs, r.writeSheets(report))
	}
	if err := r.keep(report); err != nil {
		errs, report.Path = append(errs, err), ""
	}
	return report, cmp.Or(ending.Err, errors.Join(errs...))
}

// keep writes the run's own files, and makes them the newest.
func (r *Recorder) keep(report *Report) error {
	run, err := runs.New(r.options.Dir, r.started, string(r.options.Mode))
	if err != nil {
		r.lists.discard()
		return err
	}
	report.Kept = run.Dir
	if err := errors.Join(r.lists.commit(run), writePage(report, run.Path(pageFile)), atomicfile.WriteJSON(run.Path(jsonFile), report)); err != nil {
		return err
	}
	// A migration's failures are a list of work to do, which no other run does anything for.
	if _, err := ReadStatus(r.options.Dir); r.options.Mode != Migrate && err == nil {
		return run.Publish(pageFile, jsonFile)
	}
	return run.Publish(pageFile, jsonFile, failuresFile, subjectsFile)
}

func (r *Recorder) build(ending Ending) *Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := &Report{Version: r.options.Version, Started: r.started, Run: r.run(ending), Mailboxes: []MailboxReport{}}
	for _, m := range r.mailboxes {
		switch {
		case m.state == Running && report.State != Finished:
			m.enter(Interrupted)
		case m.state == Stopped:
			report.StoppedMailboxes++
		}
		report.add(m.counts)
		report.Mailboxes = append(report.Mailboxes, m.report())
	}
	report.Findings = r.tally.sortedGroups()
	report.Failures = sortedCases(r.tally.failures)
	report.Conflicted = sortedCases(r.tally.conflicts)
	report.Oversize = sortedCases(r.tally.oversize)
	report.Unresolved = r.tally.sortedAddresses()
	report.Properties = r.properties.sorted()
	return report
}

func (r *Recorder) run(ending Ending) Run {
	run := Run{
		Mode: r.options.Mode, State: Finished, Counts: Counts{Failed: r.failed},
		Seconds:         time.Since(r.started).Round(time.Millisecond).Seconds(),
		EstimateSeconds: ending.Estimate.Round(time.Millisecond).Seconds(),
		Path:            filepath.Join(r.options.Dir, pageFile),
	}
	if absolute, err := filepath.Abs(run.Path); err == nil {
		run.Path = absolute
	}
	switch {
	case ending.Interrupted:
		run.State = Interrupted
	case ending.Err != nil:
		run.State, run.Error = Stopped, ending.Err.Error()
	}
	return run
}

func (m *Mailbox) summary() MailboxSummary {
	return MailboxSummary{Source: m.source, Target: m.target, State: m.state, Stop: m.stop, Counts: m.counts}
}

// report also tallies the folders' findings, which until now could change.
func (m *Mailbox) report() MailboxReport {
	report := MailboxReport{
		MailboxSummary: m.summary(), Kinds: map[finding.Kind]Volume{},
		Folders: make([]FolderReport, 0, len(m.folders)), Delegates: slices.Sorted(slices.Values(m.delegates)),
	}
	for kind, volume := range m.kinds {
		report.Kinds[kind] = *volume
	}
	for _, f := range m.folders {
		if f.TargetPath == "" && f.counts.Items() == 0 {
			continue // only ever listed, such as an empty top folder
		}
		m.recorder.tally.add(m.place(f), 1, f.Findings)
		row := FolderReport{Source: f.SourcePath, Target: f.TargetPath, Counts: f.counts}
		for _, found := range f.Findings {
			row.Reasons = append(row.Reasons, reasonFor(found))
		}
		report.Folders = append(report.Folders, row)
	}
	for _, share := range m.shares {
		if f := m.byID[share.Folder]; f != nil {
			share.Folder = cmp.Or(f.TargetPath, f.SourcePath)
		}
		report.Shares = append(report.Shares, share)
	}
	slices.SortFunc(report.Shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(a.Folder, b.Folder), cmp.Compare(a.Grantee, b.Grantee))
	})
	return report
}

// reasonFor leaves out the summary, which beside the two names only says that they differ.
func reasonFor(rename finding.Finding) string {
	if rename.Detail == "" {
		return rename.Summary
	}
	return capital(rename.Detail) + "."
}

// Clean reports whether the run reached its end with no failure and no stopped
// mailbox. A conflict is no failure: the user's own change was kept.
func (r *Report) Clean() bool {
	return r.State == Finished && r.Failed == 0 && r.StoppedMailboxes == 0
}

// Summary is what --json prints.
type Summary struct {
	Run
	Clean     bool             `json:"clean"`
	Mailboxes []MailboxSummary `json:"mailboxes"`
}

// Summary gives the counts alone.
func (r *Report) Summary() Summary {
	summary := Summary{Run: r.Run, Clean: r.Clean(), Mailboxes: []MailboxSummary{}}
	for _, m := range r.Mailboxes {
		summary.Mailboxes = append(summary.Mailboxes, m.MailboxSummary)
	}
	return summary
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
