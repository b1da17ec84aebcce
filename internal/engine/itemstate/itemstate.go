// Package itemstate has the states through which an item moves on its way to
// Zimbra, and holds each item to the steps between them.
package itemstate

import (
	"cmp"
	"slices"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/triage"
)

// State is how far one item has come.
type State string

// The states.
const (
	Unsent  State = "Unsent"
	Sending State = "Sending" // its intent is on disk, and a lane awaits the answer
	InDoubt State = "InDoubt" // it may or may not be stored, now or later
	Stored  State = "Stored"
	Failed  State = "Failed" // until the next run
)

// Event moves an item from one state to another.
type Event string

// The events.
const (
	Intend Event = "Intend" // the intent is recorded, before anything is sent
	Ack    Event = "Ack"    // Zimbra answered with the id
	NotRun Event = "NotRun" // it is certain that nothing was stored
	Lose   Event = "Lose"   // the answer is lost or unclear, or the process died
	Find   Event = "Find"   // a listing shows the item, or that the batch has stored it
	Absent Event = "Absent" // the batch has ended or is fenced off, and a later listing lacks the item
	GiveUp Event = "GiveUp" // the batch began but did not end, and a listing after the settle time lacks the item
	Refuse Event = "Refuse" // the item cannot be stored
	Sweep  Event = "Sweep"  // an extra copy of ours is removed
	Revise Event = "Revise" // the source has a new version of it
)

// Step is one transition.
type Step struct {
	From  State
	Event Event
	To    State
}

// Steps is the whole protocol for one item; test/spin/delivery.pml has the same.
var Steps = []Step{
	{Unsent, Intend, Sending},
	{Unsent, Find, Stored},
	{Unsent, Refuse, Failed},
	{Sending, Ack, Stored},
	{Sending, NotRun, Unsent},
	{Sending, Lose, InDoubt},
	{InDoubt, Find, Stored},
	{InDoubt, Absent, Unsent},
	{InDoubt, GiveUp, Unsent},
	{Stored, Sweep, Stored},
	{Stored, Revise, Unsent},
}

// IllegalStep is the rule of a step that Steps does not have.
var IllegalStep = finding.Rule{Code: "illegal-step", Severity: finding.Failed,
	Summary: "A safeguard against doubled items has tripped, which is a bug in e4l2zimbra.",
	Remedy:  "Run the same command again, and report this message."}

// Tracker holds the items that are under way to Steps. The others need no memory:
// they are Stored if the checkpoint has their record, and Unsent if not.
type Tracker struct {
	stop  func(error)
	trace func(finding.Key, Step)

	mu       sync.Mutex
	underWay map[finding.Key]State
}

// NewTracker takes what stops the mailbox, and optionally what is told every step.
func NewTracker(stop func(error), trace func(finding.Key, Step)) *Tracker {
	return &Tracker{stop: stop, trace: trace, underWay: map[finding.Key]State{}}
}

// Step moves an item on. A step that the table lacks is a bug that could double
// an item, so it stops the mailbox; the next run recovers as from any crash.
func (t *Tracker) Step(key finding.Key, event Event) (legal bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	atRest := Unsent
	if event == Sweep || event == Revise {
		atRest = Stored
	}
	from := cmp.Or(t.underWay[key], atRest)
	i := slices.IndexFunc(Steps, func(step Step) bool { return step.From == from && step.Event == event })
	if i < 0 {
		t.stop(triage.Fatal(triage.MailboxStops, IllegalStep.With("item %s is %s and cannot %s", key, from, event)))
		return false
	}
	if to := Steps[i].To; to == Sending || to == InDoubt {
		t.underWay[key] = to
	} else {
		delete(t.underWay, key)
	}
	if t.trace != nil {
		t.trace(key, Steps[i])
	}
	return true
}

// Resume takes up an item whose intent an earlier run left on disk, and puts it in doubt.
func (t *Tracker) Resume(key finding.Key, lossRecorded bool) {
	if lossRecorded {
		t.set(key, InDoubt)
		return
	}
	t.set(key, Sending)
	t.Step(key, Lose)
}

func (t *Tracker) set(key finding.Key, state State) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.underWay[key] = state
}

// IsUnderWay reports whether the item is Sending or InDoubt.
func (t *Tracker) IsUnderWay(key finding.Key) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.underWay[key] != ""
}
