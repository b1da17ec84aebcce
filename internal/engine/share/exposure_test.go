package share_test

import (
	"fmt"
	"os"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

func TestFolderThatZimbraFillsIsNotSharedThroughAnOverride(t *testing.T) {
	for _, to := range scale.Cases(1, []string{"Trash", "Junk", "Sent"}) {
		t.Run(to, func(t *testing.T) {
			s := scene.WithBernd(t)
			team := sharedFolder(s, "Team")
			s.AddMail(team, "mail")
			s.Config = func(cfg *config.Config) {
				cfg.Overrides.Folders = []config.Override{{From: "Team", To: to}, {From: "Sent Items", To: "Old sent"}}
			}
			assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
			assert.Equal(t, "folder", s.Message("mail").Folder, "/"+to)
			assert.Equal(t, "rights", append(s.RightsOn("/"+to), s.Mountpoints("bernd")...), nil)

			shareAsFormat1Did(s, zimbraID(s, "/"+to), "bernd", true)
			s.Migrate()
			assert.Equal(t, "an earlier release's", append(s.RightsOn("/"+to), s.Mountpoints("bernd")...), nil)
		})
	}
}

func TestItemThatAConflictLeavesBehindIsNotShared(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	s.AddMail(swapsim.Inbox, "bystander")
	moved, deleted := s.AddMail(swapsim.Inbox, "moved"), s.AddMail(swapsim.Sent, "deleted")
	s.Migrate()
	assert.NoError(t, os.RemoveAll(s.State()))
	s.Migrate()
	s.Store.Move(moved, swapsim.Deleted)
	s.Store.Delete(deleted)
	for _, folder := range []string{swapsim.Inbox, swapsim.Sent} {
		s.Store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	}
	for range 2 {
		assert.Equal(t, "conflicts", s.Migrate().Conflicts, 2)
		assert.Equal(t, "rights", append(s.RightsOn("/Inbox"), s.RightsOn("/Sent")...), nil)
	}
	s.Store.Move(moved, swapsim.Inbox)
	s.Migrate()
	assert.Equal(t, "rights once it is back", s.RightsOn("/Inbox"), []string{"bernd@example.org r"})
}

func TestItemWhoseMoveFailsIsNotShared(t *testing.T) {
	s := scene.WithBernd(t)
	s.AddMail(swapsim.Inbox, "bystander")
	moved := s.AddMail(swapsim.Inbox, "moved")
	s.Migrate()
	s.Store.Move(moved, swapsim.Sent)
	s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	s.Zimbra.Intercept(func(call zimbrasim.Call) (fault zimbrasim.Failure) {
		if member := call.Index("ItemActionRequest", 1); member >= 0 {
			fault = zimbrasim.FailMember(member, false)
		}
		return fault
	})
	assert.Equal(t, "failed", s.Run(migrate.Options{}).Failed, 1)
	assert.Equal(t, "rights", s.RightsOn("/Inbox"), nil)
	s.Zimbra.Intercept(nil)
	s.Migrate()
	assert.Equal(t, "rights once it has moved", s.RightsOn("/Inbox"), []string{"bernd@example.org r"})
}

func TestEveryShareIsCheckedOnEveryPass(t *testing.T) {
	for name, c := range scale.Table(1, map[string]struct {
		source, path string
		add          func(*scene.Scene)
		// covered is set for what a standing share may show.
		covered bool
	}{
		"old mail": {swapsim.Inbox, "/Inbox", func(s *scene.Scene) { importOldMail(s, "/Inbox") }, false},
		"old mail dated today": {swapsim.Inbox, "/Inbox", func(s *scene.Scene) {
			_, err := s.Anna.Receive("Date: Mon, 2 Jan 2006 15:04:05 +0100\r\nSubject: old\r\n\r\ntext\r\n")
			assert.NoError(s.T, err)
		}, false},
		"mail among contacts": {swapsim.Contacts, "/Contacts", func(s *scene.Scene) { importOldMail(s, "/Contacts") }, false},
		"contact":             {swapsim.Contacts, "/Contacts", func(s *scene.Scene) { makeContact(s, "anna") }, false},
		"appointment":         {swapsim.Calendar, "/Calendar", func(s *scene.Scene) { makeCalendarItem(s, zimbraclient.CalendarFolder, "anna@example.org") }, false},
		"task":                {swapsim.Tasks, "/Tasks", func(s *scene.Scene) { makeCalendarItem(s, zimbraclient.TasksFolder, "anna@example.org") }, false},
		"new mail":            {swapsim.Inbox, "/Inbox", receiveNewMail, true},
		"invitation":          {swapsim.Calendar, "/Calendar", func(s *scene.Scene) { makeCalendarItem(s, zimbraclient.CalendarFolder, "zoe@example.net") }, true},
	}) {
		for _, standing := range scale.Cases(1, []bool{true, false}) {
			t.Run(fmt.Sprint(name, ", shared before: ", standing), func(t *testing.T) {
				s := scene.WithBernd(t)
				s.AddOfEachKind()
				s.Store.SetACL(c.source, map[string]uint32{"bernd": company.Reviewer})
				if standing {
					s.Migrate()
					assert.Equal(t, "rights before", s.RightsOn(c.path), berndReads)
				}
				c.add(s)
				want := []string(nil)
				withheld := 1
				if standing && c.covered {
					want, withheld = berndReads, 0
				}
				assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), withheld)
				assert.Equal(t, "rights", s.RightsOn(c.path), want)
				assert.Equal(t, "mountpoints", len(s.Mountpoints("bernd")), len(want))
			})
		}
	}
}

func TestWithdrawnShareComesBackOrIsLeftToTheOwner(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	s.AddMail(swapsim.Inbox, "from the source")
	s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	receiveNewMail(s)
	old := importOldMail(s, "/Inbox")
	s.Migrate()
	assert.Equal(t, "rights over old mail", s.RightsOn("/Inbox"), nil)
	assert.NoError(t, s.Anna.Move(old, "/Sent"))
	s.Migrate()
	assert.Equal(t, "rights once it has gone", append(s.RightsOn("/Inbox"), s.Mountpoints("bernd")...), append(berndReads, "/Inbox"))

	assert.NoError(t, s.Anna.Move(old, "/Inbox"))
	s.Migrate()
	assert.NoError(t, s.Anna.ShareFolder("/Inbox", "bernd@example.org", "r"))
	assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
	assert.Equal(t, "rights that the owner gave", s.RightsOn("/Inbox"), berndReads)
}

func TestSubfolderThatComesLaterLosesOurGrant(t *testing.T) {
	s := scene.WithBernd(t)
	sharedFolder(s, "Team")
	s.Migrate()
	s.CreateFolder("/Team/From IMAP/Deeper", "")
	s.Migrate()
	assert.Equal(t, "rights", [][]string{s.RightsOn("/Team"), s.RightsOn("/Team/From IMAP"), s.RightsOn("/Team/From IMAP/Deeper")}, [][]string{berndReads, nil, nil})
}

func TestFilteredPassStillTakesAShareAway(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	for _, name := range []string{"Team", "Clean"} {
		s.AddMail(sharedFolder(s, name), name)
	}
	s.Migrate()
	importOldMail(s, "/Team")
	s.LoseCheckpoint()
	s.Config = func(cfg *config.Config) { cfg.Filter.Folders = []string{"Calendar"} }
	result := s.Migrate()
	assert.Equal(t, "withheld", testrig.Findings(result, "grant-withheld"), 1)
	assert.Equal(t, "rights", [][]string{s.RightsOn("/Team"), s.RightsOn("/Clean"), s.Mountpoints("bernd")}, [][]string{nil, berndReads, {"/Clean"}})
}

func TestPublicFolderStaysSharedWhenItIsUsed(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	public.SetACL(public.AddFolder(swapsim.Top, "Customers", "IPF.Contact"), map[string]uint32{"Default": company.Editor})
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, public)
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Folders = []config.Override{{From: "Customers", To: "Contacts"}}
	}
	s.Migrate()
	makeContact(s, swapsim.PublicStore)
	s.Migrate()
	assert.Equal(t, "mountpoints", s.Mountpoints("anna"), []string{"/Contacts"})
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
	for name, c := range scale.Table(1, map[string]struct {
		groups        groups
		admin, byUser []string
	}{
		"member":       {groups{team("bernd@example.org")}, capped, capped},
		"by an alias":  {groups{team("B.Beispiel@example.org")}, capped, capped},
		"nested":       {groups{team("inner@example.org"), inner(false, "bernd@example.org")}, capped, capped},
		"no member":    {groups{team("anna@example.org", "inner@example.org", "zoe@example.net"), inner(false, "team@example.org")}, whole, whole},
		"empty":        {groups{team()}, whole, whole},
		"hidden group": {groups{team("inner@example.org"), inner(true, "anna@example.org")}, whole, capped},
	}) {
		for login, want := range scale.Table(1, map[string][]string{"administrator": c.admin, "preauth": c.byUser}) {
			t.Run(name+", "+login, func(t *testing.T) {
				users := []zimbrasim.Account{{Address: "anna@example.org"}, {Address: "bernd@example.org", Aliases: []string{"b.beispiel@example.org"}}}
				s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{Users: users, Groups: c.groups, PreauthKey: preauthKey}, swapsim.NewMailbox("bernd", swapsim.English))
				s.Config = func(cfg *config.Config) {
					cfg.Overrides.Addresses = []config.Override{{From: "team", To: "team@example.org"}}
					if login == "preauth" {
						withoutAdministrator(cfg)
					}
				}
				s.Store.SetACL(swapsim.Calendar, map[string]uint32{"team": company.Editor, "bernd": company.Reviewer})
				result := s.Migrate()
				assert.Equal(t, "rights", sortedRightsOn(s, "/Calendar"), want)
				assert.Equal(t, "reported", testrig.Findings(result, "share-group-narrowed") == 1, want[1] == capped[1])
			})
		}
	}
}

func TestGroupsGrantFollowsItsMembers(t *testing.T) {
	scale.FullOnly(t)
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{Groups: []zimbrasim.Group{{Address: "team@example.org"}}}, swapsim.NewMailbox("bernd", swapsim.English))
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Addresses = []config.Override{{From: "team", To: "team@example.org"}}
	}
	s.Store.SetACL(swapsim.Inbox, map[string]uint32{"team": company.Reviewer, "bernd": noRights})
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Inbox"), []string{"team@example.org r"})

	s.Zimbra.SetMembers("team@example.org", "bernd@example.org")
	s.AddMail(swapsim.Inbox, "secret")
	meanwhile := []string{"nothing was sent"}
	s.OnRequest("AddMsgRequest", func() (none zimbrasim.Failure) {
		meanwhile = s.RightsOn("/Inbox")
		return none
	})
	s.Migrate()
	assert.Equal(t, "rights meanwhile and after", append(meanwhile, s.RightsOn("/Inbox")...), nil)
}

// A pass can take hours, or stop.
func TestShareOverOtherMailEndsBeforeThePassDelivers(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	team := sharedFolder(s, "Team")
	s.AddMail(team, "first")
	s.Migrate()
	importOldMail(s, "/Team")
	s.AddMail(team, "second")
	meanwhile := []string{"nothing was sent"}
	s.OnRequest("AddMsgRequest", func() (none zimbrasim.Failure) {
		meanwhile = s.RightsOn("/Team")
		return none
	})
	assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	assert.Equal(t, "rights meanwhile", meanwhile, nil)
}
