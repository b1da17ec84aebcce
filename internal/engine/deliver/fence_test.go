package deliver_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

// onMember plays a trick on the first batch that has the request n times, with the place of the nth.
func (s *scene) onMember(request string, n int, trick func(at int) zimbrasim.Mischief) {
	var played atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Mischief) {
		if at := call.Index(request, n); at >= 0 && played.CompareAndSwap(false, true) {
			return trick(at)
		}
		return none
	})
}

// interruptAt ends a run at a batch, to which the trick is played.
func (s *scene) interruptAt(request string, trick func(at int) zimbrasim.Mischief) {
	s.t.Helper()
	if !s.tryToInterruptAt(request, 1, trick) {
		s.t.Fatal("the run was not interrupted")
	}
}

func (s *scene) tryToInterruptAt(request string, n int, trick func(at int) zimbrasim.Mischief) bool {
	ctx, interrupt := context.WithCancel(s.t.Context())
	s.onMember(request, n, func(at int) zimbrasim.Mischief {
		interrupt()
		return trick(at)
	})
	_, err := s.Try(ctx, migrate.Options{})
	return err != nil
}

// expectNoLateWrite lets the batches that were held back go on.
func (s *scene) expectNoLateWrite(release chan struct{}) {
	s.t.Helper()
	before := s.anna.Snapshot().Change
	close(release)
	s.Zimbra.AwaitLateCommits()
	equal(s.t, "change number", s.anna.Snapshot().Change, before)
	equal(s.t, "fences", s.anna.HiddenFolders(), nil)
}

func (s *scene) undo() *undo.Result {
	s.t.Helper()
	result, err := undo.Run(s.t.Context(), s.Setup(), func(*undo.Result) bool { return true })
	if err != nil || !result.Clean {
		s.t.Fatalf("undo: %v, %+v", err, result)
	}
	return result
}

// With an hour to settle, a run that waited for the batch would not end.
func TestLateBatchIsFencedOffWithoutAWait(t *testing.T) {
	for name, lose := range map[string]func(s *scene, request string, late func(int) zimbrasim.Mischief){
		"in its own run": func(s *scene, request string, late func(int) zimbrasim.Mischief) { s.onMember(request, 1, late) },
		"by the next":    func(s *scene, request string, late func(int) zimbrasim.Mischief) { s.interruptAt(request, late) },
		"with no checkpoint": func(s *scene, request string, late func(int) zimbrasim.Mischief) {
			s.interruptAt(request, late)
			must(s.t, os.Remove(s.checkpointPath()))
		},
	} {
		for _, request := range []string{"AddMsgRequest", "CreateContactRequest", "SetAppointmentRequest", "SetTaskRequest"} {
			t.Run(name+"/"+request, func(t *testing.T) {
				s, release := newScene(t), make(chan struct{})
				s.addOfEachKind()
				s.neverGiveUp()
				lose(s, request, func(int) zimbrasim.Mischief { return zimbrasim.CommitWhen(release) })
				s.Migrate()
				equal(t, "Zimbra", s.Picture("anna"), cleanPicture(t, s.store))
				must(t, s.anna.EditAppointment(only(t, s.calendarItems("meeting")).ID, "the user's"))
				s.expectNoLateWrite(release)
			})
		}
	}
}

func TestLateUpdateIsFencedOff(t *testing.T) {
	for _, request := range []string{"AddMsgRequest", "ModifyContactRequest", "SetAppointmentRequest"} {
		t.Run(request, func(t *testing.T) {
			s, release := newScene(t), make(chan struct{})
			draft, meeting := s.store.Add(swapsim.Drafts, s.make.Draft()), s.store.Add(swapsim.Calendar, s.make.Appointment())
			contact := s.store.Add(swapsim.Contacts, s.make.Contact())
			s.Migrate()
			s.store.Edit(draft, func(item *bag.Bag) { titled(item, "new") })
			s.store.Edit(meeting, func(item *bag.Bag) { titled(item, "new") })
			s.store.Edit(contact, func(item *bag.Bag) { item.Set(titleTag, "new") })
			s.onMember(request, 1, func(int) zimbrasim.Mischief { return zimbrasim.CommitWhen(release) })
			counts(t, s.Migrate(), report.Counts{Updated: 3})
			s.expectNoLateWrite(release)
		})
	}
}

func TestRunningBatchStopsAtItsNextItem(t *testing.T) {
	s, release := newScene(t), make(chan struct{})
	for range 5 {
		s.addMail(swapsim.Inbox, "mail")
	}
	s.onMember("AddMsgRequest", 1, func(at int) zimbrasim.Mischief { return zimbrasim.StallBefore(at+1, release) })
	counts(t, s.Migrate(), report.Counts{Migrated: 5})
	close(release)
	s.Zimbra.AwaitLateCommits()
	equal(t, "messages", len(s.messages("mail")), 5)
}

func TestUndoFencesALateBatchOff(t *testing.T) {
	s, release := newScene(t), make(chan struct{})
	s.addOfEachKind()
	s.neverGiveUp()
	fresh := s.Picture("anna")
	s.interruptAt("AddMsgRequest", func(int) zimbrasim.Mischief { return zimbrasim.CommitWhen(release) })
	s.undo()
	s.expectNoLateWrite(release)
	equal(t, "Zimbra", s.Picture("anna"), fresh)
	equal(t, "sections on the root folder", len(s.anna.Snapshot().Folders[0].Metadata), 0)
}

func TestFaultsInABatchCostTheOthersNothing(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{Users: []zimbrasim.Account{{Address: "anna@example.org", ContactLimit: 1}}})
	for range 20 {
		s.store.Add(swapsim.Inbox, s.make.Contact())
		s.addMail(swapsim.Inbox, "mail")
	}
	s.LearnDialect()
	var fetched atomic.Int64
	s.spoil(func(call swapsim.Call) bool {
		if call.Type == swapsim.MessageObject && call.Operation == swapsim.GetObject {
			fetched.Add(1)
		}
		return false
	}, swapsim.Mischief{})
	counts(t, s.Run(migrate.Options{}), report.Counts{Migrated: 21, Failed: 19})
	equal(t, "messages", len(s.messages("mail")), 20)
	equal(t, "items fetched", fetched.Load(), 40)
}

func TestRunWhoseFenceAnotherHasClosedStops(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "mail")
	s.onMember("AddMsgRequest", 1, func(int) (none zimbrasim.Mischief) {
		other := s.Setup()
		other.Config.State = t.TempDir()
		_, err := migrate.Deliver(t.Context(), other, migrate.Options{})
		must(t, err)
		return none
	})
	s.expectStop("taken-over")
	s.message("mail")
}

func TestWhatTheUserDoesBetweenAKillAndTheNextRunStands(t *testing.T) {
	for name, trick := range map[string]func(at int) zimbrasim.Mischief{
		"batch ended":     func(int) zimbrasim.Mischief { return zimbrasim.LoseAnswer() },
		"batch never did": func(at int) zimbrasim.Mischief { return zimbrasim.StallBefore(at+1, make(chan struct{})) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Config = func(cfg *config.Config) { cfg.Source.MaxConnections = 1 }
			for _, subject := range []string{"first", "second"} {
				s.store.Add(swapsim.Inbox, titled(s.make.Draft(), subject))
				s.store.Add(swapsim.Inbox, s.make.Contact())
			}
			s.addMail(swapsim.Inbox, "deleted")
			s.addMail(swapsim.Inbox, "last")
			// On a busy machine, a batch may leave before it has them all.
			for !s.tryToInterruptAt("AddMsgRequest", 4, trick) {
				s.undo()
			}

			for _, subject := range []string{"first", "second"} {
				_, err := s.anna.SaveDraft(s.message(subject).ID, "edited "+subject, "text")
				must(t, err)
			}
			must(t, s.anna.ReplaceContact(s.anna.Snapshot().Contacts[1].ID, map[string]string{"lastName": "Edited"}))
			must(t, s.anna.Delete(s.message("deleted").ID))
			own, err := s.anna.SaveDraft(0, "the user's own", "text")
			must(t, err)
			before := s.Picture("anna")

			counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 6})
			equal(t, "Zimbra", s.Picture("anna"), before)
			for _, message := range s.anna.Snapshot().Messages {
				if strings.Contains(message.Flags, "d") {
					equal(t, "stamped: "+message.Header("Subject"), len(message.Metadata) > 0, message.ID != own)
				}
			}
		})
	}
}

func TestLoneDraftOrContactEditedAfterAKillIsNotDoubled(t *testing.T) {
	s := newScene(t)
	s.store.Add(swapsim.Drafts, titled(s.make.Draft(), "draft"))
	s.interruptInDoubt("AddMsgRequest")
	_, err := s.anna.SaveDraft(s.message("draft").ID, "edited", "text")
	must(t, err)
	s.Migrate()
	s.store.Add(swapsim.Contacts, s.make.Contact())
	s.interruptInDoubt("CreateContactRequest")
	must(t, s.anna.ReplaceContact(s.contact().ID, map[string]string{"lastName": "Edited"}))
	before := s.Picture("anna")
	s.Migrate()
	// The lasting stamps, which they have got by now, outlive the checkpoint.
	must(t, os.Remove(s.checkpointPath()))
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 2})
	equal(t, "Zimbra", s.Picture("anna"), before)
	only(t, s.anna.Snapshot().Messages)
}

func TestLastItemOfAStoppedBatchIsNotDoubledByAnEdit(t *testing.T) {
	s := newScene(t)
	for range 2 {
		s.store.Add(swapsim.Drafts, s.make.Draft())
	}
	for !s.tryToInterruptAt("AddMsgRequest", 2, func(at int) zimbrasim.Mischief { return zimbrasim.StallBefore(at-1, make(chan struct{})) }) {
		s.undo()
	}
	_, err := s.anna.SaveDraft(only(t, s.anna.Snapshot().Messages).ID, "edited", "text")
	must(t, err)
	counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
	equal(t, "drafts", len(s.anna.Snapshot().Messages), 2)
}

func TestLastContactOfAStoppedBatchIsToldFromTheUsersOwn(t *testing.T) {
	s := newScene(t)
	for range 2 {
		s.store.Add(swapsim.Contacts, s.make.Contact())
	}
	for !s.tryToInterruptAt("CreateContactRequest", 2, func(at int) zimbrasim.Mischief { return zimbrasim.StallBefore(at-1, make(chan struct{})) }) {
		s.undo()
	}
	stored := s.contact()
	must(t, s.anna.ReplaceContact(stored.ID, map[string]string{"lastName": "Edited", "email": stored.Attrs["email"]}))
	own := zimbraclient.Contact{Attrs: []zimbraclient.Attr{{Name: "lastName", Value: "Own"}}}
	must(t, s.connect("anna").RunAll(t.Context(), zimbraclient.CreateContact{Folder: zimbraclient.ContactsFolder, Contact: own}))
	counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
	equal(t, "contacts", len(s.anna.Snapshot().Contacts), 3)
}

func (s *scene) connect(store string) *account.Account {
	setup := s.Setup()
	server, err := account.Connect(s.t.Context(), setup.Config, setup.Patience)
	must(s.t, err)
	zimbra, err := server.Mailbox(s.t.Context(), config.Mailbox{Target: testrig.Address(store)})
	must(s.t, err)
	return zimbra
}

// leaveUnfenced leaves one mail's attempt in the checkpoint as commit e64f995
// wrote it, with no fence. Its batch runs when the result is called.
func (s *scene) leaveUnfenced(state func(*checkpoint.Attempt)) (commit func()) {
	s.addMail(swapsim.Inbox, "mail")
	s.interruptInDoubt("AddMsgRequest")
	stored := s.message("mail")
	must(s.t, s.anna.Delete(stored.ID))

	file, err := checkpoint.Open(s.State(), "test")
	must(s.t, err)
	records := file.Mailbox("anna")
	attempts, err := records.Attempts.Load()
	must(s.t, err)
	var name string
	for _, attempt := range attempts {
		old := &checkpoint.Attempt{ID: attempt.ID, Slot: 1, Floor: attempt.Floor, Intents: attempt.Intents}
		for _, intent := range old.Intents {
			intent.Position = 0
		}
		state(old)
		name = old.ID
		must(s.t, records.Commit(records.Attempts.Put(name, old)))
	}
	must(s.t, file.Close())
	zimbra := s.connect("anna")
	return func() {
		_, err := s.anna.Receive(string(stored.Bytes()))
		must(s.t, err)
		must(s.t, zimbra.RunAll(s.t.Context(), zimbraclient.SetMetadata{
			Item: zimbraclient.RootFolder, Section: "e4l2zimbra-1", Values: []zimbraclient.Attr{{Name: "attempt", Value: name}},
		}))
	}
}

func (s *scene) expectOneMailAndNoMarker() {
	s.t.Helper()
	s.message("mail")
	_, marked := s.anna.Snapshot().Folders[0].Metadata["e4l2zimbra-1"]
	equal(s.t, "marker left", marked, false)
}

func TestUnfencedBatchInDoubtIsWaitedFor(t *testing.T) {
	s := newScene(t)
	commit := s.leaveUnfenced(func(*checkpoint.Attempt) {})
	// The batch outlasts the settle time, which is enough only for a fenced one.
	s.Config = func(cfg *config.Config) { cfg.Target.SettleTime = time.Nanosecond }
	var polls atomic.Int64
	s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Mischief) {
		if slices.Equal(call.Requests, []string{"GetCustomMetadataRequest"}) && polls.Add(1) == 12 {
			commit()
		}
		return none
	})
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
	s.expectOneMailAndNoMarker()
}

func TestUnfencedBatchThatWasGivenUpIsSwept(t *testing.T) {
	for _, abandoned := range []bool{false, true} {
		t.Run(fmt.Sprint("abandoned: ", abandoned), func(t *testing.T) {
			s := newScene(t)
			commit := s.leaveUnfenced(func(old *checkpoint.Attempt) { old.Active, old.Abandoned = time.Now().Add(-time.Hour), abandoned })
			counts(t, s.Migrate(), report.Counts{Migrated: 1})
			commit()
			equal(t, "swept", testrig.Findings(s.Migrate(), "extra-copy-removed"), 1)
			s.expectOneMailAndNoMarker()
		})
	}
}
