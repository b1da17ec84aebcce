package deliver_test

import (
	"fmt"
	"slices"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestAContactWithFilesIsOneDeletion(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "bystander")
	var ids []string
	for i := range 4 {
		ids = append(ids, s.Store.Add(swapsim.Contacts, scene.ContactWith(fmt.Sprint("Kim ", i), "data")))
	}
	s.Migrate()
	for _, id := range ids {
		s.Store.Delete(id)
	}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 4})
	assert.Equal(t, "files", s.FilesOf("Kim 0"), []string{"/Deleted at source", "data"})
}

func TestDeletedItemsMoveToDeletedAtSource(t *testing.T) {
	s := scene.New(t)
	event := scene.Titled(s.RingsTomorrow(), "event")
	eventID := s.Store.Add(swapsim.Calendar, event)
	ids := []string{eventID, s.AddMail(swapsim.Inbox, "untouched"), s.AddMail(swapsim.Inbox, "tagged"), s.Store.Add(swapsim.Contacts, s.Make.Contact())}
	s.AddMail(swapsim.Inbox, "bystander")
	s.Migrate()
	alarm := assert.One(t, s.CalendarItems("event")).NextAlarm
	assert.NoError(t, s.Anna.Tag(s.Message("tagged").ID, "Keep"))
	for _, id := range ids {
		s.Store.Delete(id)
	}

	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 3, Conflicts: 1})
	held := assert.One(t, s.CalendarItems("event"))
	assert.Equal(t, "folders", []string{s.Message("untouched").Folder, s.Message("tagged").Folder, s.Contact().Folder, held.Folder},
		[]string{"/Deleted at source", "/Inbox", "/Contacts/Deleted at source", "/Calendar/Deleted at source"})
	if alarm.IsZero() || !held.NextAlarm.IsZero() {
		t.Errorf("the reminder was at %v and is at %v", alarm, held.NextAlarm)
	}

	s.Store.Put(swapsim.Calendar, eventID, event)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Updated: 1, Conflicts: 1})
	back := assert.One(t, s.CalendarItems("event"))
	assert.Equal(t, "restored", []any{back.Folder, back.NextAlarm}, []any{"/Calendar", alarm})
}

func TestNothingIsRetiredOnPartialEvidence(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "first")
	s.AddMail(swapsim.Inbox, "second")
	s.Migrate()
	before := s.Contents("anna")
	for _, fault := range []swapsim.FailureKind{swapsim.ShortListing, swapsim.Fault} {
		s.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
			if call.Object == swapsim.Inbox {
				return swapsim.Failure{Do: fault}
			}
			return swapsim.Failure{}
		})
		if result, _ := s.Try(t.Context(), migrate.Options{}); result.Clean() {
			t.Errorf("fault %d went unnoticed", fault)
		}
	}
	s.Source.Intercept(nil)
	s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Inbox"} }
	s.Migrate()
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
}

func TestDeletionsFollowBesideAnExcludedFolder(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Outbox"} }
	id := s.Store.Add(swapsim.Calendar, scene.Titled(s.RingsTomorrow(), "cancelled"))
	s.AddMail(swapsim.Inbox, "bystander")
	s.Migrate()
	s.Store.Delete(id)
	result := s.Migrate()
	scene.ExpectCounts(t, result, report.Counts{AlreadyMigrated: 1, Retired: 1})
}

var (
	acceptDeletions = migrate.Options{Options: deliver.Options{AcceptDeletions: true}}
	trustListings   = migrate.Options{TrustListings: true}
	oddFault        = swapsim.Failure{Do: swapsim.OddFault}
)

func addMails(s *scene.Scene, folder string, count int) (ids []string) {
	for i := range count {
		ids = append(ids, s.AddMail(folder, fmt.Sprint("mail ", i, " in ", folder)))
	}
	return ids
}

func TestOnlyNoSuchObjectIsADeletion(t *testing.T) {
	for detail, fault := range scale.Table(1, map[string]swapsim.Failure{"still has it": {}, "block 7": oddFault, "503": {Do: swapsim.Unavailable}}) {
		t.Run(detail, func(t *testing.T) {
			s := scene.New(t)
			id := s.AddMail(swapsim.Sent, "mail")
			s.AddMail(swapsim.Inbox, "bystander")
			s.Migrate()
			s.Omit(id, fault)
			for _, options := range []migrate.Options{{}, acceptDeletions} {
				scene.ExpectFailure(t, s.Run(options), "item-not-listed", detail)
				assert.Equal(t, "folder", s.Message("mail").Folder, "/Sent")
			}
			scene.ExpectCounts(t, s.Run(trustListings), report.Counts{AlreadyMigrated: 1, Retired: 1})
			s.Migrate()
		})
	}
}

func TestManyDeletionsStopTheMailboxUntilAccepted(t *testing.T) {
	s := scene.New(t)
	ids := addMails(s, swapsim.Inbox, 40)
	s.Migrate()
	before := s.Contents("anna")
	for _, id := range ids[:15] {
		s.Store.Delete(id)
	}
	for _, options := range []migrate.Options{{}, trustListings} {
		assert.Equal(t, "stop", s.RunToStop(options), "many-deletions: 15 of 40 migrated items")
	}
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
	scene.ExpectCounts(t, s.Run(acceptDeletions), report.Counts{AlreadyMigrated: 25, Retired: 15})
	for _, id := range ids[15:25] {
		s.Store.Delete(id)
	}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 15, Retired: 10})
}

func TestWhatMovesNothingOfValueIsNotManyDeletions(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "bystander")
	ids := slices.Concat(addMails(s, swapsim.Deleted, 12), addMails(s, swapsim.Sent, 12))
	s.Migrate()
	for _, message := range s.Anna.Snapshot().Messages {
		if message.Folder == "/Sent" {
			assert.NoError(t, s.Anna.Tag(message.ID, "Keep"))
		}
	}
	for _, id := range ids {
		s.Store.Delete(id)
	}
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 12, Conflicts: 12})
}

func TestStoreThatLooksEmptyChangesNothing(t *testing.T) {
	scale.FullOnly(t)
	s, _ := scene.WithSharedFolder(t)
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	s.Migrate()
	before := slices.Concat(s.Contents("anna"), s.Contents("bernd"))
	for _, folder := range s.Store.Folders() {
		if folder.Parent == swapsim.Top {
			s.Store.DeleteFolder(folder.ID)
		}
	}
	for _, named := range [][]string{nil, nil, {"Inbox", "Projects"}} {
		s.Config = func(cfg *config.Config) { cfg.Filter.Folders = named }
		assert.Equal(t, "stop", s.RunToStop(migrate.Options{}), "many-deletions: 2 of 2 migrated items")
		assert.Equal(t, "Zimbra", slices.Concat(s.Contents("anna"), s.Contents("bernd")), before)
	}
}

func TestDeletionsFollowWhereDeletedItemsIsLeftOut(t *testing.T) {
	excluded, named := config.Filter{ExcludeFolders: []string{"Deleted Items"}}, config.Filter{Folders: []string{"Inbox", "Calendar"}}
	for name, test := range scale.Table(1, map[string]struct {
		filter config.Filter
		form   swapsim.Form
	}{"excluded": {filter: excluded}, "not named": {filter: named}, "excluded, with new ids": {excluded, swapsim.Form{MoveChangesID: true}}}) {
		t.Run(name, func(t *testing.T) {
			s := scene.NewWith(t, test.form, zimbrasim.Options{})
			s.Config = func(cfg *config.Config) { cfg.Filter = test.filter }
			s.AddMail(swapsim.Inbox, "bystander")
			club := s.Store.AddFolder(swapsim.Calendar, "Club", "IPF.Appointment")
			s.Store.Add(club, scene.Titled(s.RingsTomorrow(), "in a folder"))
			ids := []string{s.AddMail(swapsim.Inbox, "mail"), s.Store.Add(swapsim.Calendar, scene.Titled(s.RingsTomorrow(), "event"))}
			s.Migrate()
			for _, id := range ids {
				s.Store.Move(id, swapsim.Deleted)
			}
			s.Store.MoveFolder(club, swapsim.Deleted)

			scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 3})
			assert.Equal(t, "folder", s.Message("mail").Folder, "/Deleted at source")
			for _, name := range []string{"event", "in a folder"} {
				held := assert.One(t, s.CalendarItems(name))
				assert.Equal(t, name, []any{held.Folder, held.NextAlarm.IsZero()}, []any{"/Calendar/Deleted at source", true})
			}
			verified, err := verify.Run(t.Context(), s.Setup(), verify.Options{Deep: true})
			assert.NoError(t, err)
			assert.Equal(t, "differences", verified.Faults(), 0)
			s.Config = nil
			s.Migrate()
			assert.Equal(t, "folder with no filter", s.Message("mail").Folder, "/Deleted Items")
		})
	}
}

func TestWhatAFilterLeavesOutStaysAndCostsNoCall(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "bystander")
	s.AddMail(swapsim.Deleted, "deleted long ago")
	s.Store.Add(swapsim.Deleted, s.Make.Contact())
	moved := s.AddMail(swapsim.Inbox, "moved")
	s.Migrate()
	before := s.Contents("anna")
	s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Deleted Items", "Sent Items"} }
	s.Store.Move(moved, swapsim.Sent)
	calls := callsDuring(s, func() { assert.Equal(t, "findings", testrig.Findings(s.Migrate(), "moved-out-of-filter"), 1) })
	assert.Equal(t, "calls", calls, map[string]int{moved: 1})
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
}
