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
	if slices.Sort(got); !slices.Equal(got, want) {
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
		f := newFirm(s)
		for path, kind := range map[string]string{"/Inbox": "message", "/Sent": "message", "/Contacts": "contact", "/Calendar": "appointment"} {
			f.anna.act("delete", f.anna.firstIn(path, kind))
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
		f, reviewer := newFirm(s), acl{"bernd": company.Reviewer}
		for _, name := range []string{"Flagged", "Tagged", "Moved", "Trashed", "Copied", "Deleted", "Filed"} {
			f.addFolder(name, nil)
		}
		for _, name := range []string{"Unshared", "Widened", "Unmounted", "Filled"} {
			f.addFolder(name, reviewer)
		}
		f.store.Add(f.store.AddFolder(swapsim.Inbox, "Offers", "IPF.Note"), f.build.Mail())
		f.store.Add(swapsim.Contacts, company.Private(f.build.Contact()))
		f.anna.share("/Contacts", f.clara, "r")
		s.run("migrate")
		f.anna.act("rename", f.anna.folderIDs()["/Inbox/Offers"], "name", "Orders")
		s.run("verify", "--deep")

		f.anna.act("flag", f.anna.firstIn("/Flagged", "message"))
		f.anna.act("tag", f.anna.firstIn("/Tagged", "message"), "tn", "Mine")
		f.anna.act("move", f.anna.firstIn("/Moved", "message"), "l", "2")
		f.anna.act("trash", f.anna.firstIn("/Trashed", "message"))
		f.anna.act("copy", f.anna.firstIn("/Copied", "message"), "l", "2")
		f.anna.act("delete", f.anna.folderIDs()["/Deleted"])
		f.anna.act("move", f.anna.folderIDs()["/Filed"], "l", "2")
		f.anna.ask(`<ModifyContactRequest xmlns="urn:zimbraMail"><cn id="%s"><a n="pager">1</a></cn></ModifyContactRequest>`, f.anna.firstIn("/Contacts", "contact"))
		f.anna.unshare("/Unshared", f.bernd)
		f.anna.share("/Widened", f.bernd, "rwid")
		f.anna.addMail("/Filled", time.Now().AddDate(-1, 0, 0))
		for _, link := range f.bernd.ask(`<GetFolderRequest xmlns="urn:zimbraMail"/>`).first("folder").all("link") {
			if link.get("rid") == f.anna.folderIDs()["/Unmounted"] {
				f.bernd.act("trash", link.get("id"))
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
		f := newFirm(s)
		f.store.SetACL(swapsim.Tasks, acl{"bernd": company.Editor})
		mail, appointment := f.store.Add(swapsim.Inbox, f.build.Mail()), f.store.Add(swapsim.Calendar, f.build.Appointment())
		meeting := f.store.Add(swapsim.Calendar, f.build.Meeting(company.Bernd, company.Clara))
		f.store.SetRead(mail, true)
		s.run("migrate")
		const reminderDelta = 0x8501
		f.store.SetRead(mail, false)
		f.store.Edit(appointment, func(item *bag.Bag) {
			company.Categorize(item, "Urgent").SetNamed(bag.Common, reminderDelta, bag.Int32, 45)
		})
		f.store.Edit(meeting, func(item *bag.Bag) { item.Recipients = item.Recipients[:len(item.Recipients)-1] })
		f.store.SetACL(swapsim.Tasks, acl{"bernd": company.Reviewer})
		f.store.SetACL(swapsim.Calendar, acl{"clara": company.Reviewer})
		f.addFolder("New", nil)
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
		f := newFirm(s)
		s.writeFile("users.csv", []byte("source,target\nbernd,"+f.bernd.address))
		s.expectDifferences("nothing-compared 1", "store-left-out 2")
	})
}
