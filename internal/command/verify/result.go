package verify

import (
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/report"
)

// Summary is the verdict with its counts.
type Summary struct {
	Clean bool         `json:"clean"`
	Deep  bool         `json:"deep"`
	State report.State `json:"state"`
	Error string       `json:"error,omitempty"`
	Counts
	StoppedMailboxes int `json:"stopped_mailboxes"`
	// OtherMailboxes are in the list, but were not asked for.
	OtherMailboxes int `json:"other_mailboxes"`
	// UnlistedStores are on the source, but neither in the list nor excluded.
	UnlistedStores int     `json:"unlisted_stores"`
	Seconds        float64 `json:"seconds"`
	Path           string  `json:"report"`
	// Kept is the folder that keeps this run's files.
	Kept string `json:"kept"`
}

// Result is a finished verification, as verify.json holds it.
type Result struct {
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	Summary
	Scope
	Differences []Group `json:"differences"`
	// Failures are what could not be read, on either side.
	Failures []Group `json:"failures"`
	// Accepted are the differences and failures that --accept has named.
	Accepted []Group `json:"accepted"`
	// Remarks are no differences.
	Remarks   []Group               `json:"remarks"`
	Skips     []report.SampledGroup `json:"skips"`
	Mailboxes []MailboxResult       `json:"mailboxes"`
}

// MailboxResult is one mailbox.
type MailboxResult struct {
	Store   string           `json:"source"`
	Account string           `json:"target"`
	State   report.State     `json:"state"`
	Stop    *finding.Finding `json:"stopped_by,omitempty"`
	Counts
	Folders []FolderResult `json:"folders"`
}

// FolderResult is one source folder.
type FolderResult struct {
	SourcePath string `json:"source"`
	TargetPath string `json:"target"`
	Counts
}

// result joins the comparison with the pipeline's account of what it skipped or could not read.
func (v *verifier) result(reading *report.Report, pipeline *pipeline.Pipeline) *Result {
	r := &Result{Version: reading.Version, Started: reading.Started, Scope: scopeOf(pipeline), Skips: []report.SampledGroup{}, Summary: Summary{
		Deep: v.Deep, State: reading.State, Error: reading.Error, Seconds: reading.Seconds,
		StoppedMailboxes: reading.StoppedMailboxes, OtherMailboxes: len(pipeline.Config.Mailboxes) - len(reading.Mailboxes),
		UnlistedStores: len(pipeline.LeftOut),
	}}
	for _, read := range reading.Mailboxes {
		mailbox := v.mailboxResult(read)
		r.add(mailbox.Counts)
		r.Mailboxes = append(r.Mailboxes, mailbox)
	}
	for _, store := range pipeline.LeftOut {
		v.cases.add(report.Place{}, storeLeftOut.With("%s", store.Detail))
	}
	if reading.Clean() && r.Source == r.Skipped && !v.cases.has(nothingCompared) {
		v.cases.add(report.Place{}, nothingCompared.With("items left behind by rule: %d", r.Skipped))
	}
	var failures casebook
	for _, failure := range reading.Failures.Entries {
		failures.add(failure.Place, failure.Finding)
	}
	for _, group := range reading.Findings {
		switch {
		case group.Severity == finding.Failed:
			failures.groupOf(group.Rule).Count = group.Count
		case group.Severity == finding.Skipped && group.Code != storeLeftOut.Code:
			r.Skips = append(r.Skips, group)
		}
	}
	isFault := func(severity finding.Severity) bool { return severity == finding.Failed }
	r.Differences, r.Failures = v.cases.sorted(isFault), failures.sorted(isFault)
	r.Remarks = v.cases.sorted(func(severity finding.Severity) bool { return !isFault(severity) })
	r.Accepted, r.Differences = splitAccepted(r.Differences, v.Accept)
	unread, unaccepted := splitAccepted(r.Failures, v.Accept)
	r.Accepted, r.Failures = append(r.Accepted, unread...), unaccepted
	r.Clean = r.State == report.Finished && r.StoppedMailboxes+len(r.Differences)+len(r.Failures) == 0 && total(unread) >= reading.Failed
	return r
}

func (v *verifier) mailboxResult(read report.MailboxReport) MailboxResult {
	result := MailboxResult{Store: read.Source, Account: read.Target, State: read.State, Stop: read.Stop, Folders: []FolderResult{}}
	tally, byTarget := v.tallyOf(read.Source), map[string]Counts{}
	for folder, counts := range tally.folders {
		byTarget[folder.Path().String()] = *counts
	}
	for _, folder := range read.Folders {
		counts := byTarget[folder.Target]
		counts.Source, counts.Skipped, counts.Unreadable = folder.Items(), folder.Skipped, folder.Failed
		result.add(counts)
		result.Folders = append(result.Folders, FolderResult{folder.Source, folder.Target, counts})
	}
	return result
}
