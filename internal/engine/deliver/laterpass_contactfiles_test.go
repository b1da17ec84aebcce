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

func TestFoldersOfFilesSwapNamesWithTheirContacts(t *testing.T) {
	s := scene.New(t)
	a, b := s.Store.AddFolder(swapsim.Top, "A", "IPF.Contact"), s.Store.AddFolder(swapsim.Top, "B", "IPF.Contact")
	s.Store.Add(a, scene.ContactWith("x", "x.txt"))
	s.Store.Add(b, scene.ContactWith("y", "y.txt"))
	s.Migrate()
	s.Store.RenameFolder(a, "B")
	s.Store.RenameFolder(b, "A")
	s.Migrate()
	for name, want := range map[string]bool{"A": true, "B": true, "A (2)": false, "B (2)": false} {
		assert.Equal(t, name, s.HasFolder("/Contact files - "+name), want)
	}
}
