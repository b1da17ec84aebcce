package check

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/swapclient"
)

const (
	pageWidth = 96
	// These keep a problem short, however many mailboxes have it.
	mostCases = 5
	mostNames = 12
)

// WriteText prints the result for a person.
func (r *Result) WriteText(w io.Writer) {
	r.writeAccounts(w) // first, so that a long list does not push the rest off the screen
	r.writeServer(w, "Exchange4Linux", r.Source, sourceServer)
	r.writeServer(w, "Zimbra", r.Target, targetServer)
	r.writeAssumptions(w)
	r.writeDialect(w)
	toMend := slices.DeleteFunc(slices.Clone(r.Problems), func(p Problem) bool { return !p.needsMending() })
	writeProblems(w, "Worth knowing", slices.DeleteFunc(slices.Clone(r.Problems), Problem.needsMending))
	writeProblems(w, "To mend, root cause first", toMend)
	if r.Commands != "" {
		fmt.Fprintf(w, "Commands for Zimbra: %s\n", human.Safe(r.Commands))
		wrap(w, "  ", "Read the file, copy it to the Zimbra server, and run `zmprov -f "+commandsFile+"` there as the user zimbra.")
		if r.Passwords != "" {
			fmt.Fprintf(w, "  The new accounts' passwords are kept in %s.\n", human.Safe(r.Passwords))
		}
		fmt.Fprintln(w)
	}
	if r.Ready {
		fmt.Fprintf(w, "Ready: %s checked.\n", human.Plural(r.Mailboxes, "mailbox"))
	} else {
		fmt.Fprintf(w, "Not ready: %s to mend. Then check again.\n", human.Plural(len(toMend), "problem"))
	}
}

func (r *Result) writeServer(w io.Writer, name string, server Server, which string) {
	version, _, _ := strings.Cut(server.Version, " ")
	fmt.Fprintln(w, human.Safe(strings.TrimSpace(name+" "+human.Clip(version, 40))+" at "+server.Address))
	for _, probe := range r.Probes {
		if probe.Server == which {
			fmt.Fprintln(w, " ", probe)
		}
	}
	fmt.Fprintln(w)
}

func (r *Result) writeAccounts(w io.Writer) {
	if len(r.Accounts) == 0 {
		return
	}
	width, servers := 0, map[string]bool{}
	for _, a := range r.Accounts {
		width = max(width, utf8.RuneCountInString(a.Source))
		if a.Server != "" {
			servers[a.Server] = true
		}
	}
	fmt.Fprintln(w, "Mailboxes")
	for _, a := range r.Accounts {
		line := fmt.Sprintf("  %-*s -> %s", width, a.Source, a.Target)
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

// String gives the probe as a row of a table.
func (p Probe) String() string {
	const name = "%-16s "
	switch p.Status {
	case NothingToTry, Blocked:
		return fmt.Sprintf(name+"%s", p.Name, p.Status)
	case Fail:
		return fmt.Sprintf(name+"FAIL  %3d%%  %d of %d", p.Name, *p.Mark, p.Passed, p.Tried)
	}
	line := fmt.Sprintf(name+"%s  %3d%%  %d of %d", p.Name, p.Status, *p.Mark, p.Passed, p.Tried)
	if *p.Mark < 100 {
		line += ", held down by " + p.DependsOn
	}
	return line
}

func (r *Result) writeAssumptions(w io.Writer) {
	if !slices.ContainsFunc(r.Assumptions, func(a swapclient.Assumption) bool { return a.Verdict != swapclient.NotShown }) {
		return
	}
	fmt.Fprintln(w, "Assumptions about SWAP")
	for _, a := range r.Assumptions {
		verdict := string(a.Verdict)
		if a.Verdict == swapclient.Contradicted {
			verdict = strings.ToUpper(verdict)
		}
		fmt.Fprintf(w, "  %-4s %-13s %s\n", a.ID, verdict, a.Claim)
	}
	fmt.Fprintln(w)
}

func writeProblems(w io.Writer, heading string, problems []Problem) {
	if len(problems) > 0 {
		fmt.Fprintln(w, heading)
	}
	for i, problem := range problems {
		title := problem.Summary
		if problem.Probe != "" {
			title = problem.Probe + ": " + title
		}
		wrap(w, fmt.Sprintf("%3d. ", i+1), title)
		lines := describe(problem.Cases)
		for _, line := range lines[:min(len(lines), mostCases)] {
			wrap(w, "     - ", line)
		}
		if len(lines) > mostCases {
			fmt.Fprintf(w, "     - and %s more, which --json names\n", human.Count(len(lines)-mostCases))
		}
		wrap(w, "     Remedy: ", problem.Remedy)
		fmt.Fprintln(w)
	}
}

// describe gives a line for each distinct detail, with the places that have it.
func describe(cases []Case) (lines []string) {
	var details []string
	places := map[string][]string{}
	for _, c := range cases {
		if _, seen := places[c.Detail]; !seen {
			details = append(details, c.Detail)
		}
		places[c.Detail] = append(places[c.Detail], strings.TrimSpace(c.Mailbox+" "+c.Object))
	}
	for _, detail := range details {
		names := slices.DeleteFunc(places[detail], func(name string) bool { return name == "" })
		line := human.List(names, mostNames)
		if line != "" && detail != "" {
			line += ": "
		}
		if line += human.Clip(detail, 600); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// wrap prints a paragraph that hangs from its lead.
func wrap(w io.Writer, lead, text string) {
	line := lead
	for i, word := range strings.Fields(human.Safe(text)) {
		if i > 0 && utf8.RuneCountInString(line+word) > pageWidth {
			fmt.Fprintln(w, strings.TrimRight(line, " "))
			line = strings.Repeat(" ", len(lead))
		}
		line += word + " "
	}
	fmt.Fprintln(w, strings.TrimRight(line, " "))
}
