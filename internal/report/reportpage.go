package report

import (
	"cmp"
	_ "embed"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report/page"
)

// The page stays small whatever the run's size. The other files hold the rest.
const (
	maxPageRows       = 200 // of any one table
	maxPageMailboxes  = 500
	maxPageFolders    = 1500 // of all mailboxes together
	maxPageProperties = 400  // a kind
)

var (
	//go:embed report.html
	reportHTML     string
	reportTemplate = page.MustParse(reportHTML, map[string]any{"rights": rightsText})
)

// pageData is a Report, cut and arranged for the page.
type pageData struct {
	page.Head
	Run
	Words    wording
	Verdict  verdict
	Figures  []figure
	Estimate string
	Sections []findingSection
	Charts   charts

	Mailboxes                      Listing[pageMailbox]
	Renames                        Listing[rename]
	Shares                         Listing[ownedShare]
	Unresolved                     Listing[Address]
	Failures, Conflicted, Oversize Listing[PlacedFinding]
	Properties                     []pageKind
}

type findingSection struct {
	Title, Lead, Class string
	Open               bool // its cases show without a click
	Groups             Groups[Case]
}

type pageMailbox struct {
	MailboxSummary
	Folders Listing[FolderReport]
}

type rename struct {
	Mailbox string
	FolderReport
}

type pageKind struct {
	Kind       finding.Kind
	Items      int
	Unmapped   int
	Properties Listing[Property]
}

func writePage(r *Report, path string) error {
	words := wordings[r.Mode]
	return reportTemplate.Write(path, pageData{
		Head: page.Head{Title: words.Title + " report", Subject: human.Plural(len(r.Mailboxes), "mailbox"), Time: r.Started, Version: r.Version},
		Run:  r.Run, Words: words, Verdict: r.verdict(), Figures: r.figures(),
		Estimate: r.estimate(),
		Sections: []findingSection{
			{Title: "Mailboxes that stopped", Lead: "Their remaining items are in none of the counts.", Class: "bad", Open: true, Groups: r.stops()},
			{Title: words.Failures, Class: "bad", Groups: r.withSeverity(finding.Failed)},
			{Title: "Warnings", Class: "warn", Open: true, Groups: r.warnings},
			{Title: words.Changes, Lead: "Folders and shares count here, as well as items.", Class: "warn", Groups: r.withSeverity(finding.Changed)},
			{Title: words.Skips, Class: "quiet", Groups: r.withSeverity(finding.Skipped)},
			{Title: "Good to know", Class: "info", Groups: r.withSeverity(finding.Info)},
		},
		Charts:     newCharts(r.Mailboxes),
		Mailboxes:  pageMailboxes(r.Mailboxes),
		Renames:    firstOf(renames(r.Mailboxes), maxPageRows),
		Shares:     firstOf(shares(r.Mailboxes), maxPageRows),
		Unresolved: r.Unresolved.first(maxPageRows),
		Failures:   r.Failures.first(maxPageRows),
		Conflicted: r.Conflicted.first(maxPageRows),
		Oversize:   r.Oversize.first(maxPageRows),
		Properties: pageKinds(r.Properties),
	})
}

// pageMailboxes puts those in trouble first, and shares the folder rows out.
func pageMailboxes(mailboxes []MailboxReport) Listing[pageMailbox] {
	trouble := func(m MailboxReport) int {
		if m.Stop != nil {
			return 2
		}
		return min(m.Failed, 1)
	}
	shown := firstOf(slices.SortedFunc(slices.Values(mailboxes), func(a, b MailboxReport) int {
		return cmp.Or(trouble(b)-trouble(a), cmp.Compare(storeKey(a.Source), storeKey(b.Source)))
	}), maxPageMailboxes)
	rows := Listing[pageMailbox]{LeftOff: shown.LeftOff}
	budget := maxPageFolders
	for i, m := range shown.Entries {
		folders := notableFolders(m.Folders, budget/(len(shown.Entries)-i))
		budget -= len(folders.Entries)
		rows.Entries = append(rows.Entries, pageMailbox{MailboxSummary: m.MailboxSummary, Folders: folders})
	}
	return rows
}

// notableFolders keeps those with failures and then the fullest, in path order.
func notableFolders(folders []FolderReport, limit int) Listing[FolderReport] {
	notable := firstOf(slices.SortedFunc(slices.Values(folders), func(a, b FolderReport) int {
		return cmp.Or(b.Failed-a.Failed, b.Items()-a.Items(), cmp.Compare(a.Source, b.Source))
	}), limit)
	slices.SortFunc(notable.Entries, func(a, b FolderReport) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
	})
	return notable
}

// renames lists each kind of rename once before any twice, so that the same
// few in every mailbox cannot crowd out the rare ones.
func renames(mailboxes []MailboxReport) []rename {
	var firsts, repeats []rename
	seen := map[[2]string]bool{}
	for _, m := range mailboxes {
		for _, f := range renamed(m.Folders) {
			if key := [2]string{f.Source, f.Target}; seen[key] {
				repeats = append(repeats, rename{m.Source, f})
			} else {
				seen[key] = true
				firsts = append(firsts, rename{m.Source, f})
			}
		}
	}
	return append(firsts, repeats...)
}

// shares lists the withheld ones first.
func shares(mailboxes []MailboxReport) []ownedShare {
	var all []ownedShare
	for _, m := range mailboxes {
		for _, share := range m.Shares {
			all = append(all, ownedShare{m.Source, share})
		}
	}
	withheld, granted := Split(all, func(share ownedShare) bool { return share.Withheld != "" })
	return append(withheld, granted...)
}

func pageKinds(kinds []KindProperties) []pageKind {
	var rows []pageKind
	for _, k := range kinds {
		unmapped, others := Split(k.Properties, func(p Property) bool { return p.Fate == finding.Unmapped })
		// A flood of unmapped names must leave room for the mapped ones.
		first := firstOf(unmapped, maxPageProperties/2)
		shown := firstOf(append(first.Entries, others...), maxPageProperties)
		shown.LeftOff += first.LeftOff
		rows = append(rows, pageKind{Kind: k.Kind, Items: k.Items, Unmapped: len(unmapped), Properties: shown})
	}
	return rows
}

const maxBars = 15

// charts show the moved items, as pairs of bars for their number and size.
type charts struct {
	ByKind    []barPair
	ByMailbox Listing[barPair] // the largest
}

type barPair struct {
	Label string
	Kind  finding.Kind // set in place of Label where the pair is one kind
	Volume
	ItemBar, ByteBar []segment
}

// segment is one kind's part of a bar, in per cent of the chart's longest.
type segment struct {
	Kind  finding.Kind
	Width float64
	Value string
}

func newCharts(mailboxes []MailboxReport) charts {
	var c charts
	totals := map[finding.Kind]Volume{}
	var filled []MailboxReport
	var most Volume
	for _, m := range mailboxes {
		for kind, volume := range m.Kinds {
			totals[kind] = totals[kind].plus(volume)
		}
		if m.Moved() > 0 {
			filled = append(filled, m)
			most = most.atLeast(Volume{m.Moved(), m.Bytes})
		}
	}
	slices.SortStableFunc(filled, func(a, b MailboxReport) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), b.Moved()-a.Moved()) })
	largest := firstOf(filled, maxBars)
	c.ByMailbox.LeftOff = largest.LeftOff
	for _, m := range largest.Entries {
		pair := newBarPair(m.Kinds, most)
		pair.Label = m.Source
		c.ByMailbox.Entries = append(c.ByMailbox.Entries, pair)
	}

	most = Volume{}
	for _, volume := range totals {
		most = most.atLeast(volume)
	}
	for _, kind := range finding.Kinds() {
		if volume, ok := totals[kind]; ok {
			pair := newBarPair(map[finding.Kind]Volume{kind: volume}, most)
			pair.Kind = kind
			c.ByKind = append(c.ByKind, pair)
		}
	}
	return c
}

func newBarPair(kinds map[finding.Kind]Volume, most Volume) (pair barPair) {
	for _, kind := range finding.Kinds() {
		if v, ok := kinds[kind]; ok {
			pair.Volume = pair.plus(v)
			pair.ItemBar = append(pair.ItemBar, segment{kind, 100 * float64(v.Items) / float64(most.Items), human.Count(v.Items)})
			pair.ByteBar = append(pair.ByteBar, segment{kind, 100 * float64(v.Bytes) / float64(max(most.Bytes, 1)), human.Bytes(v.Bytes)})
		}
	}
	return pair
}

func (v Volume) plus(w Volume) Volume { return Volume{v.Items + w.Items, v.Bytes + w.Bytes} }

func (v Volume) atLeast(w Volume) Volume { return Volume{max(v.Items, w.Items), max(v.Bytes, w.Bytes)} }
