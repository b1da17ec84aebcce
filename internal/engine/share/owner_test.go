package share_test

import (
	"fmt"
	"sync/atomic"
	"testing"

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

func TestDefaultNeedsNoAdministrator(t *testing.T) {
	scale.FullOnly(t)
	s := sharingWithTwo(t)
	s.Config = withoutAdministrator
	s.CreateFolder("/Calendar/Own", "appointment")
	for _, step := range []struct {
		acl  map[string]uint32
		want []string
	}{
		{map[string]uint32{"Default": company.Editor}, []string{"example.org rwid"}},
		{map[string]uint32{"Default": company.Reviewer}, []string{"example.org r"}},
		{nil, nil},
		{map[string]uint32{"Default": company.Reviewer, "bernd": company.Editor}, []string{"bernd@example.org rwid", "example.org r"}},
	} {
		s.Store.SetACL(swapsim.Calendar, step.acl)
		assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
		assert.Equal(t, "rights", sortedRightsOn(s, "/Calendar"), step.want)
		assert.Equal(t, "rights below", s.RightsOn("/Calendar/Own"), nil)
		s.LoseCheckpoint()
	}
	asUser(s, "anna", zimbraclient.SetACL{Folder: zimbraclient.CalendarFolder})
	s.Migrate()
	assert.Equal(t, "rights that the owner has removed", s.RightsOn("/Calendar"), nil)
}

func TestShareThatTheOwnerRemovedStaysRemoved(t *testing.T) {
	for name, between := range scale.Table(1, map[string]func(*scene.Scene, string){
		"at once": func(*scene.Scene, string) {},
		"after another share has changed": func(s *scene.Scene, team string) {
			s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer, "clara": company.Reviewer})
			s.Migrate()
			s.Store.SetACL(team, map[string]uint32{"bernd": company.Reviewer})
			s.Migrate()
		},
	}) {
		t.Run(name, func(t *testing.T) {
			s := sharingWithTwo(t)
			team := sharedFolder(s, "Team")
			s.Migrate()
			assert.NoError(t, s.Anna.UnshareFolder("/Team", "bernd@example.org"))
			between(s, team)
			s.LoseCheckpoint()
			assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
			assert.Equal(t, "rights", append(s.RightsOn("/Team"), s.Mountpoints("bernd")...), nil)
		})
	}
}

func TestOwnersOwnShareIsNotMadeAgain(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	assert.NoError(t, s.Anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
	assert.NoError(t, s.Anna.UnshareFolder("/Calendar", "bernd@example.org"))
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Calendar"), nil)
}

func TestSharesFollowTheSourceFromAnOlderCheckpoint(t *testing.T) {
	type acl = map[string]uint32
	for name, c := range scale.Table(1, map[string]struct {
		copied, later, last acl
		want                []string
	}{
		"made since":        {nil, acl{"bernd": company.Reviewer}, nil, nil},
		"one more":          {acl{"clara": company.Reviewer}, acl{"clara": company.Reviewer, "bernd": company.Reviewer}, nil, nil},
		"widened since":     {acl{"bernd": company.Reviewer}, acl{"bernd": company.Editor}, nil, nil},
		"revoked and given": {acl{"bernd": company.Reviewer}, nil, acl{"bernd": company.Reviewer}, berndReads},
	}) {
		t.Run(name, func(t *testing.T) {
			s := sharingWithTwo(t)
			s.Store.SetACL(swapsim.Calendar, c.copied)
			s.Migrate()
			restore := s.CopyCheckpoint()
			s.Store.SetACL(swapsim.Calendar, c.later)
			s.Migrate()
			restore()
			s.Store.SetACL(swapsim.Calendar, c.last)
			s.Migrate()
			assert.Equal(t, "rights", s.RightsOn("/Calendar"), c.want)
			assert.Equal(t, "mountpoints", len(s.Mountpoints("bernd")), len(c.want))
		})
	}
}

func TestMountpointsAfterALostCheckpoint(t *testing.T) {
	scale.FullOnly(t)
	s := sharingWithTwo(t)
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer, "clara": company.Reviewer})
	s.Migrate()
	assert.NoError(t, s.Mailbox("bernd").DeleteFolder("/anna - Calendar"))
	s.LoseCheckpoint()
	s.Migrate()
	assert.Equal(t, "one deleted, one kept", [][]string{s.Mountpoints("bernd"), s.Mountpoints("clara")}, [][]string{nil, {"/Calendar"}})

	asUser(s, "bernd", zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: "Mine", Owner: s.Anna.AccountID(), Remote: zimbraclient.CalendarFolder})
	s.LoseCheckpoint()
	s.Store.SetACL(swapsim.Calendar, nil)
	s.Migrate()
	assert.Equal(t, "the user's own, and ours", [][]string{s.Mountpoints("bernd"), s.Mountpoints("clara")}, [][]string{{"/Calendar"}, nil})
}

// beforeEachCall runs a test once for each call of its pass to Anna's mailbox,
// and has the owner act just before that call. A plain run takes every tenth call.
func beforeEachCall(t *testing.T, prepare, act, check func(*scene.Scene)) {
	for at, reached := int32(1), true; reached; at += int32(scale.Count(10, 1)) {
		reached = false
		t.Run(fmt.Sprint("call ", at), func(t *testing.T) {
			anna := swapsim.NewMailbox("anna", swapsim.English)
			rig := testrig.Of(t, anna, swapsim.NewMailbox("bernd", swapsim.English), swapsim.NewMailbox("clara", swapsim.English))
			rig.Only = []string{"anna"}
			s := &scene.Scene{Rig: rig, T: t, Store: anna, Anna: rig.Mailbox("anna")}
			prepare(s)
			var calls atomic.Int32
			s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Failure) {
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
	revoke := func(s *scene.Scene) { assert.NoError(s.T, s.Anna.UnshareFolder("/Calendar", "bernd@example.org")) }
	t.Run("the owner's", func(t *testing.T) {
		t.Parallel()
		beforeEachCall(t, func(s *scene.Scene) {
			assert.NoError(s.T, s.Anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
			s.Store.SetACL(swapsim.Calendar, map[string]uint32{"clara": company.Reviewer})
		}, revoke, func(s *scene.Scene) {
			assert.Equal(s.T, "rights", s.RightsOn("/Calendar"), []string{"clara@example.org r"})
		})
	})
	t.Run("ours, which changes", func(t *testing.T) {
		t.Parallel()
		beforeEachCall(t, func(s *scene.Scene) {
			s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Editor})
			s.Migrate()
			s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer, "clara": company.Reviewer})
		}, revoke, func(s *scene.Scene) {
			assert.Equal(s.T, "rights", s.RightsOn("/Calendar"), []string{"clara@example.org r"})
		})
	})
}

func TestRevokedShareIsNotCopiedToASubfolder(t *testing.T) {
	scale.FullOnly(t)
	revokeBefore := func(s *scene.Scene, request, path string) {
		s.OnRequest(request, func() (none zimbrasim.Failure) {
			assert.NoError(s.T, s.Anna.UnshareFolder(path, "bernd@example.org"))
			return none
		})
	}
	t.Run("of a folder that we share", func(t *testing.T) {
		s := sharingWithTwo(t)
		s.CreateFolder("/Calendar/Own", "appointment")
		assert.NoError(t, s.Anna.ShareFolder("/Calendar", "bernd@example.org", "r"))
		s.Store.SetACL(swapsim.Calendar, map[string]uint32{"clara": company.Reviewer})
		s.Migrate()
		assert.Equal(t, "the owner's share, inherited so far", s.RightsOn("/Calendar/Own"), berndReads)

		s.CreateFolder("/Calendar/Later", "appointment")
		s.Store.SetACL(swapsim.Calendar, nil)
		revokeBefore(s, "FolderActionRequest", "/Calendar")
		s.Migrate()
		assert.Equal(t, "rights", s.RightsOn("/Calendar/Later"), nil)
	})
	t.Run("that we move", func(t *testing.T) {
		s := scene.WithBernd(t)
		s.CreateFolder("/Inbox/Old", "")
		old := s.Store.AddFolder(swapsim.Inbox, "Old", "")
		s.Migrate()
		assert.NoError(t, s.Anna.ShareFolder("/Inbox", "bernd@example.org", "r"))
		s.Store.MoveFolder(old, swapsim.Top)
		revokeBefore(s, "FolderActionRequest", "/Inbox")
		s.Migrate()
		assert.Equal(t, "rights", s.RightsOn("/Old"), nil)
	})
}

func TestLostAnswerLeavesTheGrantOurs(t *testing.T) {
	for name, acl := range scale.Table(1, map[string]map[string]uint32{"by id": {"bernd": company.Reviewer}, "by name": {"Default": company.Reviewer}}) {
		t.Run(name, func(t *testing.T) {
			s := sharingWithTwo(t)
			s.Config = withoutAdministrator
			s.Store.SetACL(swapsim.Calendar, acl)
			s.OnRequest("FolderActionRequest", zimbrasim.LoseAnswer)
			assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 0)
			assert.Equal(t, "grants", len(s.RightsOn("/Calendar")), 1)
			s.Store.SetACL(swapsim.Calendar, nil)
			s.Migrate()
			assert.Equal(t, "rights", s.RightsOn("/Calendar"), nil)
		})
	}
}

func TestMoreGrantsThanASignatureHolds(t *testing.T) {
	scale.FullOnly(t)
	zimbra := zimbrasim.Options{Accounts: []string{"anna@example.org"}}
	acl := map[string]uint32{}
	for i := range 200 {
		name := fmt.Sprintf("user%d@example.org", i)
		zimbra.Accounts = append(zimbra.Accounts, name)
		acl[name] = contributor
	}
	s := scene.NewWith(t, swapsim.Form{}, zimbra)
	s.Config = func(cfg *config.Config) {
		cfg.Overrides.Addresses = []config.Override{{From: "@example.org", To: "@example.org"}}
	}
	s.Store.SetACL(swapsim.Calendar, acl)
	s.Migrate()
	assert.Equal(t, "grants", len(s.RightsOn("/Calendar")), 200)
	s.Store.SetACL(swapsim.Calendar, nil)
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Calendar"), nil)
}

func TestSharesOfTheFirstRelease(t *testing.T) {
	unshare := func(s *scene.Scene) { assert.NoError(s.T, s.Anna.UnshareFolder("/Inbox", "bernd@example.org")) }
	for name, c := range scale.Table(1, map[string]struct {
		unsigned bool
		then     func(*scene.Scene)
		want     []string
	}{
		"untouched":             {then: func(*scene.Scene) {}, want: berndReads},
		"new mail":              {then: receiveNewMail, want: berndReads},
		"old mail":              {then: func(s *scene.Scene) { importOldMail(s, "/Inbox") }},
		"revoked at the source": {then: func(s *scene.Scene) { s.Store.SetACL(swapsim.Inbox, nil) }},
		"removed by the owner":  {then: unshare},
		"signature dropped":     {unsigned: true, then: func(s *scene.Scene) { unshare(s); s.Migrate() }},
	}) {
		for _, lost := range scale.Cases(1, []bool{true, false}) {
			t.Run(fmt.Sprint(name, ", checkpoint lost: ", lost), func(t *testing.T) {
				s := scene.WithBernd(t)
				s.AddMail(swapsim.Inbox, "from the source")
				s.Migrate()
				s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
				shareAsFormat1Did(s, zimbraclient.InboxFolder, "bernd", !c.unsigned)
				c.then(s)
				if lost {
					s.LoseCheckpoint()
				}
				s.Migrate()
				assert.Equal(t, "rights", s.RightsOn("/Inbox"), c.want)
				assert.Equal(t, "mountpoints", len(s.Mountpoints("bernd")), len(c.want))
			})
		}
	}
}

func TestGranteeWithoutALoginGetsNoMountpointAndStopsNothing(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{Accounts: []string{"anna@example.org", "bernd@example.org"}})
	s.Config = func(cfg *config.Config) {
		cfg.Target.Username, cfg.Target.Password, cfg.Mailboxes[0].TargetPassword = "", "", zimbrasim.DefaultPassword
		cfg.Overrides.Addresses = []config.Override{{From: "bernd", To: "bernd@example.org"}}
	}
	team := sharedFolder(s, "Team")
	assert.Equal(t, "not mounted", testrig.Findings(s.Migrate(), "share-not-mounted"), 1)
	assert.Equal(t, "rights", s.RightsOn("/Team"), berndReads)
	s.LoseCheckpoint()
	s.Store.SetACL(team, nil)
	assert.Equal(t, "not mounted once revoked", testrig.Findings(s.Migrate(), "share-not-mounted"), 0)
	assert.Equal(t, "rights once revoked", s.RightsOn("/Team"), nil)
}
