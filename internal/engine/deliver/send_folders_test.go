package deliver_test

import (
	"testing"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
)

func TestExistingFoldersAreUsedOnlyWhereThatIsSafe(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
	s.CreateFolder("/plain", "")
	s.CreateFolder("/Shared", "")
	s.CreateFolder("/Cards", "contact")
	assert.NoError(t, s.Anna.ShareFolder("/Shared", "bernd@example.org", "r"))
	assert.NoError(t, s.Anna.AddBrokenMountpoint("/Link", "bernd@example.org"))
	want := map[string]string{"Plain": "/plain", "Shared": "/Shared (2)", "Cards": "/Cards (2)", "Link": "/Link (2)"}
	for name := range want {
		s.AddMail(s.Store.AddFolder(swapsim.Top, name, "IPF.Note"), name)
	}
	s.Migrate()
	before := s.Contents("anna")
	for name, path := range want {
		assert.Equal(t, name, s.Message(name).Folder, path)
	}
	s.LoseCheckpoint()
	s.Migrate()
	assert.Equal(t, "Zimbra after a rebuild", s.Contents("anna"), before)
}

func TestNewItemsDoNotGoIntoATrashedFolder(t *testing.T) {
	s := scene.New(t)
	folder := s.Store.AddFolder(swapsim.Top, "Old", "")
	s.Migrate()
	old, _ := s.Anna.Snapshot().Folder("/Old")
	assert.NoError(t, s.Anna.Trash(old.ID))
	s.Migrate()
	assert.Equal(t, "back without need", s.HasFolder("/Old"), false)
	s.AddMail(folder, "new")
	s.Migrate()
	assert.Equal(t, "folder", s.Message("new").Folder, "/Old")
}
