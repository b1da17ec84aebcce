package verify

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/report"
)

type (
	Group  = report.Group[report.Case]
	Groups = report.Groups[report.Case]
)

// Result is a finished verification, as verify.json holds it.
type Result struct {
	Version string       `json:"version"`
	Started time.Time    `json:"started"`
	Clean   bool         `json:"clean"`
	Deep    bool         `json:"deep"`
	State   report.State `json:"state"`
	Error   string       `json:"error,omitempty"`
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
	Scope
	Differences Groups `json:"differences"`
	// Failures are what could not be read, on either side.
	Failures Groups `json:"failures"`
	// Accepted are the differences and failures that --accept has named.
	Accepted Groups `json:"accepted"`
	// Remarks are no differences.
	Remarks   Groups                `json:"remarks"`
	Skips     []report.SampledGroup `json:"skips"`
	Mailboxes []MailboxResult       `json:"mailboxes"`
}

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
	ZimbraPath string `json:"target"`
	Counts
}

// result joins the comparison with the pipeline's account of what it skipped or could not read.
func (v *verifier) result(fromSource *report.Report, run *pipeline.Pipeline) *Result {
	r := &Result{
		Version: fromSource.Version, Started: fromSource.Started, Scope: scopeOf(run), Skips: []report.SampledGroup{},
		Deep: v.Deep, State: fromSource.State, Error: fromSource.Error, Seconds: fromSource.Seconds,
		StoppedMailboxes: fromSource.StoppedMailboxes, OtherMailboxes: len(run.Config.Mailboxes) - len(fromSource.Mailboxes),
		UnlistedStores: len(run.LeftOut),
	}
	for _, read := range fromSource.Mailboxes {
		mailbox := v.mailboxResult(read)
		r.add(mailbox.Counts)
		r.Mailboxes = append(r.Mailboxes, mailbox)
	}
	for _, store := range run.LeftOut {
		v.addCase(report.Place{}, storeLeftOut.With("%s", store.Detail))
	}
	saidAlready := slices.ContainsFunc(v.cases, func(group Group) bool { return group.Rule == nothingCompared })
	if fromSource.Clean() && r.Source == r.Skipped && !saidAlready {
		v.addCase(report.Place{}, nothingCompared.With("items left behind by rule: %d", r.Skipped))
	}
	var failures Groups
	for _, failure := range fromSource.Failures.Entries {
		failures.Of(failure.Finding.Rule).Add(report.Case{Place: failure.Place, Detail: failure.Finding.Detail}, 1, maxCases)
	}
	for _, group := range fromSource.Findings {
		switch {
		case group.Severity == finding.Failed:
			failures.Of(group.Rule).Count = group.Count
		case group.Severity == finding.Skipped && group.Code != storeLeftOut.Code:
			r.Skips = append(r.Skips, group)
		}
	}
	var differences, acceptedFailures Groups
	differences, r.Remarks = report.Split(sorted(v.cases), func(group Group) bool { return group.Severity == finding.Failed })
	r.Accepted, r.Differences = report.Split(differences, v.accepts)
	acceptedFailures, r.Failures = report.Split(sorted(failures), v.accepts)
	r.Accepted = append(r.Accepted, acceptedFailures...)
	r.Clean = r.State == report.Finished && r.StoppedMailboxes+len(r.Differences)+len(r.Failures) == 0 && total(acceptedFailures) >= fromSource.Failed
	return r
}

// sorted gives an order that does not depend on which worker came first.
func sorted(groups Groups) Groups {
	groups.Sort()
	for _, group := range groups {
		slices.SortFunc(group.Cases, func(a, b report.Case) int { return cmp.Or(a.Compare(b.Place), cmp.Compare(a.Detail, b.Detail)) })
	}
	return groups
}

func (v *verifier) mailboxResult(read report.MailboxReport) MailboxResult {
	result := MailboxResult{Store: read.Source, Account: read.Target, State: read.State, Stop: read.Stop, Folders: []FolderResult{}}
	byPath := map[string]Counts{}
	for folder, counts := range v.countsOf(read.Source).byFolder {
		byPath[folder.Path().String()] = counts
	}
	for _, folder := range read.Folders {
		counts := byPath[folder.Target]
		counts.Source, counts.Skipped, counts.Unreadable = folder.Items(), folder.Skipped, folder.Failed
		result.add(counts)
		result.Folders = append(result.Folders, FolderResult{folder.Source, folder.Target, counts})
	}
	return result
}

// Scope says what a verification has covered.
type Scope struct {
	SourceServer string `json:"source_server"`
	// SourceFiles counts the mailboxes that are files.
	SourceFiles  int    `json:"source_files,omitempty"`
	ZimbraServer string `json:"target_server"`
	// Filters are all the settings that leave something out.
	Filters []Filter `json:"filters"`
}

// Sources names the server and counts the files, as far as there are any.
func (s Scope) Sources() string {
	var sources []string
	if s.SourceServer != "" {
		sources = append(sources, "Exchange4Linux "+s.SourceServer)
	}
	if s.SourceFiles > 0 {
		sources = append(sources, human.Plural(s.SourceFiles, "Outlook file"))
	}
	return strings.Join(sources, " and ")
}

// Filter is one setting with its values.
type Filter struct {
	Setting string   `json:"setting"`
	Values  []string `json:"values"`
}

func scopeOf(run *pipeline.Pipeline) Scope {
	cfg := run.Config
	scope := Scope{SourceServer: run.Source.Address(), Filters: []Filter{}}
	scope.SourceFiles = len(run.Mailboxes) - len(config.OnServer(run.Mailboxes))
	if address, err := url.Parse(cfg.Target.URL); err == nil {
		scope.ZimbraServer = address.Host
	}
	add := func(setting string, values ...string) {
		if len(values) > 0 {
			scope.Filters = append(scope.Filters, Filter{setting, values})
		}
	}
	add("--mailbox", run.Only...)
	add("exclude", cfg.Exclude...)
	add("filter.folders", cfg.Filter.Folders...)
	add("filter.exclude_folders", cfg.Filter.ExcludeFolders...)
	add("folder filters that match nothing", cfg.Filter.Unmatched()...)
	add("filter.kinds", kindNames(cfg.Filter.Kinds)...)
	if since := cfg.Filter.Since; !since.IsZero() {
		add("filter.since", "mail from "+since.Format(time.RFC3339))
	}
	if until := cfg.Filter.Until; !until.IsZero() {
		add("filter.until", "mail before "+until.Format(time.RFC3339))
	}
	for _, row := range run.Mailboxes {
		add("kinds of "+row.Source, kindNames(row.Kinds)...)
	}
	return scope
}

func kindNames(kinds []finding.Kind) (names []string) {
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return names
}
