package check

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/report"
)

// Result is what a check has found.
type Result struct {
	probe.Result
	Target   probe.Server `json:"target"`
	Accounts []Account    `json:"accounts"`
	// Commands is the file for `zmprov -f`, if there is one.
	Commands string `json:"commands,omitempty"`
	// Passwords is the file with those of the accounts that Commands creates.
	Passwords string `json:"passwords,omitempty"`
}

// Account is where a source goes.
type Account struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Into   string `json:"into,omitempty"`
	// AliasOf is the account's own address, where Target is only an alias.
	AliasOf string `json:"alias_of,omitempty"`
	// Server is the address that serves the account.
	Server string `json:"server,omitempty"`
}

// mostNames keeps a problem short, however many mailboxes have it.
const mostNames = 12

// WriteText prints the result for a person.
func (r *Result) WriteText(w io.Writer) {
	r.writeAccounts(w) // first, so that a long list does not push the rest off the screen
	if r.Source.Address != "" {
		r.writeServer(w, "Exchange4Linux", r.Source, probe.SourceServer)
	}
	if len(r.Files) > 0 {
		fmt.Fprintln(w, "Files")
		for _, file := range r.Files {
			human.Linef(w, "  %s", file.String())
		}
		r.writeProbes(w, probe.FileServer)
	}
	r.writeServer(w, "Zimbra", r.Target, zimbraServer)
	r.WriteAssumptions(w)
	r.WriteDialect(w)
	toMend, others := report.Split(r.Problems, probe.Problem.NeedsMending)
	writeProblems(w, "Worth knowing", others)
	writeProblems(w, "To mend, root cause first", toMend)
	if r.Commands != "" {
		human.Linef(w, "Commands for Zimbra: %s", r.Commands)
		human.Linef(w, "  Read the file, copy it to the Zimbra server, and run `zmprov -f %s` there as the user zimbra.", commandsFile)
		if r.Passwords != "" {
			human.Linef(w, "  The new accounts' passwords are kept in %s.", r.Passwords)
		}
		fmt.Fprintln(w)
	}
	if r.Ready {
		fmt.Fprintf(w, "Ready: %s checked.\n", human.Plural(r.Mailboxes, "mailbox"))
	} else {
		fmt.Fprintf(w, "Not ready: %s to mend. Then check again.\n", human.Plural(len(toMend), "problem"))
	}
}

func (r *Result) writeServer(w io.Writer, name string, server probe.Server, which string) {
	version, _, _ := strings.Cut(server.Version, " ")
	fmt.Fprintln(w, human.Safe(strings.TrimSpace(name+" "+human.Clip(version, 40))+" at "+server.Address))
	r.writeProbes(w, which)
}

func (r *Result) writeProbes(w io.Writer, which string) {
	for _, step := range r.Probes {
		if step.Server == which {
			fmt.Fprintln(w, " ", step)
		}
	}
	fmt.Fprintln(w)
}

func (r *Result) writeAccounts(w io.Writer) {
	if len(r.Accounts) == 0 {
		return
	}
	width := 0
	servers := map[string]bool{}
	for _, a := range r.Accounts {
		width = max(width, utf8.RuneCountInString(a.Source))
		if a.Server != "" {
			servers[a.Server] = true
		}
	}
	fmt.Fprintln(w, "Mailboxes")
	for _, a := range r.Accounts {
		line := fmt.Sprintf("  %-*s -> %s", width, a.Source, report.Destination(a.Target, a.Into))
		if a.AliasOf != "" {
			line += ", an alias of " + a.AliasOf
		}
		if len(servers) > 1 && a.Server != "" {
			line += ", on " + a.Server
		}
		fmt.Fprintln(w, human.Safe(line))
	}
	fmt.Fprintln(w)
}

func writeProblems(w io.Writer, heading string, problems []probe.Problem) {
	if len(problems) == 0 {
		return
	}
	fmt.Fprintln(w, heading)
	for i, problem := range problems {
		cases := mergeByDetail(problem.Cases)
		label := fmt.Sprintf("%d. %s", i+1, cmp.Or(problem.Probe, problem.Code))
		report.Group[probe.Case]{Rule: problem.Rule, Count: len(cases), Cases: cases}.Print(w, label)
	}
	fmt.Fprintln(w)
}

// mergeByDetail gives one case for each distinct detail, which names all the places that have it.
func mergeByDetail(cases []probe.Case) (merged []probe.Case) {
	places := map[string][]string{}
	for _, c := range cases {
		if _, seen := places[c.Detail]; !seen {
			places[c.Detail] = nil
			merged = append(merged, probe.Case{Detail: c.Detail})
		}
		if place := c.Place(); place != "" {
			places[c.Detail] = append(places[c.Detail], place)
		}
	}
	for i, c := range merged {
		merged[i].Mailbox = human.List(places[c.Detail], mostNames)
	}
	return merged
}
