package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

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
	human.Linef(w, "%11s  from %s in %s", human.Bytes(r.Bytes), human.Plural(len(r.Mailboxes), "mailbox"), human.Seconds(r.Seconds))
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
	groups, _ := Split(r.others, func(g Group[Case]) bool { return g.Severity == severity })
	return groups
}

// wording is what differs between the modes.
type wording struct {
	Title string
	// These follow a number of items.
	Moved, Whole, Changed, Skipped, Failed string
	// These head the findings.
	Failures, Changes, Skips string
	Estimate                 string
	Retry                    string
}

var wordings = map[Mode]wording{
	Migrate: {
		Title: "Migration", Moved: "migrated", Whole: "moved whole", Changed: "moved with a change", Skipped: "skipped by rule", Failed: "failed",
		Failures: "What failed", Changes: "What changed", Skips: "What stayed behind",
		Estimate: "The final pass should take",
		Retry:    "Mend the causes and run the same command again: it retries what failed and doubles nothing.",
	},
	DryRun: {
		Title: "Dry run", Moved: "will move", Whole: "will move whole", Changed: "will move with a change", Skipped: "will be skipped by rule", Failed: "will fail",
		Failures: "What will fail", Changes: "What will change", Skips: "What will stay behind",
		Estimate: "The migration should take",
		Retry:    "Mend the causes first. An item that fails stays behind, and holds up no other.",
	},
	Export: {
		Title: "Export", Moved: "exported", Whole: "exported whole", Changed: "exported with a change", Skipped: "skipped by rule", Failed: "failed",
		Failures: "What failed", Changes: "What changed", Skips: "What stayed behind",
		Retry: "Mend the causes and run the same command again.",
	},
}

// verdict is a run in two sentences.
type verdict struct {
	Tone     string // good, warn or bad
	Headline string
	Advice   string
}

func (r *Report) verdict() verdict {
	const notAsked = "Zimbra was not asked: `e4l2zimbra check` compares these sizes with its quotas and limits."
	headline := capital(r.countsText()) + "."
	tone := "good"
	if len(r.warnings) > 0 {
		tone = "warn"
	}
	switch {
	case r.State == Interrupted:
		return verdict{"warn", "Interrupted, with " + r.countsText() + ".", "Run the same command again. Nothing is lost or doubled."}
	case r.State == Stopped:
		return verdict{"bad", "Stopped early, with " + r.countsText() + ".", r.Error}
	case !r.Clean():
		return verdict{"bad", headline, wordings[r.Mode].Retry}
	case r.Conflicts > 0:
		return verdict{"warn", headline, "Nothing failed. Where both sides had changed an item, the user's version in Zimbra was kept."}
	case r.Items() == 0:
		return verdict{"warn", "No item was found.", "If the mailboxes are not empty, check the filters, and that `e4l2zimbra inspect STORE` shows their folders."}
	case r.Mode == DryRun:
		return verdict{tone, headline, "Nothing is expected to fail. " + notAsked}
	}
	return verdict{tone, headline, "Nothing failed."}
}

func (r *Report) countsText() string {
	words := wordings[r.Mode]
	parts := []string{human.Plural(r.Migrated, "item") + " " + words.Moved}
	if r.Migrated == 0 && r.AlreadyMigrated > 0 {
		parts[0] = "no new items"
	}
	if r.Existing > 0 {
		parts = append(parts, human.Count(r.Existing)+" in Zimbra from elsewhere")
	}
	if r.Updated > 0 {
		parts = append(parts, human.Count(r.Updated)+" updated")
	}
	if r.Conflicts > 0 {
		parts = append(parts, human.Plural(r.Conflicts, "conflict"))
	}
	if r.Failed > 0 {
		parts = append(parts, human.Count(r.Failed)+" "+words.Failed)
	}
	if r.StoppedMailboxes > 0 {
		parts = append(parts, human.Plural(r.StoppedMailboxes, "mailbox")+" stopped")
	}
	if len(r.warnings) > 0 {
		parts = append(parts, human.Plural(len(r.warnings), "warning"))
	}
	return strings.Join(parts, ", ")
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// figure is one outcome with its count.
type figure struct {
	Class, Label string
	Count        int
}

// figures add up to all items. Those of later passes show only where they occur.
func (r *Report) figures() []figure {
	words := wordings[r.Mode]
	figures := []figure{{"good", words.Whole, r.Whole()}, {"warn", words.Changed, r.Changed}}
	for _, f := range []figure{
		{"info", "already migrated", r.AlreadyMigrated},
		{"info", "in Zimbra from elsewhere", r.Existing},
		{"aside", "in conflict, left as in Zimbra", r.Conflicts},
		{"aside", "deleted at the source, set aside", r.Retired},
	} {
		if f.Count > 0 {
			figures = append(figures, f)
		}
	}
	return append(figures, figure{"quiet", words.Skipped, r.Skipped}, figure{"bad", words.Failed, r.Failed})
}

// estimate names the mailboxes that it rests on, or a pilot's would pass for everyone's.
func (r *Report) estimate() string {
	lead := wordings[r.Mode].Estimate
	if lead == "" || r.EstimateSeconds <= 0 || r.State != Finished {
		return ""
	}
	if r.EstimateSeconds >= 1 {
		lead += " about"
	}
	return fmt.Sprintf("%s %s for %s.", lead, human.Seconds(r.EstimateSeconds), human.Plural(len(r.Mailboxes)-r.StoppedMailboxes, "mailbox"))
}
