package deliver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/internal/engine/account"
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
	graceTime      = 3 * time.Second
	milestoneEvery = 10 * time.Second
)

// lanes carry one mailbox's cargo to Zimbra, each with one batch in flight.
type lanes struct {
	queue chan *cargo
	// moved and hurry only wake their reader up.
	moved    chan struct{}
	hurry    chan struct{}
	draining atomic.Bool
	running  sync.WaitGroup
	endGrace context.CancelFunc
}

func (m *Mailbox) startLanes(ctx context.Context) {
	l := &m.lanes
	// Put never blocks: each worker can add one item to a full queue.
	l.queue = make(chan *cargo, queueLength+m.target.config.Source.MaxConnections+1)
	l.moved, l.hurry = make(chan struct{}, 1), make(chan struct{}, 1)
	var graced context.Context
	graced, l.endGrace = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(graceTime, l.endGrace) })

	batches := make(chan []*cargo)
	l.running.Go(func() { l.gather(ctx, batches) })
	for range laneCount {
		l.running.Go(func() {
			for batch := range batches {
				m.carry(ctx, graced, batch)
			}
		})
	}
}

// gather fills one batch at a time, and goes on filling while no lane is free.
func (l *lanes) gather(ctx context.Context, batches chan<- []*cargo) {
	defer close(batches)
	var (
		batch []*cargo
		bytes int64
		// A series counts for each of its parts and changed occurrences.
		writes int
		due    <-chan time.Time
		ripe   bool
	)
	for queue := l.queue; queue != nil || len(batch) > 0; {
		in, out := queue, batches
		if writes >= account.BatchMembers || bytes >= batchBytes {
			in = nil
		} else if last := len(queue) == 0 && (l.draining.Load() || ctx.Err() != nil); len(batch) == 0 || !ripe && !last {
			out = nil
		}
		select {
		case load, open := <-in:
			if !open {
				queue, ripe = nil, true
				continue
			}
			if batch, bytes = append(batch, load), bytes+load.size; len(batch) == 1 {
				due = time.After(fillTime)
			}
			writes += max(1, len(load.Documents()))
			wake(l.moved)
		case out <- batch:
			batch, bytes, writes, due, ripe = nil, 0, 0, nil, false
		case <-due:
			ripe = true
		case <-l.hurry:
		}
	}
}

func wake(reader chan<- struct{}) {
	select {
	case reader <- struct{}{}:
	default:
	}
}

func (l *lanes) stop() {
	close(l.queue)
	l.running.Wait()
	l.endGrace()
}

// carry sends a batch. An update has a guard of its own, and an item that has
// met trouble twice may be its cause, so these travel alone.
func (m *Mailbox) carry(ctx, graced context.Context, batch []*cargo) {
	var together []*cargo
	for _, load := range m.withoutUnchanged(ctx, batch) {
		if load.revision != nil {
			send, err := m.review(ctx, load)
			if err != nil {
				m.mishap(ctx, load.Parcel, err)
			}
			if !send || err != nil {
				continue
			}
		}
		if load.revision != nil || m.later.troubleOf(load.Key).strikes >= 2 {
			m.send(ctx, graced, []*cargo{load})
		} else {
			together = append(together, load)
		}
	}
	m.send(ctx, graced, together)
	for _, load := range batch {
		load.Release()
	}
	m.outwaitTrouble(ctx)
	if !m.later.paused.Load() {
		if err := m.milestones.Leave(ctx, milestoneEvery); err != nil {
			m.job.Stop(err)
		}
	}
	m.busy.Add(-len(batch))
}
