package deliver_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

var (
	acceptDeletions = migrate.Options{Options: deliver.Options{AcceptDeletions: true}}
	trustListings   = migrate.Options{TrustListings: true}
	oddFault        = swapsim.Mischief{Do: swapsim.OddFault}
)

// newSharingScene has migrated Anna's folder Projects, with one mail, and shared it with Bernd.
func newSharingScene(t *testing.T) (s *scene, projects string) {
	s = newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
	projects = s.store.AddFolder(swapsim.Top, "Projects", "IPF.Note")
	s.store.SetACL(projects, map[string]uint32{"bernd": company.Reviewer})
	s.addMail(projects, "old")
	s.addMail(swapsim.Inbox, "bystander")
	s.Migrate()
	return s, projects
}

// sharing gives Anna's grants and Bernd's mountpoints.
func (s *scene) sharing() []string {
	return slices.DeleteFunc(slices.Concat(s.Picture("anna"), s.Picture("bernd")), func(line string) bool {
		return !strings.HasPrefix(line, "link ") && (!strings.HasPrefix(line, "folder ") || !strings.Contains(line, "bernd@"))
	})
}

// omit keeps an item, a folder or a user out of its list, and plays a trick on the calls for it.
func (s *scene) omit(name string, trick swapsim.Mischief) {
	s.Source.Intercept(func(call swapsim.Call) swapsim.Mischief {
		if call.Object == name {
			return trick
		}
		return swapsim.Mischief{Omit: name}
	})
}

// stopOf runs a pass in which Anna's mailbox has to stop.
func (s *scene) stopOf(options migrate.Options) string {
	s.t.Helper()
	result, _ := s.Try(s.t.Context(), options)
	for _, mailbox := range result.Mailboxes {
		if mailbox.Source == "anna" && mailbox.Stop != nil && !result.Clean() {
			return mailbox.Stop.Code + ": " + mailbox.Stop.Detail
		}
	}
	return "no stop"
}

func TestFolderThatOneListMissesIsMigrated(t *testing.T) {
	s, projects := newSharingScene(t)
	shared := s.sharing()
	s.addMail(projects, "new")
	var missed atomic.Bool
	s.Source.Intercept(func(call swapsim.Call) (trick swapsim.Mischief) {
		if call.Store == "anna" && call.Operation == swapsim.GetFolderList && !missed.Swap(true) {
			trick.Omit = projects
		}
		return trick
	})
	s.Migrate()
	equal(t, "folder", s.message("new").Folder, "/Projects")
	equal(t, "sharing", s.sharing(), shared)
}

func TestUnlistedFolderFailsAndKeepsItsShare(t *testing.T) {
	for detail, trick := range map[string]swapsim.Mischief{"still has it": {}, "block 7": oddFault, "503": {Do: swapsim.Unavailable}} {
		t.Run(detail, func(t *testing.T) {
			s, projects := newSharingScene(t)
			shared := s.sharing()
			equal(t, "grants and mountpoints", len(shared), 2)
			s.addMail(projects, "new")
			s.addMail(swapsim.Inbox, "elsewhere")
			s.omit(projects, trick)
			for range 2 {
				failedWith(t, s.Run(migrate.Options{}), "folder-not-listed", detail)
			}
			equal(t, "folders", []string{s.message("old").Folder, s.message("elsewhere").Folder}, []string{"/Projects", "/Inbox"})
			equal(t, "sharing", s.sharing(), shared)
			verified, _ := verify.Run(t.Context(), s.Setup(), verify.Options{})
			for _, group := range slices.Concat(verified.Differences, verified.Remarks) {
				if group.Code == "share-too-wide" || group.Code == "stale-mountpoint" {
					t.Error("verify wants the share ended:", group.Code)
				}
			}
			s.Source.Intercept(nil)
			s.Migrate()
			equal(t, "folder", s.message("new").Folder, "/Projects")
		})
	}
}

func TestVerifyMissesNoUnlistedFolderOfNewMail(t *testing.T) {
	for _, name := range []string{"Projects", "Sent Items"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.store.AddFolder(swapsim.Top, "Projects", "IPF.Note")
			s.addMail(swapsim.Inbox, "bystander")
			s.Migrate()
			folder := s.store.FolderID(name)
			s.addMail(folder, "new")
			s.omit(folder, swapsim.Mischief{})
			result, _ := verify.Run(t.Context(), s.Setup(), verify.Options{})
			equal(t, "signed off", result.Clean, false)
			if stop := only(t, result.Mailboxes).Stop; stop != nil {
				equal(t, "stop", stop.Code, "folder-not-listed")
			} else {
				equal(t, "failure", only(t, result.Failures).Code, "folder-not-listed")
			}

			s.store.DeleteFolder(folder)
			s.expectVerified()
		})
	}
}

func TestTreeThatWouldBeMisreadStopsTheMailbox(t *testing.T) {
	for _, name := range []string{"a parent", "the calendar", "the Inbox"} {
		t.Run(name, func(t *testing.T) {
			s, projects := newSharingScene(t)
			s.addMail(s.store.AddFolder(projects, "Inner", "IPF.Note"), "inner")
			s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
			s.Migrate()
			before := s.Picture("anna")
			s.omit(map[string]string{"a parent": projects, "the calendar": swapsim.Calendar, "the Inbox": swapsim.Inbox}[name], swapsim.Mischief{})
			for range 2 {
				if stop := s.stopOf(migrate.Options{}); !strings.HasPrefix(stop, "folder-not-listed") {
					t.Error(stop)
				}
			}
			equal(t, "Zimbra", s.Picture("anna"), before)
		})
	}
}

func TestDeletedFolderLosesItsShareAndIsAskedForOnce(t *testing.T) {
	for name, options := range map[string]migrate.Options{"the source says so": {}, "the administrator says so": trustListings} {
		t.Run(name, func(t *testing.T) {
			s, projects := newSharingScene(t)
			mail, folder := only(t, s.store.ItemIDs(projects)), only(t, slices.DeleteFunc(s.store.Folders(), func(f swapsim.Folder) bool { return f.ID != projects }))
			s.store.DeleteFolder(projects)
			isOfFolder := func(call swapsim.Call) bool { return call.Object == projects || call.Object == mail }
			if options.TrustListings {
				s.spoil(isOfFolder, oddFault)
			}
			counts(t, s.Run(options), report.Counts{AlreadyMigrated: 1, Retired: 1})
			equal(t, "shares left", len(s.sharing()), 0)
			s.spoil(isOfFolder, oddFault)
			s.Migrate()

			s.Source.Intercept(nil)
			s.store.PutFolder(folder)
			s.Migrate()
			s.omit(projects, swapsim.Mischief{})
			failedWith(t, s.Run(migrate.Options{}), "folder-not-listed", "Projects")
		})
	}
}

func TestUserWhomTheSourceNoLongerNamesTakesPart(t *testing.T) {
	for _, name := range []string{"anna", "bernd", "bernd, by an older checkpoint"} {
		t.Run(name, func(t *testing.T) {
			s, projects := newSharingScene(t)
			s.Source.Store("bernd").Add(swapsim.Inbox, s.make.Mail())
			s.Config = func(cfg *config.Config) { cfg.List, cfg.Mailboxes, cfg.Target.Domain = "", nil, "example.org" }
			s.Migrate()
			user, _, older := strings.Cut(name, ",")
			if older {
				file, err := checkpoint.Open(s.State(), "test")
				must(t, err)
				must(t, file.UpdateMigration(func(migration *checkpoint.Migration) { migration.Users = nil }))
				must(t, file.Close())
			}
			shared := s.sharing()
			s.addMail(projects, "new")
			s.omit(user, swapsim.Mischief{})
			verified, err := verify.Run(t.Context(), s.Setup(), verify.Options{})
			must(t, err)
			equal(t, "signed off without the new mail", verified.Clean, false)

			result := s.Migrate()
			equal(t, "mailboxes and findings", []int{len(result.Mailboxes), testrig.Findings(result, "user-not-listed")}, []int{2, 1})
			equal(t, "folder", s.message("new").Folder, "/Projects")
			equal(t, "sharing", s.sharing(), shared)

			toUndo := 0
			_, _ = undo.Run(t.Context(), s.Setup(), func(plan *undo.Result) (confirmed bool) {
				toUndo = len(plan.Mailboxes)
				return false
			})
			equal(t, "mailboxes to undo", toUndo, 2)

			s.Config = func(cfg *config.Config) {
				cfg.List, cfg.Mailboxes, cfg.Target.Domain, cfg.Exclude = "", nil, "example.org", []string{user}
			}
			equal(t, "findings once excluded", testrig.Findings(s.Migrate(), "user-not-listed"), 0)
		})
	}
}

func TestStoresLeftOutAreReportedDespiteFaults(t *testing.T) {
	isPublic := func(call swapsim.Call) bool { return call.Store == swapsim.PublicStore }
	isUsers := func(call swapsim.Call) bool { return call.Operation == swapsim.GetWorkgroupStorage }
	unavailable := swapsim.Mischief{Do: swapsim.Unavailable}
	for name, spoil := range map[string]func(*scene){
		"one 503": func(s *scene) {
			var struck atomic.Bool
			s.spoil(func(call swapsim.Call) bool { return isPublic(call) && !struck.Swap(true) }, unavailable)
		},
		"always 503":    func(s *scene) { s.spoil(isPublic, unavailable) },
		"an odd fault":  func(s *scene) { s.spoil(isPublic, oddFault) },
		"no users":      func(s *scene) { s.spoil(isUsers, unavailable) },
		"no subfolders": func(s *scene) { s.Source.Store(swapsim.PublicStore).DeleteFolder("news") },
	} {
		t.Run(name, func(t *testing.T) {
			public := swapsim.NewStore(swapsim.PublicStore)
			public.PutFolder(swapsim.Folder{ID: "news", Parent: swapsim.Top, Name: "News"})
			s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, public, swapsim.NewMailbox("bernd", swapsim.English))
			public.Add(swapsim.Top, s.make.Mail())
			s.WriteFile("users.csv", "source,target\nanna,anna@example.org")
			spoil(s)
			setup := s.Setup()
			setup.Patience.Outage = setup.Patience.FirstPause * 100
			result, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
			must(t, err)
			equal(t, "findings", testrig.Findings(result, "store-left-out"), 2)
		})
	}
}

func (s *scene) addMails(folder string, count int) (ids []string) {
	for i := range count {
		ids = append(ids, s.addMail(folder, fmt.Sprint("mail ", i, " in ", folder)))
	}
	return ids
}

func TestOnlyNoSuchObjectIsADeletion(t *testing.T) {
	for detail, trick := range map[string]swapsim.Mischief{"still has it": {}, "block 7": oddFault, "503": {Do: swapsim.Unavailable}} {
		t.Run(detail, func(t *testing.T) {
			s := newScene(t)
			id := s.addMail(swapsim.Sent, "mail")
			s.addMail(swapsim.Inbox, "bystander")
			s.Migrate()
			s.omit(id, trick)
			for _, options := range []migrate.Options{{}, acceptDeletions} {
				failedWith(t, s.Run(options), "item-not-listed", detail)
				equal(t, "folder", s.message("mail").Folder, "/Sent")
			}
			counts(t, s.Run(trustListings), report.Counts{AlreadyMigrated: 1, Retired: 1})
			s.Migrate()
		})
	}
}

func TestCopyIsNotTakenForAMoveOnAFault(t *testing.T) {
	s := newScene(t)
	mail := titled(s.make.Mail(), "twin")
	id := s.store.Add(swapsim.Inbox, mail)
	s.Migrate()
	s.store.Add(swapsim.Sent, mail)
	s.omit(id, oddFault)
	counts(t, s.Run(migrate.Options{}), report.Counts{Failed: 2})
	equal(t, "folder", s.message("twin").Folder, "/Inbox")
	s.Source.Intercept(nil)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Migrated: 1})
}

func TestManyDeletionsStopTheMailboxUntilAccepted(t *testing.T) {
	s := newScene(t)
	ids := s.addMails(swapsim.Inbox, 40)
	s.Migrate()
	before := s.Picture("anna")
	for _, id := range ids[:15] {
		s.store.Delete(id)
	}
	for _, options := range []migrate.Options{{}, trustListings} {
		equal(t, "stop", s.stopOf(options), "many-deletions: 15 of 40 migrated items")
	}
	equal(t, "Zimbra", s.Picture("anna"), before)
	counts(t, s.Run(acceptDeletions), report.Counts{AlreadyMigrated: 25, Retired: 15})
	for _, id := range ids[15:25] {
		s.store.Delete(id)
	}
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 15, Retired: 10})
}

func TestWhatMovesNothingOfValueIsNotManyDeletions(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "bystander")
	ids := slices.Concat(s.addMails(swapsim.Deleted, 12), s.addMails(swapsim.Sent, 12))
	s.Migrate()
	for _, message := range s.anna.Snapshot().Messages {
		if message.Folder == "/Sent" {
			must(t, s.anna.Tag(message.ID, "Keep"))
		}
	}
	for _, id := range ids {
		s.store.Delete(id)
	}
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 12, Conflicts: 12})
}

func TestStoreThatLooksEmptyChangesNothing(t *testing.T) {
	s, _ := newSharingScene(t)
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	before := slices.Concat(s.Picture("anna"), s.Picture("bernd"))
	for _, folder := range s.store.Folders() {
		if folder.Parent == swapsim.Top {
			s.store.DeleteFolder(folder.ID)
		}
	}
	for _, named := range [][]string{nil, nil, {"Inbox", "Projects"}} {
		s.Config = func(cfg *config.Config) { cfg.Filter.Folders = named }
		equal(t, "stop", s.stopOf(migrate.Options{}), "many-deletions: 2 of 2 migrated items")
		equal(t, "Zimbra", slices.Concat(s.Picture("anna"), s.Picture("bernd")), before)
	}
}

func TestDeletionsFollowWhereDeletedItemsIsLeftOut(t *testing.T) {
	excluded, named := config.Filter{ExcludeFolders: []string{"Deleted Items"}}, config.Filter{Folders: []string{"Inbox", "Calendar"}}
	for name, test := range map[string]struct {
		filter config.Filter
		form   swapsim.Form
	}{"excluded": {filter: excluded}, "not named": {filter: named}, "excluded, with new ids": {excluded, swapsim.Form{MoveChangesID: true}}} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWith(t, test.form, zimbrasim.Options{})
			s.Config = func(cfg *config.Config) { cfg.Filter = test.filter }
			s.addMail(swapsim.Inbox, "bystander")
			club := s.store.AddFolder(swapsim.Calendar, "Club", "IPF.Appointment")
			s.store.Add(club, titled(s.ringsTomorrow(), "in a folder"))
			ids := []string{s.addMail(swapsim.Inbox, "mail"), s.store.Add(swapsim.Calendar, titled(s.ringsTomorrow(), "event"))}
			s.Migrate()
			for _, id := range ids {
				s.store.Move(id, swapsim.Deleted)
			}
			s.store.MoveFolder(club, swapsim.Deleted)

			counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 3})
			equal(t, "folder", s.message("mail").Folder, "/Deleted at source")
			for _, name := range []string{"event", "in a folder"} {
				held := only(t, s.calendarItems(name))
				equal(t, name, []any{held.Folder, held.NextAlarm.IsZero()}, []any{"/Calendar/Deleted at source", true})
			}
			verified, err := verify.Run(t.Context(), s.Setup(), verify.Options{Deep: true})
			must(t, err)
			equal(t, "differences", verified.Faults(), 0)
			s.Config = nil
			s.Migrate()
			equal(t, "folder with no filter", s.message("mail").Folder, "/Deleted Items")
		})
	}
}

func TestWhatAFilterLeavesOutStaysAndCostsNoCall(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "bystander")
	s.addMail(swapsim.Deleted, "deleted long ago")
	s.store.Add(swapsim.Deleted, s.make.Contact())
	moved := s.addMail(swapsim.Inbox, "moved")
	s.Migrate()
	before := s.Picture("anna")
	s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Deleted Items", "Sent Items"} }
	s.store.Move(moved, swapsim.Sent)
	calls := s.callsDuring(func() { equal(t, "findings", testrig.Findings(s.Migrate(), "moved-out-of-filter"), 1) })
	equal(t, "calls", calls, map[string]int{moved: 1})
	equal(t, "Zimbra", s.Picture("anna"), before)
}

func TestUnlistedFolderFailsAlsoAfterALostCheckpoint(t *testing.T) {
	s, projects := newSharingScene(t)
	shared := s.sharing()
	s.addMail(projects, "new")
	s.loseCheckpoint()
	s.omit(projects, swapsim.Mischief{})
	for range 2 {
		failedWith(t, s.Run(migrate.Options{}), "folder-unexplained", "Projects")
	}
	verified, _ := verify.Run(t.Context(), s.Setup(), verify.Options{})
	equal(t, "signed off", verified.Clean, false)
	equal(t, "clean on trust", s.Run(trustListings).Clean(), true)

	s.Source.Intercept(nil)
	s.Migrate()
	equal(t, "folder", s.message("new").Folder, "/Projects")
	equal(t, "sharing", s.sharing(), shared)
	s.expectVerified()
}

func TestItemsDeletedAroundALostCheckpointFailNoFolder(t *testing.T) {
	s, projects := newSharingScene(t)
	early, late := s.addMail(projects, "early"), s.addMail(swapsim.Sent, "late")
	s.Migrate()
	s.store.Delete(early)
	s.Migrate()
	s.store.Delete(late)
	s.loseCheckpoint()
	s.Migrate()
	s.expectVerified()
}
