package report

import (
	"io"
	"path/filepath"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
)

// WriteSummary prints the closing summary.
func (r *Report) WriteSummary(w io.Writer) {
	words, verdict := wordings[r.Mode], r.verdict()
	human.Linef(w, "%s: %s\n", words.Title, strings.ToLower(verdict.Headline[:1])+verdict.Headline[1:])
	for _, f := range r.figures() {
		human.Linef(w, "%11s  %s", human.Count(f.Count), f.Label)
	}
	human.Linef(w, "%11s  from %s in %s", human.Bytes(r.Bytes), human.Plural(len(r.Mailboxes), "mailbox"), human.Duration(seconds(r.Seconds)))
	printFirst(w, r.stops(), func(g Group[Case]) string { return human.Plural(g.Count, "mailbox") + " stopped" })
	printFirst(w, r.withSeverity(finding.Failed), func(g Group[Case]) string { return human.Count(g.Count) + " " + words.Failed })
	printFirst(w, r.warnings, func(Group[Case]) string { return "Warning" })
	human.Linef(w, "\n%s", verdict.Advice)
	if estimate := r.estimate(); estimate != "" {
		human.Linef(w, "%s", estimate)
	}
	if r.Path == "" {
		return
	}
	if r.Failed+r.StoppedMailboxes > 0 {
		human.Linef(w, "Failures: %s", filepath.Join(r.Kept, failuresFile))
	}
	human.Linef(w, "Kept in: %s\nReport: %s", r.Kept, r.Path)
}

func printFirst(w io.Writer, groups Groups[Case], label func(Group[Case]) string) {
	groups[:min(len(groups), maxPrinted)].Print(w, label)
	if more := len(groups) - maxPrinted; more > 0 {
		human.Linef(w, "\nThe report gives %s more.", human.Plural(more, "cause"))
	}
}

// stops groups the stopped mailboxes by cause, and names them all.
func (r *Report) stops() (groups Groups[Case]) {
	for _, m := range r.Mailboxes {
		if m.Stop != nil {
			groups.Of(m.Stop.Rule).Add(Case{Place{Mailbox: m.Source}, m.Stop.Detail}, 1, len(r.Mailboxes))
		}
	}
	return groups
}

// withSeverity gives the findings of one severity, apart from the warnings.
func (r *Report) withSeverity(severity finding.Severity) Groups[Case] {
	groups, _ := r.others.Split(func(g Group[Case]) bool { return g.Severity == severity })
	return groups
}
