package deliver_test

import (
	"os"
	"slices"
	"strings"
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
	"e4l2zimbra/internal/testutil/testrig"
)

func TestSecondRunChangesNothing(t *testing.T) {
	t.Parallel()
	rig := testrig.Of(t, everyKind()...)
	first := rig.Migrate()
	before := rig.Mailbox("anna").Snapshot().Change
	second := rig.Migrate()
	counts(t, second, report.Counts{AlreadyMigrated: first.Migrated, Skipped: first.Skipped})
	equal(t, "change number", rig.Mailbox("anna").Snapshot().Change, before)
	equal(t, "findings", testrig.Findings(second, "unknown-class"), testrig.Findings(first, "unknown-class"))
}

func TestFinishedMailCostsNoCall(t *testing.T) {
	s := newScene(t)
	for range 30 {
		s.addMail(swapsim.Inbox, "mail")
	}
	s.Migrate()
	s.Source.ResetStats()
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 30})
	equal(t, "messages fetched", s.Source.Stats().Objects[swapsim.MessageObject], 0)
}

func TestWhatTheUserDeletedStaysDeletedUntilAskedFor(t *testing.T) {
	s := newScene(t)
	items := s.addOfEachKind() + 1
	s.addMail(s.store.AddFolder(swapsim.Inbox, "Old", "IPF.Note"), "in a folder")
	s.Migrate()
	whole, snapshot := s.Picture("anna"), s.anna.Snapshot()
	for _, message := range snapshot.Messages {
		must(t, s.anna.Delete(message.ID))
	}
	for _, item := range snapshot.CalendarItems {
		must(t, s.anna.Delete(item.ID))
	}
	must(t, s.anna.Delete(s.contact().ID))
	must(t, s.anna.DeleteFolder("/Inbox/Old"))
	emptied := s.Picture("anna")

	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: items})
	equal(t, "Zimbra", s.Picture("anna"), emptied)
	counts(t, s.Run(migrate.Options{Options: deliver.Options{ResendRemoved: true}}), report.Counts{Migrated: items})
	equal(t, "Zimbra after --resend-removed", s.Picture("anna"), whole)
}

func (s *scene) editAll(folders ...string) {
	for _, folder := range folders {
		for _, id := range s.store.ItemIDs(folder) {
			s.store.Edit(id, func(item *bag.Bag) {
				company.Categorize(titled(item, "changed"), "Fresh").Set(titleTag, "changed").Delete(0x3A16001F)
			})
		}
	}
}

func TestChangedItemsEndUpAsIfNew(t *testing.T) {
	s := newScene(t)
	s.addOfEachKind()
	s.Migrate()
	s.editAll(swapsim.Drafts, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks, swapsim.Notes)
	s.addMail(swapsim.Inbox, "new")
	counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1, Updated: 6})
	equal(t, "Zimbra", withoutTagList(s.Picture("anna")), withoutTagList(cleanPicture(t, s.store)))
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 8})
}

func withoutTagList(picture []string) (rest []string) {
	for _, line := range picture {
		if !strings.HasPrefix(line, "tag ") {
			rest = append(rest, line)
		}
	}
	return rest
}

func TestUsersEditsAreNeverOverwritten(t *testing.T) {
	edits := map[string]func(*scene) error{
		"SaveDraft": func(s *scene) error {
			_, err := s.anna.SaveDraft(s.message("draft").ID, "mine", "text")
			return err
		},
		"ModifyContact": func(s *scene) error { return s.anna.EditContact(s.contact().ID, map[string]string{"jobTitle": "mine"}) },
		"ModifyAppointment": func(s *scene) error {
			return s.anna.EditAppointment(only(s.t, s.calendarItems("meeting")).ID, "mine")
		},
	}
	sources := map[string]struct {
		folder, request string
		item            func(*company.Builder) *bag.Bag
	}{
		"SaveDraft":         {swapsim.Drafts, "AddMsgRequest", func(b *company.Builder) *bag.Bag { return titled(b.Draft(), "draft") }},
		"ModifyContact":     {swapsim.Contacts, "ModifyContactRequest", (*company.Builder).Contact},
		"ModifyAppointment": {swapsim.Calendar, "SetAppointmentRequest", func(b *company.Builder) *bag.Bag { return titled(b.Appointment(), "meeting") }},
	}
	for name, edit := range edits {
		for _, when := range []string{"before the pass", "at the last instant"} {
			t.Run(name+" "+when, func(t *testing.T) {
				s, source := newScene(t), sources[name]
				id := s.store.Add(source.folder, source.item(s.make))
				s.Migrate()
				s.store.Edit(id, func(item *bag.Bag) { titled(item, "theirs").Set(titleTag, "theirs") })
				var edited []string
				act := func() zimbrasim.Mischief {
					if err := edit(s); err != nil {
						t.Error(err)
					}
					edited = s.Picture("anna")
					return zimbrasim.Mischief{}
				}
				if when == "before the pass" {
					act()
				} else {
					s.onWrite(source.request, act)
				}
				counts(t, s.Migrate(), report.Counts{Conflicts: 1})
				equal(t, "Zimbra", s.Picture("anna"), edited)
			})
		}
	}
}

func TestUpdateKeepsTheUsersFolderAndTags(t *testing.T) {
	s := newScene(t)
	id := s.store.Add(swapsim.Calendar, company.Categorize(titled(s.make.Appointment(), "old"), "Old"))
	s.Migrate()
	item := only(t, s.calendarItems("old"))
	_, err := s.anna.CreateFolder("/Mine", "appointment")
	must(t, err)
	must(t, s.anna.Move(item.ID, "/Mine"))
	must(t, s.anna.Tag(item.ID, "Own"))
	s.store.Edit(id, func(item *bag.Bag) { company.Categorize(titled(item, "new"), "New") })

	counts(t, s.Migrate(), report.Counts{Updated: 1})
	item = only(t, s.calendarItems("new"))
	equal(t, "place", []any{item.Folder, slices.Sorted(slices.Values(item.Tags))}, []any{"/Mine", []string{"New", "Own"}})
}

func TestReadFlagsFollowOnlyAChange(t *testing.T) {
	s := newScene(t)
	ids := map[string]string{}
	for _, subject := range []string{"read there", "read here"} {
		ids[subject] = s.addMail(swapsim.Inbox, subject)
		s.store.SetRead(ids[subject], false)
	}
	s.Migrate()
	s.store.SetRead(ids["read there"], true)
	must(t, s.anna.MarkRead(s.message("read here").ID, true))
	counts(t, s.Migrate(), report.Counts{Updated: 1, AlreadyMigrated: 1})
	equal(t, "flags", s.message("read there").Flags+s.message("read here").Flags, "")
}

func TestMovesFollow(t *testing.T) {
	for name, form := range map[string]swapsim.Form{"same id": {}, "new id": {MoveChangesID: true}} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWith(t, form, zimbrasim.Options{})
			archive := s.store.AddFolder(swapsim.Top, "Archive", "IPF.Note")
			twin := titled(s.make.Mail(), "twin")
			moved, both := s.addMail(swapsim.Inbox, "moved"), s.addMail(swapsim.Inbox, "moved on both sides")
			s.store.Add(swapsim.Inbox, twin)
			meeting := s.store.Add(swapsim.Calendar, titled(s.ringsTomorrow(), "meeting"))
			s.Migrate()
			before := s.message("moved").ID
			must(t, s.anna.Move(s.message("moved on both sides").ID, "/Sent"))
			moved = s.store.Move(moved, archive)
			s.store.Move(both, archive)
			s.store.Move(meeting, swapsim.Deleted)
			s.store.Add(archive, twin)

			counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1, Updated: 2, Conflicts: 1})
			equal(t, "moved", []any{s.message("moved").Folder, s.message("moved").ID}, []any{"/Archive", before})
			equal(t, "the user's place", s.message("moved on both sides").Folder, "/Sent")
			equal(t, "twins", len(s.messages("twin")), 2)
			if item := only(t, s.calendarItems("meeting")); !strings.HasPrefix(item.Folder, "/Deleted Items/") || !item.NextAlarm.IsZero() {
				t.Errorf("the deleted meeting is in %s and rings at %v", item.Folder, item.NextAlarm)
			}

			s.store.Move(moved, swapsim.Inbox)
			s.Migrate()
			equal(t, "moved back", s.message("moved").Folder, "/Inbox")
			must(t, os.Remove(s.checkpointPath()))
			equal(t, "migrated after a rebuild", s.Migrate().Migrated, 0)
		})
	}
}

func TestDeletedItemsMoveToHolding(t *testing.T) {
	s := newScene(t)
	event := titled(s.ringsTomorrow(), "event")
	eventID := s.store.Add(swapsim.Calendar, event)
	ids := []string{eventID, s.addMail(swapsim.Inbox, "untouched"), s.addMail(swapsim.Inbox, "tagged"), s.store.Add(swapsim.Contacts, s.make.Contact())}
	s.addMail(swapsim.Inbox, "bystander")
	s.Migrate()
	alarm := only(t, s.calendarItems("event")).NextAlarm
	must(t, s.anna.Tag(s.message("tagged").ID, "Keep"))
	for _, id := range ids {
		s.store.Delete(id)
	}

	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 3, Conflicts: 1})
	held := only(t, s.calendarItems("event"))
	equal(t, "folders", []string{s.message("untouched").Folder, s.message("tagged").Folder, s.contact().Folder, held.Folder},
		[]string{"/Deleted at source", "/Inbox", "/Contacts/Deleted at source", "/Calendar/Deleted at source"})
	if alarm.IsZero() || !held.NextAlarm.IsZero() {
		t.Errorf("the reminder was at %v and is at %v", alarm, held.NextAlarm)
	}

	s.store.Put(swapsim.Calendar, eventID, event)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Updated: 1, Conflicts: 1})
	back := only(t, s.calendarItems("event"))
	equal(t, "restored", []any{back.Folder, back.NextAlarm}, []any{"/Calendar", alarm})
}

func TestNothingIsRetiredOnPartialEvidence(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "first")
	s.addMail(swapsim.Inbox, "second")
	s.Migrate()
	before := s.Picture("anna")
	for _, trick := range []swapsim.Trick{swapsim.ShortListing, swapsim.Fault} {
		s.Source.Intercept(func(call swapsim.Call) swapsim.Mischief {
			if call.Object == swapsim.Inbox {
				return swapsim.Mischief{Do: trick}
			}
			return swapsim.Mischief{}
		})
		if result, _ := s.Try(t.Context(), migrate.Options{}); result.Clean() {
			t.Errorf("trick %d went unnoticed", trick)
		}
	}
	s.Source.Intercept(nil)
	s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Inbox"} }
	s.Migrate()
	equal(t, "Zimbra", s.Picture("anna"), before)
}

func (s *scene) ringsTomorrow() *bag.Bag {
	const common = "00062008-0000-0000-C000-000000000046"
	start := time.Now().Add(24 * time.Hour).Truncate(time.Hour).UTC()
	return s.make.AppointmentAt(start, start.Add(time.Hour)).SetNamed(common, 0x8503, 0x000B, true).SetNamed(common, 0x8501, 0x0003, 15)
}

func TestDraftEditedDuringItsReplacementStays(t *testing.T) {
	s := newScene(t)
	id := s.store.Add(swapsim.Drafts, titled(s.make.Draft(), "old"))
	s.Migrate()
	old := s.message("old").ID
	s.store.Edit(id, func(item *bag.Bag) { titled(item, "theirs") })
	s.onWrite("ItemActionRequest", func() (none zimbrasim.Mischief) {
		if _, err := s.anna.SaveDraft(old, "mine", "text"); err != nil {
			t.Error(err)
		}
		return none
	})
	s.Migrate()
	s.message("mine")
	s.message("theirs")
}

func TestDraftThatGetsSentIsNoDraft(t *testing.T) {
	for name, form := range map[string]swapsim.Form{"same id": {}, "new id": {MoveChangesID: true}} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWith(t, form, zimbrasim.Options{})
			id := s.store.Add(swapsim.Drafts, titled(s.make.Draft(), "letter"))
			s.Migrate()
			s.store.Edit(id, func(item *bag.Bag) { item.Set(0x0E070003, 1) })
			s.store.Move(id, swapsim.Sent)
			s.Migrate()
			equal(t, "Zimbra", s.Picture("anna"), cleanPicture(t, s.store))
		})
	}
}

func TestDeletionsFollowBesideAnExcludedFolder(t *testing.T) {
	s := newScene(t)
	s.Config = func(cfg *config.Config) { cfg.Filter.ExcludeFolders = []string{"Outbox"} }
	id := s.store.Add(swapsim.Calendar, titled(s.ringsTomorrow(), "cancelled"))
	s.addMail(swapsim.Inbox, "bystander")
	s.Migrate()
	s.store.Delete(id)
	result := s.Migrate()
	counts(t, result, report.Counts{AlreadyMigrated: 1, Retired: 1})
}

func TestMovedMailThatIsNotReadIsNotRetired(t *testing.T) {
	for name, hide := range map[string]func(s *scene, id string){
		"filtered": func(s *scene, _ string) { s.Config = func(cfg *config.Config) { cfg.Filter.Since = time.Now() } },
		"failed": func(s *scene, id string) {
			s.spoil(func(call swapsim.Call) bool { return call.Object == id }, swapsim.Mischief{Do: swapsim.Fault})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWith(t, swapsim.Form{MoveChangesID: true}, zimbrasim.Options{})
			id := s.addMail(swapsim.Inbox, "old")
			s.Migrate()
			hide(s, s.store.Move(id, swapsim.Sent))
			equal(t, "findings", testrig.Findings(s.Run(migrate.Options{}), "deletions-not-followed"), 1)
			equal(t, "folder", s.message("old").Folder, "/Inbox")
		})
	}
}

func TestAppointmentsFromBefore1970AreNeverLost(t *testing.T) {
	s := newScene(t)
	start := time.Date(1965, 3, 1, 9, 0, 0, 0, time.UTC)
	s.store.Add(swapsim.Calendar, s.make.AppointmentAt(start, start.Add(time.Hour)))
	s.store.Add(swapsim.Calendar, s.make.Series(company.Pattern{
		Frequency: company.Weekly, Start: start, Length: time.Hour, Count: 5, Changed: []company.Change{{Occurrence: 1, Shift: time.Hour}},
	}))
	s.store.Add(swapsim.Calendar, s.make.Series(company.Pattern{Frequency: company.Yearly, Start: start, Length: time.Hour}))
	equal(t, "findings", testrig.Findings(s.Migrate(), "changed-before-1970"), 1)
	before := len(s.anna.Snapshot().CalendarItems)
	s.editAll(swapsim.Calendar)
	counts(t, s.Migrate(), report.Counts{Updated: 1, Conflicts: 2})
	equal(t, "items", []any{before >= 3, len(s.anna.Snapshot().CalendarItems)}, []any{true, before})
}
