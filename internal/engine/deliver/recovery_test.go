package deliver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

func (s *scene) checkpointPath() string { return filepath.Join(s.State(), checkpoint.FileName) }

func (s *scene) neverGiveUp() {
	s.Config = func(cfg *config.Config) { cfg.Target.SettleTime = time.Hour }
}

func TestLostAnswerIsSettledByTheMarker(t *testing.T) {
	always := func(trick zimbrasim.Mischief) func(int) zimbrasim.Mischief {
		return func(int) zimbrasim.Mischief { return trick }
	}
	for name, trick := range map[string]func(at int) zimbrasim.Mischief{
		"cut": always(zimbrasim.LoseAnswer()), "504": always(zimbrasim.StatusAfterRunning(504)),
		"late":                 always(zimbrasim.CommitAfter(50 * time.Millisecond)),
		"failure that stored":  func(at int) zimbrasim.Mischief { return zimbrasim.FailMember(at, true) },
		"failure that did not": func(at int) zimbrasim.Mischief { return zimbrasim.FailMember(at, false) },
		"failure of a check":   func(at int) zimbrasim.Mischief { return zimbrasim.FailMember(at-1, false) },
		"failure of a marker":  always(zimbrasim.FailMember(1, true)),
	} {
		for _, request := range []string{"AddMsgRequest", "CreateContactRequest", "SetAppointmentRequest"} {
			t.Run(name+"/"+request, func(t *testing.T) {
				s := newScene(t)
				items := s.addOfEachKind()
				s.neverGiveUp()
				s.onMember(request, 1, trick)
				counts(t, s.Migrate(), report.Counts{Migrated: items})
				equal(t, "Zimbra", s.Picture("anna"), cleanPicture(t, s.store))
			})
		}
	}
}

func cleanPicture(t *testing.T, store *swapsim.Store) []string {
	clean := testrig.Of(t, store)
	clean.Migrate()
	return clean.Picture(store.Name)
}

// holdBack lets a run give up on a write that has passed its fence, and send it
// again; the write commits when the result is called.
func (s *scene) holdBack(request string) (commit func()) {
	release := make(chan struct{})
	s.onMember(request, 1, func(at int) zimbrasim.Mischief { return zimbrasim.StallBefore(at, release) })
	s.Migrate()
	return func() {
		close(release)
		s.Zimbra.AwaitLateCommits()
	}
}

func TestLateCopiesAreSweptAndUsersCopiesAreNot(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "twice")
	s.holdBack("AddMsgRequest")()
	both := s.messages("twice")
	equal(t, "copies before the sweep", len(both), 2)
	must(t, s.anna.Copy(both[0].ID, "/Inbox"))
	must(t, s.anna.Copy(both[1].ID, "/Inbox"))

	equal(t, "swept", testrig.Findings(s.Migrate(), "extra-copy-removed"), 1)
	s.Migrate()
	left := s.messages("twice")
	equal(t, "copies after it", len(left), 3)
	if slices.ContainsFunc(left, func(m zimbrasim.Message) bool { return m.ID == both[1].ID }) {
		t.Error("the late copy is still there")
	}
}

func TestLateCopyStaysIfTheUserHasTouchedEither(t *testing.T) {
	for name, act := range map[string]func(s *scene, recorded, late int) error{
		"flagged the late one":     func(s *scene, _, late int) error { return s.anna.Flag(late) },
		"moved the late one":       func(s *scene, _, late int) error { return s.anna.Move(late, "/Sent") },
		"deleted the recorded one": func(s *scene, recorded, _ int) error { return s.anna.Delete(recorded) },
		"trashed the recorded one": func(s *scene, recorded, _ int) error { return s.anna.Trash(recorded) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.addMail(swapsim.Inbox, "twice")
			s.holdBack("AddMsgRequest")()
			both := s.messages("twice")
			must(t, act(s, both[0].ID, both[1].ID))
			before := s.Picture("anna")
			s.Migrate()
			equal(t, "Zimbra", s.Picture("anna"), before)
		})
	}
}

func TestLateAppointmentDoesNotLeaveAnOldVersion(t *testing.T) {
	s := newScene(t)
	id := s.store.Add(swapsim.Calendar, titled(s.make.Appointment(), "old"))
	commit := s.holdBack("SetAppointmentRequest")
	s.store.Edit(id, func(item *bag.Bag) { titled(item, "new") })
	s.Migrate()
	commit()
	only(t, s.calendarItems("old"))
	s.Migrate()
	equal(t, "name", only(t, s.anna.Snapshot().CalendarItems).Name, "new")
}

func TestOtherWorkGoesOnBesideADoubt(t *testing.T) {
	s := newScene(t)
	for range 120 {
		s.addMail(swapsim.Inbox, "many")
	}
	s.neverGiveUp()
	release := make(chan struct{})
	var heldBack atomic.Int64
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		// Each mail comes after a check of the fence, and one member follows the last.
		if at := call.Index("AddMsgRequest", 1); at >= 0 && heldBack.CompareAndSwap(0, int64(len(call.Requests)-at)/2) {
			return zimbrasim.StallBefore(at, release)
		}
		return zimbrasim.Mischief{}
	})
	go func() {
		for t.Context().Err() == nil && len(s.anna.Snapshot().Messages)+int(heldBack.Load()) < 120 {
			time.Sleep(time.Millisecond)
		}
		close(release)
	}()
	counts(t, s.Migrate(), report.Counts{Migrated: 120})
	equal(t, "messages", len(s.messages("many")), 120)
}

// interruptInDoubt ends a run whose batch is stored but unanswered.
func (s *scene) interruptInDoubt(request string) {
	s.interruptAt(request, func(int) zimbrasim.Mischief { return zimbrasim.LoseAnswer() })
}

func TestEditsMadeWhileInDoubtAreKept(t *testing.T) {
	s := newScene(t)
	contact := s.store.Add(swapsim.Contacts, s.make.Contact())
	s.interruptInDoubt("CreateContactRequest")
	must(t, s.anna.EditContact(s.contact().ID, map[string]string{"jobTitle": "the user's"}))
	meeting := s.store.Add(swapsim.Calendar, s.make.Appointment())
	s.interruptInDoubt("SetAppointmentRequest")
	must(t, s.anna.EditAppointment(only(t, s.anna.Snapshot().CalendarItems).ID, "the user's"))

	s.store.Edit(contact, func(item *bag.Bag) { item.Set(titleTag, "the source's") })
	s.store.Edit(meeting, func(item *bag.Bag) { titled(item, "the source's") })
	counts(t, s.Migrate(), report.Counts{Conflicts: 2})
	equal(t, "title", s.contact().Attrs["jobTitle"], "the user's")
	only(t, s.calendarItems("the user's"))
}

func TestCheckpointIsRebuilt(t *testing.T) {
	for name, ruin := range map[string]func(path string) error{
		"lost":    os.Remove,
		"cut":     func(path string) error { return os.Truncate(path, 10000) },
		"garbage": func(path string) error { return os.WriteFile(path, slices.Repeat([]byte("garbage "), 9000), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			items := s.addOfEachKind()
			s.Migrate()
			// Each of these edits erases the stamp that the item came with.
			_, err := s.anna.SaveDraft(s.message("draft").ID, "edited", "text")
			must(t, err)
			must(t, s.anna.ReplaceContact(s.contact().ID, map[string]string{"lastName": "Edited"}))
			must(t, s.anna.EditAppointment(only(t, s.calendarItems("meeting")).ID, "edited"))
			must(t, s.anna.Copy(s.message("mail").ID, "/Sent"))
			before := s.Picture("anna")

			must(t, ruin(s.checkpointPath()))
			result := s.Migrate()
			counts(t, result, report.Counts{AlreadyMigrated: items})
			equal(t, "cautions", testrig.Findings(result, "checkpoint-rebuilt"), 1)
			equal(t, "Zimbra", s.Picture("anna"), before)
		})
	}
}

func TestRebuiltItemsAreLeftAlone(t *testing.T) {
	s := newScene(t)
	contact := s.store.Add(swapsim.Contacts, s.make.Contact())
	moved, deleted := s.addMail(swapsim.Inbox, "moved"), s.addMail(swapsim.Inbox, "deleted")
	s.Migrate()
	must(t, os.Remove(s.checkpointPath()))
	s.Migrate()
	before := s.Picture("anna")

	s.store.Edit(contact, func(item *bag.Bag) { item.Set(titleTag, "new") })
	s.store.Move(moved, swapsim.Sent)
	s.store.Delete(deleted)
	counts(t, s.Migrate(), report.Counts{Conflicts: 3})
	equal(t, "Zimbra", s.Picture("anna"), before)
}

func TestCheckpointFromABackupCatchesUp(t *testing.T) {
	s := newScene(t)
	draft := s.store.Add(swapsim.Drafts, titled(s.make.Draft(), "first"))
	s.Migrate()
	backup, err := os.ReadFile(s.checkpointPath())
	must(t, err)
	s.addOfEachKind()
	s.store.Edit(draft, func(item *bag.Bag) { titled(item, "second") })
	s.Migrate()
	before := s.Picture("anna")

	must(t, os.WriteFile(s.checkpointPath(), backup, 0o600))
	s.Migrate()
	equal(t, "Zimbra", s.Picture("anna"), before)
}

func TestCutDateOutlivesTheCheckpoint(t *testing.T) {
	bernd := swapsim.NewMailbox("bernd", swapsim.English)
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, bernd)
	file, err := checkpoint.Open(s.State(), "test")
	must(t, err)
	must(t, file.SetMigration(checkpoint.Migration{Cut: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}))
	must(t, file.Close())
	s.Only = []string{"anna"}
	s.Migrate()

	must(t, os.Remove(s.checkpointPath()))
	s.Only = []string{"bernd"}
	s.Migrate()
	root, _ := s.Mailbox("bernd").Snapshot().Folder("/")
	equal(t, "metadata", root.Metadata["e4l2zimbra"]["cut"], "2026-03-04")
}

// A second Zimbra that has had only the first pass stands for the backup.
func TestZimbraRestoredFromABackup(t *testing.T) {
	for _, undoFirst := range []bool{false, true} {
		t.Run(fmt.Sprint("undo first: ", undoFirst), func(t *testing.T) {
			s := newScene(t)
			s.addMail(swapsim.Inbox, "first")
			s.Migrate()
			backup := testrig.Of(t, s.store)
			backup.Migrate()
			for range 3 {
				s.addMail(swapsim.Inbox, "second")
			}
			s.Migrate()

			s.Config, s.anna = func(cfg *config.Config) { cfg.Target.URL = backup.TargetURL }, backup.Mailbox("anna")
			file, err := checkpoint.Open(s.State(), "test")
			must(t, err)
			records := file.Mailbox("anna")
			must(t, records.Commit(records.SetAccount(checkpoint.Account{Address: "anna@example.org", ID: s.anna.AccountID()})))
			must(t, file.Close())
			for range 3 {
				_, err := s.anna.Receive("Subject: on a used id\r\n\r\ntext\r\n")
				must(t, err)
			}
			if undoFirst {
				_, err = undo.Run(t.Context(), s.Setup(), func(*undo.Result) bool { return true })
				must(t, err)
			}
			counts(t, s.Migrate(), report.Counts{Migrated: 3, AlreadyMigrated: 1})
			equal(t, "the user's mail", len(s.messages("on a used id")), 3)
		})
	}
}
