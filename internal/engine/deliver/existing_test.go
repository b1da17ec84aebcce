package deliver_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

const (
	headersTag   = 0x007D001F
	submittedTag = 0x00390040
	deliveredTag = 0x0E060040
)

// addInternetMail gives the source's id, and the message as another program would copy it.
func (s *scene) addInternetMail() (id, original string) {
	item := s.make.InternetMail()
	return s.store.Add(swapsim.Inbox, item), strings.TrimSpace(item.Text(headersTag)) + "\r\n\r\ntext\r\n"
}

func (s *scene) receive(message string) int {
	s.t.Helper()
	id, err := s.anna.Receive(message)
	must(s.t, err)
	return id
}

// expectVerified wants these differences, with and without --deep.
func (s *scene) expectVerified(differences ...string) {
	s.t.Helper()
	for _, deep := range []bool{false, true} {
		result, err := verify.Run(s.t.Context(), s.Setup(), verify.Options{Deep: deep})
		must(s.t, err)
		var got []string
		for _, group := range result.Differences {
			got = append(got, fmt.Sprint(group.Code, " ", group.Count))
		}
		equal(s.t, "differences", got, differences)
		equal(s.t, "clean", result.Clean, differences == nil)
	}
}

func TestExistingMailStandsForTheSourcesOneForOne(t *testing.T) {
	s := newScene(t)
	twin := s.make.InternetMail()
	for range 3 {
		s.store.Add(swapsim.Inbox, twin)
	}
	for range 2 {
		s.receive(strings.TrimSpace(twin.Text(headersTag)) + "\r\n\r\ntext\r\n")
	}
	s.addMail(swapsim.Inbox, "new")
	s.receive("Message-ID: <own@example.org>\r\nSubject: only in Zimbra\r\n\r\ntext\r\n")
	fresh := s.Picture("anna")

	counts(t, s.Migrate(), report.Counts{Migrated: 2, Existing: 2})
	equal(t, "messages", len(s.anna.Snapshot().Messages), 5)
	s.expectVerified()
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 2, Existing: 2})
	s.store.Add(swapsim.Inbox, twin)
	counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 2, Existing: 2})

	equal(t, "kept", s.undo().KeptItems, 0)
	equal(t, "Zimbra after undo", s.Picture("anna"), fresh)
	s.Migrate()
	must(t, os.Remove(s.checkpointPath()))
	s.expectVerified()
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3, Existing: 2})
	equal(t, "messages", len(s.anna.Snapshot().Messages), 6)
}

func TestOnlyTheSameMailInTheSameFolderStandsForTheSources(t *testing.T) {
	replace := func(name, value string) func(*scene, string) {
		return func(s *scene, original string) {
			s.receive(name + ": " + value + "\r\n" + strings.Replace(original, "\n"+name+":", "\nX-Was:", 1))
		}
	}
	for name, arrive := range map[string]func(s *scene, original string){
		"id": replace("Message-ID", "<other@example.org>"), "no id": replace("Message-ID", ""), "date": replace("Date", "4 Mar 2020 11:00 +0100"),
		"sender": replace("From", "other@example.org"), "subject": replace("Subject", "other"),
		"folder": func(s *scene, original string) { must(s.t, s.anna.Move(s.receive(original), "/Sent")) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Migrate()
			_, original := s.addInternetMail()
			arrive(s, original)
			s.expectVerified("missing 1")
			counts(t, s.Migrate(), report.Counts{Migrated: 1})
			s.expectVerified()
		})
	}
}

func TestExistingMailIsKnownByItsOriginalHeadersToo(t *testing.T) {
	s := newScene(t)
	id, original := s.addInternetMail()
	s.store.Edit(id, func(item *bag.Bag) { item.Set(submittedTag, item.Get(submittedTag).(time.Time).Add(time.Hour)) })
	s.receive(original)
	id, original = s.addInternetMail()
	s.store.Edit(id, func(item *bag.Bag) { item.Delete(headersTag) })
	s.receive(original)
	counts(t, s.Migrate(), report.Counts{Existing: 2})
	s.expectVerified()
}

func TestLaterPassesLeaveExistingMailAlone(t *testing.T) {
	for name, form := range map[string]swapsim.Form{"same id": {}, "new id": {MoveChangesID: true}} {
		t.Run(name, func(t *testing.T) { changeExistingMail(t, newSceneWith(t, form, zimbrasim.Options{})) })
	}
}

func changeExistingMail(t *testing.T, s *scene) {
	var ids []string
	for range 3 {
		id, original := s.addInternetMail()
		s.store.SetRead(id, false)
		must(t, s.anna.MarkRead(s.receive(original), false))
		ids = append(ids, id)
	}
	s.Migrate()
	before := s.Picture("anna")

	s.store.SetRead(ids[0], true)
	s.store.Move(ids[1], swapsim.Sent)
	s.store.Delete(ids[2])
	options := migrate.Options{}
	options.ResendRemoved = true
	result := s.Run(options)
	counts(t, result, report.Counts{Existing: 2})
	equal(t, "moves reported", testrig.Findings(result, "existing-mail-not-moved"), 1)
	equal(t, "Zimbra", s.Picture("anna"), before)
	s.expectVerified("wrong-folder 1")
}

func TestExistingMailThatItsUserHasDealtWithDoesNotComeAgain(t *testing.T) {
	s := newScene(t)
	var ids []int
	for range 2 {
		_, original := s.addInternetMail()
		ids = append(ids, s.receive(original))
	}
	s.Migrate()
	must(t, s.anna.Move(ids[0], "/Sent"))
	must(t, s.anna.Delete(ids[1]))
	counts(t, s.Migrate(), report.Counts{Existing: 2})
	s.expectVerified("moved-in-zimbra 1", "removed-in-zimbra 1")
}

func TestDualDeliveryDoublesNothing(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Sent, "old")
	item := s.make.InternetMail().Set(deliveredTag, time.Now().Add(-time.Minute))
	s.store.Add(swapsim.Inbox, item)
	// The Inbox is still empty when the run reads Zimbra's folders.
	var arrived atomic.Bool
	s.spoil(func(call swapsim.Call) bool {
		if call.Type == swapsim.MessageObject && arrived.CompareAndSwap(false, true) {
			s.receive(strings.TrimSpace(item.Text(headersTag)) + "\r\n\r\ntext\r\n")
		}
		return false
	}, swapsim.Mischief{})
	counts(t, s.Migrate(), report.Counts{Migrated: 1, Existing: 1})

	_, original := s.addInternetMail()
	s.receive(original)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Existing: 2})
}

func TestVerifyDoesNotSignOffDoubledMail(t *testing.T) {
	s := newScene(t)
	_, delivered := s.addInternetMail()
	_, existing := s.addInternetMail()
	s.receive(existing)
	s.Migrate()
	s.receive(delivered)
	s.receive(existing)
	s.expectVerified("doubled-mail 2")
}

func TestFolderOfExistingMailIsShared(t *testing.T) {
	s := twoStores(t)
	s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	_, original := s.addInternetMail()
	s.receive(original)
	for range 2 {
		s.Migrate()
		inbox, _ := s.anna.Snapshot().Folder("/Inbox")
		equal(t, "grants", len(inbox.Grants), 1)
		s.expectVerified()
		must(t, os.Remove(s.checkpointPath()))
	}
}

func TestExistingMailThatHasLeftItsSourceFolderIsNotShared(t *testing.T) {
	for name, leave := range map[string]func(s *scene, id string){
		"moved":   func(s *scene, id string) { s.store.Move(id, swapsim.Sent) },
		"deleted": func(s *scene, id string) { s.store.Delete(id) },
	} {
		t.Run(name, func(t *testing.T) {
			s := twoStores(t)
			s.addMail(swapsim.Inbox, "bystander")
			id, original := s.addInternetMail()
			item := s.store.Item(id)
			s.receive(original)
			s.Migrate()
			leave(s, id)
			s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
			for range 2 {
				equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
				equal(t, "rights", s.rightsOn("/Inbox"), nil)
			}
			s.store.Put(swapsim.Inbox, id, item)
			s.Migrate()
			equal(t, "rights once it is back", s.rightsOn("/Inbox"), []string{"bernd@example.org r"})
			s.expectVerified()
		})
	}
}

func TestPrivateExistingMailIsNeitherDoubledNorShared(t *testing.T) {
	const sensitivityTag, private = 0x00360003, 2
	s := twoStores(t)
	s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	id, original := s.addInternetMail()
	s.store.Edit(id, func(item *bag.Bag) { item.Set(sensitivityTag, private) })
	s.receive(original)
	for range 2 {
		result := s.Run(migrate.Options{})
		equal(t, "existing", result.Existing, 1)
		equal(t, "moves reported", testrig.Findings(result, "existing-mail-not-moved"), 0)
		only(t, s.anna.Snapshot().Messages)
		inbox, _ := s.anna.Snapshot().Folder("/Inbox")
		equal(t, "grants", len(inbox.Grants), 0)
	}
	s.expectVerified("grant-withheld 1")
}

func TestEmptyAccountIsNotSearchedForMail(t *testing.T) {
	searches := func(t *testing.T, folders int) (count int64) {
		store, build := swapsim.NewMailbox("anna", swapsim.English), company.NewBuilder(1, company.Anna)
		for i := range folders {
			store.Add(store.AddFolder("", fmt.Sprint("Folder ", i), "IPF.Note"), build.Mail())
		}
		rig := testrig.Of(t, store)
		rig.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Mischief) {
			if slices.Contains(call.Requests, "SearchRequest") {
				atomic.AddInt64(&count, 1)
			}
			return none
		})
		rig.Migrate()
		return atomic.LoadInt64(&count)
	}
	equal(t, "searches", searches(t, 5), searches(t, 0))
}
