package pipeline_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestUnreadableTopFolderIsReported(t *testing.T) {
	s := scene.New(t)
	s.FailSourceCalls(func(call swapsim.Call) bool { return strings.HasSuffix(call.Object, "SubtreeFolder") }, swapsim.Failure{Do: swapsim.Gone})
	assert.Equal(t, "findings", testrig.Findings(s.Migrate(), "top-folder-unreadable"), 1)
}

func TestRolesSurviveAFailedInboxListing(t *testing.T) {
	s := scene.New(t)
	s.Store.RenameFolder(swapsim.Calendar, "Calendari")
	s.Store.Add(swapsim.Calendar, scene.Titled(s.Make.Appointment(), "event"))
	s.Migrate()
	s.FailSourceCalls(func(call swapsim.Call) bool { return call.Object == swapsim.Inbox }, swapsim.Failure{Do: swapsim.Fault})
	s.Run(migrate.Options{})
	assert.Equal(t, "folder", assert.One(t, s.CalendarItems("event")).Folder, "/Calendar")
}

func TestMailFoldersGoAheadOfASlowInbox(t *testing.T) {
	s := scene.New(t)
	s.Store.RenameFolder(swapsim.Calendar, "Unknown word")
	items := s.AddOfEachKind() + 2
	s.AddMail(s.Store.AddFolder(swapsim.Top, "Archive", ""), "ahead")
	s.AddMail(swapsim.Sent, "ahead")
	want := scene.CleanContents(t, s.Store)
	s.LearnDialect()
	s.FailSourceCalls(func(call swapsim.Call) bool {
		for call.Object == swapsim.Inbox && len(s.Messages("ahead")) < 2 && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return false
	}, swapsim.Failure{})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: items})
	assert.Equal(t, "Zimbra", s.Contents("anna"), want)
}

func TestBadItemFailsAloneAndTheNextRunRetriesIt(t *testing.T) {
	for name, fault := range scale.Table(1, map[string]swapsim.FailureKind{
		"fault": swapsim.Fault, "fault with 200": swapsim.FaultWithOK, "error page": swapsim.HTMLPage, "no answer": swapsim.CutConnection,
		"listed but missing": swapsim.Gone, "no attachment": swapsim.MissingAttachment, "cut value": swapsim.CutBody,
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.AddMail(swapsim.Inbox, "good")
			bad := s.Store.Add(swapsim.Inbox, s.Make.MailWithAttachment(400<<10))
			s.FailSourceCalls(func(call swapsim.Call) bool {
				return call.Item == bad && (fault != swapsim.CutBody || call.Operation == swapsim.GetLargeProperty)
			}, swapsim.Failure{Do: fault, After: 300 << 10})
			result := s.Run(migrate.Options{})
			scene.ExpectCounts(t, result, report.Counts{Migrated: 1, Failed: 1})
			failure := assert.One(t, result.Failures.Entries)
			assert.Equal(t, "place", []string{failure.Mailbox, failure.Folder, failure.Object}, []string{"anna", "Inbox", bad})

			s.Source.Intercept(nil)
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
		})
	}
}

func TestItemDeletedAfterTheListingIsSkipped(t *testing.T) {
	s := scene.New(t)
	id := s.AddMail(swapsim.Inbox, "gone")
	s.LearnDialect()
	remove := sync.OnceFunc(func() { s.Store.Delete(id) })
	s.FailSourceCalls(func(call swapsim.Call) bool {
		if call.Object == id {
			remove()
		}
		return call.Object == id
	}, swapsim.Failure{Do: swapsim.Gone})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Skipped: 1})
}

func TestEndlessSourceIsBounded(t *testing.T) {
	s := scene.New(t)
	s.Store.Add(swapsim.Inbox, s.Make.SelfEmbeddingMail())
	outer := s.Store.AddFolder(swapsim.Top, "Outer", "")
	inner := s.Store.AddFolder(outer, "Inner", "")
	s.Store.MoveFolder(outer, inner)
	s.AddMail(inner, "in a cycle")
	s.AddMail(swapsim.Sent, "endless")
	s.FailSourceCalls(func(call swapsim.Call) bool { return call.Object == swapsim.Sent }, swapsim.Failure{Do: swapsim.EndlessRows})
	result := s.Run(migrate.Options{})
	s.Message("in a cycle")
	assert.Equal(t, "items accounted for", result.Items(), 3)
}

// watchWaits gathers the reasons that a run gives for waiting.
func watchWaits(setup *pipeline.Setup, seen func(reason string)) {
	setup.Watch = func(progress func() report.Progress) func() {
		ctx, stop := context.WithCancel(context.Background())
		go func() {
			for triage.Sleep(ctx, time.Millisecond) == nil {
				for _, reason := range progress().Waiting {
					seen(reason)
				}
			}
		}()
		return stop
	}
}

func TestSourceOutageIsWaitedFor(t *testing.T) {
	s := scene.New(t)
	for range 40 {
		s.AddMail(swapsim.Inbox, "mail")
	}
	// The outage outlasts any one item's tries, and ends only once it is explained.
	var calls, refused atomic.Int64
	var explained atomic.Bool
	s.FailSourceCalls(func(call swapsim.Call) bool {
		if call.Type == swapsim.MessageObject {
			calls.Add(1)
		}
		return calls.Load() > 10 && (refused.Add(1) < 45 || !explained.Load())
	}, swapsim.Failure{Do: swapsim.Unavailable})
	setup := s.Setup()
	watchWaits(&setup, func(reason string) { explained.Store(strings.Contains(reason, "Exchange4Linux")) })
	result, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
	assert.NoError(t, err)
	scene.ExpectCounts(t, result, report.Counts{Migrated: 40})
}

func TestEndlessOutageStopsTheRun(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "mail")
	var down atomic.Bool
	s.FailSourceCalls(func(call swapsim.Call) bool {
		down.CompareAndSwap(false, call.Type == swapsim.MessageObject)
		return down.Load()
	}, swapsim.Failure{Do: swapsim.Unavailable})
	setup := s.Setup()
	setup.Patience.Outage = 200 * time.Millisecond
	_, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
	assert.Equal(t, "cause", triage.Sort(err).Code, "source-unavailable")
}

func TestEveryWaitEndsOnInterrupt(t *testing.T) {
	onSource := func(matches func(swapsim.Call) bool, failure swapsim.Failure) func(*scene.Scene, func()) {
		return func(s *scene.Scene, reached func()) {
			s.FailSourceCalls(func(call swapsim.Call) bool {
				if matches(call) {
					reached()
				}
				return matches(call)
			}, failure)
		}
	}
	onAdd := func(failure zimbrasim.Failure) func(*scene.Scene, func()) {
		return func(s *scene.Scene, reached func()) {
			s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
				if !slices.Contains(call.Requests, "AddMsgRequest") {
					return zimbrasim.Failure{}
				}
				reached()
				return failure
			})
		}
	}
	for name, arrange := range scale.Table(2, map[string]func(*scene.Scene, func()){
		"silent listing": onSource(func(call swapsim.Call) bool { return call.Object == swapsim.Inbox }, swapsim.Failure{Silence: 2 * time.Hour}),
		"stalled value": onSource(func(call swapsim.Call) bool { return call.Operation == swapsim.GetLargeProperty },
			swapsim.Failure{Do: swapsim.StallBody, After: 1000}),
		"throttle": onAdd(zimbrasim.Refuse(429)),
		"doubt":    onAdd(zimbrasim.StallBefore(2, make(chan struct{}))),
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.WaitForLateWrites()
			s.Store.Add(swapsim.Inbox, s.Make.MailWithAttachment(50<<10))
			s.LearnDialect()
			ctx, interrupt := context.WithCancel(t.Context())
			arrange(s, func() { time.AfterFunc(20*time.Millisecond, interrupt) })
			result, err := s.Try(ctx, migrate.Options{})
			if !errors.Is(err, context.Canceled) || result.State != report.Interrupted || result.Failed > 0 {
				t.Errorf("got %v and %+v", err, result.Run)
			}
		})
	}
}

func TestFailureLimitStopsTheRun(t *testing.T) {
	s := scene.New(t)
	for range 400 {
		s.AddMail(swapsim.Inbox, "mail")
	}
	s.FailSourceCalls(func(call swapsim.Call) bool { return call.Type == swapsim.MessageObject }, swapsim.Failure{Do: swapsim.Fault})
	s.Config = func(cfg *config.Config) { cfg.Limits.MaxFailures = 5 }
	result, err := s.Try(t.Context(), migrate.Options{})
	if triage.Sort(err).Code != "too-many-failures" || result.Failed < 5 || result.Failed > 70 {
		t.Errorf("%d failures, and %v", result.Failed, err)
	}
}

func TestAWrongSourceAddressCanBeCorrected(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "mail")
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	s.Config = func(cfg *config.Config) { cfg.Source.URL = nothing.URL }
	_, err := s.Try(t.Context(), migrate.Options{})
	assert.Equal(t, "cause", triage.Sort(err).Code, "store-unreadable")
	s.Config = nil
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1})
}

func TestLeftoverSpoolIsRemoved(t *testing.T) {
	s := scene.New(t)
	s.Store.Add(swapsim.Inbox, s.Make.MailWithAttachment(1<<20))
	spool := filepath.Join(s.State(), "spool")
	assert.NoError(t, os.MkdirAll(spool, 0o700))
	assert.NoError(t, os.WriteFile(filepath.Join(spool, "item-1"), []byte("mail"), 0o600))
	s.Migrate()
	left, err := os.ReadDir(spool)
	assert.NoError(t, err)
	assert.Equal(t, "files", len(left), 0)
}

func TestMailboxInMaintenanceLeavesTheWorkersToOthers(t *testing.T) {
	bernd := swapsim.NewMailbox("bernd", swapsim.English)
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, bernd)
	s.Config = func(cfg *config.Config) { cfg.Source.MaxConnections = 4 }
	for range 12 {
		s.Store.Add(swapsim.Contacts, s.Make.Contact())
	}
	s.Migrate()
	s.EditAll(swapsim.Contacts)
	bernd.Add(swapsim.Inbox, s.Make.Mail())
	// Bernd begins once Anna's changes are fetched, and her maintenance ends with his mail.
	var fetched atomic.Int64
	stuck := make(chan struct{})
	s.FailSourceCalls(func(call swapsim.Call) bool {
		if call.Store == "bernd" && call.Operation == swapsim.GetFolderList {
			<-stuck
		} else if call.Store == "anna" && call.Type == swapsim.MessageObject {
			if n := fetched.Add(1); n == 1 {
				s.Zimbra.SetMaintenance("anna@example.org", true)
			} else if n == 4 {
				close(stuck)
			}
		}
		return false
	}, swapsim.Failure{})
	s.OnRequest("AddMsgRequest", func() (none zimbrasim.Failure) {
		s.Zimbra.SetMaintenance("anna@example.org", false)
		return none
	})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, Updated: 12})
}
