package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
)

func problemsToSee(result *Result) (codes []string) {
	for _, problem := range result.Problems {
		if problem.Code != "sizes-unknown" {
			codes = append(codes, problem.Code)
		}
	}
	return codes
}

func TestQuotaCoversAllSourcesOfAnAccount(t *testing.T) {
	t.Parallel()
	// Each source has about 28 kB.
	zimbra := zimbrasim.Options{Users: []zimbrasim.Account{{Address: "anna@example.org", Quota: 45_000}}}
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna")}}, zimbra)
	dryRun(t, rig)
	assert.Equal(t, "problems of one source", problemsToSee(run(t, rig)), nil)

	rig.AddFile("old.pst", mailbox("old"), "anna", "Archive")
	dryRun(t, rig)
	result := run(t, rig)
	assert.Equal(t, "problems", problemsToSee(result), []string{"quota-too-small"})
	commands, err := os.ReadFile(result.Commands)
	assert.NoError(t, err)
	assert.Equal(t, "commands", string(commands), "modifyAccount anna@example.org zimbraMailQuota 104857600\n")
}

func TestASharedAccountIsCreatedOnceWithItsOwnersName(t *testing.T) {
	t.Parallel()
	rig := testrig.WithoutServer(t, "bernd")
	rig.AddFile("edgar.pst", mailbox("edgar"), "anna", "Edgar")
	rig.AddFile("anna.pst", mailbox("anna"), "anna", "")
	rig.WriteFile("users.csv", "source,target,into,name\nedgar.pst,anna@example.org,Edgar,Edgar\nanna.pst,anna@example.org,,Anna")
	commands, err := os.ReadFile(run(t, rig).Commands)
	assert.NoError(t, err)
	create := assert.One(t, parseCommands(string(commands)))
	assert.Equal(t, "name", strings.Join(create[passwordAt+1:], " "), "displayName Anna")
}

func TestCopiesOfAFileInOneAccount(t *testing.T) {
	t.Parallel()
	rig := testrig.WithoutServer(t, "anna", "bernd")
	file := rig.AddFile("old.pst", mailbox("old"), "anna", "One")
	content, err := os.ReadFile(file.Path())
	assert.NoError(t, err)
	rig.WriteFile("copy.pst", string(content))
	rig.SetRow("copy.pst", "bernd", "")
	rig.AddFile("other.pst", mailbox("other"), "anna", "Other")
	assert.Equal(t, "problems with two accounts", problemsToSee(run(t, rig)), nil)

	rig.SetRow("copy.pst", "anna", "Two")
	assert.Equal(t, "problems with one account", problemsToSee(run(t, rig)), []string{"file-listed-twice"})

	file.Store.Add(swapsim.Inbox, company.NewBuilder(2, company.Anna).Mail())
	file.Write()
	assert.Equal(t, "the older copy is named", strings.Contains(textOf(run(t, rig)), "copy.pst is older than old.pst"), true)
}

func TestADeadServerDoesNotHideTheFiles(t *testing.T) {
	t.Parallel()
	rig := testrig.Of(t, mailbox("anna"))
	rig.AddFile("old.pst", mailbox("old"), "anna", "Archive")
	rig.Config = func(cfg *config.Config) { cfg.Source.WSDL = filepath.Join(rig.Dir, "absent.wsdl") }
	result, _ := Run(t.Context(), Options{Config: rig.Setup().Config})
	wantProbes(t, result, map[string]string{"WSDL": "fail 0", "file's items": "pass 100"})

	rig.Only = []string{"old.pst"}
	assert.Equal(t, "ready", run(t, rig).Ready, true)
}

func TestEachRowIsHeldAgainstItsOwnClaim(t *testing.T) {
	t.Parallel()
	rig := testrig.Of(t, mailbox("anna"))
	file := rig.AddFile("old.pst", mailbox("old"), "anna", "Archive")
	rig.Migrate()
	assert.Equal(t, "problems after the migration", problemsToSee(run(t, rig)), nil)

	rig.SetRow(file.Name, "anna", "Elsewhere")
	assert.Equal(t, "problems in another folder", problemsToSee(run(t, rig)), []string{"row-changed"})

	rig.AddFile(file.Name, mailbox("other"), "anna", "Archive")
	assert.Equal(t, "problems of another file", problemsToSee(run(t, rig)), []string{"other-file"})
}

func TestAChangedTargetIsNotReady(t *testing.T) {
	t.Parallel()
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"), mailbox("edgar"))
	rig.SetRow("edgar", "anna", "Edgar")
	file := rig.AddFile("old.pst", mailbox("old"), "anna", "Archive")
	rig.Migrate()

	rig.SetRow(file.Name, "bernd", "Archive")
	assert.Equal(t, "problems of a file", problemsToSee(run(t, rig)), []string{"row-changed"})

	rig.SetRow(file.Name, "anna", "Archive")
	rig.SetRow("edgar", "bernd", "Edgar")
	assert.Equal(t, "problems of a server's store", problemsToSee(run(t, rig)), []string{"other-target"})
}
