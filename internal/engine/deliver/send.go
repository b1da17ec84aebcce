package deliver

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// sender stores one mailbox's new items and updates.
type sender struct {
	run      *run
	job      *sink.Job
	zimbra   *account.Account
	records  *checkpoint.Mailbox
	states   *itemstate.Tracker
	recovery *recovery.Mailbox
	pass     *laterPass

	folders   *folderSet
	tags      *tagSet
	postponed *postponed
	failures  failures

	uids     *uidSet
	existing *existingMail
	lanes    lanes
	// idleFences holds those that no batch uses. A run needs one for each lane.
	idleFences chan zimbraclient.ID
	// paused is set while Zimbra is away.
	paused atomic.Bool
	doubts atomic.Int32
	// busy counts the writes that are queued or on their way, and the doubts.
	busy sync.WaitGroup
}

// send makes one attempt: record the intent, send the batch, record the ids.
// The part from the intent on runs under sendCtx, which outlives ctx a little.
func (s *sender) send(ctx, sendCtx context.Context, writes []*pendingWrite) {
	if ctx.Err() != nil || s.paused.Load() {
		for _, write := range writes {
			s.postponed.add(write.Ref)
		}
		return
	}
	writes = s.withoutPresent(ctx, writes, func(write *pendingWrite) (presence, error) { return s.findExisting(ctx, write) })
	refresh := sync.OnceValue(func() error { return s.uids.refresh(ctx) })
	writes = s.withoutPresent(ctx, writes, func(write *pendingWrite) (presence, error) { return s.assignUIDs(ctx, write, refresh) })
	if len(writes) == 0 {
		return
	}
	fence, err := s.takeFence(ctx)
	if err != nil {
		s.job.Stop(err)
		return
	}
	attempt := &checkpoint.Attempt{ID: s.run.uniqueName(), Fence: fence, Intents: map[finding.Key]*checkpoint.Intent{}}
	batch := s.newBatch(writes)
	writes, err = s.fillBatch(ctx, batch, attempt, writes)
	if err == nil && (len(writes) == 0 || ctx.Err() != nil) {
		s.freeFence(attempt, nil)
		return
	}
	if err == nil {
		err = s.recordIntents(attempt, writes)
	}
	if err != nil {
		s.job.Stop(err)
		return
	}

	answer, err := batch.Send(sendCtx)
	batch.Truncate(0)
	switch {
	case err == nil:
		unreached := s.handleAnswer(ctx, sendCtx, attempt, writes, answer)
		s.sendHalves(ctx, sendCtx, unreached)
	case mayHaveRun(err):
		s.putInDoubt(ctx, attempt, writes, err)
	default:
		s.withdraw(ctx, sendCtx, attempt, writes, err)
	}
}

// sendHalves keeps the cost of many faults down, since each ends its batch.
func (s *sender) sendHalves(ctx, sendCtx context.Context, writes []*pendingWrite) {
	s.send(ctx, sendCtx, writes[:len(writes)/2])
	s.send(ctx, sendCtx, writes[len(writes)/2:])
}

func (s *sender) takeFence(ctx context.Context) (zimbraclient.ID, error) {
	select {
	case fence := <-s.idleFences:
		return fence, nil
	default:
		return s.recovery.NewFence(ctx, s.run.uniqueName)
	}
}

// freeFence lets the next batch use the fence of one that is over.
func (s *sender) freeFence(attempt *checkpoint.Attempt, fault error) {
	if !isForwarded(fault) {
		s.idleFences <- attempt.Fence
	}
}

// isForwarded reports whether another server may still be at work on the member that has failed.
func isForwarded(fault error) bool { return zimbraclient.IsFault(fault, zimbraclient.CodeProxyError) }

// recordIntents puts the attempt on disk, after which its batch may leave.
func (s *sender) recordIntents(attempt *checkpoint.Attempt, writes []*pendingWrite) error {
	attempt.Floor = s.recovery.Floor()
	attempt.StartFound()
	if err := s.records.Commit(s.records.SetAttempt(attempt)); err != nil {
		return err
	}
	for _, write := range writes {
		if write.intent.Supersedes != "" {
			s.states.Step(write.Key, itemstate.Revise)
		}
		legal := s.states.Step(write.Key, itemstate.Intend)
		if !legal {
			return context.Canceled // the tracker has stopped the mailbox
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

// handleAnswer records what an answer says of each item. It gives those that the batch
// did not reach, which are not to blame.
func (s *sender) handleAnswer(ctx, sendCtx context.Context, attempt *checkpoint.Attempt, writes []*pendingWrite, answer zimbraclient.Answer) (unreached []*pendingWrite) {
	at := slices.IndexFunc(answer.Results, func(result zimbraclient.Result) bool { return result.Err != nil })
	var fault error
	if at >= 0 {
		fault = answer.Results[at].Err
	}
	if fault != nil && at < writes[0].firstMember {
		if account.IsGone(fault) {
			fault = triage.Fatal(triage.MailboxStops, fenceClosed.With(""))
		}
		s.withdraw(ctx, sendCtx, attempt, writes, fault)
		return nil
	}
	if next := slices.IndexFunc(writes, func(write *pendingWrite) bool { return write.firstMember > at }); fault != nil && next >= 0 {
		writes, unreached = writes[:next], writes[next:]
	}
	for _, write := range unreached {
		delete(attempt.Intents, write.Key)
	}
	if err := s.recordAnswer(ctx, sendCtx, attempt, writes, answer); err != nil {
		// The attempt is on disk, so the next run finds what was stored.
		s.job.Stop(err)
		return nil
	}
	for _, write := range unreached {
		s.states.Step(write.Key, itemstate.NotRun)
	}
	if len(attempt.Intents) == 0 {
		s.freeFence(attempt, fault)
	} else {
		last := writes[len(writes)-1]
		s.putInDoubt(ctx, attempt, []*pendingWrite{last}, last.fault)
	}
	return unreached
}

// recordAnswer leaves in the attempt only an item whose fault does not say whether it was stored.
func (s *sender) recordAnswer(ctx, sendCtx context.Context, attempt *checkpoint.Attempt, writes []*pendingWrite, answer zimbraclient.Answer) error {
	arrived := recovery.Arrivals{}
	for _, write := range writes {
		stored := write.readAnswer(answer)
		if stored {
			arrived[write.Key] = &write.intent
		} else if mayHaveRun(write.fault) {
			continue
		}
		delete(attempt.Intents, write.Key)
	}
	if err := s.recovery.Record(sendCtx, arrived, s.records.SetAttempt(attempt), s.records.SetFloor(attempt.Floor)); err != nil {
		return err
	}
	for _, write := range writes {
		if attempt.Intents[write.Key] == nil {
			s.reportAnswer(ctx, write, arrived[write.Key] != nil)
		}
	}
	return s.recovery.Sweep(sendCtx, arrived)
}

// reportAnswer reports an item whose outcome the answer has decided.
func (s *sender) reportAnswer(ctx context.Context, write *pendingWrite, stored bool) {
	if stored {
		s.states.Step(write.Key, itemstate.Ack)
	} else {
		s.states.Step(write.Key, itemstate.NotRun)
	}
	switch {
	case write.fault == nil:
		s.job.Report.Item(write.ReportItem(write.outcome))
	case zimbraclient.IsFault(write.fault, zimbraclient.CodeModifyConflict) && !write.guard.ContentOnly:
		// It may have been only a reply or a dismissed reminder. The next try tells.
		s.postponed.retry(write.Ref, write.fault, write.outcome)
	case zimbraclient.IsFault(write.fault, zimbraclient.CodeModifyConflict):
		s.job.Report.Item(write.ReportItem(report.Conflict, editedOnBothSides.With("")))
	default:
		s.failures.handleError(ctx, write.MappedItem, write.fault)
	}
}

// withdraw takes back an attempt that certainly has not run. If Zimbra refused
// the request as a whole, halving it finds the item at fault.
func (s *sender) withdraw(ctx, sendCtx context.Context, attempt *checkpoint.Attempt, writes []*pendingWrite, cause error) {
	if err := s.records.Commit(s.records.Attempts.Delete(attempt.ID)); err != nil {
		s.job.Stop(err)
		return
	}
	s.freeFence(attempt, cause)
	for _, write := range writes {
		s.states.Step(write.Key, itemstate.NotRun)
	}
	if len(writes) > 1 && triage.Sort(cause).Class == triage.ItemFails {
		s.sendHalves(ctx, sendCtx, writes)
		return
	}
	for _, write := range writes {
		s.failures.handleError(ctx, write.MappedItem, cause)
	}
}

// putInDoubt has the items fetched again if they turn out to be missing.
func (s *sender) putInDoubt(ctx context.Context, attempt *checkpoint.Attempt, writes []*pendingWrite, cause error) {
	for _, write := range writes {
		s.states.Step(write.Key, itemstate.Lose)
		s.postponed.retry(write.Ref, cause, write.outcome)
	}
	end := recovery.MayRunOn
	if triage.Is[*zimbraclient.Fault](cause) && !isForwarded(cause) {
		end = recovery.Stopped
	}
	attempt.Active = time.Now()
	s.startResolving(ctx, attempt, end)
}

// startResolving holds the attempt's items back while recovery finds out what became of them.
func (s *sender) startResolving(ctx context.Context, attempt *checkpoint.Attempt, end recovery.BatchEnd) {
	keys := slices.Collect(maps.Keys(attempt.Intents))
	s.doubts.Add(1)
	s.postponed.countDoubt(keys, 1)
	s.busy.Go(func() {
		if err := s.recovery.Resolve(ctx, attempt, end); err != nil {
			s.job.Stop(err)
		}
		s.postponed.countDoubt(keys, -1)
		s.doubts.Add(-1)
		wake(s.lanes.roomFreed)
	})
}

// presence says whether Zimbra has an item that has no record.
type presence int

const (
	absent presence = iota
	present
	undecided // the item has been postponed
)

// withoutPresent records and reports the items that find shows to be in Zimbra,
// and gives those that have to be sent.
func (s *sender) withoutPresent(ctx context.Context, writes []*pendingWrite, find func(*pendingWrite) (presence, error)) (unsent []*pendingWrite) {
	var found []*pendingWrite
	arrived := recovery.Arrivals{}
	for _, write := range writes {
		is, err := find(write)
		switch {
		case err != nil:
			s.failures.handleError(ctx, write.MappedItem, err)
		case is == absent:
			unsent = append(unsent, write)
		case is == present:
			found = append(found, write)
			arrived[write.Key] = &write.intent
		}
	}
	if err := s.recovery.Record(ctx, arrived); err != nil {
		s.job.Stop(err)
		return nil
	}
	for _, write := range found {
		s.states.Step(write.Key, itemstate.Find)
		if write.intent.Existing {
			s.job.Report.Item(lineOf(s.records, write.Ref, &write.intent.Item, report.Existing))
		} else {
			s.job.Report.Item(write.ReportItem(report.AlreadyMigrated))
		}
	}
	return unsent
}
