package undo

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// Counts are what has been removed. In a plan they are the most that will be.
type Counts struct {
	Items       int `json:"items"`
	Folders     int `json:"folders"`
	Tags        int `json:"tags"`
	Grants      int `json:"grants"`
	Mountpoints int `json:"mountpoints"`
	KeptItems   int `json:"kept_items"`
	// InDoubt counts, in a plan, the items that an interrupted run may have stored.
	InDoubt int `json:"-"`
}

// Result is a plan, or what came of it.
type Result struct {
	Clean bool `json:"clean"` // no mailbox has stopped
	Counts
	Mailboxes []MailboxResult `json:"mailboxes"`
}

type MailboxResult struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Begun  bool   `json:"begun"`
	Counts
	Kept report.Groups[Kept] `json:"kept,omitempty"`
	Note *finding.Finding    `json:"note,omitempty"`
	Stop *finding.Finding    `json:"stopped_by,omitempty"`
}

// Kept is an item, a folder or a tag that stays.
type Kept struct {
	ID     zimbraclient.ID `json:"zimbra_id"`
	Kind   finding.Kind    `json:"kind,omitempty"`
	Folder string          `json:"folder,omitempty"`
	Tag    string          `json:"tag,omitempty"`
}

func (k Kept) String() string {
	if k.Kind == "" {
		return k.Folder + k.Tag
	}
	return fmt.Sprintf("%s: %s, Zimbra id %d", k.Folder, k.Kind, k.ID)
}

// maxCases bounds what undo.json names for each reason.
const maxCases = 1000

func (r *MailboxResult) keep(reason finding.Rule, one Kept) { r.Kept.Of(reason).Add(one, 1, maxCases) }

func (r *Result) sum() {
	r.Clean = true
	for _, m := range r.Mailboxes {
		r.Clean = r.Clean && m.Stop == nil
		r.Items += m.Items
		r.Folders += m.Folders
		r.Tags += m.Tags
		r.Grants += m.Grants
		r.Mountpoints += m.Mountpoints
		r.KeptItems += m.KeptItems
		r.InDoubt += m.InDoubt
	}
}

func (r *Result) hasWork() bool {
	return slices.ContainsFunc(r.Mailboxes, func(m MailboxResult) bool { return m.Begun && m.Stop == nil })
}

// WritePlan prints what is about to be removed.
func (r *Result) WritePlan(w io.Writer) {
	fmt.Fprintf(w, "Undo will delete %s from Zimbra for good, and the folders and tags that are empty then.\n", human.Plural(r.Items, "item"))
	if r.InDoubt > 0 {
		fmt.Fprintf(w, "An interrupted run may have stored up to %s more, which go too.\n", human.Count(r.InDoubt))
	}
	r.writeDetails(w)
}

// WriteSummary prints what has been removed.
func (r *Result) WriteSummary(w io.Writer) {
	headline := "Undone"
	if !r.Clean {
		headline = "Not finished, so run undo again"
	}
	fmt.Fprintf(w, "%s: %s removed, %s kept.\n", headline, human.Plural(r.Items, "item"), human.Count(r.KeptItems))
	r.writeDetails(w)
}

func (r *Result) writeDetails(w io.Writer) {
	const row = "%s\t%s\t%9s\t%7s\t%4s\t%6s\t%11s\t%10s"
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	human.Linef(table, "\n"+row, "MAILBOX", "ACCOUNT", "ITEMS", "FOLDERS", "TAGS", "GRANTS", "MOUNTPOINTS", "ITEMS KEPT")
	for _, m := range r.Mailboxes {
		human.Linef(table, row, m.Source, m.Target, human.Count(m.Items), human.Count(m.Folders),
			human.Count(m.Tags), human.Count(m.Grants), human.Count(m.Mountpoints), human.Count(m.KeptItems))
	}
	table.Flush()
	for _, m := range r.Mailboxes {
		for _, group := range m.Kept {
			group.Print(w, m.Source+", "+human.Count(group.Count)+" kept")
		}
		if m.Note != nil {
			report.PrintFinding(w, m.Source, *m.Note)
		}
		if m.Stop != nil {
			report.PrintFinding(w, m.Source+" stopped", *m.Stop)
		}
	}
}
