package deliver_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

func mimeOf(lines ...string) stream.Content {
	text := strings.Join(lines, "\r\n") + "\r\n"
	return stream.Content{Size: int64(len(text)), Write: func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return err
	}}
}

func (s *scene) receiveNewMail() {
	_, err := s.anna.Receive("Date: " + time.Now().Format(time.RFC1123Z) + "\r\nSubject: new\r\n\r\ntext\r\n")
	must(s.t, err)
}

// importOldMail adds a mail with its old date, as imapsync does.
func (s *scene) importOldMail(path string) int {
	old := zimbraclient.Message{Received: time.Now().AddDate(0, 0, -3), MIME: mimeOf("Subject: old", "", "text")}
	return int(s.asUser("anna", zimbraclient.AddMessage{Folder: s.zimbraID(path), Message: old}))
}

func (s *scene) makeContact(store string) {
	s.asUser(store, zimbraclient.CreateContact{Folder: zimbraclient.ContactsFolder, Contact: zimbraclient.Contact{Attrs: []zimbraclient.Attr{{Name: "lastName", Value: "Own"}}}})
}

func (s *scene) makeCalendarItem(folder zimbraclient.ID, organizer string) {
	invite := zimbraclient.Invite{MIME: mimeOf("Subject: Own", "", "text"), Component: zimbraclient.Component{
		Summary: "Own", Organizer: zimbraclient.Person{Address: organizer},
		Start: zimbraclient.DateTime{Text: "20300101T090000Z"}, End: zimbraclient.DateTime{Text: "20300101T100000Z"},
	}}
	s.asUser("anna", zimbraclient.SetCalendarItem{Folder: folder,
		CalendarItem: zimbraclient.CalendarItem{Task: folder == zimbraclient.TasksFolder, UID: "own", Default: invite}})
}

func TestFolderThatZimbraFillsIsNotSharedThroughAnOverride(t *testing.T) {
	for _, to := range []string{"Trash", "Junk", "Sent"} {
		t.Run(to, func(t *testing.T) {
			s := sharing(t)
			team := s.sharedFolder("Team")
			s.addMail(team, "mail")
			s.Config = func(cfg *config.Config) {
				cfg.Overrides.Folders = []config.Override{{From: "Team", To: to}, {From: "Sent Items", To: "Old sent"}}
			}
			equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
			equal(t, "folder", s.message("mail").Folder, "/"+to)
			equal(t, "rights", append(s.rightsOn("/"+to), s.mountpoints("bernd")...), nil)

			s.shareAsFormat1Did(s.zimbraID("/"+to), "bernd", true)
			s.Migrate()
			equal(t, "an earlier release's", append(s.rightsOn("/"+to), s.mountpoints("bernd")...), nil)
		})
	}
}

func TestItemThatAConflictLeavesBehindIsNotShared(t *testing.T) {
	s := sharing(t)
	s.addMail(swapsim.Inbox, "bystander")
	moved, deleted := s.addMail(swapsim.Inbox, "moved"), s.addMail(swapsim.Sent, "deleted")
	s.Migrate()
	must(t, os.RemoveAll(s.State()))
	s.Migrate()
	s.store.Move(moved, swapsim.Deleted)
	s.store.Delete(deleted)
	for _, folder := range []string{swapsim.Inbox, swapsim.Sent} {
		s.store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	}
	for range 2 {
		equal(t, "conflicts", s.Migrate().Conflicts, 2)
		equal(t, "rights", append(s.rightsOn("/Inbox"), s.rightsOn("/Sent")...), nil)
	}
	s.store.Move(moved, swapsim.Inbox)
	s.Migrate()
	equal(t, "rights once it is back", s.rightsOn("/Inbox"), []string{"bernd@example.org r"})
}

func TestItemWhoseMoveFailsIsNotShared(t *testing.T) {
	s := sharing(t)
	s.addMail(swapsim.Inbox, "bystander")
	moved := s.addMail(swapsim.Inbox, "moved")
	s.Migrate()
	s.store.Move(moved, swapsim.Sent)
	s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	s.Zimbra.Intercept(func(call zimbrasim.Call) (trick zimbrasim.Mischief) {
		if member := call.Index(itemAction, 1); member >= 0 {
			trick = zimbrasim.FailMember(member, false)
		}
		return trick
	})
	equal(t, "failed", s.Run(migrate.Options{}).Failed, 1)
	equal(t, "rights", s.rightsOn("/Inbox"), nil)
	s.Zimbra.Intercept(nil)
	s.Migrate()
	equal(t, "rights once it has moved", s.rightsOn("/Inbox"), []string{"bernd@example.org r"})
}

func TestEveryShareIsJudgedOnEveryPass(t *testing.T) {
	for name, c := range map[string]struct {
		source, path string
		add          func(*scene)
		// covered is set for what a standing share may show.
		covered bool
	}{
		"old mail": {swapsim.Inbox, "/Inbox", func(s *scene) { s.importOldMail("/Inbox") }, false},
		"old mail dated today": {swapsim.Inbox, "/Inbox", func(s *scene) {
			_, err := s.anna.Receive("Date: Mon, 2 Jan 2006 15:04:05 +0100\r\nSubject: old\r\n\r\ntext\r\n")
			must(s.t, err)
		}, false},
		"mail among contacts": {swapsim.Contacts, "/Contacts", func(s *scene) { s.importOldMail("/Contacts") }, false},
		"contact":             {swapsim.Contacts, "/Contacts", func(s *scene) { s.makeContact("anna") }, false},
		"appointment":         {swapsim.Calendar, "/Calendar", func(s *scene) { s.makeCalendarItem(zimbraclient.CalendarFolder, "anna@example.org") }, false},
		"task":                {swapsim.Tasks, "/Tasks", func(s *scene) { s.makeCalendarItem(zimbraclient.TasksFolder, "anna@example.org") }, false},
		"new mail":            {swapsim.Inbox, "/Inbox", (*scene).receiveNewMail, true},
		"invitation":          {swapsim.Calendar, "/Calendar", func(s *scene) { s.makeCalendarItem(zimbraclient.CalendarFolder, "zoe@example.net") }, true},
	} {
		for _, standing := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", shared before: ", standing), func(t *testing.T) {
				s := sharing(t)
				s.addOfEachKind()
				s.store.SetACL(c.source, map[string]uint32{"bernd": company.Reviewer})
				if standing {
					s.Migrate()
					equal(t, "rights before", s.rightsOn(c.path), berndReads)
				}
				c.add(s)
				want, withheld := []string(nil), 1
				if standing && c.covered {
					want, withheld = berndReads, 0
				}
				equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), withheld)
				equal(t, "rights", s.rightsOn(c.path), want)
				equal(t, "mountpoints", len(s.mountpoints("bernd")), len(want))
			})
		}
	}
}

func TestWithdrawnShareComesBackOrIsLeftToTheOwner(t *testing.T) {
	s := sharing(t)
	s.addMail(swapsim.Inbox, "from the source")
	s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	s.receiveNewMail()
	old := s.importOldMail("/Inbox")
	s.Migrate()
	equal(t, "rights over old mail", s.rightsOn("/Inbox"), nil)
	must(t, s.anna.Move(old, "/Sent"))
	s.Migrate()
	equal(t, "rights once it has gone", append(s.rightsOn("/Inbox"), s.mountpoints("bernd")...), append(berndReads, "/Inbox"))

	must(t, s.anna.Move(old, "/Inbox"))
	s.Migrate()
	must(t, s.anna.ShareFolder("/Inbox", "bernd@example.org", "r"))
	equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
	equal(t, "rights that the owner gave", s.rightsOn("/Inbox"), berndReads)
}

func TestSubfolderThatComesLaterLosesOurGrant(t *testing.T) {
	s := sharing(t)
	s.sharedFolder("Team")
	s.Migrate()
	s.createFolder("/Team/From IMAP/Deeper", "")
	s.Migrate()
	equal(t, "rights", [][]string{s.rightsOn("/Team"), s.rightsOn("/Team/From IMAP"), s.rightsOn("/Team/From IMAP/Deeper")}, [][]string{berndReads, nil, nil})
}

func TestFilteredPassStillTakesAShareAway(t *testing.T) {
	s := sharing(t)
	for _, name := range []string{"Team", "Clean"} {
		s.addMail(s.sharedFolder(name), name)
	}
	s.Migrate()
	s.importOldMail("/Team")
	s.loseCheckpoint()
	s.Config = func(cfg *config.Config) { cfg.Filter.Folders = []string{"Calendar"} }
	result := s.Migrate()
	equal(t, "withheld", testrig.Findings(result, "grant-withheld"), 1)
	equal(t, "rights", [][]string{s.rightsOn("/Team"), s.rightsOn("/Clean"), s.mountpoints("bernd")}, [][]string{nil, berndReads, {"/Clean"}})
}

func TestPublicFolderStaysSharedWhenItIsUsed(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	public.SetACL(public.AddFolder(swapsim.Top, "Customers", "IPF.Contact"), map[string]uint32{"Default": company.Editor})
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, public)
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Folders = []config.Override{{From: "Customers", To: "Contacts"}}
	}
	s.Migrate()
	s.makeContact(swapsim.PublicStore)
	s.Migrate()
	equal(t, "mountpoints", s.mountpoints("anna"), []string{"/Contacts"})
}

func TestGroupGetsNoMoreThanAMembersOwnRow(t *testing.T) {
	capped, whole := []string{"bernd@example.org r", "team@example.org r"}, []string{"bernd@example.org r", "team@example.org rwid"}
	type groups = []zimbrasim.Group
	team := func(members ...string) zimbrasim.Group {
		return zimbrasim.Group{Address: "team@example.org", Members: members}
	}
	inner := func(hidden bool, members ...string) zimbrasim.Group {
		return zimbrasim.Group{Address: "inner@example.org", Members: members, Hidden: hidden}
	}
	for name, c := range map[string]struct {
		groups        groups
		admin, byUser []string
	}{
		"member":       {groups{team("bernd@example.org")}, capped, capped},
		"by an alias":  {groups{team("B.Beispiel@example.org")}, capped, capped},
		"nested":       {groups{team("inner@example.org"), inner(false, "bernd@example.org")}, capped, capped},
		"no member":    {groups{team("anna@example.org", "inner@example.org", "zoe@example.net"), inner(false, "team@example.org")}, whole, whole},
		"empty":        {groups{team()}, whole, whole},
		"hidden group": {groups{team("inner@example.org"), inner(true, "anna@example.org")}, whole, capped},
	} {
		for login, want := range map[string][]string{"administrator": c.admin, "preauth": c.byUser} {
			t.Run(name+", "+login, func(t *testing.T) {
				users := []zimbrasim.Account{{Address: "anna@example.org"}, {Address: "bernd@example.org", Aliases: []string{"b.beispiel@example.org"}}}
				s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{Users: users, Groups: c.groups, PreauthKey: preauthKey}, swapsim.NewMailbox("bernd", swapsim.English))
				s.Config = func(cfg *config.Config) {
					cfg.Overrides.Addresses = []config.Override{{From: "team", To: "team@example.org"}}
					if login == "preauth" {
						withoutAdministrator(cfg)
					}
				}
				s.store.SetACL(swapsim.Calendar, map[string]uint32{"team": company.Editor, "bernd": company.Reviewer})
				result := s.Migrate()
				equal(t, "rights", s.sortedRightsOn("/Calendar"), want)
				equal(t, "reported", testrig.Findings(result, "share-group-narrowed") == 1, want[1] == capped[1])
			})
		}
	}
}

func TestGroupsGrantFollowsItsMembers(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{Groups: []zimbrasim.Group{{Address: "team@example.org"}}}, swapsim.NewMailbox("bernd", swapsim.English))
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Addresses = []config.Override{{From: "team", To: "team@example.org"}}
	}
	s.store.SetACL(swapsim.Inbox, map[string]uint32{"team": company.Reviewer, "bernd": noRights})
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Inbox"), []string{"team@example.org r"})

	s.Zimbra.SetMembers("team@example.org", "bernd@example.org")
	s.addMail(swapsim.Inbox, "secret")
	meanwhile := []string{"nothing was sent"}
	s.onWrite("AddMsgRequest", func() (none zimbrasim.Mischief) {
		meanwhile = s.rightsOn("/Inbox")
		return none
	})
	s.Migrate()
	equal(t, "rights meanwhile and after", append(meanwhile, s.rightsOn("/Inbox")...), nil)
}

// A pass can take hours, or stop.
func TestShareOverOtherMailEndsBeforeThePassDelivers(t *testing.T) {
	s := sharing(t)
	team := s.sharedFolder("Team")
	s.addMail(team, "first")
	s.Migrate()
	s.importOldMail("/Team")
	s.addMail(team, "second")
	meanwhile := []string{"nothing was sent"}
	s.onWrite("AddMsgRequest", func() (none zimbrasim.Mischief) {
		meanwhile = s.rightsOn("/Team")
		return none
	})
	equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	equal(t, "rights meanwhile", meanwhile, nil)
}
