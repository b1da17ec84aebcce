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
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
)

const itemAction = "ItemActionRequest"

// interruptMoves runs a pass that ends once its first moves or marks have had this outcome.
func interruptMoves(s *scene.Scene, outcome zimbrasim.Failure) {
	s.T.Helper()
	ctx, interrupt := context.WithCancel(s.T.Context())
	defer interrupt()
	var met atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		switch {
		case !slices.Contains(call.Requests, itemAction):
			return zimbrasim.Failure{}
		case met.CompareAndSwap(false, true):
			return outcome
		}
		interrupt()
		return zimbrasim.LoseRequest()
	})
	defer s.Zimbra.Intercept(nil)
	if _, err := s.Try(ctx, migrate.Options{}); err == nil {
		s.T.Fatal("the pass moved and marked nothing")
	}
}

// withEachOutcome runs a test with a batch that runs at once, never, or after the next pass.
func withEachOutcome(t *testing.T, test func(s *scene.Scene, interrupt, commitLate func())) {
	for _, name := range scale.Cases(1, []string{"it ran", "it never arrived", "it commits late"}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			late := make(chan struct{})
			s.AddMail(swapsim.Inbox, "bystander")
			outcome := map[string]zimbrasim.Failure{
				"it ran": zimbrasim.LoseAnswer(), "it never arrived": zimbrasim.LoseRequest(), "it commits late": zimbrasim.CommitWhen(late),
			}[name]
			test(s, func() { interruptMoves(s, outcome) }, func() {
				close(late)
				s.Zimbra.AwaitLateCommits()
			})
		})
	}
}

func TestItemRestoredAfterAnInterruptedRetirementComesBack(t *testing.T) {
	withEachOutcome(t, func(s *scene.Scene, interrupt, commitLate func()) {
		items := map[string]*bag.Bag{swapsim.Inbox: s.Make.Mail(), swapsim.Calendar: scene.Titled(s.RingsTomorrow(), "event")}
		for folder, item := range items {
			s.Store.Put(folder, "in "+folder, item)
		}
		s.Migrate()
		before := essentials(s.Contents("anna"))
		alarm := assert.One(s.T, s.CalendarItems("event")).NextAlarm
		for folder := range items {
			s.Store.Delete("in " + folder)
		}
		interrupt()
		for folder, item := range items {
			s.Store.Put(folder, "in "+folder, item)
		}
		assert.Equal(s.T, "conflicts", s.Migrate().Conflicts, 0)
		commitLate()
		assert.Equal(s.T, "Zimbra", essentials(s.Contents("anna")), before)
		assert.Equal(s.T, "reminder", assert.One(s.T, s.CalendarItems("event")).NextAlarm, alarm)
	})
}

func TestInterruptedMoveIsNoConflict(t *testing.T) {
	for name, next := range scale.Table(1, map[string]string{"moved back": swapsim.Inbox, "moved on": swapsim.Sent}) {
		t.Run(name, func(t *testing.T) {
			withEachOutcome(t, func(s *scene.Scene, interrupt, commitLate func()) {
				id := s.AddMail(swapsim.Inbox, "mail")
				s.Migrate()
				s.Store.Move(id, s.Store.AddFolder(swapsim.Top, "Archive", "IPF.Note"))
				interrupt()
				s.Store.Move(id, next)
				assert.Equal(s.T, "conflicts", s.Migrate().Conflicts, 0)
				commitLate()
				assert.Equal(s.T, "folder", s.Message("mail").Folder, map[string]string{swapsim.Inbox: "/Inbox", swapsim.Sent: "/Sent"}[next])
			})
		})
	}
}

func TestInterruptedMarksAreNotTakenForTheUsers(t *testing.T) {
	scale.FullOnly(t)
	withEachOutcome(t, func(s *scene.Scene, interrupt, commitLate func()) {
		id := s.Store.Add(swapsim.Contacts, s.Make.Contact())
		s.Migrate()
		s.Store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "First") })
		interrupt()
		s.Store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Second") })
		s.Migrate()
		commitLate()
		assert.Equal(s.T, "tags", s.Contact().Tags, []string{"Second"})
	})
}

func TestUndoRemovesWhatAnInterruptedPassHasMoved(t *testing.T) {
	withEachOutcome(t, func(s *scene.Scene, interrupt, _ func()) {
		id := s.AddMail(swapsim.Inbox, "mail")
		s.Migrate()
		s.Store.Move(id, swapsim.Sent)
		interrupt()
		_, err := undo.Run(s.T.Context(), s.Setup(), func(*undo.Result) bool { return true })
		assert.NoError(s.T, err)
		assert.Equal(s.T, "messages left", len(s.Anna.Snapshot().Messages), 0)
	})
}

func TestInterruptedMoveNeverEndsInTheTrash(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	id := s.AddMail(swapsim.Inbox, "mail")
	archive := s.Store.AddFolder(swapsim.Top, "Archive", "IPF.Note")
	s.Migrate()
	s.Store.Move(id, archive)
	interruptMoves(s, zimbrasim.LoseRequest())
	folder, _ := s.Anna.Snapshot().Folder("/Archive")
	assert.NoError(t, s.Anna.Trash(folder.ID))
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	assert.Equal(t, "folder", s.Message("mail").Folder, "/Archive")
}

func TestRetirementThatFailsHalfwayIsFinished(t *testing.T) {
	for _, stored := range scale.Cases(1, []bool{true, false}) {
		for member := range 2 {
			t.Run("", func(t *testing.T) {
				s := scene.New(t)
				id := s.Store.Add(swapsim.Calendar, scene.Titled(s.RingsTomorrow(), "event"))
				s.AddMail(swapsim.Inbox, "bystander")
				s.Migrate()
				s.Store.Delete(id)
				s.OnRequest(itemAction, func() zimbrasim.Failure { return zimbrasim.FailMember(member, stored) })
				scene.ExpectCounts(t, s.Migrate(), report.Counts{Retired: 1, AlreadyMigrated: 1})
				held := assert.One(t, s.CalendarItems("event"))
				assert.Equal(t, "folder and silence", []any{held.Folder, held.NextAlarm.IsZero()}, []any{"/Calendar/Deleted at source", true})
			})
		}
	}
}
