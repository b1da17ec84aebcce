package deliver_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

const (
	flagStatusTag = 0x10900003
	lastVerbTag   = 0x10810003
)

func flagUp(item *bag.Bag) { item.Set(flagStatusTag, 2) }

// withEachListing plays a test with rows that have a modification time, and with rows that have none.
func withEachListing(t *testing.T, test func(s *scene, showsChanges bool)) {
	for name, showsChanges := range map[string]bool{"full rows": true, "bare rows": false} {
		t.Run(name, func(t *testing.T) {
			test(newSceneWith(t, swapsim.Form{BareRows: !showsChanges}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English)), showsChanges)
		})
	}
}

// callsDuring counts, for each item, the calls for it and its parts.
func (s *scene) callsDuring(run func()) map[string]int {
	var mu sync.Mutex
	calls := map[string]int{}
	s.spoil(func(call swapsim.Call) bool {
		mu.Lock()
		defer mu.Unlock()
		if call.Item != "" {
			calls[call.Item]++
		}
		return false
	}, swapsim.Mischief{})
	run()
	s.Source.Intercept(nil)
	return calls
}

func (s *scene) marksOf(subject string) string {
	mail := s.message(subject)
	return fmt.Sprint(strings.Trim(mail.Flags, "a"), slices.Sorted(slices.Values(mail.Tags)))
}

func TestMarksFollowByDefault(t *testing.T) {
	withEachListing(t, func(s *scene, showsChanges bool) {
		changes := map[string]func(*bag.Bag){
			"f[]":     flagUp,
			"r[]":     func(item *bag.Bag) { item.Set(lastVerbTag, 102) },
			"w[]":     func(item *bag.Bag) { item.Set(lastVerbTag, 104) },
			"[Later]": func(item *bag.Bag) { company.Categorize(item, "Later") },
		}
		ids, want := map[string]string{}, map[string]int{}
		for marks := range changes {
			ids[marks] = s.store.Add(swapsim.Inbox, titled(s.make.MailWithAttachment(20<<10), marks))
			s.store.SetRead(ids[marks], true)
			want[ids[marks]] = 1
		}
		same := s.addMail(swapsim.Inbox, "same")
		s.Migrate()
		for marks, change := range changes {
			s.store.Edit(ids[marks], change)
		}
		if !showsChanges {
			want[same] = 1
		}
		equal(s.t, "calls", s.callsDuring(func() { counts(s.t, s.Migrate(), report.Counts{Updated: 4, AlreadyMigrated: 1}) }), want)
		for marks := range changes {
			equal(s.t, "marks", s.marksOf(marks), marks)
		}
		if showsChanges {
			clear(want)
		}
		equal(s.t, "calls of the next pass", s.callsDuring(func() { counts(s.t, s.Migrate(), report.Counts{AlreadyMigrated: 5}) }), want)
	})
}

func TestMarksMergeWithTheUsers(t *testing.T) {
	withEachListing(t, func(s *scene, _ bool) {
		mail := company.Categorize(titled(s.make.Mail(), "mail"), "Dropped", "Kept")
		id := s.store.Add(swapsim.Inbox, mail.Set(lastVerbTag, 102))
		s.store.SetRead(id, true)
		s.Migrate()
		held := s.message("mail").ID
		must(s.t, s.anna.Flag(held))
		must(s.t, s.anna.Tag(held, "Mine"))
		s.store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Kept", "Theirs").Delete(lastVerbTag) })
		s.Migrate()
		equal(s.t, "marks", s.marksOf("mail"), "f[Kept Mine Theirs]")
	})
}

func TestLaterPassReadsMarksAndParentsInEveryForm(t *testing.T) {
	var many []string
	for i := range 120 {
		many = append(many, fmt.Sprint("A category with the number ", i))
	}
	for _, form := range scale.Cases(4, slices.Concat(swapsim.Forms(), swapsim.Dialects())) {
		t.Run(form.Name, func(t *testing.T) {
			form.BareRows = true
			s := newSceneWith(t, form, zimbrasim.Options{})
			s.store.Add(swapsim.Inbox, company.Categorize(s.make.FlaggedMail(), "Büro", "a, b"))
			s.store.Add(swapsim.Sent, company.Categorize(s.make.MailWithAttachment(20<<10), many...))
			plain := s.store.Add(swapsim.Inbox, s.make.MailWithAttachment(20<<10).Set(0x1000001F, strings.Repeat("long text ", 1000)))
			deleted := s.addMail(swapsim.Inbox, "deleted")
			s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Deleted Items"} }
			s.Migrate()
			before := s.Picture("anna")
			calls := s.callsDuring(func() { counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 4}) })
			equal(t, "Zimbra", s.Picture("anna"), before)
			equal(t, "calls", calls[plain], 1)
			s.store.Move(deleted, swapsim.Deleted)
			counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3, Retired: 1})
		})
	}
}

func TestMailMarkedPrivateLeavesASharedFolder(t *testing.T) {
	withEachListing(t, func(s *scene, _ bool) {
		s.store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
		id := s.addMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.store.Edit(id, func(item *bag.Bag) { company.Private(item) })
		s.Migrate()
		equal(s.t, "folder", s.message("mail").Folder, "/Inbox/Private")
	})
}

func TestRecheckSinceLeavesOlderMailForTheNextPass(t *testing.T) {
	withEachListing(t, func(s *scene, _ bool) {
		id := s.addMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.store.Edit(id, flagUp)
		since := func(date time.Time) *report.Report {
			return s.Run(migrate.Options{Options: deliver.Options{RecheckSince: date}})
		}
		date := s.message("mail").Date
		equal(s.t, "calls", len(s.callsDuring(func() { counts(s.t, since(date.Add(time.Second)), report.Counts{AlreadyMigrated: 1}) })), 0)
		counts(s.t, since(date), report.Counts{Updated: 1})
	})
}

func TestFailedRecheckFailsItsMail(t *testing.T) {
	withEachListing(t, func(s *scene, _ bool) {
		id := s.addMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.store.Edit(id, flagUp)
		s.spoil(func(call swapsim.Call) bool { return call.Item == id }, swapsim.Mischief{Do: swapsim.Fault})
		counts(s.t, s.Run(migrate.Options{}), report.Counts{Failed: 1})
		s.Source.Intercept(nil)
		counts(s.t, s.Migrate(), report.Counts{Updated: 1})
	})
}

func TestMarksThatZimbraRefusedAreTriedAgain(t *testing.T) {
	s := newScene(t)
	id := s.addMail(swapsim.Inbox, "mail")
	s.Migrate()
	s.store.Edit(id, flagUp)
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		if slices.Contains(call.Requests, itemAction) {
			return zimbrasim.Refuse(http.StatusBadRequest)
		}
		return zimbrasim.Mischief{}
	})
	if result, _ := s.Try(t.Context(), migrate.Options{}); result.Clean() {
		t.Error("the refusal went unnoticed")
	}
	s.Zimbra.Intercept(nil)
	s.Migrate()
	equal(t, "flagged", strings.Contains(s.message("mail").Flags, "f"), true)
}

func TestUsersMarksSurviveALostCheckpoint(t *testing.T) {
	s := newScene(t)
	id := s.addMail(swapsim.Inbox, "mail")
	s.store.SetRead(id, true)
	s.Migrate()
	must(t, s.anna.Flag(s.message("mail").ID))
	must(t, s.anna.Tag(s.message("mail").ID, "Mine"))
	must(t, os.Remove(s.checkpointPath()))
	s.Run(migrate.Options{Options: deliver.Options{RecheckSince: s.message("mail").Date.Add(time.Second)}})
	s.Migrate()
	s.store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Theirs") })
	s.Migrate()
	equal(t, "marks", s.marksOf("mail"), "f[Mine Theirs]")
}

// interruptAtSecondMailbox runs a pass, one mailbox at a time, that ends when it comes to the second.
func (s *scene) interruptAtSecondMailbox() {
	s.t.Helper()
	s.Config = func(cfg *config.Config) { cfg.Limits.ParallelMailboxes = 1 }
	ctx, interrupt := context.WithCancel(s.t.Context())
	defer interrupt()
	var begun atomic.Bool
	s.spoil(func(call swapsim.Call) bool {
		if call.Store == "anna" && begun.Load() {
			interrupt()
		}
		return false
	}, swapsim.Mischief{})
	setup := s.Setup()
	setup.Watch = func(func() report.Progress) func() {
		begun.Store(true)
		return func() {}
	}
	if _, err := migrate.Deliver(ctx, setup, migrate.Options{}); err == nil {
		s.t.Fatal("the pass was not interrupted")
	}
	s.Source.Intercept(nil)
}

func TestResumedPassRechecksNothingThatItHasRead(t *testing.T) {
	withEachListing(t, func(s *scene, showsChanges bool) {
		first := s.Source.Store("bernd")
		mail, contact := "first mail", "first contact"
		first.Put(swapsim.Inbox, mail, s.make.Mail())
		first.Put(swapsim.Contacts, contact, s.make.Contact())
		unreached := s.addMail(swapsim.Inbox, "unreached")
		for _, pass := range []string{"first", "later"} {
			s.interruptAtSecondMailbox()
			var result *report.Report
			calls := s.callsDuring(func() { result = s.Migrate() })
			equal(s.t, pass+" pass: calls for the mail", calls[mail], 0)
			equal(s.t, pass+" pass: reads the others", []bool{calls[contact] > 0, calls[unreached] > 0}, []bool{true, true})
			equal(s.t, pass+" pass: says so", testrig.Findings(result, "pass-resumed") == 1, !showsChanges)
			s.store.Edit(unreached, flagUp)
		}
		equal(s.t, "flagged", strings.Contains(s.message("unreached").Flags, "f"), true)
		equal(s.t, "findings of a whole pass", testrig.Findings(s.Migrate(), "pass-resumed"), 0)
	})
}

func TestUpdateKeepsTheUsersFlag(t *testing.T) {
	s := newScene(t)
	s.addOfEachKind()
	s.Migrate()
	flagged := func() (count int) {
		for _, line := range s.Picture("anna") {
			_, rest, _ := strings.Cut(line, " [")
			if flags, _, _ := strings.Cut(rest, "]"); strings.Contains(flags, "f") {
				count++
			}
		}
		return count
	}
	snapshot := s.anna.Snapshot()
	for _, item := range snapshot.CalendarItems {
		must(t, s.anna.Flag(item.ID))
	}
	for _, message := range snapshot.Messages {
		must(t, s.anna.Flag(message.ID))
	}
	must(t, s.anna.Flag(s.contact().ID))
	s.editAll(swapsim.Drafts, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks, swapsim.Notes)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Updated: 6})
	equal(t, "flagged items", flagged(), len(snapshot.CalendarItems)+len(snapshot.Messages)+1)
}
