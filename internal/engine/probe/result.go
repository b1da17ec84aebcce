package probe

import (
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/swapclient"
	"e4l2zimbra/swapclient/dialect"
)

// Result is what the probes have found.
type Result struct {
	Ready     bool   `json:"ready"`
	Mailboxes int    `json:"mailboxes"`
	Source    Server `json:"source"`
	Files     []File `json:"files,omitempty"`
	Probes    []Step `json:"probes"`
	// Problems come in the order of the probes.
	Problems    []Problem               `json:"problems"`
	Assumptions []swapclient.Assumption `json:"assumptions"`
	Dialect     []dialect.Part          `json:"dialect,omitempty"`
	// Operations tells how each operation was placed in the WSDL.
	Operations []string `json:"operations,omitempty"`
}

// Server is what is known of one.
type Server struct {
	Address string `json:"address"`
	Version string `json:"version,omitempty"`
}

// Status is how a probe went.
type Status string

// The statuses.
const (
	Pass         Status = "pass"
	Fail         Status = "fail"
	Blocked      Status = "blocked" // by the failure of what it depends on
	NothingToTry Status = "nothing to try"
)

// Step is all the tries of one probe.
type Step struct {
	Server    string `json:"server"` // "source" or "target"
	Name      string `json:"name"`
	DependsOn string `json:"depends_on,omitempty"`
	Status    Status `json:"status"`
	Passed    int    `json:"passed"`
	Tried     int    `json:"tried"`
	// Mark is the percentage passed, but never above the mark of DependsOn. It is
	// nil where there was nothing to try.
	Mark *int `json:"mark"`
	// Remedies replace those of a migration, by code, where a first contact calls for another.
	Remedies map[string]string `json:"-"`
}

// Problem is one rule with every case of it.
type Problem struct {
	report.Group[Case]
	Probe string `json:"probe,omitempty"` // the one that it failed
}

// Case is one occurrence of a problem.
type Case struct {
	Mailbox string `json:"mailbox,omitempty"`
	Object  string `json:"object,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// Place names the mailbox and the object.
func (c Case) Place() string { return strings.TrimSpace(c.Mailbox + " " + c.Object) }

func (c Case) String() string { return report.Case{Mailbox: c.Place(), Detail: c.Detail}.String() }

// NeedsMending reports whether the problem stands in the way of a migration.
func (p Problem) NeedsMending() bool { return p.Severity == finding.Failed }
