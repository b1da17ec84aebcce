package acceptance_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
)

// Anna's account takes her mailbox, an old file of hers, and the mailbox of Edgar, who has left.
func TestArchivesDoNotActForTheAccountsOwner(t *testing.T) {
	onEachZimbra(t, func(t *testing.T, s *site) {
		const edgarsFolder, oldFolder = "/Former staff/Edgar", "/Inbox/Old"
		anna, edgar, old := swapsim.NewMailbox("anna", swapsim.English), swapsim.NewMailbox("edgar", swapsim.English), swapsim.NewMailbox("old", swapsim.English)
		s.prepare(company.Zone, []*swapsim.Store{anna, edgar, swapsim.NewMailbox("bernd", swapsim.English)},
			[]company.Mailbox{{Source: "anna", Target: testrig.Address("anna")}, {Source: "bernd", Target: testrig.Address("bernd")}})
		owner, bernd := s.user("anna"), s.user("bernd")
		leaver := company.Person{User: "edgar", Name: company.Edgar.Name, Address: "edgar-" + owner.address}
		s.addAlias(owner, leaver.Address)

		annas, edgars := company.NewBuilder(1, company.Anna), company.NewBuilder(2, leaver)
		tomorrow := time.Now().Add(24 * time.Hour).Truncate(time.Hour).UTC()
		meeting := schedule(annas.Meeting(leaver, company.Bernd), "Anna's", tomorrow)
		anna.Add(swapsim.Calendar, meeting)
		anna.Add(swapsim.Inbox, annas.Mail())
		anna.SetACL(swapsim.Inbox, acl{"bernd": company.Reviewer, "edgar": company.Editor})
		old.Add(swapsim.Calendar, schedule(meeting.Clone(), "Anna's", tomorrow.Add(2*time.Hour)))
		old.Add(swapsim.Inbox, annas.Mail())
		edgar.Add(swapsim.Calendar, edgars.Attend(meeting))
		edgar.Add(swapsim.Calendar, schedule(edgars.Meeting(company.Anna, company.Bernd), "Edgar's", tomorrow.Add(4*time.Hour)))
		edgar.Add(swapsim.Calendar, schedule(edgars.Attend(company.NewBuilder(3, company.Bernd).Meeting(company.Anna, leaver)), "Bernd's", tomorrow.Add(6*time.Hour)))
		edgar.Add(swapsim.Contacts, edgars.Contact())
		edgar.Add(swapsim.Tasks, edgars.Task())
		edgar.SetRead(edgar.Add(swapsim.Sent, edgars.SentMail()), false)
		edgar.SetACL(swapsim.Calendar, acl{"bernd": company.Reviewer})
		_, err := pstsim.FromStore(old).Write(filepath.Join(s.dir, "old.pst"))
		assert.NoError(t, err)
		s.writeFile("users.csv", fmt.Appendf(nil, "source,target,into,aliases\nanna,%s,,%s\nbernd,%s,,%s\nedgar,%[1]s,%[5]s\nold.pst,%[1]s,%[6]s\n",
			owner.address, company.Anna.Address, bernd.address, company.Bernd.Address, edgarsFolder, oldFolder))

		s.run("migrate", "--mailbox", "edgar")
		s.run("migrate")
		found := owner.readAccount()
		s.run("verify", "--deep")

		assert.Equal(t, "appointments and tasks", len(found.entries), 6)
		for _, e := range found.entries {
			invite, isOwn := e.invites[0], e.folder == "/Calendar"
			isMeeting := len(invite.all("at")) > 0
			got := []bool{!e.nextAlarm.IsZero(), len(invite.all("alarm")) > 0, isMeeting && invite.is("isOrg"), !strings.HasSuffix(invite.get("uid"), "@e4l2zimbra")}
			assert.Equal(t, e.folder+", "+invite.get("name")+": rings, has a reminder, is hers to change, has the shared UID", got, slices.Repeat([]bool{isOwn}, 4))
		}
		folders := owner.folderIDs()
		for path, view := range map[string]string{"/Calendar": "appointment", "/Contacts": "contact", "/Tasks": "task"} {
			for _, archive := range []string{edgarsFolder, oldFolder} {
				folder := found.folders[folders[archive+path]]
				flags := folder.get("f")
				if folder.get("view") != view || strings.Contains(flags, "#") || view == "appointment" && !strings.Contains(flags, "b") {
					t.Errorf("%s%s has the view %q and the flags %q", archive, path, folder.get("view"), flags)
				}
			}
			assert.Equal(t, "items that a client finds in "+path, len(owner.search(`types="`+view+`"`, "inid:"+folders[edgarsFolder+path])), map[bool]int{true: 3, false: 1}[view == "appointment"])
		}
		if s.sim == nil {
			assert.Equal(t, "busy from", bernd.busyTimes(owner, tomorrow.Add(-time.Hour), tomorrow.Add(12*time.Hour)), []time.Time{tomorrow})
		} else {
			assert.Equal(t, "mails sent", s.sim.Mailbox(owner.address).Snapshot().MailsSent, 0)
		}
		assert.Equal(t, "messages", len(found.messages), 3)
		sent := assert.One(t, owner.search(`types="message"`, "inid:"+folders[edgarsFolder+"/Sent Items"]))
		assert.Equal(t, "the sender, and unread", []any{sent.first("e").get("a"), strings.Contains(sent.get("f"), "u")}, []any{leaver.Address, true})

		team := &migratedTeam{site: s, anna: owner, annasID: owner.accountID()}
		for _, when := range []string{"migrated", "without Edgar"} {
			team.expectRights(when, bernd, rights{"/Inbox": "r", oldFolder: "", oldFolder + "/Inbox": ""})
			team.expectMountpoints(when, bernd, "/Inbox")
			if when == "migrated" {
				team.expectRights(when, bernd, rights{edgarsFolder + "/Calendar": ""})
				s.run("undo", "--mailbox", "edgar", "--yes")
			}
		}
		s.run("verify", "--deep", "--mailbox", "anna", "--mailbox", "old.pst")
	})
}

// schedule gives a meeting a subject and an hour.
func schedule(meeting *bag.Bag, subject string, start time.Time) *bag.Bag {
	const tagSubject, lidStart, lidEnd = 0x0037001F, 0x820D, 0x820E
	return meeting.Set(tagSubject, subject).SetNamed(bag.Appointment, lidStart, bag.Time, start).SetNamed(bag.Appointment, lidEnd, bag.Time, start.Add(time.Hour))
}

// addAlias has a real Zimbra take an address for the user's own.
func (s *site) addAlias(user *webClient, alias string) {
	if s.sim == nil {
		logInAsAdmin(s.t, s.adminURL, s.admin, s.adminPassword).ask(`<AddAccountAliasRequest xmlns="urn:zimbraAdmin" id="%s" alias="%s"/>`, user.accountID(), alias)
	}
}

// busyTimes gives the start of each time in which another user is not free.
func (c *webClient) busyTimes(other *webClient, from, to time.Time) (starts []time.Time) {
	answer := c.ask(`<GetFreeBusyRequest xmlns="urn:zimbraMail" s="%v" e="%v" name="%s"/>`, from.UnixMilli(), to.UnixMilli(), other.address)
	for _, slot := range answer.first("usr").Children {
		if slot.XMLName.Local != "f" {
			starts = append(starts, time.UnixMilli(number("s", slot)).UTC())
		}
	}
	return starts
}
