package deliver_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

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
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{PreauthKey: preauthKey, Groups: []zimbrasim.Group{{Address: "team@example.org"}}},
		swapsim.NewMailbox("bernd", swapsim.English))
	s.Config = func(cfg *config.Config) {
		withoutAdministrator(cfg)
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
		meanwhile = s.rightsOn("/Team")
		return none
	})
	s.Migrate()
	equal(t, "rights meanwhile", meanwhile, []string{"bernd@example.org r"})
	equal(t, "rights on the deleted folder", len(s.rightsOn("/Doomed")), 0)
	equal(t, "mountpoints", s.mountpoints("bernd"), []string{"/Team"})
}

func TestPrivateItemAvoidsAFolderThatTheUserHasShared(t *testing.T) {
	s := sharing(t)
	must(t, s.anna.ShareFolder("/Contacts", "bernd@example.org", "r"))
	s.store.Add(swapsim.Contacts, company.Private(s.make.Contact()))
	s.Migrate()
	equal(t, "rights", s.rightsOn(s.contact().Folder), nil)
}

func TestAdoptedFolderInheritsNothingFromANewParent(t *testing.T) {
	s := sharing(t)
	s.createFolder("/Personal", "")
	team, personal := s.store.AddFolder(swapsim.Top, "Team", ""), s.store.AddFolder(swapsim.Top, "Personal", "")
	s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.addMail(personal, "secret")
	s.Migrate()
	s.store.MoveFolder(personal, team)
	s.Migrate()
	equal(t, "rights", s.rightsOn(s.message("secret").Folder), nil)
}

func TestRevocationReachesTheUsersSubfolder(t *testing.T) {
	s := sharing(t)
	team := s.store.AddFolder(swapsim.Top, "Team", "")
	s.store.SetACL(team, map[string]uint32{"bernd": company.Editor})
	s.Migrate()
	s.createFolder("/Team/Own", "")
	s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	s.store.SetACL(team, nil)
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Team/Own"), nil)
}

func TestPrivateMailIsNotSharedAfterARebuild(t *testing.T) {
	s := sharing(t)
	team := s.store.AddFolder(swapsim.Top, "Team", "")
	s.store.Add(team, company.Private(titled(s.make.Mail(), "secret")))
	s.Migrate()
	must(t, os.Remove(s.checkpointPath()))
	s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	equal(t, "rights", s.rightsOn(s.message("secret").Folder), nil)
}

func TestMailMadePrivateIsNotSharedLater(t *testing.T) {
	s := sharing(t)
	team := s.store.AddFolder(swapsim.Top, "Team", "")
	id := s.addMail(team, "secret")
	s.Migrate()
	s.store.Edit(id, func(item *bag.Bag) { company.Private(item) })
	s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	equal(t, "rights", s.rightsOn(s.message("secret").Folder), nil)
}

func TestRevocationAfterARebuild(t *testing.T) {
	s := sharing(t)
	team := s.store.AddFolder(swapsim.Top, "Team", "")
	s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	must(t, os.Remove(s.checkpointPath()))
	s.store.SetACL(team, nil)
	s.addMail(team, "secret")
	s.Migrate()
	equal(t, "rights", s.rightsOn(s.message("secret").Folder), nil)
}

func TestReadRightIsNotAddedOverForeignMail(t *testing.T) {
	const author = 0x41B
	for name, role := range map[string]uint32{"reviewer": company.Reviewer, "author": author} {
		t.Run(name, func(t *testing.T) {
			s := sharing(t)
			s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": contributor})
			s.Migrate()
			_, err := s.anna.Receive("Subject: new\r\n\r\ntext\r\n")
			must(t, err)
			s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": role})
			equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
			equal(t, "rights", s.rightsOn("/Inbox"), nil)
		})
	}
}

func TestEmptyMailFoldersOfAnIMAPUserAreNotShared(t *testing.T) {
	s := sharing(t)
	s.store.Add(swapsim.Contacts, s.make.Contact())
	for _, folder := range []string{swapsim.Inbox, swapsim.Contacts, swapsim.Calendar} {
		s.store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	}
	reads := []string{"bernd@example.org r"}
	equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
	equal(t, "rights", [][]string{s.rightsOn("/Inbox"), s.rightsOn("/Contacts"), s.rightsOn("/Calendar")}, [][]string{nil, reads, reads})

	s.addMail(swapsim.Sent, "so the source has her mail after all")
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Inbox"), reads)
}

func TestGranteeInMaintenanceIsNotWaitedFor(t *testing.T) {
	s := sharing(t)
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	s.Only = []string{"anna"}
	s.Zimbra.SetMaintenance("bernd@example.org", true)
	setup := s.Setup()
	setup.Patience.Outage = 99 * time.Hour
	result, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
	must(t, err)
	equal(t, "findings", testrig.Findings(result, "share-not-mounted"), 1)
	s.Zimbra.SetMaintenance("bernd@example.org", false)
	s.Migrate()
	equal(t, "mountpoints", s.mountpoints("bernd"), []string{"/Calendar"})
}

const (
	noRights    = 0x400
	contributor = 0x402
	preauthKey  = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

var berndReads = []string{"bernd@example.org r"}

// sharedFolder adds a mail folder that Bernd may read.
func (s *scene) sharedFolder(name string) string {
	folder := s.store.AddFolder(swapsim.Top, name, "")
	s.store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	return folder
}

func withoutAdministrator(cfg *config.Config) {
	cfg.Target.Username, cfg.Target.Password, cfg.Target.PreauthKey = "", "", preauthKey
}

func (s *scene) loseCheckpoint() { must(s.t, os.Remove(s.checkpointPath())) }

// copyCheckpoint gives a function that puts the copy back.
func (s *scene) copyCheckpoint() func() {
	content, err := os.ReadFile(s.checkpointPath())
	must(s.t, err)
	return func() { must(s.t, os.WriteFile(s.checkpointPath(), content, 0o600)) }
}

// asUser runs a request in a user's mailbox, as their own mail program would.
func (s *scene) asUser(store string, request zimbraclient.Request) zimbraclient.ID {
	s.t.Helper()
	client, err := zimbraclient.New(zimbraclient.Options{URL: s.TargetURL})
	must(s.t, err)
	account, err := client.Account(s.t.Context(), testrig.Address(store), zimbrasim.DefaultPassword)
	must(s.t, err)
	result, err := account.Do(s.t.Context(), request)
	must(s.t, err)
	return result.ID
}

func (s *scene) zimbraID(path string) zimbraclient.ID {
	folder, _ := s.anna.Snapshot().Folder(path)
	return zimbraclient.ID(folder.ID)
}
