package deliver_test

import (
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scene"
)

func TestTwinsWithNewIDsStayInTheirFolders(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{MoveChangesID: true}, zimbrasim.Options{})
	twin := s.Make.Mail()
	folderOf := map[string]string{}
	for _, name := range []string{"A", "B", "C", "D", "E", "F"} {
		folder := s.Store.AddFolder(swapsim.Top, name, "IPF.Note")
		folderOf[s.Store.Add(folder, twin)] = folder
	}
	s.Migrate()
	for id, folder := range folderOf {
		s.Store.Move(s.Store.Move(id, swapsim.Inbox), folder)
	}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: len(folderOf)})
}
