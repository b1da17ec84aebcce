package deliver_test

import (
	"strconv"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
)

const accessFile = "\x00\x01\x00\x00Standard Jet DB\x00"

func TestAContactsFilesFollowItInAMessage(t *testing.T) {
	s := scene.New(t)
	fresh := s.Contents("anna")
	id := s.Store.Add(swapsim.Contacts, scene.ContactWith("Kim", accessFile, ""))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1})
	assert.Equal(t, "files on the contact", len(s.Contact().Files), 0)
	assert.Equal(t, "files", s.FilesOf("Kim"), []string{"/Contact files", accessFile, ""})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
	s.ExpectVerified()

	s.Store.Put(swapsim.Contacts, id, scene.ContactWith("Kim", "newer"))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	assert.Equal(t, "newer files", s.FilesOf("Kim"), []string{"/Contact files", "newer"})

	s.Store.Put(swapsim.Contacts, id, scene.ContactWith("Kim"))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	assert.Equal(t, "removed files", s.FilesOf("Kim"), []string{"/Deleted at source", "newer"})
	s.ExpectVerified()

	_, err := undo.Run(t.Context(), s.Setup(), func(*undo.Result) bool { return true })
	assert.NoError(t, err)
	assert.Equal(t, "after undo", s.Contents("anna"), fresh)
}

func TestVerifyMissesAContactsFiles(t *testing.T) {
	s := scene.New(t)
	s.Store.Add(swapsim.Contacts, scene.ContactWith("Kim", "data"))
	s.Migrate()
	assert.NoError(t, s.Anna.Delete(s.Message("Kim").ID))
	result, err := verify.Run(t.Context(), s.Setup(), verify.Options{})
	assert.NoError(t, err)
	assert.Equal(t, "clean", result.Clean, false)
}

func TestFilesOfAContactThatAFilterLeavesOutAreNoDifference(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "mail")
	s.Store.Add(swapsim.Contacts, scene.ContactWith("Kim", "data"))
	s.Migrate()
	s.Config = func(cfg *config.Config) { cfg.Filter.Kinds = []finding.Kind{finding.Mail} }
	s.ExpectVerified()
}

func TestListsPointAtContactsInAnyOrder(t *testing.T) {
	s := scene.New(t)
	contact := s.Make.Contact()
	s.Store.Put(swapsim.Contacts, "a-list", s.Make.DistList(company.ContactMember("z-contact", contact)))
	s.Store.Put(s.Store.AddFolder(swapsim.Contacts, "More", "IPF.Contact"), "z-contact", contact)
	s.Migrate()
	contacts := s.Anna.Snapshot().Contacts
	assert.Equal(t, "member", contacts[1].Members[2], zimbrasim.Member{Type: "C", Value: strconv.Itoa(contacts[0].ID)})
}
