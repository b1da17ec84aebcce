package deliver

import (
	"context"
	"errors"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/zimbraclient"
)

// send makes one attempt: record the intent, send the batch, record the ids.
// The part from the intent on runs under graced, which outlives ctx a little.
func (m *Mailbox) send(ctx, graced context.Context, loads []*cargo) {
	if len(loads) == 0 {
		return
	}
	if ctx.Err() != nil || m.later.paused.Load() {
		for _, load := range loads {
			m.later.add(load.Ref)
		}
		return
	}
	attempt := &checkpoint.Attempt{ID: m.target.nextAttempt(), Intents: map[finding.Key]*checkpoint.Intent{}}
	m.attempts.begin(attempt)
	batch, loads := m.pack(ctx, attempt, loads)
	if len(loads) == 0 || ctx.Err() != nil {
		m.attempts.end(attempt)
		return
	}
	attempt.Floor = m.floor()
	if err := errors.Join(batch.Add(ctx, marker(attempt)), m.records.Commit(m.records.Attempts.Put(attempt.ID, attempt))); err != nil {
		m.job.Stop(err)
		return
	}
	for _, load := range loads {
		if load.intent.Supersedes != "" {
			m.ledger.step(load.Key, Revise)
		}
		if !m.ledger.step(load.Key, Intend) {
			return
		}
	}

	answer, err := batch.Send(graced)
	batch.Truncate(0)
	switch {
	case err == nil:
		m.settle(ctx, graced, attempt, loads, answer)
	case mayHaveRun(err):
		for _, load := range loads {
			load.fault = err
		}
		attempt.Forwarded = zimbraclient.IsFault(err, zimbraclient.CodeProxyError)
		m.lose(ctx, attempt, loads)
	default:
		m.withdraw(ctx, graced, attempt, loads, err)
	}
}

// mayHaveRun errs on the side of doubt, which costs only time.
func mayHaveRun(err error) bool {
	if _, answered := errors.AsType[*zimbraclient.Fault](err); answered {
		return triage.Sort(err).Class == triage.Unknown
	}
	return !errors.Is(err, zimbraclient.ErrUnreachable) && !errors.Is(err, zimbraclient.ErrNotRun)
}

// pack encodes the cargo, and gives the part of it that is in the batch.
// Uploads happen here, before the intent, since an upload alone stores nothing.
func (m *Mailbox) pack(ctx context.Context, attempt *checkpoint.Attempt, loads []*cargo) (*zimbraclient.Batch, []*cargo) {
	batch := m.zimbra.NewBatch()
	if guard := loads[0].guard; guard.Token > 0 {
		batch = m.zimbra.NewGuardedBatch(guard)
	}
	var size int64
	for _, load := range loads {
		size += load.size
	}
	batch.Expect(size)
	var packed []*cargo
	for _, load := range m.claimUIDs(ctx, loads) {
		load.intent.Attempt, load.firstMember = attempt.ID, batch.Len()
		if err := m.packOne(ctx, batch, load); err != nil {
			batch.Truncate(load.firstMember)
			m.mishap(ctx, load.Parcel, err)
			continue
		}
		attempt.Intents[load.Key] = &load.intent
		packed = append(packed, load)
	}
	return batch, packed
}

func (m *Mailbox) packOne(ctx context.Context, batch *zimbraclient.Batch, load *cargo) (err error) {
	defer triage.Contain(&err)
	if load.members, err = m.membersOf(ctx, load); err != nil {
		return err
	}
	for _, member := range load.members {
		if err := batch.Add(ctx, member.request); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mailbox) stampOf(key finding.Key, item *checkpoint.Item) string {
	return stamp.Stamp{
		Key: key, Account: stamp.OfAccount(m.account.Address), Attempt: item.Attempt, Identity: item.Identity, Digest: item.Digest,
	}.String()
}

// settle records what an answer says of each item.
func (m *Mailbox) settle(ctx, graced context.Context, attempt *checkpoint.Attempt, loads []*cargo, answer zimbraclient.Answer) {
	arrived := map[finding.Key]*checkpoint.Intent{}
	var unsure []*cargo
	for _, load := range loads {
		switch {
		case load.absorb(answer):
			arrived[load.Key] = &load.intent
			delete(attempt.Intents, load.Key)
		case mayHaveRun(load.fault):
			unsure = append(unsure, load)
			attempt.Forwarded = attempt.Forwarded || zimbraclient.IsFault(load.fault, zimbraclient.CodeProxyError)
		default:
			delete(attempt.Intents, load.Key)
		}
	}
	if err := m.record(graced, arrived, m.updateOf(attempt), m.records.SetFloor(attempt.Floor)); err != nil {
		// The attempt is on disk, so the next run finds what was stored.
		m.job.Stop(err)
		return
	}
	for _, load := range loads {
		if attempt.Intents[load.Key] == nil {
			m.conclude(ctx, load, arrived[load.Key] != nil)
		}
	}
	if err := m.sweep(graced, arrived); err != nil {
		m.job.Stop(err)
	}
	if len(unsure) == 0 {
		m.attempts.end(attempt)
		return
	}
	m.lose(ctx, attempt, unsure)
}

// conclude reports an item whose fate the answer has decided.
func (m *Mailbox) conclude(ctx context.Context, load *cargo, stored bool) {
	if stored {
		m.ledger.step(load.Key, Ack)
	} else {
		m.ledger.step(load.Key, NotRun)
	}
	switch {
	case load.fault == nil:
		m.job.Record(load.Line(load.outcome))
	case zimbraclient.IsFault(load.fault, zimbraclient.CodeModifyConflict) && !load.guard.ContentOnly:
		// It may have been only a reply or a dismissed reminder. The next try tells.
		m.later.strike(load.Ref, load.fault, load.outcome)
	case zimbraclient.IsFault(load.fault, zimbraclient.CodeModifyConflict):
		m.job.Record(load.Line(report.Conflict, editedOnBothSides.With("")))
	default:
		m.mishap(ctx, load.Parcel, load.fault)
	}
}

// lose puts items in doubt. They are fetched again if they turn out to be missing.
func (m *Mailbox) lose(ctx context.Context, attempt *checkpoint.Attempt, loads []*cargo) {
	for _, load := range loads {
		m.ledger.step(load.Key, Lose)
		m.later.strike(load.Ref, load.fault, load.outcome)
	}
	// A fault is the server's last word, unless it had passed the request on.
	_, answered := errors.AsType[*zimbraclient.Fault](loads[0].fault)
	attempt.Active = time.Now()
	m.doubt(ctx, attempt, answered && !attempt.Forwarded)
}

// withdraw takes back an attempt that certainly has not run. If Zimbra refused
// the request as a whole, halving it finds the item at fault.
func (m *Mailbox) withdraw(ctx, graced context.Context, attempt *checkpoint.Attempt, loads []*cargo, cause error) {
	if err := m.records.Commit(m.records.Attempts.Delete(attempt.ID)); err != nil {
		m.job.Stop(err)
		return
	}
	m.attempts.end(attempt)
	for _, load := range loads {
		m.ledger.step(load.Key, NotRun)
	}
	if half := len(loads) / 2; half > 0 && triage.Sort(cause).Class == triage.ItemFails {
		m.send(ctx, graced, loads[:half])
		m.send(ctx, graced, loads[half:])
		return
	}
	for _, load := range loads {
		m.mishap(ctx, load.Parcel, cause)
	}
}

// updateOf is the change that keeps an attempt while it has items left.
func (m *Mailbox) updateOf(attempt *checkpoint.Attempt) checkpoint.Change {
	if isSpent(attempt) {
		return m.records.Attempts.Delete(attempt.ID)
	}
	return m.records.Attempts.Put(attempt.ID, attempt)
}
