package migrate_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/testrig"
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

func sharing(t *testing.T) *scene {
	return newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
}

func (s *scene) rightsOn(path string) (rights []string) {
	s.t.Helper()
	folder, exists := s.anna.Snapshot().Folder(path)
	if !exists {
		s.t.Fatalf("no folder %s", path)
	}
	for _, grant := range folder.Effective {
		rights = append(rights, grant.Grantee+" "+grant.Rights)
	}
	return rights
}

func (s *scene) mountpoints(store string) (targets []string) {
	for _, folder := range s.Mailbox(store).Snapshot().Folders {
		if folder.Link != nil {
			targets = append(targets, folder.Link.Path)
		}
	}
	return targets
}

func TestSharesAreNeverWiderThanAtTheSource(t *testing.T) {
	s := sharing(t)
	s.createFolder("/Contacts/Own", "contact")
	s.store.AddFolder(swapsim.Contacts, "Unshared", "IPF.Contact")
	s.store.Add(swapsim.Contacts, company.Private(s.make.Contact()))
	s.store.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Reviewer, "Anonymous": company.Editor, "stranger": company.Editor})
	s.Zimbra.Intercept(func(zimbrasim.Call) zimbrasim.Mischief {
		for _, folder := range s.anna.Snapshot().Folders {
			if len(folder.Effective) > 0 && folder.Path != "/Contacts" {
				t.Errorf("%s is shared during the run", folder.Path)
			}
		}
		return zimbrasim.Mischief{}
	})
	s.Migrate()
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Contacts"), []string{"bernd@example.org r"})
	equal(t, "rights on the private contact", s.rightsOn(s.contact().Folder), nil)
	equal(t, "mountpoints", s.mountpoints("bernd"), []string{"/Contacts"})

	s.store.SetACL(swapsim.Contacts, nil)
	s.Migrate()
	equal(t, "after revoking", append(s.rightsOn("/Contacts"), s.mountpoints("bernd")...), nil)
}

func TestGrantIsWithheldOverForeignMail(t *testing.T) {
	s := sharing(t)
	s.addMail(swapsim.Inbox, "from the source")
	s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	foreign, err := s.anna.Receive("Subject: new\r\n\r\ntext\r\n")
	must(t, err)
	equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	equal(t, "rights", append(s.rightsOn("/Inbox"), s.mountpoints("bernd")...), nil)

	must(t, s.anna.Move(foreign, "/Sent"))
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Inbox"), []string{"bernd@example.org r"})
}

func TestShareThatTheOwnerChangedStays(t *testing.T) {
	s := sharing(t)
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Editor})
	s.Migrate()
	must(t, s.anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Calendar"), []string{"bernd@example.org r"})
}

func TestContactMadePrivateLeavesTheSharedFolder(t *testing.T) {
	s := sharing(t)
	id := s.store.Add(swapsim.Contacts, s.make.Contact())
	s.store.SetACL(swapsim.Contacts, map[string]uint32{"Default": company.Reviewer})
	s.Migrate()
	equal(t, "rights before", s.rightsOn(s.contact().Folder), []string{"example.org r"})
	s.store.Edit(id, func(item *bag.Bag) { company.Private(item) })
	s.Migrate()
	equal(t, "rights after", s.rightsOn(s.contact().Folder), nil)
}

func TestPublicFoldersAreMountedForEveryone(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	top := public.AddFolder(swapsim.Top, "News", "IPF.Note")
	for _, id := range []string{top, public.AddFolder(top, "Older", "IPF.Note")} {
		public.SetACL(id, map[string]uint32{"Default": company.Reviewer})
	}
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, public)
	s.Migrate()
	equal(t, "mountpoints", s.mountpoints("anna"), []string{"/News"})
}

func TestSharingNeedsNoAdministrator(t *testing.T) {
	const key = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{PreauthKey: key, Groups: []zimbrasim.Group{{Address: "team@example.org"}}},
		swapsim.NewMailbox("bernd", swapsim.English))
	s.Config = func(cfg *config.Config) {
		cfg.Target.Username, cfg.Target.Password, cfg.Target.PreauthKey = "", "", key
		cfg.Overrides.Addresses = []config.Override{{From: "team", To: "team@example.org"}, {From: "left", To: "left@example.org"}}
	}
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Editor, "team": company.Reviewer, "left": company.Reviewer})
	equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	equal(t, "rights", slices.Sorted(slices.Values(s.rightsOn("/Calendar"))), []string{"bernd@example.org rwid", "team@example.org r"})
	equal(t, "mountpoints", s.mountpoints("bernd"), []string{"/Calendar"})
}

func TestRightsAreTakenAwayBeforeNewItemsArrive(t *testing.T) {
	s := sharing(t)
	folder, doomed := s.store.AddFolder(swapsim.Top, "Team", ""), s.store.AddFolder(swapsim.Top, "Doomed", "")
	for _, id := range []string{folder, doomed} {
		s.store.SetACL(id, map[string]uint32{"bernd": company.Editor, "Default": company.Reviewer})
	}
	s.Migrate()
	s.store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	s.store.DeleteFolder(doomed)
	s.addMail(folder, "secret")
	var meanwhile []string
	s.onWrite("AddMsgRequest", func() (none zimbrasim.Mischief) {
		meanwhile = append(s.rightsOn("/Team"), s.rightsOn("/Doomed")...)
		return none
	})
	s.Migrate()
	equal(t, "rights meanwhile", meanwhile, []string{"bernd@example.org r"})
	equal(t, "mountpoints", s.mountpoints("bernd"), []string{"/Team"})
}

func TestPrivateItemAvoidsAFolderThatTheUserHasShared(t *testing.T) {
	s := sharing(t)
	must(t, s.anna.ShareFolder("/Contacts", "bernd@example.org", "r"))
	s.store.Add(swapsim.Contacts, company.Private(s.make.Contact()))
	s.Migrate()
	equal(t, "rights", s.rightsOn(s.contact().Folder), nil)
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
	server, err := target.Connect(s.t.Context(), setup.Config, setup.Patience)
	must(s.t, err)
	mailbox, err := server.Mailbox(s.t.Context(), setup.Config.Mailboxes[0])
	must(s.t, err)
	mime := zimbraclient.Content{Size: 300, Write: func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "Content-Type: text/calendar; method=PUBLISH\r\n\r\nBEGIN:VCALENDAR\r\nVERSION:2.0\r\nMETHOD:PUBLISH\r\n"+
			"BEGIN:VEVENT\r\nUID:%s\r\nSUMMARY:%s\r\nDTSTART:20270301T090000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n", uid, name)
		return err
	}}
	_, err = mailbox.RunOne(s.t.Context(), zimbraclient.SetCalendarItem{Folder: zimbraclient.CalendarFolder,
		CalendarItem: zimbraclient.CalendarItem{UID: uid, Default: zimbraclient.Invite{PartStat: "AC", MIME: mime}}})
	must(s.t, err)
}

func TestUnreadableTopFolderIsReported(t *testing.T) {
	s := newScene(t)
	s.spoil(func(call swapsim.Call) bool { return strings.HasSuffix(call.Object, "SubtreeFolder") }, swapsim.Mischief{Do: swapsim.Gone})
	equal(t, "findings", testrig.Findings(s.Migrate(), "top-folder-unreadable"), 1)
}
