package deliver_test

import (
	"slices"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestEnglishNamesMatchSpecialFoldersInAnyLanguage(t *testing.T) {
	t.Parallel()
	store, build := swapsim.NewMailbox("anna", swapsim.German), company.NewBuilder(1, company.Anna)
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
	equal(t, "unused rules", testrig.Findings(rig.Migrate(), "unused-rule"), 0)
	snapshot := rig.Mailbox("anna").Snapshot()
	var filled []string
	for _, message := range snapshot.Messages {
		filled = append(filled, message.Folder)
	}
	slices.Sort(filled)
	equal(t, "folders with mail", filled, []string{"/Clients", "/Inbox", "/Old"})
	equal(t, "appointments and contacts", []int{len(snapshot.CalendarItems), len(snapshot.Contacts)}, []int{1, 0})
}
