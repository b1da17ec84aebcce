package deliver_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

const itemAction = "ItemActionRequest"

// interruptMoves runs a pass that ends once its first moves or marks have met their fate.
func (s *scene) interruptMoves(fate zimbrasim.Mischief) {
	s.t.Helper()
	ctx, interrupt := context.WithCancel(s.t.Context())
	defer interrupt()
	var met atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		switch {
		case !slices.Contains(call.Requests, itemAction):
			return zimbrasim.Mischief{}
		case met.CompareAndSwap(false, true):
			return fate
		}
		interrupt()
		return zimbrasim.LoseRequest()
	})
	defer s.Zimbra.Intercept(nil)
	if _, err := s.Try(ctx, migrate.Options{}); err == nil {
		s.t.Fatal("the pass moved and marked nothing")
	}
}

// eachFate plays a test with a batch that runs at once, never, or after the next pass.
func eachFate(t *testing.T, test func(s *scene, interrupt, commitLate func())) {
	for _, name := range []string{"it ran", "it never arrived", "it commits late"} {
		t.Run(name, func(t *testing.T) {
			s, late := newScene(t), make(chan struct{})
			s.addMail(swapsim.Inbox, "bystander")
			fate := map[string]zimbrasim.Mischief{
				"it ran": zimbrasim.LoseAnswer(), "it never arrived": zimbrasim.LoseRequest(), "it commits late": zimbrasim.CommitWhen(late),
			}[name]
			test(s, func() { s.interruptMoves(fate) }, func() {
				close(late)
				s.Zimbra.AwaitLateCommits()
			})
		})
	}
}

func TestItemRestoredAfterAnInterruptedRetirementComesBack(t *testing.T) {
	eachFate(t, func(s *scene, interrupt, commitLate func()) {
		items := map[string]*bag.Bag{swapsim.Inbox: s.make.Mail(), swapsim.Calendar: titled(s.ringsTomorrow(), "event")}
		for folder, item := range items {
			s.store.Put(folder, "in "+folder, item)
		}
		s.Migrate()
		before, alarm := essentials(s.Picture("anna")), only(s.t, s.calendarItems("event")).NextAlarm
		for folder := range items {
			s.store.Delete("in " + folder)
		}
		interrupt()
		for folder, item := range items {
			s.store.Put(folder, "in "+folder, item)
		}
		equal(s.t, "conflicts", s.Migrate().Conflicts, 0)
		commitLate()
		equal(s.t, "Zimbra", essentials(s.Picture("anna")), before)
		equal(s.t, "reminder", only(s.t, s.calendarItems("event")).NextAlarm, alarm)
	})
}

func TestInterruptedMoveIsNoConflict(t *testing.T) {
	for name, next := range map[string]string{"moved back": swapsim.Inbox, "moved on": swapsim.Sent} {
		t.Run(name, func(t *testing.T) {
			eachFate(t, func(s *scene, interrupt, commitLate func()) {
				id := s.addMail(swapsim.Inbox, "mail")
				s.Migrate()
				s.store.Move(id, s.store.AddFolder(swapsim.Top, "Archive", "IPF.Note"))
				interrupt()
				s.store.Move(id, next)
				equal(s.t, "conflicts", s.Migrate().Conflicts, 0)
				commitLate()
				equal(s.t, "folder", s.message("mail").Folder, map[string]string{swapsim.Inbox: "/Inbox", swapsim.Sent: "/Sent"}[next])
			})
		})
	}
}

func TestInterruptedMarksAreNotTakenForTheUsers(t *testing.T) {
	eachFate(t, func(s *scene, interrupt, commitLate func()) {
		id := s.store.Add(swapsim.Contacts, s.make.Contact())
		s.Migrate()
		s.store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "First") })
		interrupt()
		s.store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Second") })
		s.Migrate()
		commitLate()
		equal(s.t, "tags", s.contact().Tags, []string{"Second"})
	})
}

func TestUndoRemovesWhatAnInterruptedPassHasMoved(t *testing.T) {
	eachFate(t, func(s *scene, interrupt, _ func()) {
		id := s.addMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.store.Move(id, swapsim.Sent)
		interrupt()
		_, err := undo.Run(s.t.Context(), s.Setup(), func(*undo.Result) bool { return true })
		must(s.t, err)
		equal(s.t, "messages left", len(s.anna.Snapshot().Messages), 0)
	})
}

func TestInterruptedMoveNeverEndsInTheTrash(t *testing.T) {
	s := newScene(t)
	id := s.addMail(swapsim.Inbox, "mail")
	archive := s.store.AddFolder(swapsim.Top, "Archive", "IPF.Note")
	s.Migrate()
	s.store.Move(id, archive)
	s.interruptMoves(zimbrasim.LoseRequest())
	folder, _ := s.anna.Snapshot().Folder("/Archive")
	must(t, s.anna.Trash(folder.ID))
	counts(t, s.Migrate(), report.Counts{Updated: 1})
	equal(t, "folder", s.message("mail").Folder, "/Archive")
}

func TestUsersOwnMoveIsNeverOverwritten(t *testing.T) {
	changes := map[string]func(s *scene, id string){
		"moved":   func(s *scene, id string) { s.store.Move(id, swapsim.Deleted) },
		"deleted": func(s *scene, id string) { s.store.Delete(id) },
	}
	for name, change := range changes {
		for when, fate := range map[string]zimbrasim.Mischief{"at the last instant": {}, "during a 503": zimbrasim.Refuse(503)} {
			t.Run(name+" "+when, func(t *testing.T) {
				s := newScene(t)
				ids := []string{s.addMail(swapsim.Inbox, "before"), s.addMail(swapsim.Inbox, "mine"), s.addMail(swapsim.Inbox, "after")}
				s.addMail(swapsim.Inbox, "bystander")
				s.Migrate()
				for _, id := range ids {
					change(s, id)
				}
				mine := s.message("mine").ID
				s.onWrite(itemAction, func() zimbrasim.Mischief {
					if err := s.anna.Move(mine, "/Sent"); err != nil {
						t.Error(err)
					}
					return fate
				})
				result := s.Migrate()
				equal(t, "changed and conflicts", []int{result.Updated + result.Retired, result.Conflicts}, []int{2, 1})
				equal(t, "the user's place", s.message("mine").Folder, "/Sent")
				if s.message("before").Folder == "/Inbox" || s.message("after").Folder == "/Inbox" {
					t.Error("the conflict has held up other moves")
				}
			})
		}
	}
}

func TestMarksSetDuringARetryStay(t *testing.T) {
	s := newScene(t)
	id := s.store.Add(swapsim.Contacts, s.make.Contact())
	s.Migrate()
	s.store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Theirs") })
	contact := s.contact().ID
	s.onWrite(itemAction, func() zimbrasim.Mischief {
		if err := s.anna.Tag(contact, "Mine"); err != nil {
			t.Error(err)
		}
		return zimbrasim.Refuse(503)
	})
	counts(t, s.Migrate(), report.Counts{Updated: 1})
	equal(t, "tags", slices.Sorted(slices.Values(s.contact().Tags)), []string{"Mine", "Theirs"})
}

func TestRetirementThatFailsHalfwayIsFinished(t *testing.T) {
	for _, stored := range []bool{false, true} {
		for member := range 2 {
			t.Run("", func(t *testing.T) {
				s := newScene(t)
				id := s.store.Add(swapsim.Calendar, titled(s.ringsTomorrow(), "event"))
				s.addMail(swapsim.Inbox, "bystander")
				s.Migrate()
				s.store.Delete(id)
				s.onWrite(itemAction, func() zimbrasim.Mischief { return zimbrasim.FailMember(member, stored) })
				counts(t, s.Migrate(), report.Counts{Retired: 1, AlreadyMigrated: 1})
				held := only(t, s.calendarItems("event"))
				equal(t, "folder and silence", []any{held.Folder, held.NextAlarm.IsZero()}, []any{"/Calendar/Deleted at source", true})
			})
		}
	}
}
