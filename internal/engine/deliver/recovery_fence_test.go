package deliver_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

// expectNoLateWrite lets the batches that were held back go on.
func expectNoLateWrite(s *scene.Scene, release chan struct{}) {
	s.T.Helper()
	before := s.Anna.Snapshot().Change
	close(release)
	s.Zimbra.AwaitLateCommits()
	assert.Equal(s.T, "change number", s.Anna.Snapshot().Change, before)
	assert.Equal(s.T, "fences", s.Anna.HiddenFolders(), nil)
}

// With an hour to settle, a run that waited for the batch would not end.
func TestLateBatchIsFencedOffWithoutAWait(t *testing.T) {
	for name, lose := range scale.Table(1, map[string]func(s *scene.Scene, request string, late func(int) zimbrasim.Failure){
		"in its own run": func(s *scene.Scene, request string, late func(int) zimbrasim.Failure) { s.OnMember(request, 1, late) },
		"by the next":    func(s *scene.Scene, request string, late func(int) zimbrasim.Failure) { interruptAt(s, request, late) },
		"with no checkpoint": func(s *scene.Scene, request string, late func(int) zimbrasim.Failure) {
			interruptAt(s, request, late)
			s.LoseCheckpoint()
		},
	}) {
		for _, request := range scale.Cases(1, []string{"AddMsgRequest", "CreateContactRequest", "SetAppointmentRequest", "SetTaskRequest"}) {
			t.Run(name+"/"+request, func(t *testing.T) {
				s := scene.New(t)
				release := make(chan struct{})
				s.AddOfEachKind()
				s.WaitForLateWrites()
				lose(s, request, func(int) zimbrasim.Failure { return zimbrasim.CommitWhen(release) })
				s.Migrate()
				assert.Equal(t, "Zimbra", s.Contents("anna"), scene.CleanContents(t, s.Store))
				assert.NoError(t, s.Anna.EditAppointment(assert.One(t, s.CalendarItems("meeting")).ID, "the user's"))
				expectNoLateWrite(s, release)
			})
		}
	}
}

func TestLateUpdateIsFencedOff(t *testing.T) {
	for _, request := range scale.Cases(1, []string{"AddMsgRequest", "ModifyContactRequest", "SetAppointmentRequest"}) {
		t.Run(request, func(t *testing.T) {
			s := scene.New(t)
			release := make(chan struct{})
			draft, meeting := s.Store.Add(swapsim.Drafts, s.Make.Draft()), s.Store.Add(swapsim.Calendar, s.Make.Appointment())
			contact := s.Store.Add(swapsim.Contacts, s.Make.Contact())
			s.Migrate()
			s.Store.Edit(draft, func(item *bag.Bag) { scene.Titled(item, "new") })
			s.Store.Edit(meeting, func(item *bag.Bag) { scene.Titled(item, "new") })
			s.Store.Edit(contact, func(item *bag.Bag) { item.Set(scene.JobTitleTag, "new") })
			s.OnMember(request, 1, func(int) zimbrasim.Failure { return zimbrasim.CommitWhen(release) })
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 3})
			expectNoLateWrite(s, release)
		})
	}
}

func TestRunningBatchStopsAtItsNextItem(t *testing.T) {
	s := scene.New(t)
	release := make(chan struct{})
	for range 5 {
		s.AddMail(swapsim.Inbox, "mail")
	}
	s.OnMember("AddMsgRequest", 1, func(at int) zimbrasim.Failure { return zimbrasim.StallBefore(at+1, release) })
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 5})
	close(release)
	s.Zimbra.AwaitLateCommits()
	assert.Equal(t, "messages", len(s.Messages("mail")), 5)
}

func TestUndoFencesALateBatchOff(t *testing.T) {
	s := scene.New(t)
	release := make(chan struct{})
	s.AddOfEachKind()
	s.WaitForLateWrites()
	fresh := s.Contents("anna")
	interruptAt(s, "AddMsgRequest", func(int) zimbrasim.Failure { return zimbrasim.CommitWhen(release) })
	s.Undo()
	expectNoLateWrite(s, release)
	assert.Equal(t, "Zimbra", s.Contents("anna"), fresh)
	assert.Equal(t, "sections on the root folder", len(s.Anna.Snapshot().Folders[0].Metadata), 0)
}

func TestRunWhoseFenceAnotherHasClosedStops(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "mail")
	s.OnMember("AddMsgRequest", 1, func(int) (none zimbrasim.Failure) {
		other := s.Setup()
		other.Config.State = t.TempDir()
		_, err := migrate.Deliver(t.Context(), other, migrate.Options{})
		assert.NoError(t, err)
		return none
	})
	expectStop(s, "taken-over")
	s.Message("mail")
}

func TestWhatTheUserDoesBetweenAKillAndTheNextRunStands(t *testing.T) {
	for name, fault := range scale.Table(1, map[string]func(at int) zimbrasim.Failure{
		"batch ended":     func(int) zimbrasim.Failure { return zimbrasim.LoseAnswer() },
		"batch never did": func(at int) zimbrasim.Failure { return zimbrasim.StallBefore(at+1, make(chan struct{})) },
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Config = func(cfg *config.Config) { cfg.Source.MaxConnections = 1 }
			for _, subject := range []string{"first", "second"} {
				s.Store.Add(swapsim.Inbox, scene.Titled(s.Make.Draft(), subject))
				s.Store.Add(swapsim.Inbox, s.Make.Contact())
			}
			s.AddMail(swapsim.Inbox, "deleted")
			s.AddMail(swapsim.Inbox, "last")
			// On a busy machine, a batch may leave before it has them all.
			for !tryToInterruptAt(s, "AddMsgRequest", 4, fault) {
				s.Undo()
			}

			for _, subject := range []string{"first", "second"} {
				_, err := s.Anna.SaveDraft(s.Message(subject).ID, "edited "+subject, "text")
				assert.NoError(t, err)
			}
			assert.NoError(t, s.Anna.ReplaceContact(s.Anna.Snapshot().Contacts[1].ID, map[string]string{"lastName": "Edited"}))
			assert.NoError(t, s.Anna.Delete(s.Message("deleted").ID))
			own, err := s.Anna.SaveDraft(0, "the user's own", "text")
			assert.NoError(t, err)
			before := s.Contents("anna")

			scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 6})
			assert.Equal(t, "Zimbra", s.Contents("anna"), before)
			for _, message := range s.Anna.Snapshot().Messages {
				if strings.Contains(message.Flags, "d") {
					assert.Equal(t, "stamped: "+message.Header("Subject"), len(message.Metadata) > 0, message.ID != own)
				}
			}
		})
	}
}

func TestLoneDraftOrContactEditedAfterAKillIsNotDoubled(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.Store.Add(swapsim.Drafts, scene.Titled(s.Make.Draft(), "draft"))
	interruptInDoubt(s, "AddMsgRequest")
	_, err := s.Anna.SaveDraft(s.Message("draft").ID, "edited", "text")
	assert.NoError(t, err)
	s.Migrate()
	s.Store.Add(swapsim.Contacts, s.Make.Contact())
	interruptInDoubt(s, "CreateContactRequest")
	assert.NoError(t, s.Anna.ReplaceContact(s.Contact().ID, map[string]string{"lastName": "Edited"}))
	before := s.Contents("anna")
	s.Migrate()
	// The lasting stamps, which they have got by now, outlive the checkpoint.
	s.LoseCheckpoint()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 2})
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
	assert.One(t, s.Anna.Snapshot().Messages)
}

func TestLastItemOfAStoppedBatchIsNotDoubledByAnEdit(t *testing.T) {
	s := scene.New(t)
	for range 2 {
		s.Store.Add(swapsim.Drafts, s.Make.Draft())
	}
	for !tryToInterruptAt(s, "AddMsgRequest", 2, func(at int) zimbrasim.Failure { return zimbrasim.StallBefore(at-1, make(chan struct{})) }) {
		s.Undo()
	}
	_, err := s.Anna.SaveDraft(assert.One(t, s.Anna.Snapshot().Messages).ID, "edited", "text")
	assert.NoError(t, err)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
	assert.Equal(t, "drafts", len(s.Anna.Snapshot().Messages), 2)
}

func TestLastContactOfAStoppedBatchIsToldFromTheUsersOwn(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	for range 2 {
		s.Store.Add(swapsim.Contacts, s.Make.Contact())
	}
	for !tryToInterruptAt(s, "CreateContactRequest", 2, func(at int) zimbrasim.Failure { return zimbrasim.StallBefore(at-1, make(chan struct{})) }) {
		s.Undo()
	}
	stored := s.Contact()
	assert.NoError(t, s.Anna.ReplaceContact(stored.ID, map[string]string{"lastName": "Edited", "email": stored.Attrs["email"]}))
	own := zimbraclient.Contact{Attrs: []zimbraclient.Attr{{Name: "lastName", Value: "Own"}}}
	assert.NoError(t, s.Connect("anna").RunAll(t.Context(), zimbraclient.CreateContact{Folder: zimbraclient.ContactsFolder, Contact: own}))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
	assert.Equal(t, "contacts", len(s.Anna.Snapshot().Contacts), 3)
}

// leaveUnfenced leaves one mail's attempt in the checkpoint as commit e64f995
// wrote it, with no fence. Its batch runs when the result is called.
func leaveUnfenced(s *scene.Scene, state func(*checkpoint.Attempt)) (commit func()) {
	s.AddMail(swapsim.Inbox, "mail")
	interruptInDoubt(s, "AddMsgRequest")
	stored := s.Message("mail")
	assert.NoError(s.T, s.Anna.Delete(stored.ID))

	file, err := checkpoint.Open(s.State(), "test")
	assert.NoError(s.T, err)
	records := file.Mailbox("anna")
	attempts, err := records.Attempts.Load()
	assert.NoError(s.T, err)
	var name string
	for _, attempt := range attempts {
		old := &checkpoint.Attempt{ID: attempt.ID, Slot: 1, Floor: attempt.Floor, Intents: attempt.Intents}
		for _, intent := range old.Intents {
			intent.Position = 0
		}
		state(old)
		name = old.ID
		assert.NoError(s.T, records.Commit(records.Attempts.Put(name, old)))
	}
	assert.NoError(s.T, file.Close())
	zimbra := s.Connect("anna")
	return func() {
		_, err := s.Anna.Receive(string(stored.Bytes()))
		assert.NoError(s.T, err)
		assert.NoError(s.T, zimbra.RunAll(s.T.Context(), zimbraclient.SetMetadata{
			Item: zimbraclient.RootFolder, Section: "e4l2zimbra-1", Values: []zimbraclient.Attr{{Name: "attempt", Value: name}},
		}))
	}
}

func expectOneMailAndNoMarker(s *scene.Scene) {
	s.T.Helper()
	s.Message("mail")
	_, marked := s.Anna.Snapshot().Folders[0].Metadata["e4l2zimbra-1"]
	assert.Equal(s.T, "marker left", marked, false)
}

func TestUnfencedBatchInDoubtIsWaitedFor(t *testing.T) {
	s := scene.New(t)
	commit := leaveUnfenced(s, func(*checkpoint.Attempt) {})
	// The batch outlasts the settle time, which is enough only for a fenced one.
	s.Config = func(cfg *config.Config) { cfg.Target.SettleTime = time.Nanosecond }
	var polls atomic.Int64
	s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Failure) {
		if slices.Equal(call.Requests, []string{"GetCustomMetadataRequest"}) && polls.Add(1) == 12 {
			commit()
		}
		return none
	})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
	expectOneMailAndNoMarker(s)
}

func TestUnfencedBatchThatWasGivenUpIsSwept(t *testing.T) {
	for _, abandoned := range scale.Cases(1, []bool{true, false}) {
		t.Run(fmt.Sprint("abandoned: ", abandoned), func(t *testing.T) {
			s := scene.New(t)
			commit := leaveUnfenced(s, func(old *checkpoint.Attempt) { old.Active, old.Abandoned = time.Now().Add(-time.Hour), abandoned })
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1})
			commit()
			assert.Equal(t, "swept", testrig.Findings(s.Migrate(), "extra-copy-removed"), 1)
			expectOneMailAndNoMarker(s)
		})
	}
}
