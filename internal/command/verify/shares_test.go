package verify

import (
	"strings"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/zimbraclient"
)

type acl = map[string]uint32

const (
	bernd = "bernd@example.org"
	stale = "stale-mountpoint 1"
)

// newSharingScene has the folder Project shared with Bernd as Editor.
func newSharingScene(t *testing.T) *scene {
	s := newScene(t, swapsim.Options{})
	s.store.SetACL(s.project, acl{"bernd": company.Editor})
	s.Migrate()
	return s
}

func (s *scene) addOldMail() {
	id, err := s.box.Receive("Date: Mon, 2 Jan 2006 15:04:05 +0100\r\n\r\ntext\r\n")
	s.must(err)
	s.must(s.box.Move(id, "/Project"))
}

func TestEachDifferenceOfAShareHasARemedyAndCanBeAccepted(t *testing.T) {
	give := func(rights string) func(*scene) {
		return func(s *scene) { s.must(s.box.ShareFolder("/Project", bernd, rights)) }
	}
	override := func(name, address string) func(*scene) {
		return func(s *scene) {
			s.Config = func(c *config.Config) { c.Overrides.Addresses = []config.Override{{From: name, To: address}} }
			s.Migrate()
		}
	}
	withheld := func(s *scene) { s.addOldMail(); s.Migrate() }
	shareWithSales := func(s *scene) { s.store.SetACL(s.empty, acl{"sales": company.Reviewer}); s.Migrate() }
	for name, c := range scale.Table(5, map[string]struct {
		damage, remedy func(*scene)
		want           []string
	}{
		"new at the source": {func(s *scene) { s.store.SetACL(s.empty, acl{"bernd": company.Reviewer}) },
			migrateAgain, []string{"share-missing 1", "share-not-mounted 1"}},
		"Default, new at the source": {func(s *scene) { s.store.SetACL(s.empty, acl{"Default": company.Reviewer}) }, migrateAgain, []string{"share-missing 1"}},
		"widened at the source":      {func(s *scene) { s.store.SetACL(s.project, acl{"bernd": 0x7FB}) }, migrateAgain, []string{"share-missing 1"}},
		"narrowed at the source":     {func(s *scene) { s.store.SetACL(s.project, acl{"bernd": company.Reviewer}) }, migrateAgain, []string{"share-too-wide 1"}},
		"revoked at the source":      {func(s *scene) { s.store.SetACL(s.project, nil) }, migrateAgain, []string{"share-too-wide 1", stale}},
		"inherited by a new subfolder": {func(s *scene) {
			_, err := s.box.CreateFolder("/Project/From IMAP", "")
			s.must(err)
		}, migrateAgain, []string{"share-too-wide 1"}},
		"over other mail":            {(*scene).addOldMail, func(s *scene) { s.Migrate(); give("rwid")(s); s.Migrate() }, []string{"share-too-wide 1", stale}},
		"withheld for other mail":    {withheld, func(s *scene) { s.must(s.box.Move(s.box.Snapshot().Messages[1].ID, "/Inbox")); s.Migrate() }, []string{"grant-withheld 1"}},
		"grantee without an account": {func(s *scene) { shareWithSales(s); override("sales", "sales@example.org")(s) }, override("sales", bernd), []string{"grant-withheld 1"}},
		"grantee without an address": {shareWithSales, override("sales", bernd), []string{"share-unknown-grantee 1"}},
		"permissions not understood": {func(s *scene) { s.store.SetACL(s.empty, acl{"": company.Reviewer}) },
			func(s *scene) { s.store.SetACL(s.empty, nil) }, []string{"unreadable-acl 1"}},
		"removed by the owner":  {func(s *scene) { s.must(s.box.UnshareFolder("/Project", bernd)) }, give("rwid"), []string{"share-changed-in-zimbra 1", stale}},
		"narrowed by the owner": {give("r"), give("rwid"), []string{"share-changed-in-zimbra 1"}},
		"widened by the owner":  {func(s *scene) { give("rwidxp")(s); s.Migrate() }, give("rwid"), []string{"share-changed-in-zimbra 1"}},
		"folder deleted":        {func(s *scene) { s.must(s.box.DeleteFolder("/Project")); s.Migrate() }, resend, []string{"removed-in-zimbra 2"}},
		"mountpoint deleted": {func(s *scene) { s.must(s.Mailbox("bernd").DeleteFolder("/anna - Project")); s.Migrate() }, func(s *scene) {
			folder, _ := s.box.Snapshot().Folder("/Project")
			s.requestAs(1, zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: "Mine", Owner: s.box.AccountID(), Remote: zimbraclient.ID(folder.ID)})
		}, []string{"unmounted-in-zimbra 1"}},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSharingScene(t)
			c.damage(s)
			expect(t, run(t, s.Rig, false), false, c.want...)
			var named, notes []string
			for _, each := range c.want {
				if each == stale {
					notes = append(notes, each)
				} else {
					named = append(named, strings.Fields(each)[0])
				}
			}
			expect(t, s.accepting(named[1:]...), false, append(c.want[:1:1], notes...)...)
			expect(t, s.accepting(named...), true, notes...)
			c.remedy(s)
			expect(t, run(t, s.Rig, true), true)
		})
	}
}

func TestOnlyARuleOrTheConfigurationExcusesAShare(t *testing.T) {
	s := newSharingScene(t)
	s.store.SetACL(s.empty, acl{"Anonymous": company.Reviewer, "Default": company.Editor, "bernd": company.Reviewer, "edgar": company.Editor})
	s.Config = func(c *config.Config) { c.Exclude = []string{"Edgar"} }
	s.Migrate()
	s.must(s.box.ShareFolder("/Tasks", bernd, "r"))
	result := run(t, s.Rig, true)
	expect(t, result, true, "grantee-excluded 1", "share-anonymous 1", "share-default-narrowed 1", "shared-in-zimbra 1")
	for _, text := range s.texts(result) {
		if !strings.Contains(text, "rights: 3 shares.") {
			t.Errorf("the shares are not counted in\n%s", text)
		}
	}

	s.store.SetACL(s.empty, acl{"bernd": company.Editor})
	s.Config = func(c *config.Config) { c.Filter.ExcludeFolders = []string{"Empty", "Tasks"} }
	expect(t, run(t, s.Rig, false), false, "partly-compared 1", "share-too-wide 1")
	s.Migrate()
	expect(t, run(t, s.Rig, false), true, "partly-compared 1")
}

func TestSharesAreComparedWithoutTheCheckpoint(t *testing.T) {
	s := newSharingScene(t)
	s.loseCheckpoint()
	expect(t, run(t, s.Rig, false), true, "no-checkpoint 1")
	s.store.SetACL(s.project, nil)
	expect(t, run(t, s.Rig, false), false, "no-checkpoint 1", "share-too-wide 1", stale)
}

func TestAGranteeThatCannotBeReadIsNoPass(t *testing.T) {
	s := newSharingScene(t)
	s.Zimbra.SetMaintenance(bernd, true)
	expect(t, run(t, s.Rig, false), false, "share-not-mounted 1")
}
