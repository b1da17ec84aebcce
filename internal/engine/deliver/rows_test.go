package deliver_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

const (
	oldFile    = "old.pst"
	itemsOfRow = 3
)

var sharedRows = []string{"anna", oldFile, "edgar"}

// sharedAccount sends Anna's mailbox, a file and a leaver to her account. All three have the same items.
func sharedAccount(t *testing.T) (*scene.Scene, *testrig.File) {
	edgar, old := swapsim.NewMailbox("edgar", swapsim.English), swapsim.NewMailbox("old", swapsim.English)
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, edgar)
	mail, contact, meeting := company.Categorize(scene.Titled(s.Make.Mail(), "in all"), "Red"), s.Make.Contact(), s.Make.Meeting(company.Bernd)
	for _, store := range []*swapsim.Store{s.Store, old, edgar} {
		store.Add(swapsim.Inbox, mail)
		store.Add(swapsim.Contacts, contact)
		store.Add(swapsim.Calendar, meeting)
	}
	s.SetRow("edgar", "anna", "Earlier/Edgar")
	return s, s.AddFile(oldFile, old, "anna", "Earlier/2004")
}

func undoOnly(s *scene.Scene, source string) (removed int) {
	s.Only = []string{source}
	defer func() { s.Only = nil }()
	return s.Undo().Items
}

func expectNoTrace(s *scene.Scene, fresh []string) {
	s.T.Helper()
	assert.Equal(s.T, "Zimbra", s.Contents("anna"), fresh)
	assert.Equal(s.T, "sections", len(s.Anna.Snapshot().Folders[0].Metadata), 0)
	assert.Equal(s.T, "hidden folders", len(s.Anna.HiddenFolders()), 0)
}

// expectRefusal wants migrate and verify to stop the source's row, and Anna's account unchanged.
func expectRefusal(s *scene.Scene, source, code string) {
	s.T.Helper()
	s.Only = []string{source}
	defer func() { s.Only = nil }()
	before := s.Anna.Snapshot().Change
	expectStop(s, code)
	assert.Equal(s.T, "change number", s.Anna.Snapshot().Change, before)
	_, err := verify.Run(s.T.Context(), s.Setup(), verify.Options{})
	if err == nil || triage.Sort(err).Code != code {
		s.T.Fatalf("verify gives %v, want %s", err, code)
	}
}

func TestRowsOfOneAccountArriveAndAreVerifiedAlone(t *testing.T) {
	s, _ := sharedAccount(t)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 3 * itemsOfRow})
	assert.Equal(t, "copies", len(s.Messages("in all")), 3)
	before := s.Contents("anna")
	for _, lost := range []bool{false, true} {
		if lost {
			s.LoseCheckpoint()
		}
		for _, source := range sharedRows {
			s.Only = []string{source}
			scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: itemsOfRow})
			result, err := verify.Run(t.Context(), s.Setup(), verify.Options{Deep: true})
			assert.NoError(t, err)
			assert.Equal(t, "verified", result.Verified, itemsOfRow)
			assert.Equal(t, "findings", len(result.Differences)+len(result.Remarks), 0)
		}
	}
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
}

func TestUndoOfOneRowLeavesWhatTheOthersNeed(t *testing.T) {
	for name, order := range scale.Table(1, map[string][]string{"creators first": {"anna", "edgar", oldFile}, "creators last": {oldFile, "edgar", "anna"}}) {
		t.Run(name, func(t *testing.T) {
			s, _ := sharedAccount(t)
			fresh := s.Contents("anna")
			s.Migrate()
			for i, source := range order {
				assert.Equal(t, "removed", undoOnly(s, source), itemsOfRow)
				if s.Only = order[i+1:]; len(s.Only) > 0 {
					s.ExpectVerified()
				}
			}
			expectNoTrace(s, fresh)
		})
	}
}

func TestRunLeavesAnotherRowsBatchAlone(t *testing.T) {
	for _, killed := range sharedRows[:scale.Count(2, 3)] {
		t.Run(killed, func(t *testing.T) {
			s, _ := sharedAccount(t)
			s.Only = []string{killed}
			interruptInDoubt(s, "AddMsgRequest")
			fences := s.Anna.HiddenFolders()

			other := t.TempDir()
			s.Config = func(cfg *config.Config) { cfg.State = other }
			s.Only = slices.DeleteFunc(slices.Clone(sharedRows), func(source string) bool { return source == killed })
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 2 * itemsOfRow})
			s.Undo()
			assert.Equal(t, "fences", s.Anna.HiddenFolders(), fences)

			s.Config, s.Only = nil, nil
			assert.Equal(t, "rebuilds", testrig.Findings(s.Migrate(), "checkpoint-rebuilt"), 0)
			assert.Equal(t, "copies", len(s.Messages("in all")), 3)
		})
	}
}

func TestEditedDraftOfAnotherRowIsNotTaken(t *testing.T) {
	s, _ := sharedAccount(t)
	s.Migrate()
	s.Store.Add(swapsim.Drafts, scene.Titled(s.Make.Draft(), "deleted"))
	s.Only = []string{"anna"}
	interruptInDoubt(s, "AddMsgRequest")
	assert.NoError(t, s.Anna.Delete(s.Message("deleted").ID))

	drafts := swapsim.NewMailbox("drafts", swapsim.English)
	drafts.Add(swapsim.Drafts, scene.Titled(s.Make.Draft(), "draft"))
	s.Only = []string{s.AddFile("drafts.pst", drafts, "anna", "Drafts of old").Name}
	interruptInDoubt(s, "AddMsgRequest")
	_, err := s.Anna.SaveDraft(s.Message("draft").ID, "edited", "text")
	assert.NoError(t, err)

	s.Only = nil
	s.Migrate()
	s.LoseCheckpoint()
	s.Only = []string{"drafts.pst"}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
}

func TestManyFilesShareAnAccount(t *testing.T) {
	scale.FullOnly(t)
	s, _ := scene.InFile(t)
	const files = 60 // more than the root folder's metadata could hold
	for i := range files {
		store := swapsim.NewMailbox(fmt.Sprint("leaver", i), swapsim.English)
		store.Add(swapsim.Inbox, s.Make.Mail())
		s.AddFile(store.Name+".pst", store, "anna", "Leavers/"+store.Name)
	}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: files})
}

func TestFileIsKnownByItsIdentity(t *testing.T) {
	s, file := scene.InFile(t)
	moved := s.AddMail(swapsim.Inbox, "moved")
	contact := s.Make.Contact()
	s.Store.Add(swapsim.Contacts, s.Make.DistList(company.ContactMember(s.Store.Add(swapsim.Contacts, contact), contact)))
	file.Write()
	older, err := os.ReadFile(file.Path())
	assert.NoError(t, err)
	s.Migrate()

	file.Rename("renamed.pst")
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3})
	s.Store.Move(moved, swapsim.Sent)
	s.AddMail(swapsim.Inbox, "new")
	file.Write()
	assert.Equal(t, "migrated", s.Migrate().Migrated, 1)
	assert.Equal(t, "folder", s.Message("moved").Folder, "/Sent")
	s.ExpectVerified()

	assert.NoError(t, os.WriteFile(file.Path(), older, 0o600))
	expectRefusal(s, file.Name, "other-file")
	dry, _ := migrate.DryRun(t.Context(), s.Setup())
	assert.Equal(t, "the dry run's stop", dry.Mailboxes[0].Stop.Code, "other-file")
	s.LoseCheckpoint()
	expectRefusal(s, file.Name, "other-file")
}

// sibling gives a store whose file has the same key and the same ids as that of any other of this name.
func sibling(name string, seed uint64, subject string) *swapsim.Store {
	store, build := swapsim.NewMailbox(name, swapsim.English), company.NewBuilder(seed, company.Anna)
	store.Add(swapsim.Inbox, scene.Titled(build.Mail(), subject))
	store.Add(swapsim.Calendar, scene.Titled(build.Appointment(), subject))
	return store
}

func TestAnotherFileIsRefusedUntilUndo(t *testing.T) {
	for name, key := range scale.Table(1, map[string]string{"same template": "first", "unrelated": "second"}) {
		t.Run(name, func(t *testing.T) {
			s, file := scene.InFile(t)
			s.AddFile(file.Name, sibling("first", 1, "first"), "anna", "")
			s.Migrate()
			assert.NoError(t, s.Anna.Flag(s.Message("first").ID))
			assert.NoError(t, s.Anna.Flag(assert.One(t, s.CalendarItems("first")).ID))
			s.AddFile(file.Name, sibling(key, 2, "second"), "anna", "")
			expectRefusal(s, file.Name, "other-file")

			assert.Equal(t, "kept", s.Undo().KeptItems, 2)
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 2})
			assert.Equal(t, "differences", differences(s), 0)
			s.LoseCheckpoint()
			scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 2})
			for _, subject := range []string{"first", "second"} {
				s.Message(subject)
				assert.One(t, s.CalendarItems(subject))
			}
		})
	}
}

func TestFilesOfOneTemplateStayApart(t *testing.T) {
	s, _ := scene.InFile(t)
	s.AddFile("a.pst", sibling("anna", 1, "a"), "anna", "A")
	s.AddFile("b.pst", sibling("anna", 2, "b"), "anna", "B")
	result := s.Migrate()
	scene.ExpectCounts(t, result, report.Counts{Migrated: 4})
	assert.Equal(t, "cautions", testrig.Findings(result, "file-listed-twice"), 0)
	s.ExpectVerified()
}

func TestFileThatIsListedTwiceIsReported(t *testing.T) {
	s, _ := scene.InFile(t)
	s.AddFile("a.pst", sibling("old", 1, "a"), "anna", "A")
	s.AddFile("copy.pst", sibling("old", 1, "a"), "anna", "B")
	assert.Equal(t, "cautions", testrig.Findings(s.Migrate(), "file-listed-twice"), 1)
	undoOnly(s, "copy.pst")
	assert.Equal(t, "folder", s.Message("a").Folder, "/A/Inbox")
}

func TestChangedRowIsRefusedUntilUndo(t *testing.T) {
	type change struct{ source, user, into string }
	for name, to := range scale.Table(2, map[string]change{
		"a file's into":     {oldFile, "anna", "Other"},
		"a leaver's into":   {"edgar", "anna", "Other"},
		"a file's target":   {oldFile, "edgar", "Earlier/2004"},
		"an into for Anna":  {"anna", "anna", "Other"},
		"no into, and away": {"edgar", "edgar", ""},
	}) {
		t.Run(name, func(t *testing.T) {
			s, _ := sharedAccount(t)
			s.Migrate()
			s.SetRow(to.source, to.user, to.into)
			expectRefusal(s, to.source, account.RowChanged.Code)
			assert.Equal(t, "removed", undoOnly(s, to.source), itemsOfRow)
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: itemsOfRow, AlreadyMigrated: 2 * itemsOfRow})
			assert.Equal(t, "copies", len(s.Messages("in all"))+len(s.Mailbox("edgar").Snapshot().Messages), 3)
			s.ExpectVerified()
		})
	}
}

func TestWhatUndoHasKeptInTheEarlierPlaceIsReported(t *testing.T) {
	s, _ := scene.InFile(t)
	s.AddFile("old.pst", sibling("old", 1, "kept"), "anna", "A")
	s.Migrate()
	assert.NoError(t, s.Anna.Flag(s.Message("kept").ID))
	s.SetRow("old.pst", "anna", "B")
	s.Undo()
	assert.Equal(t, "cautions", testrig.Findings(s.Migrate(), "kept-in-earlier-place"), 1)
}

func TestUndoFindsAnAccountThatHasBeenRenamed(t *testing.T) {
	s, _ := sharedAccount(t)
	s.Migrate()
	file, err := checkpoint.Open(s.State(), "test")
	assert.NoError(t, err)
	records := file.Mailbox("edgar")
	recorded, err := records.Account()
	assert.NoError(t, err)
	recorded.Address = testrig.Address("maiden-name")
	assert.NoError(t, records.Commit(records.SetAccount(*recorded)), file.Close())
	assert.Equal(t, "removed", undoOnly(s, "edgar"), itemsOfRow)
}

func TestChangedIntoIsRefusedWithoutTheCheckpoint(t *testing.T) {
	s, file := sharedAccount(t)
	s.Migrate()
	s.LoseCheckpoint()
	file.Rename("renamed.pst")
	for _, source := range []string{file.Name, "edgar"} {
		s.SetRow(source, "anna", "Other "+source)
		expectRefusal(s, source, account.RowChanged.Code)
	}
}

func TestFilesThatSwapRowsAreUndoneWhereTheyWent(t *testing.T) {
	scale.FullOnly(t)
	s, _ := scene.InFile(t)
	s.AddFile("a.pst", sibling("a", 1, "a"), "anna", "A")
	s.AddFile("b.pst", sibling("b", 2, "b"), "anna", "B")
	s.Migrate()
	s.SetRow("a.pst", "anna", "B")
	s.SetRow("b.pst", "anna", "A")
	undoOnly(s, "a.pst")
	assert.Equal(t, "a", len(s.Messages("a")), 0)
	assert.Equal(t, "b", s.Message("b").Folder, "/B/Inbox")
	s.Undo()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 4})
}

func TestFilesDoNotBindTheServer(t *testing.T) {
	s, _ := sharedAccount(t)
	moved := func(cfg *config.Config) {
		cfg.Source.WSDL = strings.Replace(cfg.Source.WSDL, "127.0.0.1", "localhost", 1)
	}
	s.Only = []string{oldFile}
	s.Migrate()
	s.Only = nil
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 2 * itemsOfRow, AlreadyMigrated: itemsOfRow})
	s.Config, s.Only = moved, []string{oldFile}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: itemsOfRow})
	s.Only = nil
	scene.ExpectCounts(t, s.Run(migrate.Options{SourceMoved: true}), report.Counts{AlreadyMigrated: 3 * itemsOfRow})
}

func TestAnotherPersonsCopyOfATemplateIsNoChangedRow(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
	store := sibling("template", 1, "welcome")
	file := s.AddFile("anna.pst", store, "anna", "Archive")
	s.Migrate()
	s.RemoveRow(file.Name)
	store.Add(swapsim.Inbox, s.Make.Mail())
	file.Name = "bernd.pst"
	file.Write()

	s.SetRow(file.Name, "anna", "Other")
	s.Only = []string{file.Name}
	_, err := verify.Run(t.Context(), s.Setup(), verify.Options{})
	assert.Equal(t, "refusal in the same account", triage.Sort(err).Detail, "anna.pst went to Archive in anna@example.org")

	s.SetRow(file.Name, "bernd", "Archive")
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 3})
	assert.Equal(t, "removed", undoOnly(s, file.Name), 3)
	assert.Equal(t, "Anna's mail", s.Message("welcome").Folder, "/Archive/Inbox")
}

func TestChangedRowIsRefusedWithAnOlderCopy(t *testing.T) {
	s, file := scene.InFile(t)
	s.SetRow(file.Name, "anna", "A")
	s.AddMail(swapsim.Inbox, "one")
	file.Write()
	older, err := os.ReadFile(file.Path())
	assert.NoError(t, err)
	s.AddMail(swapsim.Inbox, "two")
	file.Write()
	s.Migrate()

	assert.NoError(t, os.WriteFile(file.Path(), older, 0o600))
	s.SetRow(file.Name, "anna", "B")
	expectRefusal(s, file.Name, account.RowChanged.Code)
	assert.Equal(t, "removed", undoOnly(s, file.Name), 2)
	s.Migrate()
	assert.Equal(t, "folder", s.Message("one").Folder, "/B/Inbox")
}
