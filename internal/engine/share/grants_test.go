package share_test

import (
	"slices"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestSharesAreNeverWiderThanAtTheSource(t *testing.T) {
	s := scene.WithBernd(t)
	s.CreateFolder("/Contacts/Own", "contact")
	s.Store.AddFolder(swapsim.Contacts, "Unshared", "IPF.Contact")
	s.Store.Add(swapsim.Contacts, company.Private(s.Make.Contact()))
	s.Store.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Reviewer, "Anonymous": company.Editor, "stranger": company.Editor})
	s.Zimbra.Intercept(func(zimbrasim.Call) zimbrasim.Failure {
		for _, folder := range s.Anna.Snapshot().Folders {
			if len(folder.Effective) > 0 && folder.Path != "/Contacts" {
				t.Errorf("%s is shared during the run", folder.Path)
			}
		}
		return zimbrasim.Failure{}
	})
	s.Migrate()
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Contacts"), []string{"bernd@example.org r"})
	assert.Equal(t, "rights on the private contact", s.RightsOn(s.Contact().Folder), nil)
	assert.Equal(t, "mountpoints", s.Mountpoints("bernd"), []string{"/Contacts"})

	s.Store.SetACL(swapsim.Contacts, nil)
	s.Migrate()
	assert.Equal(t, "after revoking", append(s.RightsOn("/Contacts"), s.Mountpoints("bernd")...), nil)
}

func TestGrantIsWithheldOverForeignMail(t *testing.T) {
	s := scene.WithBernd(t)
	s.AddMail(swapsim.Inbox, "from the source")
	s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	foreign, err := s.Anna.Receive("Subject: new\r\n\r\ntext\r\n")
	assert.NoError(t, err)
	assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	assert.Equal(t, "rights", append(s.RightsOn("/Inbox"), s.Mountpoints("bernd")...), nil)

	assert.NoError(t, s.Anna.Move(foreign, "/Sent"))
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Inbox"), []string{"bernd@example.org r"})
}

func TestShareThatTheOwnerChangedStays(t *testing.T) {
	s := scene.WithBernd(t)
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Editor})
	s.Migrate()
	assert.NoError(t, s.Anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Calendar"), []string{"bernd@example.org r"})
}

func TestContactMadePrivateLeavesTheSharedFolder(t *testing.T) {
	s := scene.WithBernd(t)
	id := s.Store.Add(swapsim.Contacts, s.Make.Contact())
	s.Store.SetACL(swapsim.Contacts, map[string]uint32{"Default": company.Reviewer})
	s.Migrate()
	assert.Equal(t, "rights before", s.RightsOn(s.Contact().Folder), []string{"example.org r"})
	s.Store.Edit(id, func(item *bag.Bag) { company.Private(item) })
	s.Migrate()
	assert.Equal(t, "rights after", s.RightsOn(s.Contact().Folder), nil)
}

func TestPublicFoldersAreMountedForEveryone(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	top := public.AddFolder(swapsim.Top, "News", "IPF.Note")
	for _, id := range []string{top, public.AddFolder(top, "Older", "IPF.Note")} {
		public.SetACL(id, map[string]uint32{"Default": company.Reviewer})
	}
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, public)
	s.Migrate()
	assert.Equal(t, "mountpoints", s.Mountpoints("anna"), []string{"/News"})
}

func TestSharingNeedsNoAdministrator(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{PreauthKey: preauthKey, Groups: []zimbrasim.Group{{Address: "team@example.org"}}},
		swapsim.NewMailbox("bernd", swapsim.English))
	s.Config = func(cfg *config.Config) {
		withoutAdministrator(cfg)
		cfg.Overrides.Addresses = []config.Override{{From: "team", To: "team@example.org"}, {From: "left", To: "left@example.org"}}
	}
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Editor, "team": company.Reviewer, "left": company.Reviewer})
	assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	assert.Equal(t, "rights", slices.Sorted(slices.Values(s.RightsOn("/Calendar"))), []string{"bernd@example.org rwid", "team@example.org r"})
	assert.Equal(t, "mountpoints", s.Mountpoints("bernd"), []string{"/Calendar"})
}

func TestRightsAreTakenAwayBeforeNewItemsArrive(t *testing.T) {
	s := scene.WithBernd(t)
	folder, doomed := s.Store.AddFolder(swapsim.Top, "Team", ""), s.Store.AddFolder(swapsim.Top, "Doomed", "")
	for _, id := range []string{folder, doomed} {
		s.Store.SetACL(id, map[string]uint32{"bernd": company.Editor, "Default": company.Reviewer})
	}
	s.Migrate()
	s.Store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	s.Store.DeleteFolder(doomed)
	s.AddMail(folder, "secret")
	var meanwhile []string
	s.OnRequest("AddMsgRequest", func() (none zimbrasim.Failure) {
		meanwhile = s.RightsOn("/Team")
		return none
	})
	s.Migrate()
	assert.Equal(t, "rights meanwhile", meanwhile, []string{"bernd@example.org r"})
	assert.Equal(t, "rights on the deleted folder", len(s.RightsOn("/Doomed")), 0)
	assert.Equal(t, "mountpoints", s.Mountpoints("bernd"), []string{"/Team"})
}

func TestPrivateItemAvoidsAFolderThatTheUserHasShared(t *testing.T) {
	s := scene.WithBernd(t)
	assert.NoError(t, s.Anna.ShareFolder("/Contacts", "bernd@example.org", "r"))
	s.Store.Add(swapsim.Contacts, company.Private(s.Make.Contact()))
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn(s.Contact().Folder), nil)
}

func TestAdoptedFolderInheritsNothingFromANewParent(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	s.CreateFolder("/Personal", "")
	team, personal := s.Store.AddFolder(swapsim.Top, "Team", ""), s.Store.AddFolder(swapsim.Top, "Personal", "")
	s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.AddMail(personal, "secret")
	s.Migrate()
	s.Store.MoveFolder(personal, team)
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn(s.Message("secret").Folder), nil)
}

func TestRevocationReachesTheUsersSubfolder(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	team := s.Store.AddFolder(swapsim.Top, "Team", "")
	s.Store.SetACL(team, map[string]uint32{"bernd": company.Editor})
	s.Migrate()
	s.CreateFolder("/Team/Own", "")
	s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	s.Store.SetACL(team, nil)
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Team/Own"), nil)
}

func TestPrivateMailIsNotSharedAfterARebuild(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	team := s.Store.AddFolder(swapsim.Top, "Team", "")
	s.Store.Add(team, company.Private(scene.Titled(s.Make.Mail(), "secret")))
	s.Migrate()
	s.LoseCheckpoint()
	s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn(s.Message("secret").Folder), nil)
}

func TestMailMadePrivateIsNotSharedLater(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	team := s.Store.AddFolder(swapsim.Top, "Team", "")
	id := s.AddMail(team, "secret")
	s.Migrate()
	s.Store.Edit(id, func(item *bag.Bag) { company.Private(item) })
	s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn(s.Message("secret").Folder), nil)
}

func TestRevocationAfterARebuild(t *testing.T) {
	s := scene.WithBernd(t)
	team := s.Store.AddFolder(swapsim.Top, "Team", "")
	s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	s.LoseCheckpoint()
	s.Store.SetACL(team, nil)
	s.AddMail(team, "secret")
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn(s.Message("secret").Folder), nil)
}

func TestReadRightIsNotAddedOverForeignMail(t *testing.T) {
	const author = 0x41B
	for name, role := range scale.Table(1, map[string]uint32{"reviewer": company.Reviewer, "author": author}) {
		t.Run(name, func(t *testing.T) {
			s := scene.WithBernd(t)
			s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": contributor})
			s.Migrate()
			_, err := s.Anna.Receive("Subject: new\r\n\r\ntext\r\n")
			assert.NoError(t, err)
			s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": role})
			assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
			assert.Equal(t, "rights", s.RightsOn("/Inbox"), nil)
		})
	}
}

func TestEmptyMailFoldersOfAnIMAPUserAreNotShared(t *testing.T) {
	s := scene.WithBernd(t)
	s.Store.Add(swapsim.Contacts, s.Make.Contact())
	for _, folder := range []string{swapsim.Inbox, swapsim.Contacts, swapsim.Calendar} {
		s.Store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	}
	reads := []string{"bernd@example.org r"}
	assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	assert.Equal(t, "rights", [][]string{s.RightsOn("/Inbox"), s.RightsOn("/Contacts"), s.RightsOn("/Calendar")}, [][]string{nil, reads, reads})

	s.AddMail(swapsim.Sent, "so the source has her mail after all")
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Inbox"), reads)
}

func TestGranteeInMaintenanceIsNotWaitedFor(t *testing.T) {
	s := scene.WithBernd(t)
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	s.Only = []string{"anna"}
	s.Zimbra.SetMaintenance("bernd@example.org", true)
	setup := s.Setup()
	setup.Patience.Outage = 99 * time.Hour
	result, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
	assert.NoError(t, err)
	assert.Equal(t, "findings", testrig.Findings(result, "share-not-mounted"), 1)
	s.Zimbra.SetMaintenance("bernd@example.org", false)
	s.Migrate()
	assert.Equal(t, "mountpoints", s.Mountpoints("bernd"), []string{"/Calendar"})
}
