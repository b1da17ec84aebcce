package deliver

import (
	"context"
	"maps"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/triage"
)

// doubt finds out, beside the other work, what became of an attempt's items.
// ended says that the batch is known to have run to its end.
func (m *Mailbox) doubt(ctx context.Context, attempt *checkpoint.Attempt, ended bool) {
	m.later.doubts.Add(1)
	held := slices.Collect(maps.Keys(attempt.Intents))
	m.later.hold(held, 1)
	m.busy.Go(func() {
		if err := m.resolve(ctx, attempt, ended); err != nil {
			m.job.Stop(err)
		}
		m.later.hold(held, -1)
		m.later.doubts.Add(-1)
		wake(m.lanes.moved)
	})
}

func (m *Mailbox) resolve(ctx context.Context, attempt *checkpoint.Attempt, ended bool) (err error) {
	if err := m.records.Commit(m.updateOf(attempt)); err != nil {
		return err
	}
	for len(attempt.Intents) > 0 {
		// The order matters: only a listing that starts after the batch's end, or
		// after the settle time, shows that an item is missing.
		if !ended {
			if ended, err = m.awaitEnd(ctx, attempt); err != nil {
				return err
			}
		}
		before := len(attempt.Intents)
		if err := m.look(ctx, map[string]*checkpoint.Attempt{attempt.ID: attempt}, false); err != nil {
			return err
		}
		if ended {
			return m.release(attempt, Absent)
		}
		if len(attempt.Intents) == before {
			return m.release(attempt, GiveUp)
		}
	}
	m.attempts.end(attempt)
	return nil
}

// awaitEnd polls for the attempt's marker until the settle time is over.
func (m *Mailbox) awaitEnd(ctx context.Context, attempt *checkpoint.Attempt) (ended bool, err error) {
	defer m.zimbra.Patience.Waiting("A batch whose answer was lost may still be running in Zimbra.")()
	pauses := m.zimbra.Patience.Pauses()
	for {
		left := time.Until(attempt.Active.Add(m.target.config.Target.SettleTime))
		if ended, err = m.hasEnded(ctx, attempt); ended || err != nil || left <= 0 {
			return ended, err
		}
		// A clock that was set back must not prolong the wait.
		if left > m.target.config.Target.SettleTime {
			attempt.Active = time.Now()
		}
		if err := triage.Sleep(ctx, min(pauses.NextBackOff()/4, left)); err != nil {
			return false, err
		}
	}
}

func (m *Mailbox) hasEnded(ctx context.Context, attempt *checkpoint.Attempt) (bool, error) {
	if attempt.Forwarded {
		return false, nil
	}
	values, err := m.zimbra.Metadata(ctx, markerSection(attempt.Slot))
	return values[markerKey] == attempt.ID, err
}

// release frees an attempt's missing items for sending again. One that was only
// given up on stays recorded, so that a sweep can remove what it still adds.
func (m *Mailbox) release(attempt *checkpoint.Attempt, why Event) error {
	change := m.records.Attempts.Delete(attempt.ID)
	if attempt.Abandoned = why == GiveUp; attempt.Abandoned {
		change = m.records.Attempts.Put(attempt.ID, attempt)
	}
	if err := m.records.Commit(change); err != nil {
		return err
	}
	if !attempt.Abandoned {
		m.attempts.end(attempt)
	}
	for key := range attempt.Intents {
		// An older attempt's copy may have turned up meanwhile.
		if m.ledger.isUnderWay(key) {
			m.ledger.step(key, why)
		}
	}
	return nil
}
