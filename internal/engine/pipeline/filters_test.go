package pipeline_test

import (
	"slices"
	"testing"
	"time"

	"e4l2zimbra/finding"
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

func TestEnglishNamesMatchSpecialFoldersInAnyLanguage(t *testing.T) {
	t.Parallel()
	store := swapsim.NewMailbox("anna", swapsim.German)
	build := company.NewBuilder(1, company.Anna)
	store.Add(swapsim.Inbox, build.Mail())
	for _, name := range []string{"Listen", "Kunden"} {
		store.Add(store.AddFolder(swapsim.Inbox, name, "IPF.Note"), build.Mail())
	}
	store.Add(store.FolderID("Gelöschte Objekte"), build.Mail())
	store.Add(swapsim.Calendar, build.Meeting(company.Bernd))
	store.Add(swapsim.Contacts, build.Contact())
	rig := testrig.Of(t, store)
	rig.Config = func(cfg *config.Config) {
		cfg.Filter.Folders, cfg.Filter.ExcludeFolders = []string{"Inbox", "calendar", "Deleted Items"}, []string{"Inbox/Listen"}
		cfg.Overrides.Folders = []config.Override{{From: "Deleted Items", To: "Old"}, {From: "Inbox/Kunden", To: "Clients"}}
	}
	assert.Equal(t, "unused rules", testrig.Findings(rig.Migrate(), "unused-rule"), 0)
	snapshot := rig.Mailbox("anna").Snapshot()
	var filled []string
	for _, message := range snapshot.Messages {
		filled = append(filled, message.Folder)
	}
	slices.Sort(filled)
	assert.Equal(t, "folders with mail", filled, []string{"/Clients", "/Inbox", "/Old"})
	assert.Equal(t, "appointments and contacts", []int{len(snapshot.CalendarItems), len(snapshot.Contacts)}, []int{1, 0})
}

func TestFiltersLeaveItemsForALaterPass(t *testing.T) {
	for name, form := range scale.Table(1, map[string]swapsim.Form{"by rows": {}, "by fetching": {BareRows: true}}) {
		t.Run(name, func(t *testing.T) {
			s := scene.NewWith(t, form, zimbrasim.Options{})
			items := s.AddOfEachKind() + 2
			cut := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
			s.Store.Add(swapsim.Inbox, s.Make.Mail().Set(0x0E060040, cut.Add(-time.Second)))
			s.AddMail(s.Store.AddFolder(swapsim.Top, "Left", ""), "left")
			s.Config = func(cfg *config.Config) {
				cfg.Filter = config.Filter{Kinds: []finding.Kind{finding.Mail, finding.Contact}, Since: cut, ExcludeFolders: []string{"left"}}
			}
			result := s.Migrate()
			scene.ExpectCounts(t, result, report.Counts{Migrated: 3, Skipped: 5})
			assert.Equal(t, "warnings", testrig.Findings(result, "folders-filtered-out"), 1)
			assert.Equal(t, "excluded folder", s.HasFolder("/Left"), false)
			s.Config = nil
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: items - 3, AlreadyMigrated: 3})
		})
	}
}

func TestUnusedRulesAreReported(t *testing.T) {
	s := scene.New(t)
	s.AddMail(s.Store.AddFolder(swapsim.Top, "Old", ""), "mail")
	s.Config = func(cfg *config.Config) {
		cfg.Overrides = config.Overrides{
			Folders:   []config.Override{{From: "Old", To: "Archive/New"}, {From: "Absent", To: "Elsewhere"}},
			Addresses: []config.Override{{From: "nobody", To: "somebody@example.org"}},
		}
	}
	assert.Equal(t, "unused", testrig.Findings(s.Migrate(), "unused-rule"), 2)
	assert.Equal(t, "folder", s.Message("mail").Folder, "/Archive/New")
}
