package deliver_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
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
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

const (
	flagStatusTag = 0x10900003
	lastVerbTag   = 0x10810003
)

func flagUp(item *bag.Bag) { item.Set(flagStatusTag, 2) }

// withEachListing runs a test with rows that have a modification time, and with rows that have none.
func withEachListing(t *testing.T, test func(s *scene.Scene, showsChanges bool)) {
	for name, showsChanges := range scale.Table(1, map[string]bool{"full rows": true, "bare rows": false}) {
		t.Run(name, func(t *testing.T) {
			test(scene.NewWith(t, swapsim.Form{BareRows: !showsChanges}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English)), showsChanges)
		})
	}
}

func marksOf(s *scene.Scene, subject string) string {
	mail := s.Message(subject)
	return fmt.Sprint(strings.Trim(mail.Flags, "a"), slices.Sorted(slices.Values(mail.Tags)))
}

func TestMarksFollowByDefault(t *testing.T) {
	withEachListing(t, func(s *scene.Scene, showsChanges bool) {
		changes := map[string]func(*bag.Bag){
			"f[]":     flagUp,
			"r[]":     func(item *bag.Bag) { item.Set(lastVerbTag, 102) },
			"w[]":     func(item *bag.Bag) { item.Set(lastVerbTag, 104) },
			"[Later]": func(item *bag.Bag) { company.Categorize(item, "Later") },
		}
		ids := map[string]string{}
		want := map[string]int{}
		for marks := range changes {
			ids[marks] = s.Store.Add(swapsim.Inbox, scene.Titled(s.Make.MailWithAttachment(20<<10), marks))
			s.Store.SetRead(ids[marks], true)
			want[ids[marks]] = 1
		}
		same := s.AddMail(swapsim.Inbox, "same")
		s.Migrate()
		for marks, change := range changes {
			s.Store.Edit(ids[marks], change)
		}
		if !showsChanges {
			want[same] = 1
		}
		assert.Equal(s.T, "calls", callsDuring(s, func() { scene.ExpectCounts(s.T, s.Migrate(), report.Counts{Updated: 4, AlreadyMigrated: 1}) }), want)
		for marks := range changes {
			assert.Equal(s.T, "marks", marksOf(s, marks), marks)
		}
		if showsChanges {
			clear(want)
		}
		assert.Equal(s.T, "calls of the next pass", callsDuring(s, func() { scene.ExpectCounts(s.T, s.Migrate(), report.Counts{AlreadyMigrated: 5}) }), want)
	})
}

func TestMarksMergeWithTheUsers(t *testing.T) {
	withEachListing(t, func(s *scene.Scene, _ bool) {
		mail := company.Categorize(scene.Titled(s.Make.Mail(), "mail"), "Dropped", "Kept")
		id := s.Store.Add(swapsim.Inbox, mail.Set(lastVerbTag, 102))
		s.Store.SetRead(id, true)
		s.Migrate()
		held := s.Message("mail").ID
		assert.NoError(s.T, s.Anna.Flag(held))
		assert.NoError(s.T, s.Anna.Tag(held, "Mine"))
		s.Store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Kept", "Theirs").Delete(lastVerbTag) })
		s.Migrate()
		assert.Equal(s.T, "marks", marksOf(s, "mail"), "f[Kept Mine Theirs]")
	})
}

func TestLaterPassReadsMarksAndParentsInEveryForm(t *testing.T) {
	scale.FullOnly(t)
	var many []string
	for i := range 120 {
		many = append(many, fmt.Sprint("A category with the number ", i))
	}
	for _, form := range scale.Cases(1, slices.Concat(swapsim.Forms(), swapsim.Dialects())) {
		t.Run(form.Name, func(t *testing.T) {
			form.BareRows = true
			s := scene.NewWith(t, form, zimbrasim.Options{})
			s.Store.Add(swapsim.Inbox, company.Categorize(s.Make.FlaggedMail(), "Büro", "a, b"))
			s.Store.Add(swapsim.Sent, company.Categorize(s.Make.MailWithAttachment(20<<10), many...))
			plain := s.Store.Add(swapsim.Inbox, s.Make.MailWithAttachment(20<<10).Set(0x1000001F, strings.Repeat("long text ", 1000)))
			deleted := s.AddMail(swapsim.Inbox, "deleted")
			s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Deleted Items"} }
			s.Migrate()
			before := s.Contents("anna")
			calls := callsDuring(s, func() { scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 4}) })
			assert.Equal(t, "Zimbra", s.Contents("anna"), before)
			assert.Equal(t, "calls", calls[plain], 1)
			s.Store.Move(deleted, swapsim.Deleted)
			scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3, Retired: 1})
		})
	}
}

func TestMailMarkedPrivateLeavesASharedFolder(t *testing.T) {
	withEachListing(t, func(s *scene.Scene, _ bool) {
		s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
		id := s.AddMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.Store.Edit(id, func(item *bag.Bag) { company.Private(item) })
		s.Migrate()
		assert.Equal(s.T, "folder", s.Message("mail").Folder, "/Inbox/Private")
	})
}

func TestRecheckSinceLeavesOlderMailForTheNextPass(t *testing.T) {
	withEachListing(t, func(s *scene.Scene, _ bool) {
		id := s.AddMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.Store.Edit(id, flagUp)
		since := func(date time.Time) *report.Report {
			return s.Run(migrate.Options{Options: deliver.Options{RecheckSince: date}})
		}
		date := s.Message("mail").Date
		assert.Equal(s.T, "calls", len(callsDuring(s, func() { scene.ExpectCounts(s.T, since(date.Add(time.Second)), report.Counts{AlreadyMigrated: 1}) })), 0)
		scene.ExpectCounts(s.T, since(date), report.Counts{Updated: 1})
	})
}

func TestFailedRecheckFailsItsMail(t *testing.T) {
	withEachListing(t, func(s *scene.Scene, _ bool) {
		id := s.AddMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.Store.Edit(id, flagUp)
		s.FailSourceCalls(func(call swapsim.Call) bool { return call.Item == id }, swapsim.Failure{Do: swapsim.Fault})
		scene.ExpectCounts(s.T, s.Run(migrate.Options{}), report.Counts{Failed: 1})
		s.Source.Intercept(nil)
		scene.ExpectCounts(s.T, s.Migrate(), report.Counts{Updated: 1})
	})
}

func TestMarksThatZimbraRefusedAreTriedAgain(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	id := s.AddMail(swapsim.Inbox, "mail")
	s.Migrate()
	s.Store.Edit(id, flagUp)
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if slices.Contains(call.Requests, itemAction) {
			return zimbrasim.Refuse(http.StatusBadRequest)
		}
		return zimbrasim.Failure{}
	})
	if result, _ := s.Try(t.Context(), migrate.Options{}); result.Clean() {
		t.Error("the refusal went unnoticed")
	}
	s.Zimbra.Intercept(nil)
	s.Migrate()
	assert.Equal(t, "flagged", strings.Contains(s.Message("mail").Flags, "f"), true)
}

func TestUsersMarksSurviveALostCheckpoint(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	id := s.AddMail(swapsim.Inbox, "mail")
	s.Store.SetRead(id, true)
	s.Migrate()
	assert.NoError(t, s.Anna.Flag(s.Message("mail").ID))
	assert.NoError(t, s.Anna.Tag(s.Message("mail").ID, "Mine"))
	s.LoseCheckpoint()
	s.Run(migrate.Options{Options: deliver.Options{RecheckSince: s.Message("mail").Date.Add(time.Second)}})
	s.Migrate()
	s.Store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Theirs") })
	s.Migrate()
	assert.Equal(t, "marks", marksOf(s, "mail"), "f[Mine Theirs]")
}

// interruptAtSecondMailbox runs a pass, one mailbox at a time, that ends when it comes to the second.
func interruptAtSecondMailbox(s *scene.Scene) {
	s.T.Helper()
	s.Config = func(cfg *config.Config) { cfg.Limits.ParallelMailboxes = 1 }
	ctx, interrupt := context.WithCancel(s.T.Context())
	defer interrupt()
	var begun atomic.Bool
	s.FailSourceCalls(func(call swapsim.Call) bool {
		if call.Store == "anna" && begun.Load() {
			interrupt()
		}
		return false
	}, swapsim.Failure{})
	setup := s.Setup()
	setup.Watch = func(func() report.Progress) func() {
		begun.Store(true)
		return func() {}
	}
	if _, err := migrate.Deliver(ctx, setup, migrate.Options{}); err == nil {
		s.T.Fatal("the pass was not interrupted")
	}
	s.Source.Intercept(nil)
}

func TestResumedPassRechecksNothingThatItHasRead(t *testing.T) {
	withEachListing(t, func(s *scene.Scene, showsChanges bool) {
		first := s.Source.Store("bernd")
		mail, contact := "first mail", "first contact"
		first.Put(swapsim.Inbox, mail, s.Make.Mail())
		first.Put(swapsim.Contacts, contact, s.Make.Contact())
		unreached := s.AddMail(swapsim.Inbox, "unreached")
		for _, pass := range []string{"first", "later"} {
			interruptAtSecondMailbox(s)
			var result *report.Report
			calls := callsDuring(s, func() { result = s.Migrate() })
			assert.Equal(s.T, pass+" pass: calls for the mail", calls[mail], 0)
			assert.Equal(s.T, pass+" pass: reads the others", []bool{calls[contact] > 0, calls[unreached] > 0}, []bool{true, true})
			assert.Equal(s.T, pass+" pass: says so", testrig.Findings(result, "pass-resumed") == 1, !showsChanges)
			s.Store.Edit(unreached, flagUp)
		}
		assert.Equal(s.T, "flagged", strings.Contains(s.Message("unreached").Flags, "f"), true)
		assert.Equal(s.T, "findings of a whole pass", testrig.Findings(s.Migrate(), "pass-resumed"), 0)
	})
}

func TestUpdateKeepsTheUsersFlag(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.AddOfEachKind()
	s.Migrate()
	flagged := func() (count int) {
		for _, line := range s.Contents("anna") {
			_, rest, _ := strings.Cut(line, " [")
			if flags, _, _ := strings.Cut(rest, "]"); strings.Contains(flags, "f") {
				count++
			}
		}
		return count
	}
	snapshot := s.Anna.Snapshot()
	for _, item := range snapshot.CalendarItems {
		assert.NoError(t, s.Anna.Flag(item.ID))
	}
	for _, message := range snapshot.Messages {
		assert.NoError(t, s.Anna.Flag(message.ID))
	}
	assert.NoError(t, s.Anna.Flag(s.Contact().ID))
	s.EditAll(swapsim.Drafts, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks, swapsim.Notes)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Updated: 6})
	assert.Equal(t, "flagged items", flagged(), len(snapshot.CalendarItems)+len(snapshot.Messages)+1)
}

func TestMarksSetDuringARetryStay(t *testing.T) {
	s := scene.New(t)
	id := s.Store.Add(swapsim.Contacts, s.Make.Contact())
	s.Migrate()
	s.Store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Theirs") })
	contact := s.Contact().ID
	s.OnRequest(itemAction, func() zimbrasim.Failure {
		if err := s.Anna.Tag(contact, "Mine"); err != nil {
			t.Error(err)
		}
		return zimbrasim.Refuse(503)
	})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	assert.Equal(t, "tags", slices.Sorted(slices.Values(s.Contact().Tags)), []string{"Mine", "Theirs"})
}

func TestReadFlagsFollowOnlyAChange(t *testing.T) {
	s := scene.New(t)
	ids := map[string]string{}
	for _, subject := range []string{"read there", "read here"} {
		ids[subject] = s.AddMail(swapsim.Inbox, subject)
		s.Store.SetRead(ids[subject], false)
	}
	s.Migrate()
	s.Store.SetRead(ids["read there"], true)
	assert.NoError(t, s.Anna.MarkRead(s.Message("read here").ID, true))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1, AlreadyMigrated: 1})
	assert.Equal(t, "flags", s.Message("read there").Flags+s.Message("read here").Flags, "")
}
