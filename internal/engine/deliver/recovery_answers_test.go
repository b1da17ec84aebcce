package deliver_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestMarkerTellsWhetherAnUnansweredBatchRan(t *testing.T) {
	always := func(fault zimbrasim.Failure) func(int) zimbrasim.Failure {
		return func(int) zimbrasim.Failure { return fault }
	}
	for name, fault := range scale.Table(1, map[string]func(at int) zimbrasim.Failure{
		"cut": always(zimbrasim.LoseAnswer()), "504": always(zimbrasim.StatusAfterRunning(504)),
		"late":                 always(zimbrasim.CommitAfter(50 * time.Millisecond)),
		"failure that stored":  func(at int) zimbrasim.Failure { return zimbrasim.FailMember(at, true) },
		"failure that did not": func(at int) zimbrasim.Failure { return zimbrasim.FailMember(at, false) },
		"failure of a check":   func(at int) zimbrasim.Failure { return zimbrasim.FailMember(at-1, false) },
		"failure of a marker":  always(zimbrasim.FailMember(1, true)),
	}) {
		for _, request := range scale.Cases(1, []string{"AddMsgRequest", "CreateContactRequest", "SetAppointmentRequest"}) {
			t.Run(name+"/"+request, func(t *testing.T) {
				s := scene.New(t)
				items := s.AddOfEachKind()
				s.WaitForLateWrites()
				s.OnMember(request, 1, fault)
				scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: items})
				assert.Equal(t, "Zimbra", s.Contents("anna"), scene.CleanContents(t, s.Store))
			})
		}
	}
}

// holdBack lets a run give up on a write that has passed its fence, and send it
// again; the write commits when the result is called.
func holdBack(s *scene.Scene, request string) (commit func()) {
	release := make(chan struct{})
	s.OnMember(request, 1, func(at int) zimbrasim.Failure { return zimbrasim.StallBefore(at, release) })
	s.Migrate()
	return func() {
		close(release)
		s.Zimbra.AwaitLateCommits()
	}
}

func TestLateCopiesAreSweptAndUsersCopiesAreNot(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "twice")
	holdBack(s, "AddMsgRequest")()
	both := s.Messages("twice")
	assert.Equal(t, "copies before the sweep", len(both), 2)
	assert.NoError(t, s.Anna.Copy(both[0].ID, "/Inbox"))
	assert.NoError(t, s.Anna.Copy(both[1].ID, "/Inbox"))

	assert.Equal(t, "swept", testrig.Findings(s.Migrate(), "extra-copy-removed"), 1)
	s.Migrate()
	left := s.Messages("twice")
	assert.Equal(t, "copies after it", len(left), 3)
	if slices.ContainsFunc(left, func(m zimbrasim.Message) bool { return m.ID == both[1].ID }) {
		t.Error("the late copy is still there")
	}
}

func TestLateCopyStaysIfTheUserHasTouchedEither(t *testing.T) {
	for name, act := range scale.Table(1, map[string]func(s *scene.Scene, recorded, late int) error{
		"flagged the late one":     func(s *scene.Scene, _, late int) error { return s.Anna.Flag(late) },
		"moved the late one":       func(s *scene.Scene, _, late int) error { return s.Anna.Move(late, "/Sent") },
		"deleted the recorded one": func(s *scene.Scene, recorded, _ int) error { return s.Anna.Delete(recorded) },
		"trashed the recorded one": func(s *scene.Scene, recorded, _ int) error { return s.Anna.Trash(recorded) },
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.AddMail(swapsim.Inbox, "twice")
			holdBack(s, "AddMsgRequest")()
			both := s.Messages("twice")
			assert.NoError(t, act(s, both[0].ID, both[1].ID))
			before := s.Contents("anna")
			s.Migrate()
			assert.Equal(t, "Zimbra", s.Contents("anna"), before)
		})
	}
}

func TestLateAppointmentDoesNotLeaveAnOldVersion(t *testing.T) {
	s := scene.New(t)
	id := s.Store.Add(swapsim.Calendar, scene.Titled(s.Make.Appointment(), "old"))
	commit := holdBack(s, "SetAppointmentRequest")
	s.Store.Edit(id, func(item *bag.Bag) { scene.Titled(item, "new") })
	s.Migrate()
	commit()
	assert.One(t, s.CalendarItems("old"))
	s.Migrate()
	assert.Equal(t, "name", assert.One(t, s.Anna.Snapshot().CalendarItems).Name, "new")
}

func TestOtherWorkGoesOnWhileABatchIsInDoubt(t *testing.T) {
	s := scene.New(t)
	for range 120 {
		s.AddMail(swapsim.Inbox, "many")
	}
	s.WaitForLateWrites()
	release := make(chan struct{})
	var heldBack atomic.Int64
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		// Each mail comes after a check of the fence, and one member follows the last.
		if at := call.Index("AddMsgRequest", 1); at >= 0 && heldBack.CompareAndSwap(0, int64(len(call.Requests)-at)/2) {
			return zimbrasim.StallBefore(at, release)
		}
		return zimbrasim.Failure{}
	})
	go func() {
		for t.Context().Err() == nil && len(s.Anna.Snapshot().Messages)+int(heldBack.Load()) < 120 {
			time.Sleep(time.Millisecond)
		}
		close(release)
	}()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 120})
	assert.Equal(t, "messages", len(s.Messages("many")), 120)
}

func TestEditsMadeWhileInDoubtAreKept(t *testing.T) {
	s := scene.New(t)
	contact := s.Store.Add(swapsim.Contacts, s.Make.Contact())
	interruptInDoubt(s, "CreateContactRequest")
	assert.NoError(t, s.Anna.EditContact(s.Contact().ID, map[string]string{"jobTitle": "the user's"}))
	meeting := s.Store.Add(swapsim.Calendar, s.Make.Appointment())
	interruptInDoubt(s, "SetAppointmentRequest")
	assert.NoError(t, s.Anna.EditAppointment(assert.One(t, s.Anna.Snapshot().CalendarItems).ID, "the user's"))

	s.Store.Edit(contact, func(item *bag.Bag) { item.Set(scene.JobTitleTag, "the source's") })
	s.Store.Edit(meeting, func(item *bag.Bag) { scene.Titled(item, "the source's") })
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Conflicts: 2})
	assert.Equal(t, "title", s.Contact().Attrs["jobTitle"], "the user's")
	assert.One(t, s.CalendarItems("the user's"))
}
