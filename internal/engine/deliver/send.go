package deliver

import (
	"context"
	"errors"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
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
	if loads = m.claimUIDs(ctx, m.withoutExisting(ctx, loads)); len(loads) == 0 {
		return
	}
	fence, err := m.takeFence(ctx)
	if err != nil {
		m.job.Stop(err)
		return
	}
	attempt := &checkpoint.Attempt{ID: m.target.uniqueName(), Fence: fence, Intents: map[finding.Key]*checkpoint.Intent{}}
	batch := m.newBatch(loads)
	loads, err = m.pack(ctx, batch, attempt, loads)
	if err == nil && (len(loads) == 0 || ctx.Err() != nil) {
		m.fences.put(fence)
		return
	}
	if err == nil {
		err = m.intend(attempt, loads)
	}
	if err != nil {
		m.job.Stop(err)
		return
	}

	answer, err := batch.Send(graced)
	batch.Truncate(0)
	switch {
	case err == nil:
		m.sendHalves(ctx, graced, m.settle(ctx, graced, attempt, loads, answer))
	case mayHaveRun(err):
		for _, load := range loads {
			load.fault = err
		}
		m.lose(ctx, attempt, loads)
	default:
		m.withdraw(ctx, graced, attempt, loads, err)
	}
}

// sendHalves keeps the cost of many faults down, since each ends its batch.
func (m *Mailbox) sendHalves(ctx, graced context.Context, loads []*cargo) {
	m.send(ctx, graced, loads[:len(loads)/2])
	m.send(ctx, graced, loads[len(loads)/2:])
}

// intend records the attempt, after which its batch may leave.
func (m *Mailbox) intend(attempt *checkpoint.Attempt, loads []*cargo) error {
	attempt.Floor = m.floor()
	attempt.Found = map[int]zimbraclient.ID{0: attempt.Floor}
	if err := m.records.Commit(m.records.Attempts.Put(attempt.ID, attempt)); err != nil {
		return err
	}
	for _, load := range loads {
		if load.intent.Supersedes != "" {
			m.states.Step(load.Key, itemstate.Revise)
		}
		if !m.states.Step(load.Key, itemstate.Intend) {
			return context.Canceled // the ledger has stopped the mailbox
		}
	}
	return nil
}

// mayHaveRun errs on the side of doubt, which costs only time.
func mayHaveRun(err error) bool {
	if _, answered := errors.AsType[*zimbraclient.Fault](err); answered {
		return triage.Sort(err).Class == triage.Unknown
	}
	return !errors.Is(err, zimbraclient.ErrUnreachable) && !errors.Is(err, zimbraclient.ErrNotRun)
}

func (m *Mailbox) stampOf(key finding.Key, item *checkpoint.Item) string {
	return stamp.Stamp{
		Key: key, Account: stamp.OfAccount(m.account.Address), Attempt: item.Attempt, Identity: item.Identity, Digest: item.Digest,
	}.String()
}

// settle records what an answer says of each item. It gives those that the batch
// did not reach, which are not to blame.
func (m *Mailbox) settle(ctx, graced context.Context, attempt *checkpoint.Attempt, loads []*cargo, answer zimbraclient.Answer) (unreached []*cargo) {
	at := slices.IndexFunc(answer.Results, func(result zimbraclient.Result) bool { return result.Err != nil })
	var fault error
	if at >= 0 {
		fault = answer.Results[at].Err
	}
	if fault != nil && at < loads[0].firstMember {
		if account.IsGone(fault) {
			fault = triage.Fatal(triage.MailboxStops, fenceClosed.With(""))
		}
		m.withdraw(ctx, graced, attempt, loads, fault)
		return nil
	}
	if last := slices.IndexFunc(loads, func(load *cargo) bool { return load.firstMember > at }); fault != nil && last >= 0 {
		loads, unreached = loads[:last], loads[last:]
	}
	for _, load := range unreached {
		delete(attempt.Intents, load.Key)
	}
	if err := m.recordAnswer(ctx, graced, attempt, loads, answer); err != nil {
		// The attempt is on disk, so the next run finds what was stored.
		m.job.Stop(err)
		return nil
	}
	for _, load := range unreached {
		m.states.Step(load.Key, itemstate.NotRun)
	}
	if len(attempt.Intents) == 0 {
		m.freeFence(attempt, fault)
	} else {
		m.lose(ctx, attempt, loads[len(loads)-1:])
	}
	return unreached
}

// recordAnswer leaves in the attempt only an item whose fault does not say whether it was stored.
func (m *Mailbox) recordAnswer(ctx, graced context.Context, attempt *checkpoint.Attempt, loads []*cargo, answer zimbraclient.Answer) error {
	arrived := map[finding.Key]*checkpoint.Intent{}
	for _, load := range loads {
		if load.absorb(answer) {
			arrived[load.Key] = &load.intent
		} else if mayHaveRun(load.fault) {
			continue
		}
		delete(attempt.Intents, load.Key)
	}
	if err := m.record(graced, arrived, m.updateOf(attempt), m.records.SetFloor(attempt.Floor)); err != nil {
		return err
	}
	for _, load := range loads {
		if attempt.Intents[load.Key] == nil {
			m.conclude(ctx, load, arrived[load.Key] != nil)
		}
	}
	return m.sweep(graced, arrived)
}

// freeFence lets the next batch use the fence of one that was answered, unless
// another server may still be at work on a member.
func (m *Mailbox) freeFence(attempt *checkpoint.Attempt, fault error) {
	if isLastWord(fault) {
		m.fences.put(attempt.Fence)
	}
}

func isLastWord(fault error) bool { return !zimbraclient.IsFault(fault, zimbraclient.CodeProxyError) }

// conclude reports an item whose fate the answer has decided.
func (m *Mailbox) conclude(ctx context.Context, load *cargo, stored bool) {
	if stored {
		m.states.Step(load.Key, itemstate.Ack)
	} else {
		m.states.Step(load.Key, itemstate.NotRun)
	}
	switch {
	case load.fault == nil:
		m.job.Report.Item(load.Line(load.outcome))
	case zimbraclient.IsFault(load.fault, zimbraclient.CodeModifyConflict) && !load.guard.ContentOnly:
		// It may have been only a reply or a dismissed reminder. The next try tells.
		m.later.strike(load.Ref, load.fault, load.outcome)
	case zimbraclient.IsFault(load.fault, zimbraclient.CodeModifyConflict):
		m.job.Report.Item(load.Line(report.Conflict, editedOnBothSides.With("")))
	default:
		m.mishap(ctx, load.Parcel, load.fault)
	}
}

// lose puts items in doubt. They are fetched again if they turn out to be missing.
func (m *Mailbox) lose(ctx context.Context, attempt *checkpoint.Attempt, loads []*cargo) {
	for _, load := range loads {
		m.states.Step(load.Key, itemstate.Lose)
		m.later.strike(load.Ref, load.fault, load.outcome)
	}
	end := mayRunOn
	if fault := loads[0].fault; triage.Is[*zimbraclient.Fault](fault) && isLastWord(fault) {
		end = stopped
	}
	attempt.Active = time.Now()
	m.doubt(ctx, attempt, end)
}

// withdraw takes back an attempt that certainly has not run. If Zimbra refused
// the request as a whole, halving it finds the item at fault.
func (m *Mailbox) withdraw(ctx, graced context.Context, attempt *checkpoint.Attempt, loads []*cargo, cause error) {
	if err := m.records.Commit(m.records.Attempts.Delete(attempt.ID)); err != nil {
		m.job.Stop(err)
		return
	}
	m.freeFence(attempt, cause)
	for _, load := range loads {
		m.states.Step(load.Key, itemstate.NotRun)
	}
	if len(loads) > 1 && triage.Sort(cause).Class == triage.ItemFails {
		m.sendHalves(ctx, graced, loads)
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
