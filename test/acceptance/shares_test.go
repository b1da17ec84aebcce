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
				team := newTeam(s)
				if login != "administrator" {
					s.useOwnPasswords()
				}
				groups := map[string]string{
					"Member": team.addGroup(false, team.bernd.address, team.clara.address),
					"Nested": team.addGroup(false, team.addGroup(false, team.bernd.address), team.clara.address),
					"Apart":  team.addGroup(false, team.clara.address, "zoe@example.net"),
					"Hidden": team.addGroup(true, team.clara.address),
				}
				s.override("addresses", groups)
				for name := range groups {
					team.addFolder(name, acl{name: company.Editor, "bernd": company.Reviewer})
				}
				all := team.addFolder("All", acl{"Default": company.Editor})
				s.run("migrate")
				team.expectRights("at first", team.bernd, rights{"/Member": "r", "/Nested": "r", "/Apart": "r", "/Hidden": "r", "/All": "rwid", "/Inbox": ""})
				team.expectRights("at first", team.clara, rights{"/Member": "r", "/Nested": "r", "/Apart": "rwid", "/Hidden": hidden, "/All": "rwid"})
				s.run("verify")

				team.store.SetACL(all, acl{"Default": company.Reviewer})
				s.run("migrate")
				team.expectRights("narrowed", team.clara, rights{"/All": "r"})
				s.run("undo", "--all", "--yes")
				team.expectMountpoints("undone", team.bernd)
			})
		})
	}
}

func TestRevokedSharesStayRevoked(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		team := newTeam(s)
		reviewer := acl{"bernd": company.Reviewer}
		team.addFolder("Removed", reviewer)
		busy := team.addFolder("Busy", reviewer)
		s.run("migrate")
		older := s.readFile(checkpointFile)
		team.store.SetACL(swapsim.Calendar, reviewer)
		s.run("migrate")
		team.expectRights("at first", team.bernd, rights{"/Removed": "r", "/Busy": "r", "/Calendar": "r"})

		s.writeFile(checkpointFile, older)
		team.store.SetACL(swapsim.Calendar, nil)
		s.run("migrate")
		team.expectRights("with an older checkpoint", team.bernd, rights{"/Calendar": ""})

		team.store.SetACL(busy, acl{"bernd": company.Reviewer, "clara": company.Reviewer})
		mail := team.store.Add(busy, team.build.Mail())
		revoke := sync.OnceFunc(func() { team.anna.unshare("/Busy", team.bernd) })
		s.source.Intercept(func(call swapsim.Call) (none swapsim.Failure) {
			if call.Object == mail {
				revoke()
			}
			return none
		})
		s.run("migrate")
		team.expectRights("revoked during a run", team.bernd, rights{"/Busy": ""})

		team.anna.unshare("/Removed", team.bernd)
		s.loseCheckpoint()
		s.run("migrate")
		team.expectRights("with no checkpoint", team.bernd, rights{"/Removed": "", "/Busy": "", "/Calendar": ""})
		team.expectRights("with no checkpoint", team.clara, rights{"/Busy": "r"})
		team.expectMountpoints("with no checkpoint", team.bernd)
	})
}

func TestNoShareShowsWhatTheSourceDidNot(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		team := newTeam(s)
		reviewer := acl{"bernd": company.Reviewer}
		s.override("folders", map[string]string{"Old": "Trash"})
		team.addFolder("Old", reviewer)
		team.addFolder("Team", reviewer)
		for _, folder := range []string{swapsim.Inbox, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks} {
			team.store.SetACL(folder, reviewer)
		}
		s.run("migrate")
		team.expectRights("at first", team.bernd, rights{"/Trash": "", "/Team": "r", "/Inbox": "r", "/Contacts": "r", "/Calendar": "r", "/Tasks": "r"})

		team.anna.addMail("/Inbox", time.Now())
		team.anna.addContact()
		imported := team.anna.addMail("/Team", time.Now().AddDate(-1, 0, 0))
		team.anna.ask(`<CreateFolderRequest xmlns="urn:zimbraMail"><folder name="Imported" l="2"/></CreateFolderRequest>`)
		s.run("migrate")
		team.expectRights("in use", team.bernd, rights{"/Team": "", "/Inbox": "r", "/Inbox/Imported": "", "/Contacts": "", "/Calendar": "r"})
		team.expectMountpoints("in use", team.bernd, "/Calendar", "/Inbox", "/Tasks")

		team.anna.act("delete", imported)
		s.run("migrate")
		team.expectRights("without the old mail", team.bernd, rights{"/Team": "r"})
		team.expectMountpoints("without the old mail", team.bernd, "/Calendar", "/Inbox", "/Tasks", "/Team")
	})
}
