package deliver_test

import (
	"slices"
	"testing"

	"e4l2zimbra/internal/command/migrate"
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

func TestSecondRunChangesNothing(t *testing.T) {
	t.Parallel()
	rig := testrig.Of(t, everyKind()...)
	first := rig.Migrate()
	before := rig.Mailbox("anna").Snapshot().Change
	second := rig.Migrate()
	scene.ExpectCounts(t, second, report.Counts{AlreadyMigrated: first.Migrated, Skipped: first.Skipped})
	assert.Equal(t, "change number", rig.Mailbox("anna").Snapshot().Change, before)
	assert.Equal(t, "findings", testrig.Findings(second, "unknown-class"), testrig.Findings(first, "unknown-class"))
}

func TestFinishedMailCostsNoCall(t *testing.T) {
	s := scene.New(t)
	for range 30 {
		s.AddMail(swapsim.Inbox, "mail")
	}
	s.Migrate()
	s.Source.ResetStats()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 30})
	assert.Equal(t, "messages fetched", s.Source.Stats().Objects[swapsim.MessageObject], 0)
}

func TestWhatTheUserDeletedStaysDeletedUntilAskedFor(t *testing.T) {
	s := scene.New(t)
	items := s.AddOfEachKind() + 1
	s.AddMail(s.Store.AddFolder(swapsim.Inbox, "Old", "IPF.Note"), "in a folder")
	s.Migrate()
	whole := s.Contents("anna")
	snapshot := s.Anna.Snapshot()
	for _, message := range snapshot.Messages {
		assert.NoError(t, s.Anna.Delete(message.ID))
	}
	for _, item := range snapshot.CalendarItems {
		assert.NoError(t, s.Anna.Delete(item.ID))
	}
	assert.NoError(t, s.Anna.Delete(s.Contact().ID))
	assert.NoError(t, s.Anna.DeleteFolder("/Inbox/Old"))
	emptied := s.Contents("anna")

	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: items})
	assert.Equal(t, "Zimbra", s.Contents("anna"), emptied)
	scene.ExpectCounts(t, s.Run(migrate.Options{Options: deliver.Options{ResendRemoved: true}}), report.Counts{Migrated: items})
	assert.Equal(t, "Zimbra after --resend-removed", s.Contents("anna"), whole)
}

func TestChangedItemsEndUpAsIfNew(t *testing.T) {
	s := scene.New(t)
	s.AddOfEachKind()
	s.Migrate()
	s.EditAll(swapsim.Drafts, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks, swapsim.Notes)
	s.AddMail(swapsim.Inbox, "new")
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1, Updated: 6})
	assert.Equal(t, "Zimbra", withoutTagList(s.Contents("anna")), withoutTagList(scene.CleanContents(t, s.Store)))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 8})
}

func TestUsersEditsAreNeverOverwritten(t *testing.T) {
	edits := map[string]func(*scene.Scene) error{
		"SaveDraft": func(s *scene.Scene) error {
			_, err := s.Anna.SaveDraft(s.Message("draft").ID, "mine", "text")
			return err
		},
		"ModifyContact": func(s *scene.Scene) error {
			return s.Anna.EditContact(s.Contact().ID, map[string]string{"jobTitle": "mine"})
		},
		"ModifyAppointment": func(s *scene.Scene) error {
			return s.Anna.EditAppointment(assert.One(s.T, s.CalendarItems("meeting")).ID, "mine")
		},
	}
	sources := map[string]struct {
		folder, request string
		item            func(*company.Builder) *bag.Bag
	}{
		"SaveDraft":         {swapsim.Drafts, "AddMsgRequest", func(b *company.Builder) *bag.Bag { return scene.Titled(b.Draft(), "draft") }},
		"ModifyContact":     {swapsim.Contacts, "ModifyContactRequest", (*company.Builder).Contact},
		"ModifyAppointment": {swapsim.Calendar, "SetAppointmentRequest", func(b *company.Builder) *bag.Bag { return scene.Titled(b.Appointment(), "meeting") }},
	}
	for name, edit := range scale.Table(1, edits) {
		for _, when := range scale.Cases(1, []string{"before the pass", "at the last instant"}) {
			t.Run(name+" "+when, func(t *testing.T) {
				s := scene.New(t)
				source := sources[name]
				id := s.Store.Add(source.folder, source.item(s.Make))
				s.Migrate()
				s.Store.Edit(id, func(item *bag.Bag) { scene.Titled(item, "theirs").Set(scene.JobTitleTag, "theirs") })
				var edited []string
				act := func() zimbrasim.Failure {
					if err := edit(s); err != nil {
						t.Error(err)
					}
					edited = s.Contents("anna")
					return zimbrasim.Failure{}
				}
				if when == "before the pass" {
					act()
				} else {
					s.OnRequest(source.request, act)
				}
				scene.ExpectCounts(t, s.Migrate(), report.Counts{Conflicts: 1})
				assert.Equal(t, "Zimbra", s.Contents("anna"), edited)
			})
		}
	}
}

func TestUpdateKeepsTheUsersFolderAndTags(t *testing.T) {
	s := scene.New(t)
	id := s.Store.Add(swapsim.Calendar, company.Categorize(scene.Titled(s.Make.Appointment(), "old"), "Old"))
	s.Migrate()
	item := assert.One(t, s.CalendarItems("old"))
	_, err := s.Anna.CreateFolder("/Mine", "appointment")
	assert.NoError(t, err)
	assert.NoError(t, s.Anna.Move(item.ID, "/Mine"))
	assert.NoError(t, s.Anna.Tag(item.ID, "Own"))
	s.Store.Edit(id, func(item *bag.Bag) { company.Categorize(scene.Titled(item, "new"), "New") })

	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	item = assert.One(t, s.CalendarItems("new"))
	assert.Equal(t, "place", []any{item.Folder, slices.Sorted(slices.Values(item.Tags))}, []any{"/Mine", []string{"New", "Own"}})
}

func TestDraftEditedDuringItsReplacementStays(t *testing.T) {
	s := scene.New(t)
	id := s.Store.Add(swapsim.Drafts, scene.Titled(s.Make.Draft(), "old"))
	s.Migrate()
	old := s.Message("old").ID
	s.Store.Edit(id, func(item *bag.Bag) { scene.Titled(item, "theirs") })
	s.OnRequest("ItemActionRequest", func() (none zimbrasim.Failure) {
		if _, err := s.Anna.SaveDraft(old, "mine", "text"); err != nil {
			t.Error(err)
		}
		return none
	})
	s.Migrate()
	s.Message("mine")
	s.Message("theirs")
}

func TestDraftThatGetsSentIsNoDraft(t *testing.T) {
	for name, form := range scale.Table(1, map[string]swapsim.Form{"same id": {}, "new id": {MoveChangesID: true}}) {
		t.Run(name, func(t *testing.T) {
			s := scene.NewWith(t, form, zimbrasim.Options{})
			id := s.Store.Add(swapsim.Drafts, scene.Titled(s.Make.Draft(), "letter"))
			s.Migrate()
			s.Store.Edit(id, func(item *bag.Bag) { item.Set(0x0E070003, 1) })
			s.Store.Move(id, swapsim.Sent)
			s.Migrate()
			assert.Equal(t, "Zimbra", s.Contents("anna"), scene.CleanContents(t, s.Store))
		})
	}
}
