package deliver_test

import (
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
)

func TestAChangeToAContactsFileAloneCountsAsAnUpdate(t *testing.T) {
	s := scene.New(t)
	id := s.Store.Add(swapsim.Contacts, scene.ContactWith("Kim", "older"))
	s.Migrate()
	s.Store.Put(swapsim.Contacts, id, scene.ContactWith("Kim", "newer"))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	assert.Equal(t, "files", s.FilesOf("Kim"), []string{"/Contact files", "newer"})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
}

func TestAFolderOfFilesIsRenamedWithItsContacts(t *testing.T) {
	s := scene.New(t)
	clients := s.Store.AddFolder(swapsim.Top, "Clients", "IPF.Contact")
	s.Store.Add(clients, scene.ContactWith("Kim", "data"))
	s.Migrate()
	s.Store.RenameFolder(clients, "Buyers")
	s.Migrate()
	assert.Equal(t, "files", s.FilesOf("Kim"), []string{"/Contact files - Buyers", "data"})
	s.ExpectVerified()
}
