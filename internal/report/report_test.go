package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/testutil/assert"
)

var (
	day        = time.Date(2019, 5, 17, 9, 30, 0, 0, time.UTC)
	damaged    = finding.Rule{Code: "damaged", Severity: finding.Changed, Summary: "The body is damaged.", Remedy: "Open the attachment."}
	oversize   = finding.Rule{Code: finding.CodeOversize, Severity: finding.Failed, Summary: "The item is too large.", Remedy: "Raise the limit."}
	unresolved = finding.Rule{Code: finding.CodeUnresolvedAddress, Severity: finding.Changed, Summary: "An address is unknown.", Remedy: "Add an alias."}
	hidden     = finding.Rule{Code: "hidden", Severity: finding.Skipped, Summary: "The item is hidden."}
	illegal    = finding.Rule{Code: "illegal-name", Severity: finding.Changed, Summary: "Zimbra refuses the name."}
	full       = finding.Rule{Code: "quota", Severity: finding.Failed, Summary: "The account is full.", Remedy: "Raise the quota."}
)

func begin(t testing.TB, mode Mode, dir string) *Writer {
	t.Helper()
	r, err := NewWriter(Options{Mode: mode, Dir: dir, Version: "1.0"})
	assert.NoError(t, err)
	return r
}

func finish(t testing.TB, r *Writer, ending Ending) *Report {
	t.Helper()
	report, err := r.Finish(ending)
	if !errors.Is(err, ending.Err) {
		t.Fatal(err)
	}
	return report
}

// open starts a user's mailbox, with the folder "f".
func open(r *Writer, user string) *Mailbox {
	m := r.Mailbox(config.Mailbox{Source: user, Target: user + "@example.org"})
	m.Start()
	m.Folder(Folder{ID: "f", SourcePath: "Posteingang", TargetPath: "Inbox"})
	return m
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(path...))
	assert.NoError(t, err)
	return string(raw)
}

func readCSV(t *testing.T, path ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path...))).ReadAll()
	assert.NoError(t, err)
	return rows[1:]
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func wantIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%.3000s", want, text[max(0, strings.Index(text, "<main>")):])
		}
	}
}

// recordEverything has one of each outcome.
func recordEverything(r *Writer) {
	m := open(r, "ada")
	m.Folder(Folder{ID: "g", SourcePath: "a:b", TargetPath: "a_b", Findings: finding.List{illegal.With("colon")}})
	m.Listed("f", 7)
	fates := []finding.PropertyFate{{Property: "PR_SUBJECT", Fate: finding.Mapped, Field: "Subject"}, {Property: "PR_ODD", Fate: finding.Unmapped}}
	for i, it := range []Item{
		{Kind: finding.Mail, Bytes: 1000, Subject: "whole subject", Fates: fates[:1]},
		{Kind: finding.Mail, Bytes: 200, Subject: "changed subject", Fates: fates, Findings: finding.List{unresolved.About("/o=old"), unresolved.About("/o=older")}},
		{Kind: finding.Contact, Bytes: 30, Outcome: Updated},
		{Outcome: AlreadyMigrated, Bytes: 5},
		{Outcome: Conflict},
		{Outcome: Retired},
		{Outcome: Skipped, Count: 3, Findings: finding.List{hidden.With("")}},
		{Kind: finding.Mail, Bytes: 9000, Outcome: Failed, Subject: "failed subject", Findings: finding.List{damaged.With("rtf"), oversize.With("9000 bytes")}},
	} {
		it.Folder, it.Object, it.Date = "f", fmt.Sprint("id", i), day
		m.Item(it)
	}
	m.Share(Share{Folder: "g", Grantee: "bob@example.org", Rights: "rw"})
	m.Done()
}

func TestReportAccountsForEverything(t *testing.T) {
	dir := t.TempDir()
	r := begin(t, DryRun, dir)
	recordEverything(r)
	finish(t, r, Ending{Estimate: 90 * time.Minute})

	var report Report
	wantEqual(t, readJSON(filepath.Join(dir, jsonFile), &report), nil)
	want := Counts{Migrated: 2, Updated: 1, AlreadyMigrated: 1, Conflicts: 1, Retired: 1, Skipped: 3, Failed: 1, Changed: 1, Bytes: 1230}
	wantEqual(t, []Counts{report.Counts, report.Mailboxes[0].Counts, report.Mailboxes[0].Folders[0].Counts}, []Counts{want, want, want})
	wantEqual(t, report.Mailboxes[0].Kinds, map[finding.Kind]Volume{finding.Mail: {2, 1200}, finding.Contact: {1, 30}})
	groups := map[string]int{}
	for _, g := range report.Findings {
		groups[g.Code] = g.Count
	}
	wantEqual(t, groups, map[string]int{"oversize": 1, "damaged": 1, "unresolved-address": 1, "hidden": 3, "illegal-name": 1})
	wantEqual(t, []int{report.Unresolved.Len(), report.Oversize.Len(), report.Conflicted.Len()}, []int{2, 1, 1})
	wantEqual(t, report.Properties, []KindProperties{{Kind: finding.Mail, Items: 2, Properties: []Property{
		{finding.PropertyFate{Property: "PR_ODD", Fate: finding.Unmapped}, 1},
		{finding.PropertyFate{Property: "PR_SUBJECT", Fate: finding.Mapped, Field: "Subject"}, 2},
	}}})
	wantEqual(t, readCSV(t, dir, failuresFile), [][]string{
		{"ada", "Posteingang", "id7", "mail", "2019-05-17T09:30:00Z", "1", "oversize", "The item is too large.", "9000 bytes", "Raise the limit."},
	})
	wantIn(t, read(t, dir, pageFile), "2 items will move, 1 updated, 1 conflict, 1 will fail.", "about 1 h 30 min for 1 mailbox.", "Raise the limit.",
		"id7", "2019-05-17 09:30", ">Colon. <", "read, edit", "/o=older", "PR_ODD", "width:100.00%")
}

func TestSubjectsStayInTheirFileAndAllFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	r := begin(t, Migrate, dir)
	recordEverything(r)
	kept := filepath.Base(finish(t, r, Ending{}).Kept)

	subjects := readCSV(t, dir, subjectsFile)
	wantEqual(t, []any{len(subjects), subjects[0][6], subjects[1][6]}, []any{2, "changed subject", "failed subject"})
	var names []string
	wantEqual(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		names = append(names, info.Name())
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if !info.IsDir() && info.Name() != subjectsFile && strings.Contains(read(t, path), "ed subject") {
			t.Errorf("%s shows a subject", path)
		}
		return nil
	}), nil)
	wantEqual(t, names, []string{
		"state", failuresFile, sheetsFolder, "ada@example.org.html", sheetsFile, pageFile, jsonFile,
		"runs", kept, failuresFile, pageFile, jsonFile, subjectsFile, statusFile, subjectsFile,
	})
}

func TestClean(t *testing.T) {
	for name, test := range map[string]struct {
		record func(*Writer, *Mailbox)
		ending Ending
		clean  bool
		says   string
	}{
		"conflict":        {func(_ *Writer, m *Mailbox) { m.Item(Item{Outcome: Conflict}) }, Ending{}, true, "1 conflict"},
		"nothing":         {func(*Writer, *Mailbox) {}, Ending{}, true, "no item was found"},
		"failed item":     {func(_ *Writer, m *Mailbox) { m.Item(Item{Outcome: Failed, Count: 4}) }, Ending{}, false, "4 failed: " + unexplained.Summary},
		"failed folder":   {func(_ *Writer, m *Mailbox) { m.Note("f", full.With("x")) }, Ending{}, false, "ada, Posteingang: x"},
		"failed run note": {func(r *Writer, _ *Mailbox) { r.Note(full.With("x")) }, Ending{}, false, "Remedy: Raise the quota."},
		"stopped mailbox": {func(_ *Writer, m *Mailbox) { m.Stop(full.With("x")) }, Ending{}, false, "1 mailbox stopped: The account is full.\n  ada: x"},
		"error":           {func(*Writer, *Mailbox) {}, Ending{Err: errors.New("disk full")}, false, "disk full"},
		"interrupted":     {func(*Writer, *Mailbox) {}, Ending{Interrupted: true}, false, "interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			r := begin(t, Migrate, t.TempDir())
			m := open(r, "ada")
			test.record(r, m)
			m.Done()
			report := finish(t, r, test.ending)
			wantEqual(t, report.Clean(), test.clean)
			wantIn(t, summaryOf(report), test.says, report.Path)
		})
	}
}

func summaryOf(report *Report) string {
	var summary strings.Builder
	report.WriteSummary(&summary)
	return summary.String()
}

func TestWhatNoCountShowsIsAWarning(t *testing.T) {
	leftOut := finding.Rule{Code: "left-out", Severity: finding.Skipped, Summary: "A user stays behind.", Remedy: "Run `check <now>`."}
	withheld := finding.Rule{Code: finding.CodeGrantWithheld, Severity: finding.Changed, Summary: "A folder was not shared."}
	for name, test := range map[string]struct {
		record func(*Writer, *Mailbox)
		warns  string
	}{
		"run":     {func(r *Writer, _ *Mailbox) { r.Note(leftOut.With("bob")) }, "A user stays behind.\n  bob\n  Remedy: Run"},
		"mailbox": {func(_ *Writer, m *Mailbox) { m.Note("", damaged.With("")) }, "The body is damaged.\n  ada\n"},
		"share":   {func(_ *Writer, m *Mailbox) { m.Note("f", withheld.With("bob")) }, "A folder was not shared.\n  ada, Posteingang: bob"},
		"folder":  {func(_ *Writer, m *Mailbox) { m.Note("f", illegal.With("")) }, ""},
		"item": {func(_ *Writer, m *Mailbox) {
			m.Item(Item{Folder: "f", Outcome: Skipped, Findings: finding.List{hidden.With("")}})
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := begin(t, Migrate, t.TempDir())
			m := open(r, "ada")
			m.Item(Item{Folder: "f"})
			test.record(r, m)
			m.Done()
			report := finish(t, r, Ending{})
			wantEqual(t, report.Clean(), true)
			if test.warns == "" {
				wantIn(t, read(t, report.Path), `"verdict good"`, "1 item migrated.")
				return
			}
			wantIn(t, summaryOf(report), "1 item migrated, 1 warning.", "Warning: "+test.warns)
			wantIn(t, read(t, report.Path), `"verdict warn"`, "<h2>Warnings</h2>")
			if name == "run" {
				wantIn(t, read(t, report.Path), "Run <code>check &lt;now&gt;</code>.")
			}
		})
	}
}

func TestMailboxesThatStopAlikeShareOneRemedy(t *testing.T) {
	r := begin(t, Migrate, t.TempDir())
	open(r, "ada").Done()
	for i := range 7 {
		open(r, fmt.Sprint("user", i)).Stop(full.With("%d bytes", i))
	}
	report := finish(t, r, Ending{Estimate: time.Minute})
	summary := summaryOf(report)
	wantIn(t, summary, "7 mailboxes stopped: The account is full.\n  user0: 0 bytes\n", "user4: 4 bytes\n  and 2 more\n", failuresFile, "for 1 mailbox.")
	wantIn(t, read(t, report.Path), "user6: 6 bytes")
	wantEqual(t, []int{strings.Count(summary, full.Remedy), strings.Count(read(t, report.Path), full.Remedy)}, []int{1, 1})
}

func TestSummaryHasTheDocumentedKeys(t *testing.T) {
	r := begin(t, Export, t.TempDir())
	recordEverything(r)
	raw, err := json.Marshal(finish(t, r, Ending{Err: errors.New("x"), Estimate: time.Hour}).Summary())
	wantEqual(t, err, nil)
	var summary map[string]any
	wantEqual(t, json.Unmarshal(raw, &summary), nil)
	wantEqual(t, []any{summary["migrated"], summary["already_migrated"], summary["skipped"], summary["failed"]}, []any{2.0, 1.0, 3.0, 1.0})
	for key := range summary {
		wantIn(t, read(t, "../../docs/reports.md"), "`"+key+"`")
	}
}

func TestSourceTextStaysText(t *testing.T) {
	const text = "=1+1;@x<img src=x>\"\x1b[2J\u202e\nforged"
	dir := t.TempDir()
	r := begin(t, Migrate, dir)
	m := r.Mailbox(config.Mailbox{Source: text, Target: "../" + text})
	m.Start()
	m.Folder(Folder{ID: "f", SourcePath: text, TargetPath: text, Findings: finding.List{illegal.With("%s", text)}})
	m.Item(Item{Folder: "f", Object: text, Subject: text, Outcome: Failed, Findings: finding.List{oversize.With("%s", text), unresolved.About(text)}})
	m.Item(Item{Folder: "f", Kind: finding.Mail, Fates: []finding.PropertyFate{{Property: text, Fate: finding.Mapped, Field: text}}})
	m.Share(Share{Folder: text, Grantee: text, Rights: text})
	sendOnBehalf(m, m)
	m.Stop(full.With("%s", text))
	var printed bytes.Buffer
	finish(t, r, Ending{Err: errors.New(text)}).WriteSummary(&printed)

	pages := read(t, dir, pageFile) + read(t, dir, sheetsFolder, sheetName("../"+text))
	if strings.Contains(pages, "<img") || !strings.Contains(pages, "&lt;img") {
		t.Error("a name became markup")
	}
	if all := printed.String() + pages; strings.ContainsAny(all, "\x1b\u202e") || strings.Contains(all, "\nforged") {
		t.Error("a control character got through")
	}
	const cell = `'=1+1;'@x<img src=x>"\x1b[2J\u202e\nforged`
	wantEqual(t, []string{readCSV(t, dir, failuresFile)[0][1], readCSV(t, dir, subjectsFile)[0][6]}, []string{cell, cell})
}

// recordMany fills mailboxes side by side. Every fifth item fails, and each
// has an address and a property of its own.
func recordMany(r *Writer, mailboxes, folders, items int) {
	var workers sync.WaitGroup
	for i := range mailboxes {
		workers.Go(func() {
			m := open(r, fmt.Sprint("user", i))
			for f := range folders {
				m.Folder(Folder{ID: fmt.Sprint(f), SourcePath: fmt.Sprint("a:", f), TargetPath: fmt.Sprint("a_", f), Findings: finding.List{illegal.With("")}})
			}
			for n := range items {
				id := fmt.Sprint(i, "-", n)
				it := Item{Folder: fmt.Sprint(n % folders), Object: id, Kind: finding.Mail, Bytes: 100,
					Findings: finding.List{unresolved.About(id)}, Fates: []finding.PropertyFate{{Property: id, Fate: finding.Unmapped}}}
				if n%5 == 0 {
					it.Outcome, it.Findings = Failed, finding.List{oversize.With("")}
				}
				m.Item(it)
			}
			m.Done()
		})
	}
	workers.Wait()
}

func TestLargeRunsAreBoundedButFailuresAreComplete(t *testing.T) {
	dir := t.TempDir()
	r := begin(t, DryRun, dir)
	recordMany(r, 4, 1000, 7500)
	report := finish(t, r, Ending{})
	wantEqual(t, []int{report.Failed, len(readCSV(t, dir, failuresFile)), report.Failures.Len(), len(report.Failures.Entries)}, []int{6000, 6000, 6000, maxListed})
	wantEqual(t, []int{report.Unresolved.Len(), len(report.Unresolved.Entries)}, []int{24000, maxAddresses})
	wantEqual(t, report.Properties[0].Properties[0], Property{finding.PropertyFate{Property: otherProperties, Fate: finding.Unmapped}, 30000 - maxProperties})
	page := read(t, dir, pageFile)
	wantIn(t, page, "Left off: 5,800 more. See failures.csv.", "Left off: 626 smaller folders.")
	if len(page) > 1<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestSizesKeepOtherMailboxesAndGuideProgress(t *testing.T) {
	dir := t.TempDir()
	r := begin(t, DryRun, dir)
	recordEverything(r)
	finish(t, r, Ending{})

	r = begin(t, DryRun, dir)
	open(r, "ada").Listed("f", 1) // interrupted, so its sizes are partial
	bob := open(r, "Bob")
	bob.Listed("f", 2)
	wantEqual(t, r.Progress().Total, 7+2)
	bob.Done()
	finish(t, r, Ending{Interrupted: true})

	sizes, err := ReadSizes(dir)
	wantEqual(t, err, nil)
	ada := sizes.Of("ADA")
	wantEqual(t, ada, Size{Measured: ada.Measured, Items: 4, Bytes: 10230, Contacts: 1, Largest: 9000, Rows: 7, Folders: map[string]int{"f": 7}})
	wantEqual(t, sizes.Of("bob").Rows, 2)
}

func TestProgress(t *testing.T) {
	r := begin(t, Export, t.TempDir())
	m := open(r, "ada")
	m.Listed("f", 9)
	m.Listed("f", 3)
	m.Item(Item{Folder: "f"})
	m.Item(Item{Folder: "unlisted", Outcome: Skipped, Count: 2})
	first, second := r.Waiting("throttled"), r.Waiting("throttled")
	first()
	first()
	p := r.Progress()
	wantEqual(t, []any{p.Done, p.Total, p.Waiting}, []any{3, 5, []string{"throttled"}})
	second()
	wantEqual(t, len(r.Progress().Waiting), 0)
	finish(t, r, Ending{})
}

func BenchmarkItem(b *testing.B) {
	for _, properties := range []int{0, 85} {
		b.Run(fmt.Sprint(properties, " fates"), func(b *testing.B) {
			r := begin(b, DryRun, b.TempDir())
			m := open(r, "ada")
			it := Item{Folder: "f", Object: "1", Kind: finding.Mail, Bytes: 8000}
			for i := range properties {
				it.Fates = append(it.Fates, finding.PropertyFate{Property: fmt.Sprint("PR_PROPERTY_", i), Fate: finding.Bookkeeping})
			}
			for b.Loop() {
				m.Item(it)
			}
			finish(b, r, Ending{})
		})
	}
}

// BenchmarkFinish writes the report of a million items in 50,000 folders.
func BenchmarkFinish(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		r := begin(b, DryRun, b.TempDir())
		recordMany(r, 200, 250, 5000)
		b.StartTimer()
		info, err := os.Stat(finish(b, r, Ending{}).Path)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(info.Size())/1024, "KiB/page")
	}
}

func TestOnlyItemsAndListingsCountTowardsTheLimit(t *testing.T) {
	r, reached := NewRecorder(Options{}), false
	r.LimitFailures(3, func() { reached = true })
	m, failure := r.Mailbox(config.Mailbox{Source: "ada"}), finding.Rule{Severity: finding.Failed}.With("")
	m.Note("f", failure)
	m.Item(Item{Folder: "f", Outcome: Failed, Count: 2})
	assert.Equal(t, "after a note and two items", reached, false)
	m.ListingFailed("g", failure)
	assert.Equal(t, "after a listing", reached, true)
}
