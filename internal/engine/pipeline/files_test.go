package pipeline_test

import (
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
)

func TestFilesNeedNoServer(t *testing.T) {
	s, file := scene.InFile(t)
	s.AddMail(swapsim.Inbox, "first")
	file.Write()
	assert.Equal(t, "migrated", s.Migrate().Migrated, 1)

	s.AddMail(swapsim.Inbox, "second")
	file.Write()
	file.Rename("renamed.pst")
	assert.Equal(t, "migrated from the newer copy", s.Migrate().Migrated, 1)
	s.ExpectVerified()
}

func TestADeadServerDoesNotStopARunOfFiles(t *testing.T) {
	s := scene.WithBernd(t)
	s.AddMail(swapsim.Inbox, "on the server")
	s.Only = []string{"anna"}
	s.Migrate()

	old := swapsim.NewMailbox("old", swapsim.English)
	old.Add(swapsim.Inbox, s.Make.Mail())
	s.RemoveRow("bernd")
	s.AddFile("pst/old.pst", old, "bernd", "")
	s.Config = func(cfg *config.Config) { cfg.Source.WSDL = s.Dir + "/absent.wsdl" }
	s.Only = []string{"pst/old.pst"}
	assert.Equal(t, "migrated", s.Migrate().Migrated, 1)
}

func TestLostSubfoldersFailEvenIfTheFilterLeavesOutTheirParent(t *testing.T) {
	s, file := scene.InFile(t)
	s.AddMail(s.Store.AddFolder(swapsim.Inbox, "Projects", ""), "wanted")
	file.Write()
	assert.NoError(t, file.Written.Folders[swapsim.Inbox].Hierarchy.Blocks[0].Damage(file.Path()))
	s.Config = func(cfg *config.Config) { cfg.Filter.Folders = []string{"Inbox/Projects"} }
	assert.Equal(t, "failed", s.Run(migrate.Options{}).Failed, 1)
}
