package deliver_test

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

func (s *scene) createFolder(path, view string) {
	s.t.Helper()
	_, err := s.anna.CreateFolder(path, view)
	must(s.t, err)
}

func TestFoldersFollowRenamesUnlessTheUserRenamed(t *testing.T) {
	s := newScene(t)
	outer, contested := s.store.AddFolder(swapsim.Top, "Outer", ""), s.store.AddFolder(swapsim.Top, "Contested", "")
	inner := s.store.AddFolder(outer, "Inner", "")
	s.addMail(outer, "in outer")
	s.Migrate()
	s.store.MoveFolder(inner, swapsim.Inbox)
	s.store.MoveFolder(outer, inner)
	s.store.RenameFolder(outer, "Renamed")
	s.store.RenameFolder(contested, "Theirs")
	must(t, s.anna.RenameFolder("/Contested", "Mine"))
	s.addMail(contested, "in contested")

	result := s.Migrate()
	equal(t, "folders", []string{s.message("in outer").Folder, s.message("in contested").Folder}, []string{"/Inbox/Inner/Renamed", "/Mine"})
	equal(t, "conflicts", testrig.Findings(result, "folder-changed-on-both-sides"), 1)
}

func TestExistingFoldersAreUsedOnlyWhereThatIsSafe(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
	s.createFolder("/plain", "")
	s.createFolder("/Shared", "")
	s.createFolder("/Cards", "contact")
	must(t, s.anna.ShareFolder("/Shared", "bernd@example.org", "r"))
	must(t, s.anna.AddBrokenMountpoint("/Link", "bernd@example.org"))
	want := map[string]string{"Plain": "/plain", "Shared": "/Shared (2)", "Cards": "/Cards (2)", "Link": "/Link (2)"}
	for name := range want {
		s.addMail(s.store.AddFolder(swapsim.Top, name, "IPF.Note"), name)
	}
	s.Migrate()
	before := s.Picture("anna")
	for name, path := range want {
		equal(t, name, s.message(name).Folder, path)
	}
	must(t, os.Remove(s.checkpointPath()))
	s.Migrate()
	equal(t, "Zimbra after a rebuild", s.Picture("anna"), before)
}

func TestNewItemsDoNotGoIntoATrashedFolder(t *testing.T) {
	s := newScene(t)
	folder := s.store.AddFolder(swapsim.Top, "Old", "")
	s.Migrate()
	old, _ := s.anna.Snapshot().Folder("/Old")
	must(t, s.anna.Trash(old.ID))
	s.Migrate()
	equal(t, "back without need", s.hasFolder("/Old"), false)
	s.addMail(folder, "new")
	s.Migrate()
	equal(t, "folder", s.message("new").Folder, "/Old")
}

func TestMeetingsNeverOverwriteOneAnother(t *testing.T) {
	s := newScene(t)
	meeting := s.make.Meeting(company.Bernd)
	s.store.Add(s.store.AddFolder(swapsim.Top, "Another", "IPF.Appointment"), meeting)
	s.store.Add(swapsim.Deleted, meeting)
	s.store.Add(swapsim.Calendar, meeting)
	counts(t, s.Migrate(), report.Counts{Migrated: 3})

	attendee := swapsim.NewMailbox("bernd", swapsim.English)
	attendee.Add(swapsim.Calendar, company.NewBuilder(1, company.Bernd).Attend(meeting))
	other := testrig.Of(t, attendee)
	other.Migrate()
	shared, items := only(t, other.Mailbox("bernd").Snapshot().CalendarItems).UID, s.anna.Snapshot().CalendarItems
	equal(t, "items", len(items), 3)
	for _, item := range items {
		equal(t, "shared UID in "+item.Folder, item.UID == shared, item.Folder == "/Calendar")
	}
}

func TestListsPointAtContactsInAnyOrder(t *testing.T) {
	s := newScene(t)
	contact := s.make.Contact()
	s.store.Put(swapsim.Contacts, "a-list", s.make.DistList(company.ContactMember("z-contact", contact)))
	s.store.Put(s.store.AddFolder(swapsim.Contacts, "More", "IPF.Contact"), "z-contact", contact)
	s.Migrate()
	contacts := s.anna.Snapshot().Contacts
	equal(t, "member", contacts[1].Members[2], zimbrasim.Member{Type: "C", Value: strconv.Itoa(contacts[0].ID)})
}

func TestMeetingThatZimbraHasIsNeverOverwritten(t *testing.T) {
	for name, want := range map[string]int{"meeting": 1, "something else": 2} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			meeting := s.make.Meeting(company.Bernd)
			s.store.Add(swapsim.Calendar, titled(meeting, "meeting"))
			first := testrig.Of(t, s.store)
			first.Migrate()
			uid := only(t, first.Mailbox("anna").Snapshot().CalendarItems).UID
			s.invite(uid, name)
			before := only(t, s.anna.Snapshot().CalendarItems)

			s.Migrate()
			s.Migrate()
			after := s.anna.Snapshot().CalendarItems
			equal(t, "items, and the user's", []any{len(after), after[0].Name, after[0].Rev}, []any{want, name, before.Rev})
		})
	}
}

// invite stores an appointment that did not come from the source.
func (s *scene) invite(uid, name string) {
	setup := s.Setup()
	server, err := account.Connect(s.t.Context(), setup.Config, setup.Patience)
	must(s.t, err)
	mailbox, err := server.Mailbox(s.t.Context(), setup.Config.Mailboxes[0])
	must(s.t, err)
	mime := stream.Content{Size: 300, Write: func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "Subject: %s\r\n\r\n", name)
		return err
	}}
	event := zimbraclient.Component{Summary: name, Start: zimbraclient.DateTime{Text: "20270301T090000Z"}}
	_, err = mailbox.RunOne(s.t.Context(), zimbraclient.SetCalendarItem{Folder: zimbraclient.CalendarFolder,
		CalendarItem: zimbraclient.CalendarItem{UID: uid, Default: zimbraclient.Invite{PartStat: "AC", MIME: mime, Component: event}}})
	must(s.t, err)
}

func TestUnreadableTopFolderIsReported(t *testing.T) {
	s := newScene(t)
	s.spoil(func(call swapsim.Call) bool { return strings.HasSuffix(call.Object, "SubtreeFolder") }, swapsim.Mischief{Do: swapsim.Gone})
	equal(t, "findings", testrig.Findings(s.Migrate(), "top-folder-unreadable"), 1)
}

func TestFoldersSwapNames(t *testing.T) {
	s := newScene(t)
	a, b := s.store.AddFolder(swapsim.Top, "Current", ""), s.store.AddFolder(swapsim.Top, "Next", "")
	s.addMail(a, "a")
	s.addMail(b, "b")
	s.Migrate()
	s.store.RenameFolder(a, "Next")
	s.store.RenameFolder(b, "Current")
	s.Migrate()
	s.Migrate()
	equal(t, "folders", []string{s.message("a").Folder, s.message("b").Folder}, []string{"/Next", "/Current"})
}

func TestNewFolderTakesTheNameOfOneThatMoved(t *testing.T) {
	s := newScene(t)
	a := s.store.AddFolder(swapsim.Top, "Current", "")
	s.addMail(a, "a")
	s.Migrate()
	s.store.MoveFolder(a, s.store.AddFolder(swapsim.Top, "Archive", ""))
	s.addMail(s.store.AddFolder(swapsim.Top, "Current", ""), "b")
	s.Migrate()
	s.Migrate()
	equal(t, "folders", []string{s.message("a").Folder, s.message("b").Folder}, []string{"/Archive/Current", "/Current"})
}

func TestRolesSurviveAFailedInboxListing(t *testing.T) {
	s := newScene(t)
	s.store.RenameFolder(swapsim.Calendar, "Calendari")
	s.store.Add(swapsim.Calendar, titled(s.make.Appointment(), "event"))
	s.Migrate()
	s.spoil(func(call swapsim.Call) bool { return call.Object == swapsim.Inbox }, swapsim.Mischief{Do: swapsim.Fault})
	s.Run(migrate.Options{})
	equal(t, "folder", only(t, s.calendarItems("event")).Folder, "/Calendar")
}

func TestItemLeavesTheTrashThatAnOverridePutItIn(t *testing.T) {
	s := newScene(t)
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Folders = []config.Override{{From: "Deleted Items", To: "Trash"}}
	}
	id := s.addMail(swapsim.Deleted, "restored")
	s.addMail(swapsim.Deleted, "other")
	s.addMail(s.store.AddFolder(swapsim.Deleted, "Sub", ""), "below")
	s.Migrate()
	s.store.Move(id, swapsim.Inbox)
	s.Migrate()
	equal(t, "restored in Outlook", s.message("restored").Folder, "/Inbox")
	s.Config = nil
	s.Migrate()
	equal(t, "override dropped", []string{s.message("other").Folder, s.message("below").Folder}, []string{"/Deleted Items", "/Deleted Items/Sub"})
}

func TestDiscardedCalendarLeavesFreeBusy(t *testing.T) {
	s := newScene(t)
	calendar := s.store.AddFolder(swapsim.Top, "Club", "IPF.Appointment")
	s.Migrate()
	s.store.MoveFolder(calendar, swapsim.Deleted)
	s.Migrate()
	equal(t, "Zimbra", s.Picture("anna"), cleanPicture(t, s.store))
}

func TestMailFoldersGoAheadOfASlowInbox(t *testing.T) {
	s := newScene(t)
	s.store.RenameFolder(swapsim.Calendar, "Unknown word")
	items := s.addOfEachKind() + 2
	s.addMail(s.store.AddFolder(swapsim.Top, "Archive", ""), "ahead")
	s.addMail(swapsim.Sent, "ahead")
	want := cleanPicture(t, s.store)
	s.spoil(func(call swapsim.Call) bool {
		for call.Object == swapsim.Inbox && len(s.messages("ahead")) < 2 && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return false
	}, swapsim.Mischief{})
	counts(t, s.Migrate(), report.Counts{Migrated: items})
	equal(t, "Zimbra", s.Picture("anna"), want)
}
