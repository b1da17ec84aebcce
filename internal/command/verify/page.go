package verify

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/report/page"
	"e4l2zimbra/internal/report/runs"
)

// These bounds keep the page small enough to mail, whatever the number of items.
const (
	casesOnPage       = 100 // of each rule
	foldersOnPage     = 5000
	foldersPerMailbox = 10 // at least
	filtersPrinted    = 10
)

const (
	pageFile = "verify.html"
	jsonFile = "verify.json"
)

//go:embed verify.html
var pageBody string

var signOff = page.MustParse(pageBody, template.FuncMap{
	"shown":   func(group Group) []report.Case { return group.Cases[:min(len(group.Cases), casesOnPage)] },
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

type pageData struct {
	page.Head
	*Result
	Verdict verdict
	Figures []figure
	Rows    []mailboxRow
}

type mailboxRow struct {
	MailboxResult
	LeftOff int
}

func (r *Result) write(dir string) error {
	what := "verify"
	if r.OtherMailboxes > 0 {
		what = "verify-some"
	}
	run, err := runs.New(dir, r.Started, what)
	if err != nil {
		return err
	}
	r.Kept, r.Path = run.Dir, run.Newest(pageFile)
	subject := human.Plural(len(r.Mailboxes), "mailbox")
	if len(r.Mailboxes) == 1 {
		subject = r.Mailboxes[0].Account
	}
	data := pageData{Head: page.Head{Title: "Migration sign-off", Subject: subject, Time: r.Started, Version: r.Version},
		Result: r, Verdict: r.verdict(), Figures: r.figures()}
	for _, mailbox := range r.Mailboxes {
		data.Rows = append(data.Rows, rowOf(mailbox, max(foldersPerMailbox, foldersOnPage/len(r.Mailboxes))))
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

// WriteSummary prints the verdict, and the first cases of each rule.
func (r *Result) WriteSummary(w io.Writer) {
	verdict := r.verdict()
	human.Linef(w, "%s\n", verdict.Headline)
	for _, f := range r.figures() {
		human.Linef(w, "%11s  %s", human.Count(f.Count), f.Label)
	}
	human.Linef(w, "%11s  in the source, compared in %s", human.Count(r.Source), human.Seconds(r.Seconds))
	human.Linef(w, "\n%s against Zimbra %s", r.Sources(), r.ZimbraServer)
	for _, filter := range r.Filters[:min(len(r.Filters), filtersPrinted)] {
		human.Linef(w, "  %s: %s", filter.Setting, strings.Join(filter.Values, ", "))
	}
	if more := len(r.Filters) - filtersPrinted; more > 0 {
		human.Linef(w, "  and %s, which the report names", human.Plural(more, "more filter"))
	}
	for _, mailbox := range r.Mailboxes {
		if mailbox.Stop != nil {
			report.PrintFinding(w, "Mailbox "+mailbox.Store+" stopped", *mailbox.Stop)
		}
	}
	r.Differences.Print(w, label("Difference"))
	r.Failures.Print(w, label("Unreadable"))
	r.Accepted.Print(w, label("Accepted"))
	r.Remarks.Print(w, label("Note"))
	human.Linef(w, "\n%s\nKept in: %s\nReport: %s", verdict.Advice, r.Kept, r.Path)
}

func label(word string) func(Group) string {
	return func(group Group) string { return word + " " + codeAndCount(group) }
}

func codeAndCount(group Group) string { return group.Code + " (" + human.Count(group.Count) + ")" }
