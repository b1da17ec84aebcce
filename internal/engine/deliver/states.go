package deliver

import (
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

// ledger holds the items that are under way to Steps. The others need no memory:
// they are Stored if the checkpoint has their record, and Unsent if not.
type ledger struct {
	trace func(finding.Key, Step)
	stop  func(error)

	mu       sync.Mutex
	underWay map[finding.Key]State
}

// step moves an item on. A step that the table lacks is a bug that could double
// an item, so it stops the mailbox; the next run recovers as from any crash.
func (l *ledger) step(key finding.Key, event Event) (legal bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	from, underWay := l.underWay[key]
	if !underWay {
		if from = Unsent; event == Sweep || event == Revise {
			from = Stored
		}
	}
	for _, step := range Steps {
		if step.From != from || step.Event != event {
			continue
		}
		if delete(l.underWay, key); step.To == Sending || step.To == InDoubt {
			l.underWay[key] = step.To
		}
		if l.trace != nil {
			l.trace(key, step)
		}
		return true
	}
	l.stop(triage.Fatal(triage.MailboxStops, IllegalStep.With("item %s is %s and cannot %s", key, from, event)))
	return false
}

// resume takes up an item whose intent an earlier run left on disk.
func (l *ledger) resume(key finding.Key, lossRecorded bool) {
	l.mu.Lock()
	if l.underWay[key] = Sending; lossRecorded {
		l.underWay[key] = InDoubt
	}
	l.mu.Unlock()
	if !lossRecorded {
		l.step(key, Lose)
	}
}

func (l *ledger) isUnderWay(key finding.Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.underWay[key] != ""
}
