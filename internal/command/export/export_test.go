package export_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/unicode/norm"

	"e4l2zimbra/internal/command/export"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

const tagSubject = 0x0037001F

var hostileNames = []string{
	"..", ".", "../../escaped", "/absolute", `..\..\escaped`, "a/b", "a%2Fb", "nul\x00byte", "line\nbreak", `C:\drive`,
	"CON", "nul.txt", "COM1", "trailing.", "trailing ", "trailing", "", "twin", "twin", "TWIN", "Müller", "Mu\u0308ller",
	strings.Repeat("long", 100) + "1", strings.Repeat("long", 100) + "2", strings.Repeat("長", 120),
}

// run exports into root/out, so that whatever escapes is found in root.
func run(t *testing.T, rig *testrig.Rig, root string) *report.Report {
	t.Helper()
	setup := rig.Setup()
	result, err := export.Run(t.Context(), setup, filepath.Join(root, "out"))
	if result == nil {
		t.Fatal(err)
	}
	return result
}

// filesOf gives the content of each regular file, and checks each path on the way.
func filesOf(t *testing.T, root string) map[string]string {
	t.Helper()
	files, folded := map[string]string{}, map[string]string{}
	assert.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if top, _, _ := strings.Cut(name, "/"); top != "out" || !isPortable(entry.Name()) {
			t.Errorf("%q is outside the folder, or not legal everywhere", name)
		}
		key := strings.ToLower(norm.NFC.String(name))
		if twin, taken := folded[key]; taken {
			t.Errorf("%q and %q are one name on macOS", twin, name)
		}
		folded[key] = name
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(root, name))
			files[name] = string(data)
			return err
		}
		return nil
	}))
	return files
}

func isPortable(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	return len(name) <= 255 && !strings.ContainsAny(name, "\x00\n\\:*?\"<>|") && strings.TrimRight(name, ". ") == name &&
		!slices.Contains([]string{"CON", "NUL", "COM1"}, stem)
}

// holders gives the files with this extension that hold the text.
func holders(files map[string]string, extension, text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return path.Ext(name) != extension || !strings.Contains(files[name], text)
	})
}

func marker(i int) string { return "marker-" + strconv.Itoa(i) + "-end" }

func exportClean(t *testing.T, rig *testrig.Rig, root string) map[string]string {
	t.Helper()
	if result := run(t, rig, root); !result.Clean() {
		t.Fatalf("the export is not clean: %+v", result.Failures.Entries)
	}
	return filesOf(t, root)
}

func TestHostileFolderNames(t *testing.T) {
	store, builder := swapsim.NewMailbox("anna", swapsim.English), company.NewBuilder(1, company.Anna)
	for i, name := range hostileNames {
		store.Add(store.AddFolder(swapsim.Top, name, "IPF.Note"), builder.Mail().Set(tagSubject, marker(i)))
	}
	files, folders := exportClean(t, testrig.Of(t, store), testrig.TempDir(t)), map[string]bool{}
	for i, name := range hostileNames {
		found := holders(files, ".eml", marker(i))
		if len(found) != 1 || path.Dir(path.Dir(found[0])) != "out/anna" || folders[path.Dir(found[0])] {
			t.Errorf("the mail of folder %q is in %q, want a folder of its own", name, found)
			continue
		}
		folders[path.Dir(found[0])] = true
	}
}

func TestHostileObjectIDs(t *testing.T) {
	ids := []string{"..", "../../escaped", "/absolute", `..\escaped`, "CON", "a/b", "a%2Fb", "x", "x.eml", "x.eml.part", "twin", "TWIN", "Twin"}
	store, builder := swapsim.NewMailbox("anna", swapsim.English), company.NewBuilder(1, company.Anna)
	for i, id := range ids {
		store.Put(swapsim.Inbox, id, builder.Mail().Set(tagSubject, marker(i)))
	}
	store.AddFolder(swapsim.Inbox, "x.json", "IPF.Note")
	rig := testrig.Of(t, store)
	files := exportClean(t, rig, testrig.TempDir(t))
	for i, id := range ids {
		for _, extension := range []string{".eml", ".json"} {
			if found := holders(files, extension, marker(i)); len(found) != 1 || path.Dir(found[0]) != "out/anna/Inbox" {
				t.Errorf("the %s of %q is in %q", extension, id, found)
			}
		}
	}
	for range scale.Count(2, 5) {
		if diff := cmp.Diff(slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(exportClean(t, rig, testrig.TempDir(t))))); diff != "" {
			t.Fatalf("another export has other names:\n%s", diff)
		}
	}
}

func TestHostileStoreAndAttachmentNames(t *testing.T) {
	store, builder := swapsim.NewMailbox("../anna", swapsim.English), company.NewBuilder(1, company.Anna)
	event, contact := builder.Appointment(), builder.Contact()
	for i, name := range hostileNames {
		company.Attach(event, company.File(name, marker(i)))
		company.Attach(contact, company.File(name, marker(i)))
	}
	store.Add(swapsim.Calendar, event)
	store.Add(swapsim.Contacts, contact)
	rig := testrig.Of(t, store)
	rig.WriteFile("users.csv", "source,target\n../anna,anna@example.org\n")
	copies := map[string]int{}
	for name, content := range exportClean(t, rig, testrig.TempDir(t)) {
		if path.Ext(path.Dir(name)) == ".files" {
			copies[content]++
		}
	}
	for i, name := range hostileNames {
		if copies[marker(i)] != 2 {
			t.Errorf("%q is saved %d times, want once for the event and once for the contact", name, copies[marker(i)])
		}
	}
}

func TestPlantedLinksAreNotFollowed(t *testing.T) {
	for link, target := range map[string]string{
		"anna": ".", "anna/Calendar": ".", "anna/Calendar/a.files": ".",
		"anna/Calendar/a.ics": "precious", "anna/Calendar/a.ics.part": "precious", "anna/Calendar/a.json.part": "new",
	} {
		t.Run(link, func(t *testing.T) {
			store, root, outside := swapsim.NewMailbox("anna", swapsim.English), testrig.TempDir(t), testrig.TempDir(t)
			store.Put(swapsim.Calendar, "a", company.Attach(company.NewBuilder(1, company.Anna).Appointment(), company.File("f", "x")))
			precious, planted := filepath.Join(outside, "precious"), filepath.Join(root, "out", link)
			assert.NoError(t, os.WriteFile(precious, []byte("precious"), 0o600))
			assert.NoError(t, os.MkdirAll(filepath.Dir(planted), 0o700))
			if err := os.Symlink(filepath.Join(outside, target), planted); err != nil {
				t.Skip(err)
			}
			result := run(t, testrig.Of(t, store), root)

			entries, _ := os.ReadDir(outside)
			if data, _ := os.ReadFile(precious); len(entries) != 1 || string(data) != "precious" {
				t.Errorf("outside there are now %v, with %.20q", entries, data)
			}
			if written := len(holders(filesOf(t, root), ".ics", "BEGIN:VEVENT")) == 1; written != result.Clean() {
				t.Errorf("the event is written: %v, but the export is clean: %v", written, result.Clean())
			}
		})
	}
}

func TestSecondExportGivesTheSameBytes(t *testing.T) {
	items := scale.Count(20, 60)
	store, root := company.Mixed(1, items), testrig.TempDir(t)
	store.Add(swapsim.Calendar, company.NewBuilder(1, company.Anna).WeeklySince2006())
	rig := testrig.Of(t, store)
	first := exportClean(t, rig, root)
	if got := len(holders(first, ".json", "")); got != items+1 {
		t.Errorf("%d items are saved, want %d", got, items+1)
	}
	for _, again := range []string{root, testrig.TempDir(t)} {
		if diff := cmp.Diff(first, exportClean(t, rig, again)); diff != "" {
			t.Errorf("the second export differs:\n%.2000s", diff)
		}
	}
}
