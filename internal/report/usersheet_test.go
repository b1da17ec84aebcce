package report

import (
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
)

func sendOnBehalf(delegate, principal *Mailbox) {
	delegate.Item(Item{Folder: "f", Findings: finding.List{SentAsDelegate.About(principal.row.Target)}})
}

func TestSheetsShowSharesAcrossRuns(t *testing.T) {
	dir := t.TempDir()
	r := begin(t, Migrate, dir)
	bob := open(r, "bob")
	sendOnBehalf(open(r, "ada"), bob)
	bob.Share(Share{Folder: "For all", Grantee: "example.org", Rights: "r"})
	bob.Share(Share{Folder: "Kept back", Grantee: "ada@example.org", Rights: "r", Withheld: "it holds newer mail"})
	bob.Done()
	finish(t, r, Ending{})

	r = begin(t, Migrate, dir)
	recordEverything(r)
	open(r, "bob") // interrupted, so it must not replace the whole sheet
	finish(t, r, Ending{Interrupted: true})

	ada := read(t, dir, sheetsFolder, "ada@example.org.html")
	wantIn(t, ada, "with 5 items", "a:b", "a_b", "Inbox", "2019-05-17", "The item is too large.", "For all", "Out of office", "Signatures")
	if strings.Contains(ada, "Kept back") {
		t.Error("the grantee sees a share that was withheld")
	}
	wantIn(t, read(t, dir, sheetsFolder, "bob@example.org.html"), "Folders shared with you", "a_b", "read, edit", "it holds newer mail",
		"zmprov grantRight account bob@example.org usr ada@example.org sendOnBehalfOf")
}

func TestSheetKeepsDelegatesWhoWereNotInTheLastRun(t *testing.T) {
	dir := t.TempDir()
	for _, delegates := range [][]string{{"cy"}, {"ada", "cy"}, nil} {
		r := begin(t, Migrate, dir)
		bob := open(r, "bob")
		for _, delegate := range delegates {
			sendOnBehalf(open(r, delegate), bob)
		}
		bob.Done()
		finish(t, r, Ending{})
	}
	wantIn(t, read(t, dir, sheetsFolder, "bob@example.org.html"), "To let ada@example.org, cy@example.org send")
}

func TestSheetSaysWhatAFilterLeftBehind(t *testing.T) {
	dir := t.TempDir()
	r := begin(t, Migrate, dir)
	ada := open(r, "ada")
	filtered := finding.Rule{Code: finding.CodeFilteredOut, Severity: finding.Skipped}
	ada.Item(Item{Folder: "f", Outcome: Skipped, Count: 1200, Findings: finding.List{filtered.With("")}})
	ada.Item(Item{Folder: "f", Outcome: Skipped, Findings: finding.List{hidden.With("")}})
	ada.Done()
	finish(t, r, Ending{})
	wantIn(t, read(t, dir, sheetsFolder, "ada@example.org.html"), "chose to move: 1,200 items.")
}

func TestOneSheetShowsAllSourcesOfAnAccount(t *testing.T) {
	dir := t.TempDir()
	sheetOfAda := func() string { return read(t, dir, sheetsFolder, "ada@example.org.html") }
	row := config.Mailbox{Source: "edgar", Target: "ada@example.org", Into: []string{"Staff", "Edgar"}}
	r := begin(t, Migrate, dir)
	archive := r.Mailbox(row)
	archive.Item(Item{Folder: "f", Outcome: Migrated, Count: 7})
	archive.Item(Item{Folder: "f", Outcome: Failed, Findings: finding.List{oversize.With("")}})
	archive.Done()
	finish(t, r, Ending{})
	wantIn(t, sheetOfAda(), "Archives have been added", "Staff/Edgar", "7 items")

	r = begin(t, Migrate, dir)
	ada := open(r, "ada")
	ada.Item(Item{Folder: "f", Outcome: Migrated, Count: 3})
	ada.Done()
	finish(t, r, Ending{})
	wantIn(t, sheetOfAda(), "has moved, with 3 items", "Staff/Edgar", "7 items", "1 could not be moved", "The item is too large.")

	wantEqual(t, MarkUndone(dir, row.Store()), nil)
	wantIn(t, sheetOfAda(), "has moved, with 3 items", "Nothing failed.")
	if strings.Contains(sheetOfAda(), "Staff/Edgar") {
		t.Error("the sheet still shows an archive that was undone")
	}
}

func TestCommandsAreQuoted(t *testing.T) {
	wantEqual(t, onBehalfCommand("o'neil@example.org", "$x y@example.org"),
		`zmprov grantRight account 'o'\''neil@example.org' usr '$x y@example.org' sendOnBehalfOf`)
}

func TestSheetNamesAreSafeAndDistinct(t *testing.T) {
	long := strings.Repeat("a", 300)
	seen := map[string]bool{}
	for _, account := range []string{"", "..", "a/b", `a\b`, "a_b", "jörg@x", "jürg@x", "nul.x@x", long, long + "b"} {
		name := sheetName(account)
		if seen[name] || len(name) > 200 || strings.ContainsAny(name, `/\`) || name[0] == '.' || strings.HasPrefix(name, "nul.") {
			t.Errorf("%q gives %q", account, name)
		}
		seen[name] = true
	}
}
