package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
)

// maxPrinted bounds each list of the closing summary.
const maxPrinted = 5

// printer writes lines whose arguments cannot carry a terminal escape.
type printer struct{ io.Writer }

func (p printer) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = human.Safe(human.Clip(text, 600))
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// WriteSummary prints the closing summary.
func (r *Report) WriteSummary(w io.Writer) {
	p, verdict := printer{w}, r.verdict()
	p.line("%s: %s", wordings[r.Mode].Title, strings.ToLower(verdict.Headline[:1])+verdict.Headline[1:])
	p.line("")
	for _, f := range r.figures() {
		p.line("%11s  %s", human.Count(f.Count), f.Label)
	}
	p.line("%11s  from %s in %s", human.Bytes(r.Bytes), human.Plural(len(r.Mailboxes), "mailbox"), human.Duration(seconds(r.Seconds)))
	p.groups(r.stops(), func(g Group) string { return human.Plural(g.Count, "mailbox") + " stopped" })
	p.groups(r.groups(finding.Failed), func(g Group) string { return human.Count(g.Count) + " " + wordings[r.Mode].Failed })
	p.groups(r.warnings(), func(Group) string { return "Warning" })
	p.line("")
	p.line("%s", verdict.Advice)
	if estimate := r.estimate(); estimate != "" {
		p.line("%s", estimate)
	}
	if r.Path == "" {
		return
	}
	if r.Failed+r.StoppedMailboxes > 0 {
		p.line("Failures: %s", filepath.Join(r.Kept, failuresFile))
	}
	p.line("Kept in: %s", r.Kept)
	p.line("Report: %s", r.Path)
}

// groups prints each cause once, with its first cases and its remedy.
func (p printer) groups(all []Group, heading func(Group) string) {
	groups := firstOf(all, maxPrinted)
	for _, g := range groups.Entries {
		p.line("")
		p.line("%s: %s", heading(g), g.Summary)
		samples := firstOf(g.Samples, maxPrinted).Entries
		for _, sample := range samples {
			if text := sample.String(); text != "" {
				p.line("  %s", text)
			}
		}
		if more := g.Count - len(samples); more > 0 && len(samples) == maxPrinted {
			p.line("  and %s more", human.Count(more))
		}
		p.line("  Remedy: %s", g.Remedy)
	}
	if groups.LeftOff > 0 {
		p.line("\nThe report gives %s more.", human.Plural(groups.LeftOff, "cause"))
	}
}

// String reads as mailbox, folder, item, detail.
func (s Sample) String() string {
	parts := []string{s.Mailbox, s.Folder}
	if s.Object != "" {
		parts = append(parts, "item "+s.Object)
	}
	place := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	if place == "" || s.Detail == "" {
		return place + s.Detail
	}
	return place + ": " + s.Detail
}
