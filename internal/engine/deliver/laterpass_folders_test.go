package deliver_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestFoldersFollowRenamesUnlessTheUserRenamed(t *testing.T) {
	s := scene.New(t)
	outer, contested := s.Store.AddFolder(swapsim.Top, "Outer", ""), s.Store.AddFolder(swapsim.Top, "Contested", "")
	inner := s.Store.AddFolder(outer, "Inner", "")
	s.AddMail(outer, "in outer")
	s.Migrate()
	s.Store.MoveFolder(inner, swapsim.Inbox)
	s.Store.MoveFolder(outer, inner)
	s.Store.RenameFolder(outer, "Renamed")
	s.Store.RenameFolder(contested, "Theirs")
	assert.NoError(t, s.Anna.RenameFolder("/Contested", "Mine"))
	s.AddMail(contested, "in contested")

	result := s.Migrate()
	assert.Equal(t, "folders", []string{s.Message("in outer").Folder, s.Message("in contested").Folder}, []string{"/Inbox/Inner/Renamed", "/Mine"})
	assert.Equal(t, "conflicts", testrig.Findings(result, "folder-changed-on-both-sides"), 1)
}

func TestFoldersSwapNames(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	a, b := s.Store.AddFolder(swapsim.Top, "Current", ""), s.Store.AddFolder(swapsim.Top, "Next", "")
	s.AddMail(a, "a")
	s.AddMail(b, "b")
	s.Migrate()
	s.Store.RenameFolder(a, "Next")
	s.Store.RenameFolder(b, "Current")
	s.Migrate()
	s.Migrate()
	assert.Equal(t, "folders", []string{s.Message("a").Folder, s.Message("b").Folder}, []string{"/Next", "/Current"})
}

func TestNewFolderTakesTheNameOfOneThatMoved(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	a := s.Store.AddFolder(swapsim.Top, "Current", "")
	s.AddMail(a, "a")
	s.Migrate()
	s.Store.MoveFolder(a, s.Store.AddFolder(swapsim.Top, "Archive", ""))
	s.AddMail(s.Store.AddFolder(swapsim.Top, "Current", ""), "b")
	s.Migrate()
	s.Migrate()
	assert.Equal(t, "folders", []string{s.Message("a").Folder, s.Message("b").Folder}, []string{"/Archive/Current", "/Current"})
}

func TestItemLeavesTheTrashThatAnOverridePutItIn(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Folders = []config.Override{{From: "Deleted Items", To: "Trash"}}
	}
	id := s.AddMail(swapsim.Deleted, "restored")
	s.AddMail(swapsim.Deleted, "other")
	s.AddMail(s.Store.AddFolder(swapsim.Deleted, "Sub", ""), "below")
	s.Migrate()
	s.Store.Move(id, swapsim.Inbox)
	s.Migrate()
	assert.Equal(t, "restored in Outlook", s.Message("restored").Folder, "/Inbox")
	s.Config = nil
	s.Migrate()
	assert.Equal(t, "override dropped", []string{s.Message("other").Folder, s.Message("below").Folder}, []string{"/Deleted Items", "/Deleted Items/Sub"})
}

func TestDiscardedCalendarLeavesFreeBusy(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	calendar := s.Store.AddFolder(swapsim.Top, "Club", "IPF.Appointment")
	s.Migrate()
	s.Store.MoveFolder(calendar, swapsim.Deleted)
	s.Migrate()
	assert.Equal(t, "Zimbra", s.Contents("anna"), scene.CleanContents(t, s.Store))
}

func TestFolderThatOneListMissesIsMigrated(t *testing.T) {
	scale.FullOnly(t)
	s, projects := scene.WithSharedFolder(t)
	shared := s.Shares()
	s.AddMail(projects, "new")
	var missed atomic.Bool
	s.Source.Intercept(func(call swapsim.Call) (fault swapsim.Failure) {
		if call.Store == "anna" && call.Operation == swapsim.GetFolderList && !missed.Swap(true) {
			fault.Omit = projects
		}
		return fault
	})
	s.Migrate()
	assert.Equal(t, "folder", s.Message("new").Folder, "/Projects")
	assert.Equal(t, "sharing", s.Shares(), shared)
}

func TestUnlistedFolderFailsAndKeepsItsShare(t *testing.T) {
	for detail, fault := range scale.Table(1, map[string]swapsim.Failure{"still has it": {}, "block 7": oddFault, "503": {Do: swapsim.Unavailable}}) {
		t.Run(detail, func(t *testing.T) {
			s, projects := scene.WithSharedFolder(t)
			shared := s.Shares()
			assert.Equal(t, "grants and mountpoints", len(shared), 2)
			s.AddMail(projects, "new")
			s.AddMail(swapsim.Inbox, "elsewhere")
			s.Omit(projects, fault)
			for range 2 {
				scene.ExpectFailure(t, s.Run(migrate.Options{}), "folder-not-listed", detail)
			}
			assert.Equal(t, "folders", []string{s.Message("old").Folder, s.Message("elsewhere").Folder}, []string{"/Projects", "/Inbox"})
			assert.Equal(t, "sharing", s.Shares(), shared)
			verified, _ := verify.Run(t.Context(), s.Setup(), verify.Options{})
			for _, group := range slices.Concat(verified.Differences, verified.Remarks) {
				if group.Code == "share-too-wide" || group.Code == "stale-mountpoint" {
					t.Error("verify wants the share ended:", group.Code)
				}
			}
			s.Source.Intercept(nil)
			s.Migrate()
			assert.Equal(t, "folder", s.Message("new").Folder, "/Projects")
		})
	}
}

func TestVerifyMissesNoUnlistedFolderOfNewMail(t *testing.T) {
	scale.FullOnly(t)
	for _, name := range scale.Cases(1, []string{"Projects", "Sent Items"}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Store.AddFolder(swapsim.Top, "Projects", "IPF.Note")
			s.AddMail(swapsim.Inbox, "bystander")
			s.Migrate()
			folder := s.Store.FolderID(name)
			s.AddMail(folder, "new")
			s.Omit(folder, swapsim.Failure{})
			result, _ := verify.Run(t.Context(), s.Setup(), verify.Options{})
			assert.Equal(t, "signed off", result.Clean, false)
			if stop := assert.One(t, result.Mailboxes).Stop; stop != nil {
				assert.Equal(t, "stop", stop.Code, "folder-not-listed")
			} else {
				assert.Equal(t, "failure", assert.One(t, result.Failures).Code, "folder-not-listed")
			}

			s.Store.DeleteFolder(folder)
			s.ExpectVerified()
		})
	}
}

func TestTreeThatWouldBeMisreadStopsTheMailbox(t *testing.T) {
	scale.FullOnly(t)
	for _, name := range scale.Cases(1, []string{"a parent", "the calendar", "the Inbox"}) {
		t.Run(name, func(t *testing.T) {
			s, projects := scene.WithSharedFolder(t)
			s.AddMail(s.Store.AddFolder(projects, "Inner", "IPF.Note"), "inner")
			s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
			s.Migrate()
			before := s.Contents("anna")
			s.Omit(map[string]string{"a parent": projects, "the calendar": swapsim.Calendar, "the Inbox": swapsim.Inbox}[name], swapsim.Failure{})
			for range 2 {
				if stop := s.RunToStop(migrate.Options{}); !strings.HasPrefix(stop, "folder-not-listed") {
					t.Error(stop)
				}
			}
			assert.Equal(t, "Zimbra", s.Contents("anna"), before)
		})
	}
}

func TestDeletedFolderLosesItsShareAndIsAskedForOnce(t *testing.T) {
	for name, options := range scale.Table(1, map[string]migrate.Options{"the source says so": {}, "the administrator says so": trustListings}) {
		t.Run(name, func(t *testing.T) {
			s, projects := scene.WithSharedFolder(t)
			mail, folder := assert.One(t, s.Store.ItemIDs(projects)), assert.One(t, slices.DeleteFunc(s.Store.Folders(), func(f swapsim.Folder) bool { return f.ID != projects }))
			s.Store.DeleteFolder(projects)
			isOfFolder := func(call swapsim.Call) bool { return call.Object == projects || call.Object == mail }
			if options.TrustListings {
				s.FailSourceCalls(isOfFolder, oddFault)
			}
			scene.ExpectCounts(t, s.Run(options), report.Counts{AlreadyMigrated: 1, Retired: 1})
			assert.Equal(t, "shares left", len(s.Shares()), 0)
			s.FailSourceCalls(isOfFolder, oddFault)
			s.Migrate()

			s.Source.Intercept(nil)
			s.Store.PutFolder(folder)
			s.Migrate()
			s.Omit(projects, swapsim.Failure{})
			scene.ExpectFailure(t, s.Run(migrate.Options{}), "folder-not-listed", "Projects")
		})
	}
}
