package acceptance_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
)

// expectDifferences wants exit status 3 for just these, each a code and a count, and 0 once they are accepted.
func (s *site) expectDifferences(want ...string) {
	s.t.Helper()
	s.exits(3, "verify", "--deep")
	var result verify.Result
	assert.NoError(s.t, json.Unmarshal(s.readFile("state/verify.json"), &result))
	var got []string
	accepting := []string{"verify", "--deep"}
	for _, group := range slices.Concat(result.Differences, result.Failures) {
		got, accepting = append(got, fmt.Sprint(group.Code, " ", group.Count)), append(accepting, "--accept", group.Code)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.t.Errorf("verify finds %q, want %q: %+v", got, want, result.Differences)
	}
	s.run(accepting...)
}

func (c *webClient) firstIn(path, kind string) string {
	return c.search(`types="`+kind+`"`, "inid:"+c.folderIDs()[path])[0].get("id")
}

func TestEmptiedFoldersStopTheSignOffUntilTheyAreSentAgain(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		team := newTeam(s)
		for path, kind := range map[string]string{"/Inbox": "message", "/Sent": "message", "/Contacts": "contact", "/Calendar": "appointment"} {
			team.anna.act("delete", team.anna.firstIn(path, kind))
		}
		s.exits(3, "verify")
		s.expectDifferences("removed-in-zimbra 4")
		s.run("migrate", "--resend-removed")
		s.run("verify", "--deep")
	})
}

func TestWhatUsersChangeStopsTheSignOff(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		team := newTeam(s)
		reviewer := acl{"bernd": company.Reviewer}
		for _, name := range []string{"Flagged", "Tagged", "Moved", "Trashed", "Copied", "Deleted", "Filed"} {
			team.addFolder(name, nil)
		}
		for _, name := range []string{"Unshared", "Widened", "Unmounted", "Filled"} {
			team.addFolder(name, reviewer)
		}
		team.store.Add(team.store.AddFolder(swapsim.Inbox, "Offers", "IPF.Note"), team.build.Mail())
		team.store.Add(swapsim.Contacts, company.Private(team.build.Contact()))
		team.anna.share("/Contacts", team.clara, "r")
		s.run("migrate")
		team.anna.act("rename", team.anna.folderIDs()["/Inbox/Offers"], "name", "Orders")
		s.run("verify", "--deep")

		team.anna.act("flag", team.anna.firstIn("/Flagged", "message"))
		team.anna.act("tag", team.anna.firstIn("/Tagged", "message"), "tn", "Mine")
		team.anna.act("move", team.anna.firstIn("/Moved", "message"), "l", "2")
		team.anna.act("trash", team.anna.firstIn("/Trashed", "message"))
		team.anna.act("copy", team.anna.firstIn("/Copied", "message"), "l", "2")
		team.anna.act("delete", team.anna.folderIDs()["/Deleted"])
		team.anna.act("move", team.anna.folderIDs()["/Filed"], "l", "2")
		team.anna.ask(`<ModifyContactRequest xmlns="urn:zimbraMail"><cn id="%s"><a n="pager">1</a></cn></ModifyContactRequest>`, team.anna.firstIn("/Contacts", "contact"))
		team.anna.unshare("/Unshared", team.bernd)
		team.anna.share("/Widened", team.bernd, "rwid")
		team.anna.addMail("/Filled", time.Now().AddDate(-1, 0, 0))
		for _, link := range team.bernd.ask(`<GetFolderRequest xmlns="urn:zimbraMail"/>`).first("folder").all("link") {
			if link.get("rid") == team.anna.folderIDs()["/Unmounted"] {
				team.bernd.act("trash", link.get("id"))
			}
		}
		s.run("migrate")
		s.expectDifferences("copied-in-zimbra 1", "edited-in-zimbra 1", "folder-moved-in-zimbra 1", "grant-withheld 1", "marked-in-zimbra 2",
			"moved-in-zimbra 1", "removed-in-zimbra 2", "share-changed-in-zimbra 2", "trashed-in-zimbra 1", "unmounted-in-zimbra 1")
	})
}

func TestWhatIsNotMigratedYetStopsTheSignOff(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		team := newTeam(s)
		team.store.SetACL(swapsim.Tasks, acl{"bernd": company.Editor})
		mail, appointment := team.store.Add(swapsim.Inbox, team.build.Mail()), team.store.Add(swapsim.Calendar, team.build.Appointment())
		meeting := team.store.Add(swapsim.Calendar, team.build.Meeting(company.Bernd, company.Clara))
		team.store.SetRead(mail, true)
		s.run("migrate")
		const reminderDelta = 0x8501
		team.store.SetRead(mail, false)
		team.store.Edit(appointment, func(item *bag.Bag) {
			company.Categorize(item, "Urgent").SetNamed(bag.Common, reminderDelta, bag.Int32, 45)
		})
		team.store.Edit(meeting, func(item *bag.Bag) { item.Recipients = item.Recipients[:len(item.Recipients)-1] })
		team.store.SetACL(swapsim.Tasks, acl{"bernd": company.Reviewer})
		team.store.SetACL(swapsim.Calendar, acl{"clara": company.Reviewer})
		team.addFolder("New", nil)
		s.exits(3, "verify")
		s.expectDifferences("folder-missing 1", "missing 1", "share-missing 1", "share-not-mounted 1", "share-too-wide 1",
			"wrong-content 2", "wrong-flags 1", "wrong-tags 1")
		s.run("migrate")
		s.run("verify", "--deep")
	})
}

func TestAnUnlistedStoreOrNoItemStopsTheSignOff(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		team := newTeam(s)
		s.writeFile("users.csv", []byte("source,target\nbernd,"+team.bernd.address))
		s.expectDifferences("nothing-compared 1", "store-left-out 2")
	})
}
