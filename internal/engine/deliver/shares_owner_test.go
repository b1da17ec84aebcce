package deliver_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

func sharingWithTwo(t *testing.T) *scene {
	return newSceneWith(t, swapsim.Form{}, zimbrasim.Options{PreauthKey: preauthKey},
		swapsim.NewMailbox("bernd", swapsim.English), swapsim.NewMailbox("clara", swapsim.English))
}

func (s *scene) sortedRightsOn(path string) []string {
	return slices.Sorted(slices.Values(s.rightsOn(path)))
}

func TestDefaultNeedsNoAdministrator(t *testing.T) {
	s := sharingWithTwo(t)
	s.Config = withoutAdministrator
	s.createFolder("/Calendar/Own", "appointment")
	for _, step := range []struct {
		acl  map[string]uint32
		want []string
	}{
		{map[string]uint32{"Default": company.Editor}, []string{"example.org rwid"}},
		{map[string]uint32{"Default": company.Reviewer}, []string{"example.org r"}},
		{nil, nil},
		{map[string]uint32{"Default": company.Reviewer, "bernd": company.Editor}, []string{"bernd@example.org rwid", "example.org r"}},
	} {
		s.store.SetACL(swapsim.Calendar, step.acl)
		equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
		equal(t, "rights", s.sortedRightsOn("/Calendar"), step.want)
		equal(t, "rights below", s.rightsOn("/Calendar/Own"), nil)
		s.loseCheckpoint()
	}
	s.asUser("anna", zimbraclient.SetACL{Folder: zimbraclient.CalendarFolder})
	s.Migrate()
	equal(t, "rights that the owner has removed", s.rightsOn("/Calendar"), nil)
}

func TestShareThatTheOwnerRemovedStaysRemoved(t *testing.T) {
	for name, between := range map[string]func(*scene, string){
		"at once": func(*scene, string) {},
		"after another share has changed": func(s *scene, team string) {
			s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer, "clara": company.Reviewer})
			s.Migrate()
			s.store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
			s.Migrate()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := sharingWithTwo(t)
			team := s.sharedFolder("Team")
			s.Migrate()
			must(t, s.anna.UnshareFolder("/Team", "bernd@example.org"))
			between(s, team)
			s.loseCheckpoint()
			equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
			equal(t, "rights", append(s.rightsOn("/Team"), s.mountpoints("bernd")...), nil)
		})
	}
}

func TestOwnersOwnShareIsNotMadeAgain(t *testing.T) {
	s := sharing(t)
	must(t, s.anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
	must(t, s.anna.UnshareFolder("/Calendar", "bernd@example.org"))
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Calendar"), nil)
}

func TestSharesFollowTheSourceFromAnOlderCheckpoint(t *testing.T) {
	type acl = map[string]uint32
	for name, c := range map[string]struct {
		copied, later, last acl
		want                []string
	}{
		"made since":        {nil, acl{"bernd": company.Reviewer}, nil, nil},
		"one more":          {acl{"clara": company.Reviewer}, acl{"clara": company.Reviewer, "bernd": company.Reviewer}, nil, nil},
		"widened since":     {acl{"bernd": company.Reviewer}, acl{"bernd": company.Editor}, nil, nil},
		"revoked and given": {acl{"bernd": company.Reviewer}, nil, acl{"bernd": company.Reviewer}, berndReads},
	} {
		t.Run(name, func(t *testing.T) {
			s := sharingWithTwo(t)
			s.store.SetACL(swapsim.Calendar, c.copied)
			s.Migrate()
			restore := s.copyCheckpoint()
			s.store.SetACL(swapsim.Calendar, c.later)
			s.Migrate()
			restore()
			s.store.SetACL(swapsim.Calendar, c.last)
			s.Migrate()
			equal(t, "rights", s.rightsOn("/Calendar"), c.want)
			equal(t, "mountpoints", len(s.mountpoints("bernd")), len(c.want))
		})
	}
}

func TestMountpointsAfterALostCheckpoint(t *testing.T) {
	s := sharingWithTwo(t)
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer, "clara": company.Reviewer})
	s.Migrate()
	must(t, s.Mailbox("bernd").DeleteFolder("/anna - Calendar"))
	s.loseCheckpoint()
	s.Migrate()
	equal(t, "one deleted, one kept", [][]string{s.mountpoints("bernd"), s.mountpoints("clara")}, [][]string{nil, {"/Calendar"}})

	s.asUser("bernd", zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: "Mine", Owner: s.anna.AccountID(), Remote: zimbraclient.CalendarFolder})
	s.loseCheckpoint()
	s.store.SetACL(swapsim.Calendar, nil)
	s.Migrate()
	equal(t, "the user's own, and ours", [][]string{s.mountpoints("bernd"), s.mountpoints("clara")}, [][]string{{"/Calendar"}, nil})
}

// beforeEachCall plays a scene once for each call of its pass to Anna's mailbox,
// and has the owner act just before that call.
func beforeEachCall(t *testing.T, prepare, act, check func(*scene)) {
	for at, reached := int32(1), true; reached; at++ {
		reached = false
		t.Run(fmt.Sprint("call ", at), func(t *testing.T) {
			anna := swapsim.NewMailbox("anna", swapsim.English)
			rig := testrig.Of(t, anna, swapsim.NewMailbox("bernd", swapsim.English), swapsim.NewMailbox("clara", swapsim.English))
			rig.Only = []string{"anna"}
			s := &scene{Rig: rig, t: t, store: anna, anna: rig.Mailbox("anna")}
			prepare(s)
			var calls atomic.Int32
			s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Mischief) {
				if call.Account == testrig.Address("anna") && calls.Add(1) == at {
					act(s)
				}
				return none
			})
			s.Migrate()
			if reached = calls.Load() >= at; reached {
				check(s)
			}
		})
	}
}

func TestShareRevokedDuringARunIsNotWrittenBack(t *testing.T) {
	t.Parallel()
	revoke := func(s *scene) { must(s.t, s.anna.UnshareFolder("/Calendar", "bernd@example.org")) }
	t.Run("the owner's", func(t *testing.T) {
		t.Parallel()
		beforeEachCall(t, func(s *scene) {
			must(s.t, s.anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
			s.store.SetACL(swapsim.Calendar, map[string]uint32{"clara": company.Reviewer})
		}, revoke, func(s *scene) { equal(s.t, "rights", s.rightsOn("/Calendar"), []string{"clara@example.org r"}) })
	})
	t.Run("ours, which changes", func(t *testing.T) {
		t.Parallel()
		beforeEachCall(t, func(s *scene) {
			s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Editor})
			s.Migrate()
			s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer, "clara": company.Reviewer})
		}, revoke, func(s *scene) { equal(s.t, "rights", s.rightsOn("/Calendar"), []string{"clara@example.org r"}) })
	})
}

func TestRevokedShareIsNotCopiedToASubfolder(t *testing.T) {
	revokeBefore := func(s *scene, request, path string) {
		s.onWrite(request, func() (none zimbrasim.Mischief) {
			must(s.t, s.anna.UnshareFolder(path, "bernd@example.org"))
			return none
		})
	}
	t.Run("of a folder that we share", func(t *testing.T) {
		s := sharingWithTwo(t)
		s.createFolder("/Calendar/Own", "appointment")
		must(t, s.anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
		s.store.SetACL(swapsim.Calendar, map[string]uint32{"clara": company.Reviewer})
		s.Migrate()
		equal(t, "the owner's share, inherited so far", s.rightsOn("/Calendar/Own"), berndReads)

		s.createFolder("/Calendar/Later", "appointment")
		s.store.SetACL(swapsim.Calendar, nil)
		revokeBefore(s, "FolderActionRequest", "/Calendar")
		s.Migrate()
		equal(t, "rights", s.rightsOn("/Calendar/Later"), nil)
	})
	t.Run("that we move", func(t *testing.T) {
		s := sharing(t)
		s.createFolder("/Inbox/Old", "")
		old := s.store.AddFolder(swapsim.Inbox, "Old", "")
		s.Migrate()
		must(t, s.anna.ShareFolder("/Inbox", "bernd@example.org", "r"))
		s.store.MoveFolder(old, swapsim.Top)
		revokeBefore(s, "FolderActionRequest", "/Inbox")
		s.Migrate()
		equal(t, "rights", s.rightsOn("/Old"), nil)
	})
}

func TestLostAnswerLeavesTheGrantOurs(t *testing.T) {
	for name, acl := range map[string]map[string]uint32{"by id": {"bernd": company.Reviewer}, "by name": {"Default": company.Reviewer}} {
		t.Run(name, func(t *testing.T) {
			s := sharingWithTwo(t)
			s.Config = withoutAdministrator
			s.store.SetACL(swapsim.Calendar, acl)
			s.onWrite("FolderActionRequest", zimbrasim.LoseAnswer)
			equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
			equal(t, "grants", len(s.rightsOn("/Calendar")), 1)
			s.store.SetACL(swapsim.Calendar, nil)
			s.Migrate()
			equal(t, "rights", s.rightsOn("/Calendar"), nil)
		})
	}
}

func TestMoreGrantsThanASignatureHolds(t *testing.T) {
	zimbra, acl := zimbrasim.Options{Accounts: []string{"anna@example.org"}}, map[string]uint32{}
	for i := range 200 {
		name := fmt.Sprintf("user%d@example.org", i)
		zimbra.Accounts, acl[name] = append(zimbra.Accounts, name), contributor
	}
	s := newSceneWith(t, swapsim.Form{}, zimbra)
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Addresses = []config.Override{{From: "@example.org", To: "@example.org"}}
	}
	s.store.SetACL(swapsim.Calendar, acl)
	s.Migrate()
	equal(t, "grants", len(s.rightsOn("/Calendar")), 200)
	s.store.SetACL(swapsim.Calendar, nil)
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Calendar"), nil)
}

// shareAsFormat1Did makes a grant with the record and the short signature of the first release.
func (s *scene) shareAsFormat1Did(folder zimbraclient.ID, store string, signed bool) {
	address, id := testrig.Address(store), s.Mailbox(store).AccountID()
	grantee := zimbraclient.Grantee{Type: zimbraclient.UserGrantee, ID: id}
	s.asUser("anna", zimbraclient.SetACL{Folder: folder, Grants: []zimbraclient.Grant{{Grantee: grantee, Rights: "r"}}})
	if signed {
		s.asUser("anna", zimbraclient.SetMetadata{Item: folder, Section: "e4l2zimbra-grants", Values: []zimbraclient.Attr{{Name: id, Value: "r " + address}}})
	}
	link := s.asUser(store, zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: "anna - Inbox", Owner: s.anna.AccountID(), Remote: folder})
	file, err := checkpoint.Open(s.State(), "test")
	must(s.t, err)
	records := file.Mailbox("anna")
	must(s.t, records.Commit(
		records.Shares.Put(fmt.Sprint(folder, " ", id), &checkpoint.Share{Folder: folder, Grantee: address, GranteeID: id, Rights: "r"}),
		records.Mounts.Put(fmt.Sprint(folder, " ", address), &checkpoint.Mount{Folder: folder, Account: address, ID: link})))
	must(s.t, file.Close())
}

func TestSharesOfTheFirstRelease(t *testing.T) {
	unshare := func(s *scene) { must(s.t, s.anna.UnshareFolder("/Inbox", "bernd@example.org")) }
	for name, c := range map[string]struct {
		unsigned bool
		then     func(*scene)
		want     []string
	}{
		"untouched":             {then: func(*scene) {}, want: berndReads},
		"new mail":              {then: (*scene).receiveNewMail, want: berndReads},
		"old mail":              {then: func(s *scene) { s.importOldMail("/Inbox") }},
		"revoked at the source": {then: func(s *scene) { s.store.SetACL(swapsim.Inbox, nil) }},
		"removed by the owner":  {then: unshare},
		"signature dropped":     {unsigned: true, then: func(s *scene) { unshare(s); s.Migrate() }},
	} {
		for _, lost := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", checkpoint lost: ", lost), func(t *testing.T) {
				s := sharing(t)
				s.addMail(swapsim.Inbox, "from the source")
				s.Migrate()
				s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
				s.shareAsFormat1Did(zimbraclient.InboxFolder, "bernd", !c.unsigned)
				c.then(s)
				if lost {
					s.loseCheckpoint()
				}
				s.Migrate()
				equal(t, "rights", s.rightsOn("/Inbox"), c.want)
				equal(t, "mountpoints", len(s.mountpoints("bernd")), len(c.want))
			})
		}
	}
}

func TestGranteeWithoutALoginGetsNoMountpointAndStopsNothing(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{Accounts: []string{"anna@example.org", "bernd@example.org"}})
	s.Config = func(cfg *config.Config) {
		cfg.Target.Username, cfg.Target.Password, cfg.Mailboxes[0].TargetPassword = "", "", zimbrasim.DefaultPassword
		cfg.Overrides.Addresses = []config.Override{{From: "bernd", To: "bernd@example.org"}}
	}
	team := s.sharedFolder("Team")
	equal(t, "not mounted", testrig.Findings(s.Migrate(), "share-not-mounted"), 1)
	equal(t, "rights", s.rightsOn("/Team"), berndReads)
	s.loseCheckpoint()
	s.store.SetACL(team, nil)
	equal(t, "not mounted once revoked", testrig.Findings(s.Migrate(), "share-not-mounted"), 0)
	equal(t, "rights once revoked", s.rightsOn("/Team"), nil)
}
