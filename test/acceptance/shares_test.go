package acceptance_test

import (
	"sync"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/scale"
)

type rights = map[string]string

func TestDefaultAndGroupsGiveNobodyMoreThanTheirOwnRow(t *testing.T) {
	scale.FullOnly(t)
	for login, hidden := range map[string]string{"administrator": "rwid", "own passwords": "r"} {
		t.Run(login, func(t *testing.T) {
			onEachZimbra(t, func(_ *testing.T, s *site) {
				f := newFirm(s)
				if login != "administrator" {
					s.useOwnPasswords()
				}
				groups := map[string]string{
					"Member": f.addGroup(false, f.bernd.address, f.clara.address),
					"Nested": f.addGroup(false, f.addGroup(false, f.bernd.address), f.clara.address),
					"Apart":  f.addGroup(false, f.clara.address, "zoe@example.net"),
					"Hidden": f.addGroup(true, f.clara.address),
				}
				s.override("addresses", groups)
				for name := range groups {
					f.addFolder(name, acl{name: company.Editor, "bernd": company.Reviewer})
				}
				all := f.addFolder("All", acl{"Default": company.Editor})
				s.run("migrate")
				f.expectRights("at first", f.bernd, rights{"/Member": "r", "/Nested": "r", "/Apart": "r", "/Hidden": "r", "/All": "rwid", "/Inbox": ""})
				f.expectRights("at first", f.clara, rights{"/Member": "r", "/Nested": "r", "/Apart": "rwid", "/Hidden": hidden, "/All": "rwid"})
				s.run("verify")

				f.store.SetACL(all, acl{"Default": company.Reviewer})
				s.run("migrate")
				f.expectRights("narrowed", f.clara, rights{"/All": "r"})
				s.run("undo", "--all", "--yes")
				f.expectMountpoints("undone", f.bernd)
			})
		})
	}
}

func TestRevokedSharesStayRevoked(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		f, reviewer := newFirm(s), acl{"bernd": company.Reviewer}
		f.addFolder("Removed", reviewer)
		busy := f.addFolder("Busy", reviewer)
		s.run("migrate")
		older := s.readFile(checkpointFile)
		f.store.SetACL(swapsim.Calendar, reviewer)
		s.run("migrate")
		f.expectRights("at first", f.bernd, rights{"/Removed": "r", "/Busy": "r", "/Calendar": "r"})

		s.writeFile(checkpointFile, older)
		f.store.SetACL(swapsim.Calendar, nil)
		s.run("migrate")
		f.expectRights("with an older checkpoint", f.bernd, rights{"/Calendar": ""})

		f.store.SetACL(busy, acl{"bernd": company.Reviewer, "clara": company.Reviewer})
		mail, revoke := f.store.Add(busy, f.build.Mail()), sync.OnceFunc(func() { f.anna.unshare("/Busy", f.bernd) })
		s.source.Intercept(func(call swapsim.Call) (none swapsim.Mischief) {
			if call.Object == mail {
				revoke()
			}
			return none
		})
		s.run("migrate")
		f.expectRights("revoked during a run", f.bernd, rights{"/Busy": ""})

		f.anna.unshare("/Removed", f.bernd)
		s.loseCheckpoint()
		s.run("migrate")
		f.expectRights("with no checkpoint", f.bernd, rights{"/Removed": "", "/Busy": "", "/Calendar": ""})
		f.expectRights("with no checkpoint", f.clara, rights{"/Busy": "r"})
		f.expectMountpoints("with no checkpoint", f.bernd)
	})
}

func TestNoShareShowsWhatTheSourceDidNot(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		f, reviewer := newFirm(s), acl{"bernd": company.Reviewer}
		s.override("folders", map[string]string{"Old": "Trash"})
		f.addFolder("Old", reviewer)
		f.addFolder("Team", reviewer)
		for _, folder := range []string{swapsim.Inbox, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks} {
			f.store.SetACL(folder, reviewer)
		}
		s.run("migrate")
		f.expectRights("at first", f.bernd, rights{"/Trash": "", "/Team": "r", "/Inbox": "r", "/Contacts": "r", "/Calendar": "r", "/Tasks": "r"})

		f.anna.addMail("/Inbox", time.Now())
		f.anna.addContact()
		imported := f.anna.addMail("/Team", time.Now().AddDate(-1, 0, 0))
		f.anna.ask(`<CreateFolderRequest xmlns="urn:zimbraMail"><folder name="Imported" l="2"/></CreateFolderRequest>`)
		s.run("migrate")
		f.expectRights("in use", f.bernd, rights{"/Team": "", "/Inbox": "r", "/Inbox/Imported": "", "/Contacts": "", "/Calendar": "r"})
		f.expectMountpoints("in use", f.bernd, "/Calendar", "/Inbox", "/Tasks")

		f.anna.act("delete", imported)
		s.run("migrate")
		f.expectRights("without the old mail", f.bernd, rights{"/Team": "r"})
		f.expectMountpoints("without the old mail", f.bernd, "/Calendar", "/Inbox", "/Tasks", "/Team")
	})
}
