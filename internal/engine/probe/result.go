package probe

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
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

type Server struct {
	Address string `json:"address"`
	Version string `json:"version,omitempty"`
}

// Status is how a probe went.
type Status string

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

// String gives the probe as a row of a table.
func (p Step) String() string {
	const name = "%-16s "
	switch p.Status {
	case NothingToTry, Blocked:
		return fmt.Sprintf(name+"%s", p.Name, p.Status)
	case Fail:
		return fmt.Sprintf(name+"FAIL  %3d%%  %d of %d", p.Name, *p.Mark, p.Passed, p.Tried)
	}
	line := fmt.Sprintf(name+"%s  %3d%%  %d of %d", p.Name, p.Status, *p.Mark, p.Passed, p.Tried)
	if *p.Mark < 100 {
		line += ", depends on " + p.DependsOn
	}
	return line
}

// String gives what the file holds, for a person.
func (f File) String() string {
	if f.Format == "" {
		return f.Source + ": refused"
	}
	return fmt.Sprintf("%s: %s format, %s, %s", f.Source, f.Format, human.Plural(f.Folders, "folder"), human.Plural(f.Items, "item"))
}

// WriteAssumptions prints what the server has shown of them, if anything.
func (r *Result) WriteAssumptions(w io.Writer) {
	if !slices.ContainsFunc(r.Assumptions, func(a swapclient.Assumption) bool { return a.Verdict != swapclient.NotShown }) {
		return
	}
	fmt.Fprintln(w, "Assumptions about SWAP")
	for _, a := range r.Assumptions {
		verdict := string(a.Verdict)
		if a.Verdict == swapclient.Contradicted {
			verdict = strings.ToUpper(verdict)
		}
		fmt.Fprintf(w, "  %-13s %s\n", verdict, a.Claim)
	}
	fmt.Fprintln(w)
}

// WriteDialect prints lines for the configuration. What the server has not shown
// is left out, since a setting that is given is never learnt.
func (r *Result) WriteDialect(w io.Writer) {
	if len(r.Dialect) == 0 {
		return
	}
	fmt.Fprintln(w, "The server's dialect is kept in the state folder. To change it, paste this under source:")
	fmt.Fprintln(w, "  dialect:")
	open := 0
	for _, part := range r.Dialect {
		line := part.Name + ": " + quoted(part.Value)
		switch part.Origin {
		case dialect.NotShown:
			open++
		case dialect.Configured:
			fmt.Fprintf(w, "    %-28s # as configured\n", line)
		default:
			fmt.Fprintf(w, "    %-28s # %s\n", line, human.Safe(part.Evidence))
		}
	}
	fmt.Fprintf(w, "    # %s not shown yet; docs/internals/swap.md lists them all\n\n", human.Plural(open, "setting"))
}

var plainValue = regexp.MustCompile(`^\w[\w.-]*$`)

// quoted gives a value as YAML. The configuration reads each scalar as it is typed.
func quoted(value string) string {
	if plainValue.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(human.Safe(value), "'", "''") + "'"
}
