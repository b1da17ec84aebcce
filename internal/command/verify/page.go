package verify

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"time"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report/page"
	"e4l2zimbra/internal/report/runs"
)

// These bounds keep the page small enough to mail, whatever the number of items.
const (
	casesOnPage     = 100 // of each rule
	foldersOnPage   = 5000
	foldersAMailbox = 10 // at least
	casesPrinted    = 3
	filtersPrinted  = 10
)

const (
	pageFile = "verify.html"
	jsonFile = "verify.json"
)

//go:embed verify.html
var pageBody string

var signOff = page.MustParse(pageBody, template.FuncMap{
	"shown":   func(group Group) []Case { return group.Cases[:min(len(group.Cases), casesOnPage)] },
	"leftOff": func(group Group) int { return group.Count - min(len(group.Cases), casesOnPage) },
	"placed":  func(group Group) bool { return len(group.Cases) > 0 && group.Cases[0].Mailbox != "" },
})

type figure struct {
	Count        int
	Label, Class string
}

func (r *Result) figures() []figure {
	return []figure{
		{r.Verified, "verified", "good"}, {r.Different, "different", "bad"}, {r.Unreadable, "unreadable", "bad"},
		{r.Removed, "delivered, since removed in Zimbra", "bad"}, {r.Skipped, "left behind by rule", "quiet"},
	}
}

type view struct {
	page.Head
	*Result
	Verdict verdict
	Figures []figure
	Took    string
	Rows    []mailboxRow
}

type mailboxRow struct {
	MailboxResult
	LeftOff int
}

func (r *Result) write(dir string) (err error) {
	if r.Path, err = filepath.Abs(filepath.Join(dir, pageFile)); err != nil {
		return err
	}
	what := "verify"
	if r.OtherMailboxes > 0 {
		what = "verify-some"
	}
	run, err := runs.New(dir, r.Started, what)
	if err != nil {
		return err
	}
	r.Kept = run.Dir
	subject := human.Plural(len(r.Mailboxes), "mailbox")
	if len(r.Mailboxes) == 1 {
		subject = r.Mailboxes[0].Account
	}
	data := view{Head: page.Head{Title: "Migration sign-off", Subject: subject, Time: r.Started, Version: r.Version},
		Result: r, Verdict: r.verdict(), Figures: r.figures(), Took: r.took()}
	for _, mailbox := range r.Mailboxes {
		data.Rows = append(data.Rows, rowOf(mailbox, max(foldersAMailbox, foldersOnPage/len(r.Mailboxes))))
	}
	if err := cmp.Or(signOff.Write(run.Path(pageFile), data), atomicfile.WriteJSON(run.Path(jsonFile), r)); err != nil {
		return err
	}
	return run.Publish(pageFile, jsonFile)
}

// rowOf keeps the folders that have faults, and then the largest, where not all fit.
func rowOf(mailbox MailboxResult, room int) mailboxRow {
	leftOff := max(0, len(mailbox.Folders)-room)
	if leftOff > 0 {
		mailbox.Folders = slices.SortedStableFunc(slices.Values(mailbox.Folders), func(a, b FolderResult) int {
			return cmp.Or(b.Faults()-a.Faults(), b.Source-a.Source)
		})[:room]
	}
	return mailboxRow{mailbox, leftOff}
}

func (r *Result) took() string {
	return human.Duration(time.Duration(r.Seconds * float64(time.Second)))
}

// WriteSummary prints the verdict, and the first cases of each rule.
func (r *Result) WriteSummary(w io.Writer) {
	line := func(format, text string) { fmt.Fprintf(w, format+"\n", human.Safe(human.Clip(text, 600))) }
	verdict := r.verdict()
	line("%s\n", verdict.Headline)
	for _, f := range r.figures() {
		fmt.Fprintf(w, "%11s  %s\n", human.Count(f.Count), f.Label)
	}
	fmt.Fprintf(w, "%11s  in the source, compared in %s\n", human.Count(r.Source), r.took())
	line("\n%s", "Exchange4Linux "+r.SourceServer+" against Zimbra "+r.TargetServer)
	for _, filter := range r.Filters[:min(len(r.Filters), filtersPrinted)] {
		line("  %s", filter.String())
	}
	if more := len(r.Filters) - filtersPrinted; more > 0 {
		line("  and %s, which the report names", human.Plural(more, "more filter"))
	}
	for _, mailbox := range r.Mailboxes {
		if mailbox.Stop != nil {
			line("\n%s", "Mailbox "+mailbox.Store+" stopped: "+mailbox.Stop.Error())
			line("  Remedy: %s", mailbox.Stop.Remedy)
		}
	}
	printGroups := func(label string, groups []Group) {
		for _, group := range groups {
			line("\n%s", fmt.Sprintf("%s %s (%s): %s", label, group.Code, human.Count(group.Count), group.Summary))
			for _, one := range group.Cases[:min(len(group.Cases), casesPrinted)] {
				line("  %s", one.String())
			}
			line("  Remedy: %s", group.Remedy)
		}
	}
	printGroups("Difference", r.Differences)
	printGroups("Unreadable", r.Failures)
	printGroups("Accepted", r.Accepted)
	printGroups("Note", r.Remarks)
	line("\n%s", verdict.Advice)
	line("Kept in: %s", r.Kept)
	line("Report: %s", r.Path)
}
