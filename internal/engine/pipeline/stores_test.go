package pipeline_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestDelegateIsNotedAlsoOnALaterPass(t *testing.T) {
	s := scene.WithBernd(t)
	mail := s.Make.SentMail().Set(0x0042001F, company.Bernd.Name).Set(0x0064001F, "SMTP").Set(0x0065001F, company.Bernd.Address)
	s.Store.Add(swapsim.Sent, mail.Delete(0x00410102, 0x003B0102, 0x5D02001F))
	for range 2 {
		mailboxes := s.Migrate().Mailboxes
		bernd := mailboxes[slices.IndexFunc(mailboxes, func(m report.MailboxReport) bool { return m.Source == "bernd" })]
		assert.Equal(t, "delegates", bernd.Delegates, []string{"anna@example.org"})
	}
}

func TestStoresThatNobodyListedAreReported(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	public.AddFolder(swapsim.Top, "News", "")
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, public, swapsim.NewMailbox("bernd", swapsim.English))
	s.WriteFile("users.csv", "source,target\nanna,anna@example.org\n")
	assert.Equal(t, "left out", testrig.Findings(s.Migrate(), "store-left-out"), 2)
	s.Config = func(cfg *config.Config) { cfg.Exclude = []string{"Bernd", swapsim.PublicStore} }
	assert.Equal(t, "left out after excluding", testrig.Findings(s.Migrate(), "store-left-out"), 0)
}

func TestUserWhomTheSourceNoLongerNamesTakesPart(t *testing.T) {
	for _, name := range scale.Cases(1, []string{"anna", "bernd", "bernd, by an older checkpoint"}) {
		t.Run(name, func(t *testing.T) {
			s, projects := scene.WithSharedFolder(t)
			s.Source.Store("bernd").Add(swapsim.Inbox, s.Make.Mail())
			s.Config = func(cfg *config.Config) { cfg.List, cfg.Mailboxes, cfg.Target.Domain = "", nil, "example.org" }
			s.Migrate()
			user, _, older := strings.Cut(name, ",")
			if older {
				file, err := checkpoint.Open(s.State(), "test")
				assert.NoError(t, err)
				assert.NoError(t, file.UpdateMigration(func(migration *checkpoint.Migration) { migration.Users = nil }))
				assert.NoError(t, file.Close())
			}
			shared := s.Shares()
			s.AddMail(projects, "new")
			s.Omit(user, swapsim.Failure{})
			verified, err := verify.Run(t.Context(), s.Setup(), verify.Options{})
			assert.NoError(t, err)
			assert.Equal(t, "signed off without the new mail", verified.Clean, false)

			result := s.Migrate()
			assert.Equal(t, "mailboxes and findings", []int{len(result.Mailboxes), testrig.Findings(result, "user-not-listed")}, []int{2, 1})
			assert.Equal(t, "folder", s.Message("new").Folder, "/Projects")
			assert.Equal(t, "sharing", s.Shares(), shared)

			toUndo := 0
			_, _ = undo.Run(t.Context(), s.Setup(), func(plan *undo.Result) (confirmed bool) {
				toUndo = len(plan.Mailboxes)
				return false
			})
			assert.Equal(t, "mailboxes to undo", toUndo, 2)

			s.Config = func(cfg *config.Config) {
				cfg.List = ""
				cfg.Mailboxes = nil
				cfg.Target.Domain = "example.org"
				cfg.Exclude = []string{user}
			}
			assert.Equal(t, "findings once excluded", testrig.Findings(s.Migrate(), "user-not-listed"), 0)
		})
	}
}

func TestStoresLeftOutAreReportedDespiteFaults(t *testing.T) {
	isPublic := func(call swapsim.Call) bool { return call.Store == swapsim.PublicStore }
	isUsers := func(call swapsim.Call) bool { return call.Operation == swapsim.GetWorkgroupStorage }
	unavailable := swapsim.Failure{Do: swapsim.Unavailable}
	for name, injectFault := range scale.Table(2, map[string]func(*scene.Scene){
		"one 503": func(s *scene.Scene) {
			var injected atomic.Bool
			s.FailSourceCalls(func(call swapsim.Call) bool { return isPublic(call) && !injected.Swap(true) }, unavailable)
		},
		"always 503":    func(s *scene.Scene) { s.FailSourceCalls(isPublic, unavailable) },
		"an odd fault":  func(s *scene.Scene) { s.FailSourceCalls(isPublic, swapsim.Failure{Do: swapsim.OddFault}) },
		"no users":      func(s *scene.Scene) { s.FailSourceCalls(isUsers, unavailable) },
		"no subfolders": func(s *scene.Scene) { s.Source.Store(swapsim.PublicStore).DeleteFolder("news") },
	}) {
		t.Run(name, func(t *testing.T) {
			public := swapsim.NewStore(swapsim.PublicStore)
			public.PutFolder(swapsim.Folder{ID: "news", Parent: swapsim.Top, Name: "News"})
			s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, public, swapsim.NewMailbox("bernd", swapsim.English))
			public.Add(swapsim.Top, s.Make.Mail())
			s.WriteFile("users.csv", "source,target\nanna,anna@example.org")
			injectFault(s)
			setup := s.Setup()
			setup.Patience.Outage = setup.Patience.FirstPause * 100
			result, err := migrate.Deliver(t.Context(), setup, migrate.Options{})
			assert.NoError(t, err)
			assert.Equal(t, "findings", testrig.Findings(result, "store-left-out"), 2)
		})
	}
}
