package deliver_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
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

func TestExistingMailStandsForTheSourcesOneForOne(t *testing.T) {
	s := scene.New(t)
	twin := s.Make.InternetMail()
	for range 3 {
		s.Store.Add(swapsim.Inbox, twin)
	}
	for range 2 {
		s.Receive(strings.TrimSpace(twin.Text(scene.HeadersTag)) + "\r\n\r\ntext\r\n")
	}
	s.AddMail(swapsim.Inbox, "new")
	s.Receive("Message-ID: <own@example.org>\r\nSubject: only in Zimbra\r\n\r\ntext\r\n")
	fresh := s.Contents("anna")

	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 2, Existing: 2})
	assert.Equal(t, "messages", len(s.Anna.Snapshot().Messages), 5)
	s.ExpectVerified()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 2, Existing: 2})
	s.Store.Add(swapsim.Inbox, twin)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 2, Existing: 2})

	assert.Equal(t, "kept", s.Undo().KeptItems, 0)
	assert.Equal(t, "Zimbra after undo", s.Contents("anna"), fresh)
	s.Migrate()
	s.LoseCheckpoint()
	s.ExpectVerified()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3, Existing: 2})
	assert.Equal(t, "messages", len(s.Anna.Snapshot().Messages), 6)
}

func TestOnlyTheSameMailInTheSameFolderStandsForTheSources(t *testing.T) {
	scale.FullOnly(t)
	replace := func(name, value string) func(*scene.Scene, string) {
		return func(s *scene.Scene, original string) {
			s.Receive(name + ": " + value + "\r\n" + strings.Replace(original, "\n"+name+":", "\nX-Was:", 1))
		}
	}
	for name, arrive := range scale.Table(1, map[string]func(s *scene.Scene, original string){
		"id": replace("Message-ID", "<other@example.org>"), "no id": replace("Message-ID", ""), "date": replace("Date", "4 Mar 2020 11:00 +0100"),
		"sender": replace("From", "other@example.org"), "subject": replace("Subject", "other"),
		"folder": func(s *scene.Scene, original string) { assert.NoError(s.T, s.Anna.Move(s.Receive(original), "/Sent")) },
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Migrate()
			_, original := s.AddInternetMail()
			arrive(s, original)
			s.ExpectVerified("missing 1")
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1})
			s.ExpectVerified()
		})
	}
}

func TestExistingMailIsKnownByItsOriginalHeadersToo(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	id, original := s.AddInternetMail()
	s.Store.Edit(id, func(item *bag.Bag) {
		item.Set(scene.SubmittedTag, item.Get(scene.SubmittedTag).(time.Time).Add(time.Hour))
	})
	s.Receive(original)
	id, original = s.AddInternetMail()
	s.Store.Edit(id, func(item *bag.Bag) { item.Delete(scene.HeadersTag) })
	s.Receive(original)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Existing: 2})
	s.ExpectVerified()
}

func TestLaterPassesLeaveExistingMailAlone(t *testing.T) {
	for name, form := range scale.Table(1, map[string]swapsim.Form{"same id": {}, "new id": {MoveChangesID: true}}) {
		t.Run(name, func(t *testing.T) { changeExistingMail(t, scene.NewWith(t, form, zimbrasim.Options{})) })
	}
}

func changeExistingMail(t *testing.T, s *scene.Scene) {
	var ids []string
	for range 3 {
		id, original := s.AddInternetMail()
		s.Store.SetRead(id, false)
		assert.NoError(t, s.Anna.MarkRead(s.Receive(original), false))
		ids = append(ids, id)
	}
	s.Migrate()
	before := s.Contents("anna")

	s.Store.SetRead(ids[0], true)
	s.Store.Move(ids[1], swapsim.Sent)
	s.Store.Delete(ids[2])
	options := migrate.Options{}
	options.ResendRemoved = true
	result := s.Run(options)
	scene.ExpectCounts(t, result, report.Counts{Existing: 2})
	assert.Equal(t, "moves reported", testrig.Findings(result, "existing-mail-not-moved"), 1)
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
	s.ExpectVerified("wrong-folder 1")
}

func TestExistingMailThatItsUserHasDealtWithDoesNotComeAgain(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	var ids []int
	for range 2 {
		_, original := s.AddInternetMail()
		ids = append(ids, s.Receive(original))
	}
	s.Migrate()
	assert.NoError(t, s.Anna.Move(ids[0], "/Sent"))
	assert.NoError(t, s.Anna.Delete(ids[1]))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Existing: 2})
	s.ExpectVerified("moved-in-zimbra 1", "removed-in-zimbra 1")
}

func TestDualDeliveryDoublesNothing(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Sent, "old")
	item := s.Make.InternetMail().Set(scene.DeliveredTag, time.Now().Add(-time.Minute))
	s.Store.Add(swapsim.Inbox, item)
	// The Inbox is still empty when the run reads Zimbra's folders.
	var arrived atomic.Bool
	s.FailSourceCalls(func(call swapsim.Call) bool {
		if call.Type == swapsim.MessageObject && arrived.CompareAndSwap(false, true) {
			s.Receive(strings.TrimSpace(item.Text(scene.HeadersTag)) + "\r\n\r\ntext\r\n")
		}
		return false
	}, swapsim.Failure{})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, Existing: 1})

	_, original := s.AddInternetMail()
	s.Receive(original)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Existing: 2})
}

func TestVerifyDoesNotSignOffDoubledMail(t *testing.T) {
	s := scene.New(t)
	_, delivered := s.AddInternetMail()
	_, existing := s.AddInternetMail()
	s.Receive(existing)
	s.Migrate()
	s.Receive(delivered)
	s.Receive(existing)
	s.ExpectVerified("doubled-mail 2")
}

func TestEmptyAccountIsNotSearchedForMail(t *testing.T) {
	searches := func(t *testing.T, folders int) (count int64) {
		store := swapsim.NewMailbox("anna", swapsim.English)
		build := company.NewBuilder(1, company.Anna)
		for i := range folders {
			store.Add(store.AddFolder("", fmt.Sprint("Folder ", i), "IPF.Note"), build.Mail())
		}
		rig := testrig.Of(t, store)
		rig.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Failure) {
			if slices.Contains(call.Requests, "SearchRequest") {
				atomic.AddInt64(&count, 1)
			}
			return none
		})
		rig.Migrate()
		return atomic.LoadInt64(&count)
	}
	assert.Equal(t, "searches", searches(t, 5), searches(t, 0))
}
