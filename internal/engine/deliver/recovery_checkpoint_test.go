package deliver_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestCheckpointIsRebuilt(t *testing.T) {
	for name, damage := range scale.Table(1, map[string]func(path string) error{
		"lost":    os.Remove,
		"cut":     func(path string) error { return os.Truncate(path, 10000) },
		"garbage": func(path string) error { return os.WriteFile(path, slices.Repeat([]byte("garbage "), 9000), 0o600) },
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			items := s.AddOfEachKind()
			s.Migrate()
			// Each of these edits erases the stamp that the item came with.
			_, err := s.Anna.SaveDraft(s.Message("draft").ID, "edited", "text")
			assert.NoError(t, err)
			assert.NoError(t, s.Anna.ReplaceContact(s.Contact().ID, map[string]string{"lastName": "Edited"}))
			assert.NoError(t, s.Anna.EditAppointment(assert.One(t, s.CalendarItems("meeting")).ID, "edited"))
			assert.NoError(t, s.Anna.Copy(s.Message("mail").ID, "/Sent"))
			before := s.Contents("anna")

			assert.NoError(t, damage(s.CheckpointPath()))
			result := s.Migrate()
			scene.ExpectCounts(t, result, report.Counts{AlreadyMigrated: items})
			assert.Equal(t, "cautions", testrig.Findings(result, "checkpoint-rebuilt"), 1)
			assert.Equal(t, "Zimbra", s.Contents("anna"), before)
		})
	}
}

func TestRebuiltItemsAreLeftAlone(t *testing.T) {
	s := scene.New(t)
	contact := s.Store.Add(swapsim.Contacts, s.Make.Contact())
	moved, deleted := s.AddMail(swapsim.Inbox, "moved"), s.AddMail(swapsim.Inbox, "deleted")
	s.Migrate()
	s.LoseCheckpoint()
	s.Migrate()
	before := s.Contents("anna")

	s.Store.Edit(contact, func(item *bag.Bag) { item.Set(scene.JobTitleTag, "new") })
	s.Store.Move(moved, swapsim.Sent)
	s.Store.Delete(deleted)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Conflicts: 3})
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
}

func TestCheckpointFromABackupCatchesUp(t *testing.T) {
	s := scene.New(t)
	draft := s.Store.Add(swapsim.Drafts, scene.Titled(s.Make.Draft(), "first"))
	s.Migrate()
	backup, err := os.ReadFile(s.CheckpointPath())
	assert.NoError(t, err)
	s.AddOfEachKind()
	s.Store.Edit(draft, func(item *bag.Bag) { scene.Titled(item, "second") })
	s.Migrate()
	before := s.Contents("anna")

	assert.NoError(t, os.WriteFile(s.CheckpointPath(), backup, 0o600))
	s.Migrate()
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
}

func TestCutDateOutlivesTheCheckpoint(t *testing.T) {
	bernd := swapsim.NewMailbox("bernd", swapsim.English)
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, bernd)
	file, err := checkpoint.Open(s.State(), "test")
	assert.NoError(t, err)
	assert.NoError(t, file.SetMigration(checkpoint.Migration{Cut: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}))
	assert.NoError(t, file.Close())
	s.Only = []string{"anna"}
	s.Migrate()

	s.LoseCheckpoint()
	s.Only = []string{"bernd"}
	s.Migrate()
	root, _ := s.Mailbox("bernd").Snapshot().Folder("/")
	assert.Equal(t, "metadata", root.Metadata["e4l2zimbra"]["cut"], "2026-03-04")
}

// A second Zimbra that has had only the first pass stands for the backup.
func TestZimbraRestoredFromABackup(t *testing.T) {
	for _, undoFirst := range scale.Cases(1, []bool{true, false}) {
		t.Run(fmt.Sprint("undo first: ", undoFirst), func(t *testing.T) {
			s := scene.New(t)
			s.AddMail(swapsim.Inbox, "first")
			s.Migrate()
			backup := testrig.Of(t, s.Store)
			backup.Migrate()
			for range 3 {
				s.AddMail(swapsim.Inbox, "second")
			}
			s.Migrate()

			s.Config = func(cfg *config.Config) { cfg.Target.URL = backup.TargetURL }
			s.Anna = backup.Mailbox("anna")
			file, err := checkpoint.Open(s.State(), "test")
			assert.NoError(t, err)
			records := file.Mailbox("anna")
			assert.NoError(t, records.Commit(records.SetAccount(checkpoint.Account{Address: "anna@example.org", ID: s.Anna.AccountID()})))
			assert.NoError(t, file.Close())
			for range 3 {
				_, err := s.Anna.Receive("Subject: on a used id\r\n\r\ntext\r\n")
				assert.NoError(t, err)
			}
			if undoFirst {
				_, err = undo.Run(t.Context(), s.Setup(), func(*undo.Result) bool { return true })
				assert.NoError(t, err)
			}
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 3, AlreadyMigrated: 1})
			assert.Equal(t, "the user's mail", len(s.Messages("on a used id")), 3)
		})
	}
}

func TestUnlistedFolderFailsAlsoAfterALostCheckpoint(t *testing.T) {
	scale.FullOnly(t)
	s, projects := scene.WithSharedFolder(t)
	shared := s.Shares()
	s.AddMail(projects, "new")
	s.LoseCheckpoint()
	s.Omit(projects, swapsim.Failure{})
	for range 2 {
		scene.ExpectFailure(t, s.Run(migrate.Options{}), "folder-unexplained", "Projects")
	}
	verified, _ := verify.Run(t.Context(), s.Setup(), verify.Options{})
	assert.Equal(t, "signed off", verified.Clean, false)
	assert.Equal(t, "clean on trust", s.Run(trustListings).Clean(), true)

	s.Source.Intercept(nil)
	s.Migrate()
	assert.Equal(t, "folder", s.Message("new").Folder, "/Projects")
	assert.Equal(t, "sharing", s.Shares(), shared)
	s.ExpectVerified()
}

func TestItemsDeletedAroundALostCheckpointFailNoFolder(t *testing.T) {
	scale.FullOnly(t)
	s, projects := scene.WithSharedFolder(t)
	early, late := s.AddMail(projects, "early"), s.AddMail(swapsim.Sent, "late")
	s.Migrate()
	s.Store.Delete(early)
	s.Migrate()
	s.Store.Delete(late)
	s.LoseCheckpoint()
	s.Migrate()
	s.ExpectVerified()
}
