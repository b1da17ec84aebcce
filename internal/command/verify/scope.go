package verify

import (
	"net/url"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/pipeline"
)

// Scope says what a verification has covered.
type Scope struct {
	SourceServer string `json:"source_server"`
	ZimbraServer string `json:"target_server"`
	// Filters are all the settings that leave something out.
	Filters []Filter `json:"filters"`
}

// Filter is one setting with its values.
type Filter struct {
	Setting string   `json:"setting"`
	Values  []string `json:"values"`
}

func scopeOf(run *pipeline.Pipeline) Scope {
	cfg := run.Config
	scope := Scope{SourceServer: run.Source.Address(), Filters: []Filter{}}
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
