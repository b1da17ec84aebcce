package recovery

import (
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/triage"
)

// BatchEnd is what is known of a batch whose outcome is not.
type BatchEnd int

// The ends of a batch.
const (
	MayRunOn  BatchEnd = iota
	Stopped            // it adds nothing more
	storedAll          // it ran to its end, so no member failed
)

// unfencedWait is for the batches of releases that had no fence. A member can
// wait 60 seconds for the mailbox's lock.
const unfencedWait = 65 * time.Second

// pollsPerPause has a marker read more often than a failed call is tried, since Zimbra is up.
const pollsPerPause = 4

const runningBatch = "A batch whose answer was lost may still be running in Zimbra."

// Resolve records what an attempt in doubt has stored, and frees its other items
// for sending again. Several attempts can be resolved at once, beside other work.
func (m *Mailbox) Resolve(ctx context.Context, attempt *checkpoint.Attempt, end BatchEnd) error {
	m.watch(attempt)
	if err := m.records.Commit(m.records.SetAttempt(attempt)); err != nil {
		return err
	}
	if len(attempt.Intents) > 0 {
		if err := m.findStored(ctx, attempt, end); err != nil {
			return err
		}
	}
	if !attempt.Abandoned {
		m.unwatch(attempt)
	}
	if attempt.Fence == 0 {
		return nil
	}
	if _, err := m.closeFence(ctx, attempt); err != nil {
		return err
	}
	return clearSections(ctx, m.Zimbra, markerSection(attempt))
}

// findStored waits for the batch's end first: only a listing that starts after
// that shows that an item is missing.
func (m *Mailbox) findStored(ctx context.Context, attempt *checkpoint.Attempt, end BatchEnd) (err error) {
	if end == MayRunOn {
		if end, err = m.stopBatch(ctx, attempt); err != nil {
			return err
		}
	}
	reached, err := m.readProgress(ctx, attempt, end)
	if err != nil {
		return err
	}
	if err := m.newScan(attempt).run(ctx); err != nil {
		return err
	}
	if err := m.newScan(attempt).findUnstamped(ctx, attempt, reached); err != nil {
		return err
	}
	return m.releaseMissing(attempt, end)
}

// stopBatch cancels a batch that has not begun. One that has gets the settle time
// to finish, and as long again for the write that it may be in when its fence closes.
func (m *Mailbox) stopBatch(ctx context.Context, attempt *checkpoint.Attempt) (BatchEnd, error) {
	if attempt.Fence == 0 {
		return m.awaitEnd(ctx, attempt, timeLeft(attempt, max(unfencedWait, m.SettleTime)))
	}
	marker, err := m.Zimbra.Metadata(ctx, markerSection(attempt))
	if err != nil || marker[endedKey] == attempt.ID {
		return storedAll, err
	}
	if marker[begunKey] == attempt.ID {
		if end, err := m.awaitEnd(ctx, attempt, timeLeft(attempt, m.SettleTime)); end != MayRunOn || err != nil {
			return end, err
		}
	}
	// The batch sets its marker and then checks its fence; this is the reverse.
	metadata, err := m.closeFence(ctx, attempt)
	marker = metadata[markerSection(attempt)]
	switch {
	case err != nil:
		return MayRunOn, err
	case attempt.Unmarked:
		// Only its one item tells that such a batch has ended.
		err := m.newScan(attempt).run(ctx)
		if err != nil || len(attempt.Intents) == 0 {
			return Stopped, err
		}
	case marker[begunKey] != attempt.ID && marker[endedKey] != attempt.ID:
		return Stopped, nil
	}
	return m.awaitEnd(ctx, attempt, m.SettleTime)
}

// timeLeft is how long it takes until a doubt is that old. A clock that was set
// back does not prolong it.
func timeLeft(attempt *checkpoint.Attempt, age time.Duration) time.Duration {
	return min(age, age-time.Since(attempt.Active))
}

// awaitEnd polls the batch's marker.
func (m *Mailbox) awaitEnd(ctx context.Context, attempt *checkpoint.Attempt, limit time.Duration) (BatchEnd, error) {
	defer m.Zimbra.Patience.Waiting(runningBatch)()
	deadline := time.Now().Add(limit)
	pauses := m.Zimbra.Patience.Pauses()
	for {
		left := time.Until(deadline)
		if end, err := m.readEnd(ctx, attempt); end != MayRunOn || err != nil || left <= 0 {
			return end, err
		}
		if err := triage.Sleep(ctx, min(pauses.NextBackOff()/pollsPerPause, left)); err != nil {
			return MayRunOn, err
		}
	}
}

func (m *Mailbox) readEnd(ctx context.Context, attempt *checkpoint.Attempt) (BatchEnd, error) {
	marker, err := m.Zimbra.Metadata(ctx, markerSection(attempt))
	switch {
	case marker[endedKey] != attempt.ID || attempt.Forwarded:
		return MayRunOn, err
	case attempt.Fence == 0:
		return Stopped, nil // such a batch went on after a fault
	default:
		return storedAll, nil
	}
}

// releaseMissing frees an attempt's missing items for sending again. An attempt that
// may run on stays recorded, so that a sweep can remove what it still adds.
func (m *Mailbox) releaseMissing(attempt *checkpoint.Attempt, end BatchEnd) error {
	event := itemstate.Absent
	change := m.records.Attempts.Delete(attempt.ID)
	if end == MayRunOn && len(attempt.Intents) > 0 {
		attempt.Abandoned = true
		event = itemstate.GiveUp
		change = m.records.SetAttempt(attempt)
	}
	if err := m.records.Commit(change); err != nil {
		return err
	}
	for key := range attempt.Intents {
		// An older attempt's copy may have turned up meanwhile.
		if m.States.IsUnderWay(key) {
			m.States.Step(key, event)
		}
	}
	return nil
}
