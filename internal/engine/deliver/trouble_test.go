package deliver_test

import (
	"context"
	"errors"
	"math"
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

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

func (s *scene) spoil(matches func(swapsim.Call) bool, mischief swapsim.Mischief) {
	s.Source.Intercept(func(call swapsim.Call) swapsim.Mischief {
		if matches(call) {
			return mischief
		}
		return swapsim.Mischief{}
	})
}

func TestBadItemFailsAloneAndTheNextRunRetriesIt(t *testing.T) {
	for name, trick := range map[string]swapsim.Trick{
		"fault": swapsim.Fault, "fault with 200": swapsim.FaultWithOK, "error page": swapsim.HTMLPage, "no answer": swapsim.CutConnection,
		"listed but missing": swapsim.Gone, "no attachment": swapsim.MissingAttachment, "cut value": swapsim.CutBody,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.addMail(swapsim.Inbox, "good")
			bad := s.store.Add(swapsim.Inbox, s.make.MailWithAttachment(400<<10))
			s.spoil(func(call swapsim.Call) bool {
				return call.Item == bad && (trick != swapsim.CutBody || call.Operation == swapsim.GetLargeProperty)
			}, swapsim.Mischief{Do: trick, After: 300 << 10})
			result := s.Run(migrate.Options{})
			counts(t, result, report.Counts{Migrated: 1, Failed: 1})
			failure := only(t, result.Failures.Entries)
			equal(t, "place", []string{failure.Mailbox, failure.Folder, failure.Object}, []string{"anna", "Inbox", bad})

			s.Source.Intercept(nil)
			counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
		})
	}
}

func TestItemDeletedAfterTheListingIsSkipped(t *testing.T) {
	s := newScene(t)
	id := s.addMail(swapsim.Inbox, "gone")
	s.LearnDialect()
	remove := sync.OnceFunc(func() { s.store.Delete(id) })
	s.spoil(func(call swapsim.Call) bool {
		if call.Object == id {
			remove()
		}
		return call.Object == id
	}, swapsim.Mischief{Do: swapsim.Gone})
	counts(t, s.Migrate(), report.Counts{Skipped: 1})
}

func TestEndlessSourceIsBounded(t *testing.T) {
	s := newScene(t)
	s.store.Add(swapsim.Inbox, s.make.SelfEmbeddingMail())
	outer := s.store.AddFolder(swapsim.Top, "Outer", "")
	inner := s.store.AddFolder(outer, "Inner", "")
	s.store.MoveFolder(outer, inner)
	s.addMail(inner, "in a cycle")
	s.addMail(swapsim.Sent, "endless")
	s.spoil(func(call swapsim.Call) bool { return call.Object == swapsim.Sent }, swapsim.Mischief{Do: swapsim.EndlessRows})
	result := s.Run(migrate.Options{})
	s.message("in a cycle")
	equal(t, "items accounted for", result.Items(), 3)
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

func TestSourceOutageIsOutwaited(t *testing.T) {
	s := newScene(t)
	for range 40 {
		s.addMail(swapsim.Inbox, "mail")
	}
	// The outage outlasts any one item's tries, and ends only once it is explained.
	var calls, refused atomic.Int64
	var explained atomic.Bool
	s.spoil(func(call swapsim.Call) bool {
		if call.Type == swapsim.MessageObject {
			calls.Add(1)
		}
		return calls.Load() > 10 && (refused.Add(1) < 45 || !explained.Load())
	}, swapsim.Mischief{Do: swapsim.Unavailable})
	setup := s.Setup()
	watchWaits(&setup, func(reason string) { explained.Store(strings.Contains(reason, "Exchange4Linux")) })
	result, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
	must(t, err)
	counts(t, result, report.Counts{Migrated: 40})
}

func TestEndlessOutageStopsTheRun(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "mail")
	var down atomic.Bool
	s.spoil(func(call swapsim.Call) bool {
		down.CompareAndSwap(false, call.Type == swapsim.MessageObject)
		return down.Load()
	}, swapsim.Mischief{Do: swapsim.Unavailable})
	setup := s.Setup()
	setup.Patience.Outage = 200 * time.Millisecond
	_, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
	equal(t, "cause", triage.Sort(err).Code, "source-unavailable")
}

func TestEveryWaitEndsOnInterrupt(t *testing.T) {
	onSource := func(matches func(swapsim.Call) bool, mischief swapsim.Mischief) func(*scene, func()) {
		return func(s *scene, reached func()) {
			s.spoil(func(call swapsim.Call) bool {
				if matches(call) {
					reached()
				}
				return matches(call)
			}, mischief)
		}
	}
	onAdd := func(mischief zimbrasim.Mischief) func(*scene, func()) {
		return func(s *scene, reached func()) {
			s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
				if !slices.Contains(call.Requests, "AddMsgRequest") {
					return zimbrasim.Mischief{}
				}
				reached()
				return mischief
			})
		}
	}
	for name, arrange := range map[string]func(*scene, func()){
		"silent listing": onSource(func(call swapsim.Call) bool { return call.Object == swapsim.Inbox }, swapsim.Mischief{Silence: 2 * time.Hour}),
		"stalled value": onSource(func(call swapsim.Call) bool { return call.Operation == swapsim.GetLargeProperty },
			swapsim.Mischief{Do: swapsim.StallBody, After: 1000}),
		"throttle": onAdd(zimbrasim.Refuse(429)),
		"doubt":    onAdd(zimbrasim.StallBefore(2, make(chan struct{}))),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.neverGiveUp()
			s.store.Add(swapsim.Inbox, s.make.MailWithAttachment(50<<10))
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

func TestTargetTroubleIsOutlasted(t *testing.T) {
	for name, trick := range map[string]func(*scene) zimbrasim.Mischief{
		"429":            func(*scene) zimbrasim.Mischief { return zimbrasim.Refuse(429) },
		"503":            func(*scene) zimbrasim.Mischief { return zimbrasim.Refuse(503) },
		"expired tokens": func(s *scene) (none zimbrasim.Mischief) { s.Zimbra.ExpireTokens(); return },
		"lost uploads":   func(s *scene) (none zimbrasim.Mischief) { s.Zimbra.ForgetUploads(); return },
		"deleted folder": func(s *scene) (none zimbrasim.Mischief) { must(s.t, s.anna.DeleteFolder("/Big")); return },
		"maintenance": func(s *scene) (none zimbrasim.Mischief) {
			s.Zimbra.SetMaintenance("anna@example.org", true)
			time.AfterFunc(300*time.Millisecond, func() { s.Zimbra.SetMaintenance("anna@example.org", false) })
			return
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.neverGiveUp()
			s.store.Add(s.store.AddFolder(swapsim.Top, "Big", ""), titled(s.make.MailWithAttachment(3<<20), "big"))
			s.onWrite("AddMsgRequest", func() zimbrasim.Mischief { return trick(s) })
			counts(t, s.Migrate(), report.Counts{Migrated: 1})
			equal(t, "folder", s.message("big").Folder, "/Big")
		})
	}
}

func TestFullQuotaStopsOnlyThatMailbox(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, company.MixedFor(company.Bernd, 1, 40))
	for range 150 {
		s.addMail(swapsim.Inbox, "mail")
	}
	s.Zimbra.SetQuota("anna@example.org", 20000)
	result := s.Run(migrate.Options{})
	for _, mailbox := range result.Mailboxes {
		if stopped := mailbox.Stop != nil && mailbox.Stop.Code == "quota-full"; stopped != (mailbox.Source == "anna") {
			t.Errorf("%s: %+v", mailbox.Source, mailbox.MailboxSummary)
		}
	}
	s.Zimbra.SetQuota("anna@example.org", 0)
	s.Migrate()
	equal(t, "messages", len(s.messages("mail")), 150)
}

func TestPoisonedBatchIsSplit(t *testing.T) {
	s := newScene(t)
	for range 20 {
		s.addMail(swapsim.Inbox, "good")
	}
	s.addMail(swapsim.Inbox, "venom")
	s.Zimbra.Poison([]byte("venom"))
	result := s.Run(migrate.Options{})
	counts(t, result, report.Counts{Migrated: 20, Failed: 1})
	failedWith(t, result, "target-refused", "PARSE_ERROR")
}

func TestItemThatAlwaysFailsInZimbraIsGivenUp(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "mail")
	s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Mischief) {
		if at := call.Index("AddMsgRequest", 1); at >= 0 {
			return zimbrasim.FailMember(at, false)
		}
		return none
	})
	failedWith(t, s.Run(migrate.Options{}), "target-failure", "mailbox.log")
}

func TestOversizeMailNamesTheSetting(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{UploadLimit: 3 << 20})
	s.addMail(swapsim.Inbox, "small")
	s.store.Add(swapsim.Inbox, s.make.MailWithAttachment(3<<20))
	result := s.Run(migrate.Options{})
	counts(t, result, report.Counts{Migrated: 1, Failed: 1})
	failedWith(t, result, "oversize", "zimbraFileUploadMaxSize")
}

func TestFailureLimitStopsTheRun(t *testing.T) {
	s := newScene(t)
	for range 400 {
		s.addMail(swapsim.Inbox, "mail")
	}
	s.spoil(func(call swapsim.Call) bool { return call.Type == swapsim.MessageObject }, swapsim.Mischief{Do: swapsim.Fault})
	s.Config = func(cfg *config.Config) { cfg.Limits.MaxFailures = 5 }
	result, err := s.Try(t.Context(), migrate.Options{})
	if triage.Sort(err).Code != "too-many-failures" || result.Failed < 5 || result.Failed > 70 {
		t.Errorf("%d failures, and %v", result.Failed, err)
	}
}

func TestFiltersLeaveItemsForALaterPass(t *testing.T) {
	for name, form := range map[string]swapsim.Form{"by rows": {}, "by fetching": {BareRows: true}} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWith(t, form, zimbrasim.Options{})
			items := s.addOfEachKind() + 2
			cut := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
			s.store.Add(swapsim.Inbox, s.make.Mail().Set(0x0E060040, cut.Add(-time.Second)))
			s.addMail(s.store.AddFolder(swapsim.Top, "Left", ""), "left")
			s.Config = func(cfg *config.Config) {
				cfg.Filter = config.Filter{Kinds: []finding.Kind{finding.Mail, finding.Contact}, Since: cut, ExcludeFolders: []string{"left"}}
			}
			result := s.Migrate()
			counts(t, result, report.Counts{Migrated: 3, Skipped: 5})
			equal(t, "warnings", testrig.Findings(result, "folders-filtered-out"), 1)
			equal(t, "excluded folder", s.hasFolder("/Left"), false)
			s.Config = nil
			counts(t, s.Migrate(), report.Counts{Migrated: items - 3, AlreadyMigrated: 3})
		})
	}
}

func TestFilteredItemsAddNothingToTheEstimate(t *testing.T) {
	rig := testrig.Of(t, company.UsualStore(company.Anna, 1, 3000))
	rig.Config = func(cfg *config.Config) { cfg.Filter.Kinds = []finding.Kind{finding.Contact} }
	start := time.Now()
	result, err := migrate.DryRun(t.Context(), rig.Setup())
	must(t, err)
	equal(t, "no longer than the dry run", result.EstimateSeconds <= math.Ceil(time.Since(start).Seconds()), true)
}

func TestAWrongSourceAddressCanBeCorrected(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "mail")
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	s.Config = func(cfg *config.Config) { cfg.Source.URL = nothing.URL }
	_, err := s.Try(t.Context(), migrate.Options{})
	equal(t, "cause", triage.Sort(err).Code, "store-unreadable")
	s.Config = nil
	counts(t, s.Migrate(), report.Counts{Migrated: 1})
}

func TestUnusedRulesAreReported(t *testing.T) {
	s := newScene(t)
	s.addMail(s.store.AddFolder(swapsim.Top, "Old", ""), "mail")
	s.Config = func(cfg *config.Config) {
		cfg.Overrides = config.Overrides{
			Folders:   []config.Override{{From: "Old", To: "Archive/New"}, {From: "Absent", To: "Elsewhere"}},
			Addresses: []config.Override{{From: "nobody", To: "somebody@example.org"}},
		}
	}
	equal(t, "unused", testrig.Findings(s.Migrate(), "unused-rule"), 2)
	equal(t, "folder", s.message("mail").Folder, "/Archive/New")
}

func TestLeftoverSpoolIsRemoved(t *testing.T) {
	s := newScene(t)
	s.store.Add(swapsim.Inbox, s.make.MailWithAttachment(1<<20))
	spool := filepath.Join(s.State(), "spool")
	must(t, os.MkdirAll(spool, 0o700))
	must(t, os.WriteFile(filepath.Join(spool, "item-1"), []byte("mail"), 0o600))
	s.Migrate()
	left, err := os.ReadDir(spool)
	must(t, err)
	equal(t, "files", len(left), 0)
}

func TestDelegateIsNotedAlsoOnALaterPass(t *testing.T) {
	s := sharing(t)
	mail := s.make.SentMail().Set(0x0042001F, company.Bernd.Name).Set(0x0064001F, "SMTP").Set(0x0065001F, company.Bernd.Address)
	s.store.Add(swapsim.Sent, mail.Delete(0x00410102, 0x003B0102, 0x5D02001F))
	for range 2 {
		mailboxes := s.Migrate().Mailboxes
		bernd := mailboxes[slices.IndexFunc(mailboxes, func(m report.MailboxReport) bool { return m.Source == "bernd" })]
		equal(t, "delegates", bernd.Delegates, []string{"anna@example.org"})
	}
}

func TestStoresThatNobodyListedAreReported(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	public.AddFolder(swapsim.Top, "News", "")
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, public, swapsim.NewMailbox("bernd", swapsim.English))
	s.WriteFile("users.csv", "source,target\nanna,anna@example.org\n")
	equal(t, "left out", testrig.Findings(s.Migrate(), "store-left-out"), 2)
	s.Config = func(cfg *config.Config) { cfg.Exclude = []string{"Bernd", swapsim.PublicStore} }
	equal(t, "left out after excluding", testrig.Findings(s.Migrate(), "store-left-out"), 0)
}

func TestMailboxInMaintenanceLeavesTheWorkersToOthers(t *testing.T) {
	bernd := swapsim.NewMailbox("bernd", swapsim.English)
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, bernd)
	s.Config = func(cfg *config.Config) { cfg.Source.MaxConnections = 4 }
	for range 12 {
		s.store.Add(swapsim.Contacts, s.make.Contact())
	}
	s.Migrate()
	s.editAll(swapsim.Contacts)
	bernd.Add(swapsim.Inbox, s.make.Mail())
	// Bernd begins once Anna's changes are fetched, and her maintenance ends with his mail.
	var fetched atomic.Int64
	stuck := make(chan struct{})
	s.spoil(func(call swapsim.Call) bool {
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
	}, swapsim.Mischief{})
	s.onWrite("AddMsgRequest", func() (none zimbrasim.Mischief) {
		s.Zimbra.SetMaintenance("anna@example.org", false)
		return none
	})
	counts(t, s.Migrate(), report.Counts{Migrated: 1, Updated: 12})
}
