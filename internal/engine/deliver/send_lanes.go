package deliver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/zimbraclient"
)

const (
	// Zimbra writes to a mailbox under one lock. Four batches keep it busy.
	laneCount  = 4
	batchBytes = 4 << 20
	// Zimbra throttles requests, not members, so a batch waits a little to fill.
	fillTime = 100 * time.Millisecond
	// No more is fetched for a mailbox while this much waits for a lane, so that
	// a slow mailbox cannot take the whole budget.
	queueLength = account.BatchMembers
	// After Ctrl-C a batch gets this long to be answered, which spares the next
	// run a doubt.
	graceTime = 3 * time.Second
	// No more is fetched while this many batches are in doubt, as when a proxy loses every answer.
	mostDoubts = 64
	// An item that has failed this often may be the cause, and is sent alone.
	aloneAfterFailures = 2

	milestoneEvery = 10 * time.Second
)

// lanes gather one mailbox's writes into batches, of which each lane sends one at a time.
type lanes struct {
	queue chan *pendingWrite
	// roomFreed and drainBegun only wake their reader up.
	roomFreed, drainBegun chan struct{}
	draining              atomic.Bool
	running               sync.WaitGroup
	endGrace              context.CancelFunc
}

// start takes up an earlier run's attempts and starts the lanes.
func (s *sender) start(ctx context.Context, workers int) {
	l := &s.lanes
	// enqueue never blocks: each worker can add one item to a full queue.
	l.queue = make(chan *pendingWrite, queueLength+workers+1)
	l.roomFreed, l.drainBegun = make(chan struct{}, 1), make(chan struct{}, 1)
	s.idleFences = make(chan zimbraclient.ID, laneCount)
	sendCtx, endGrace := context.WithCancel(context.WithoutCancel(ctx))
	l.endGrace = endGrace
	context.AfterFunc(ctx, func() { time.AfterFunc(graceTime, endGrace) })

	for _, attempt := range s.recovery.Attempts() {
		for key, intent := range attempt.Intents {
			s.uids.remember(key, &intent.Item)
		}
	}
	for _, attempt := range s.recovery.InDoubt() {
		s.startResolving(ctx, attempt, recovery.MayRunOn)
	}
	batches := make(chan []*pendingWrite)
	l.running.Go(func() { l.gather(ctx, batches) })
	for range laneCount {
		l.running.Go(func() {
			for batch := range batches {
				s.runLane(ctx, sendCtx, batch)
			}
		})
	}
}

// awaitRoom holds the fetching back while Zimbra is slow or away.
func (s *sender) awaitRoom(ctx context.Context) bool {
	for len(s.lanes.queue) >= queueLength || s.paused.Load() || s.doubts.Load() >= mostDoubts {
		select {
		case <-s.lanes.roomFreed:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (s *sender) enqueue(write *pendingWrite) {
	s.busy.Add(1)
	s.lanes.queue <- write
}

// hurry has batches leave without waiting to fill, until wait returns.
func (s *sender) hurry() {
	s.lanes.draining.Store(true)
	wake(s.lanes.drainBegun)
}

// wait returns once nothing is queued, on its way or in doubt.
func (s *sender) wait() {
	s.busy.Wait()
	s.lanes.draining.Store(false)
}

func (s *sender) stop() {
	close(s.lanes.queue)
	s.lanes.running.Wait()
	s.lanes.endGrace()
	s.busy.Wait()
}

// gather fills one batch at a time, and goes on filling while no lane is free.
func (l *lanes) gather(ctx context.Context, batches chan<- []*pendingWrite) {
	defer close(batches)
	var (
		batch []*pendingWrite
		bytes int64
		// A series counts for each of its parts and changed occurrences.
		members int
		timer   <-chan time.Time
		due     bool
	)
	for queue := l.queue; queue != nil || len(batch) > 0; {
		in, out := queue, batches
		isLast := len(queue) == 0 && (l.draining.Load() || ctx.Err() != nil)
		switch {
		case members >= account.BatchMembers || bytes >= batchBytes:
			in = nil
		case len(batch) == 0 || !due && !isLast:
			out = nil
		}
		select {
		case write, open := <-in:
			if !open {
				queue = nil
				due = true
				continue
			}
			if len(batch) == 0 {
				timer = time.After(fillTime)
			}
			batch = append(batch, write)
			bytes += write.size
			members += max(1, len(write.Documents()))
			wake(l.roomFreed)
		case out <- batch:
			batch, bytes, members = nil, 0, 0
			timer, due = nil, false
		case <-timer:
			due = true
		case <-l.drainBegun:
		}
	}
}

func wake(reader chan<- struct{}) {
	select {
	case reader <- struct{}{}:
	default:
	}
}

// runLane sends a batch. An update has a guard of its own, so it is sent alone.
func (s *sender) runLane(ctx, sendCtx context.Context, batch []*pendingWrite) {
	var together []*pendingWrite
	for _, write := range s.pass.withoutUnchanged(ctx, batch) {
		switch {
		case write.update != nil:
			send, err := s.pass.checkUpdate(ctx, write)
			if err != nil {
				s.failures.handleError(ctx, write.MappedItem, err)
			} else if send {
				s.send(ctx, sendCtx, []*pendingWrite{write})
			}
		case s.postponed.failureOf(write.Key).count >= aloneAfterFailures:
			s.send(ctx, sendCtx, []*pendingWrite{write})
		default:
			together = append(together, write)
		}
	}
	s.send(ctx, sendCtx, together)
	for _, write := range batch {
		write.Release()
	}
	s.awaitZimbra(ctx)
	if !s.paused.Load() {
		if err := s.recovery.Milestones.Leave(ctx, milestoneEvery); err != nil {
			s.job.Stop(err)
		}
	}
	s.busy.Add(-len(batch))
}

// awaitZimbra follows a batch. If an item has failed and the mailbox is still
// away, one lane waits for it while the others postpone their writes.
func (s *sender) awaitZimbra(ctx context.Context) {
	if !s.postponed.newFailure.Swap(false) {
		return
	}
	_, err := s.zimbra.Do(ctx, zimbraclient.GetMetadata{Item: zimbraclient.RootFolder, Section: stamp.Section})
	if err == nil || !s.paused.CompareAndSwap(false, true) {
		return
	}
	if _, err := s.zimbra.Metadata(ctx, stamp.Section); err != nil {
		s.job.Stop(err)
	}
	s.paused.Store(false)
	wake(s.lanes.roomFreed)
}
