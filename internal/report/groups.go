package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
)

// maxPrinted bounds each list on the terminal.
const maxPrinted = 5

// Group is the cases of one rule. C says where a case is; for most commands it is Case.
type Group[C fmt.Stringer] struct {
	finding.Rule
	Count int `json:"count"`          // of all cases
	Cases []C `json:"cases,omitzero"` // the first of them
}

// Add counts a case that stands for count items, and keeps it if the group has
// fewer than limit.
func (g *Group[C]) Add(one C, count, limit int) {
	g.Count += count
	if len(g.Cases) < limit {
		g.Cases = append(g.Cases, one)
	}
}

// Groups holds a group for each rule, in the order of their first cases.
type Groups[C fmt.Stringer] []Group[C]

// Of gives the rule's group, which it adds if need be. The pointer is good until the next call.
func (groups *Groups[C]) Of(rule finding.Rule) *Group[C] {
	for i := range *groups {
		if group := &(*groups)[i]; group.Code == rule.Code && group.Severity == rule.Severity {
			return group
		}
	}
	*groups = append(*groups, Group[C]{Rule: rule})
	return &(*groups)[len(*groups)-1]
}

// Split gives the entries that match and the others. Neither is nil, so JSON shows a list.
func Split[S ~[]E, E any](entries S, match func(E) bool) (matching, others S) {
	matching, others = S{}, S{}
	for _, entry := range entries {
		if match(entry) {
			matching = append(matching, entry)
		} else {
			others = append(others, entry)
		}
	}
	return matching, others
}

// Sort puts the gravest first, then the most frequent.
func (groups Groups[C]) Sort() {
	slices.SortFunc(groups, func(a, b Group[C]) int {
		return cmp.Or(rank(b.Severity)-rank(a.Severity), b.Count-a.Count, cmp.Compare(a.Code, b.Code))
	})
}

func rank(severity finding.Severity) int {
	return slices.Index([]finding.Severity{finding.Info, finding.Skipped, finding.Changed, finding.Failed}, severity)
}

// Print writes each group as its label and cause, its first cases and its remedy.
func (groups Groups[C]) Print(w io.Writer, label func(Group[C]) string) {
	for _, group := range groups {
		group.Print(w, label(group))
	}
}

// Print writes an empty line, the label and the cause, the first cases and the remedy.
func (g Group[C]) Print(w io.Writer, label string) {
	human.Linef(w, "\n%s: %s", label, g.Summary)
	shown := g.Cases[:min(len(g.Cases), maxPrinted)]
	for _, one := range shown {
		if text := one.String(); text != "" {
			human.Linef(w, "  %s", text)
		}
	}
	if len(shown) == maxPrinted && g.Count > maxPrinted {
		human.Linef(w, "  and %s more", human.Count(g.Count-maxPrinted))
	}
	if g.Remedy != "None." {
		human.Linef(w, "  Remedy: %s", g.Remedy)
	}
}

// PrintFinding writes a single finding in the form of a group.
func PrintFinding(w io.Writer, label string, found finding.Finding) {
	Group[Case]{Rule: found.Rule, Cases: []Case{{Detail: found.Detail}}}.Print(w, label)
}

// Place names an item, or as much of folder, mailbox and run as is concerned.
type Place struct {
	Mailbox string       `json:"mailbox,omitempty"`
	Folder  string       `json:"folder,omitempty"`
	Object  string       `json:"item,omitempty"`
	Kind    finding.Kind `json:"kind,omitempty"`
	Date    time.Time    `json:"date,omitzero"`
	Bytes   int64        `json:"bytes,omitempty"`
	Count   int          `json:"count,omitempty"` // where it stands for several items that have no id
}

// Compare gives an order that does not depend on which worker came first.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Mailbox, other.Mailbox), cmp.Compare(p.Folder, other.Folder),
		p.Date.Compare(other.Date), cmp.Compare(p.Object, other.Object))
}

// Case is one place where a rule applies.
type Case struct {
	Place
	Detail string `json:"detail,omitempty"`
}

// String reads as mailbox, folder, item, detail.
func (c Case) String() string {
	item := ""
	if c.Object != "" {
		item = "item " + c.Object
	}
	return join(": ", join(", ", c.Mailbox, c.Folder, item), c.Detail)
}

// join leaves out the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
