package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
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
	Path             string  `json:"report"` // of the page; empty if none was written
	Kept             string  `json:"kept"`   // the folder that keeps this run's files
}

// Report is a finished run, as report.json holds it.
type Report struct {
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	Run
	Findings   []SampledGroup         `json:"findings"`
	Failures   Listing[PlacedFinding] `json:"failures"`
	Conflicted Listing[PlacedFinding] `json:"conflicted"`
	Oversize   Listing[PlacedFinding] `json:"oversize"`
	Unresolved Listing[Address]       `json:"unresolved_addresses"`
	Mailboxes  []MailboxReport        `json:"mailboxes"`
	Properties []KindProperties       `json:"properties"`

	warnings, others Groups[Case] // Findings, in two parts
}

// SampledGroup is a Group of which report.json has a few samples.
type SampledGroup struct {
	finding.Rule
	Count int    `json:"count"` // of the items, folders or mailboxes concerned
	Cases []Case `json:"samples"`
}

// MailboxSummary is a mailbox in one line.
type MailboxSummary struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Into   string `json:"into,omitempty"`
	// FileStore is what config.Mailbox.Store gives for a file.
	FileStore string           `json:"file_store,omitempty"`
	State     State            `json:"state"`
	Stop      *finding.Finding `json:"stopped_by,omitempty"`
	Counts
}

func (m MailboxSummary) key() string { return storeKey(cmp.Or(m.FileStore, m.Source)) }

// Destination names an account, and the folder in it that a source goes into, if there is one.
func Destination(target, into string) string {
	if into == "" {
		return target
	}
	return target + " (" + into + ")"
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

// Finish ends the run. It returns the report even with an error, which is the ending's.
func (r *Recorder) Finish(ending Ending) (*Report, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := &Report{Version: r.options.Version, Started: r.started, Run: r.run(ending), Findings: []SampledGroup{}, Mailboxes: []MailboxReport{}}
	for _, m := range r.mailboxes {
		switch {
		case m.state == Running && report.State != Finished:
			m.state, m.changedAt = Interrupted, time.Now()
		case m.state == Stopped:
			report.StoppedMailboxes++
		}
		report.add(m.counts)
		report.Mailboxes = append(report.Mailboxes, m.report())
	}
	found := &r.findings
	found.groups.Sort()
	for _, group := range found.groups {
		report.Findings = append(report.Findings, SampledGroup(group))
	}
	report.warnings, report.others = Split(found.groups, found.isWarning)
	report.Failures = sortedByPlace(found.failures)
	report.Conflicted = sortedByPlace(found.conflicts)
	report.Oversize = sortedByPlace(found.oversize)
	report.Unresolved = found.sortedAddresses()
	report.Properties = r.properties.sorted()
	return report, ending.Err
}

func (r *Recorder) run(ending Ending) Run {
	run := Run{
		Mode: r.options.Mode, State: Finished, Failed: r.failed,
		Seconds:         time.Since(r.started).Round(time.Millisecond).Seconds(),
		EstimateSeconds: ending.Estimate.Round(time.Millisecond).Seconds(),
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
	summary := MailboxSummary{Source: m.row.Source, Target: m.row.Target, Into: strings.Join(m.row.Into, "/"), State: m.state, Stop: m.stop, Counts: m.counts}
	if m.row.File != "" {
		summary.FileStore = m.row.Store()
	}
	return summary
}

// report also counts the folders' findings, which until now could change.
func (m *Mailbox) report() MailboxReport {
	report := MailboxReport{
		MailboxSummary: m.summary(), Kinds: maps.Clone(m.kinds),
		Folders: make([]FolderReport, 0, len(m.folders)), Delegates: slices.Sorted(slices.Values(m.delegates)),
	}
	for _, f := range m.folders {
		if f.TargetPath == "" && f.counts.Items() == 0 {
			continue // only ever listed, such as an empty top folder
		}
		m.recorder.findings.add(m.place(f), f.Findings)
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
