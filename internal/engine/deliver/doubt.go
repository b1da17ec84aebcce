package deliver

import (
	"context"
	"maps"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/triage"
)

// batchEnd is what is known of a batch whose outcome is not.
type batchEnd int

const (
	mayRunOn  batchEnd = iota
	stopped            // it adds nothing more
	storedAll          // it ran to its end, so no member failed
)

// unfencedWait is for the batches of releases that had no fence. A member can
// wait 60 seconds for the mailbox's lock.
const unfencedWait = 65 * time.Second

// doubt finds out, beside the other work, what became of an attempt's items.
func (m *Mailbox) doubt(ctx context.Context, attempt *checkpoint.Attempt, end batchEnd) {
	m.attempts.keep(attempt)
	m.later.doubts.Add(1)
	held := slices.Collect(maps.Keys(attempt.Intents))
	m.later.hold(held, 1)
	m.busy.Go(func() {
		if err := m.resolve(ctx, attempt, end); err != nil {
			m.job.Stop(err)
		}
		m.later.hold(held, -1)
		m.later.doubts.Add(-1)
		wake(m.lanes.moved)
	})
}

func (m *Mailbox) resolve(ctx context.Context, attempt *checkpoint.Attempt, end batchEnd) error {
	if err := m.records.Commit(m.updateOf(attempt)); err != nil {
		return err
	}
	if len(attempt.Intents) > 0 {
		if err := m.findStored(ctx, attempt, end); err != nil {
			return err
		}
	}
	if !attempt.Abandoned {
		m.attempts.end(attempt)
	}
	if attempt.Fence == 0 {
		return nil
	}
	if _, err := m.closeFence(ctx, attempt); err != nil {
		return err
	}
	return clearSections(ctx, m.zimbra, []string{markerSection(attempt)})
}

// findStored records what the batch has stored, and frees the rest. The order
// matters: only a listing that starts after the batch's end shows that an item
// is missing.
func (m *Mailbox) findStored(ctx context.Context, attempt *checkpoint.Attempt, end batchEnd) (err error) {
	switch {
	case end != mayRunOn:
	case attempt.Fence == 0:
		end, err = m.awaitMarker(ctx, attempt, timeLeft(attempt, max(unfencedWait, m.target.config.Target.SettleTime)))
	default:
		end, err = m.stopBatch(ctx, attempt)
	}
	if err != nil {
		return err
	}
	reached, err := m.readProgress(ctx, attempt, end)
	if err != nil {
		return err
	}
	if err := m.lookFor(ctx, attempt); err != nil {
		return err
	}
	if err := m.findUnstamped(ctx, attempt, reached); err != nil {
		return err
	}
	return m.release(attempt, end)
}

func (m *Mailbox) lookFor(ctx context.Context, attempt *checkpoint.Attempt) error {
	return m.look(ctx, map[string]*checkpoint.Attempt{attempt.ID: attempt}, false)
}

// stopBatch cancels a batch that has not begun. One that has gets the settle time
// to finish, and as long again for the write that it may be in when its fence closes.
func (m *Mailbox) stopBatch(ctx context.Context, attempt *checkpoint.Attempt) (batchEnd, error) {
	settleTime := m.target.config.Target.SettleTime
	marker, err := m.zimbra.Metadata(ctx, markerSection(attempt))
	if err != nil || marker[endedKey] == attempt.ID {
		return storedAll, err
	}
	if marker[begunKey] == attempt.ID {
		if end, err := m.awaitMarker(ctx, attempt, timeLeft(attempt, settleTime)); end != mayRunOn || err != nil {
			return end, err
		}
	}
	// The batch sets its marker and then checks its fence; this is the reverse.
	root, err := m.closeFence(ctx, attempt)
	marker = root[markerSection(attempt)]
	switch {
	case err != nil:
		return mayRunOn, err
	case attempt.Unmarked:
		// Only its one item tells that such a batch has ended.
		if err := m.lookFor(ctx, attempt); err != nil || len(attempt.Intents) == 0 {
			return stopped, err
		}
	case marker[begunKey] != attempt.ID && marker[endedKey] != attempt.ID:
		return stopped, nil
	}
	return m.awaitMarker(ctx, attempt, settleTime)
}

// timeLeft is how long it takes until a doubt is that old. A clock that was set
// back does not prolong it.
func timeLeft(attempt *checkpoint.Attempt, age time.Duration) time.Duration {
	return min(age, age-time.Since(attempt.Active))
}

const runningBatch = "A batch whose answer was lost may still be running in Zimbra."

// awaitMarker polls for the batch's end.
func (m *Mailbox) awaitMarker(ctx context.Context, attempt *checkpoint.Attempt, limit time.Duration) (batchEnd, error) {
	defer m.zimbra.Patience.Waiting(runningBatch)()
	deadline := time.Now().Add(limit)
	pauses := m.zimbra.Patience.Pauses()
	for {
		left := time.Until(deadline)
		if end, err := m.readMarker(ctx, attempt); end != mayRunOn || err != nil || left <= 0 {
			return end, err
		}
		if err := triage.Sleep(ctx, min(pauses.NextBackOff()/4, left)); err != nil {
			return mayRunOn, err
		}
	}
}

func (m *Mailbox) readMarker(ctx context.Context, attempt *checkpoint.Attempt) (batchEnd, error) {
	marker, err := m.zimbra.Metadata(ctx, markerSection(attempt))
	switch {
	case marker[endedKey] != attempt.ID || attempt.Forwarded:
		return mayRunOn, err
	case attempt.Fence == 0:
		return stopped, nil // such a batch went on after a fault
	default:
		return storedAll, nil
	}
}

// release frees an attempt's missing items for sending again. One that may run
// on stays recorded, so that a sweep can remove what it still adds.
func (m *Mailbox) release(attempt *checkpoint.Attempt, end batchEnd) error {
	why, change := itemstate.Absent, m.records.Attempts.Delete(attempt.ID)
	if end == mayRunOn && len(attempt.Intents) > 0 {
		attempt.Abandoned = true
		why, change = itemstate.GiveUp, m.records.Attempts.Put(attempt.ID, attempt)
	}
	if err := m.records.Commit(change); err != nil {
		return err
	}
	for key := range attempt.Intents {
		// An older attempt's copy may have turned up meanwhile.
		if m.states.IsUnderWay(key) {
			m.states.Step(key, why)
		}
	}
	return nil
}
