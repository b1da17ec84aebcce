package acceptance_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
)

// shareAccount sends a mailbox, a file and a leaver to one account. Each has the same mail, contact and meeting.
func shareAccount(site *site) (s *proxiedSite, list func(fileInto string)) {
	leaver, old := swapsim.NewMailbox("edgar", swapsim.English), swapsim.NewMailbox("old", swapsim.English)
	s = withProxy(site, leaver)
	s.env = []string{"E4L2ZIMBRA_TARGET_SETTLE_TIME=100ms"}
	mail, contact, meeting := company.Categorize(s.make.Mail(), "Red"), s.make.Contact(), s.make.Meeting(company.Bernd)
	for _, store := range []*swapsim.Store{s.store, old, leaver} {
		store.Add(swapsim.Inbox, mail)
		store.Add(swapsim.Contacts, contact)
		store.Add(swapsim.Calendar, meeting)
	}
	_, err := pstsim.FromStore(old).Write(filepath.Join(s.dir, "old.pst"))
	assert.NoError(s.t, err)
	list = func(fileInto string) {
		const rows = "source,target,into\nold.pst,%[2]s,%[3]s\nedgar,%[2]s,Earlier/Edgar\n%[1]s,%[2]s,\n"
		s.writeFile("users.csv", fmt.Appendf(nil, rows, owner, s.accounts[owner], fileInto))
	}
	list("Earlier/2004")
	return s, list
}

func TestSharedAccountOutlastsKillsAndIsUndoneRowByRow(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(t *testing.T, site *site) {
		s, list := shareAccount(site)
		s.killAt("AddMsgRequest", "--mailbox", "old.pst")() // stored, but not recorded
		arrive := s.killAt("CreateContactRequest", "--mailbox", "edgar")
		s.run("migrate", "--mailbox", owner)
		if answer := arrive(); !strings.Contains(answer, "CreateContactResponse") {
			t.Errorf("another row's run has stopped the batch: %s", answer)
		}
		s.run("migrate")
		s.expectItems(9)
		s.user(owner).turnOverCache()
		s.run("verify", "--deep")

		list("Moved")
		s.exits(1, "migrate", "--mailbox", "old.pst")
		s.run("undo", "--mailbox", "old.pst", "--yes")
		s.expectItems(6)
		s.run("verify", "--deep", "--mailbox", owner, "--mailbox", "edgar")
		s.expectCounts(report.Counts{Migrated: 3, AlreadyMigrated: 6})
		s.run("undo", "--mailbox", s.accounts[owner], "--yes")
		s.expectItems(0)
		s.expectNoTrace()
	})
}

func TestLostCheckpointIsRebuiltForEachRow(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(t *testing.T, site *site) {
		s, _ := shareAccount(site)
		s.run("migrate", "--mailbox", owner, "--mailbox", "edgar")
		arrive := s.killAt("CreateContactRequest", "--mailbox", "old.pst")
		s.loseCheckpoint()
		s.run("migrate")
		if answer := arrive(); strings.Contains(answer, "CreateContactResponse") {
			t.Errorf("the lost run's batch has stored its contact: %s", answer)
		}
		s.loseCheckpoint()
		s.expectCounts(report.Counts{AlreadyMigrated: 9})
		s.expectItems(9)
		s.user(owner).turnOverCache()
		s.run("verify", "--deep")
	})
}
