package source

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	firstLimit = 4
	minLimit   = 2
	// A latency up to this multiple of the one at rest counts as flat.
	flatLatency = 1.25
	// Above this multiple the source is queueing, and the limit falls.
	slowLatency = 1.6
	// Differences below this are the scheduler's, not the source's.
	latencyNoise = 2 * time.Millisecond
	minSamples   = 24
	// Listings say nothing about load and can be silent for an hour, so they
	// have a few connections of their own.
	minListings = 6
)

// limiter spares a source that is old and may be in use. It allows few calls at
// once, and more only while the source answers as quickly as it did at rest.
type limiter struct {
	maxLimit int

	mu       sync.Mutex
	limit    int
	items    lane
	listings lane
	// The current window: its latencies, and whether the limit held anyone up.
	samples []time.Duration
	heldUp  bool
	atRest  time.Duration
	// hasSlowed is set once the source has slowed down; growth is cautious after it.
	hasSlowed bool
}

// lane is one kind of call.
type lane struct {
	active  int
	waiting []chan struct{}
}

func newLimiter(most int) *limiter { return &limiter{maxLimit: most, limit: min(firstLimit, most)} }

// acquire waits for a connection, first come first served.
func (l *limiter) acquire(ctx context.Context, in *lane) (release func(), err error) {
	turn := make(chan struct{})
	l.mu.Lock()
	in.waiting = append(in.waiting, turn)
	l.admit()
	l.mu.Unlock()

	release = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if place := slices.Index(in.waiting, turn); place >= 0 {
			in.waiting = slices.Delete(in.waiting, place, place+1)
		} else {
			in.active--
		}
		l.admit()
	}
	select {
	case <-turn:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, context.Cause(ctx)
	}
}

func (l *limiter) admit() {
	l.admitTo(&l.listings, min(max(minListings, l.limit/2), (l.maxLimit+1)/2))
	l.admitTo(&l.items, l.limit)
	l.heldUp = l.heldUp || len(l.items.waiting) > 0
}

func (l *limiter) admitTo(in *lane, limit int) {
	for len(in.waiting) > 0 && in.active < limit && l.items.active+l.listings.active < l.maxLimit {
		close(in.waiting[0])
		in.waiting = in.waiting[1:]
		in.active++
	}
}

// observe takes the time that one call waited for its answer.
func (l *limiter) observe(latency time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.samples = append(l.samples, latency)
	if len(l.samples) < max(minSamples, 2*l.limit) {
		return
	}
	// The first half of the window began under the limit before.
	recent := l.samples[len(l.samples)/2:]
	slices.Sort(recent)
	l.adjust(recent[len(recent)/2])
	l.samples = l.samples[:0]
	l.heldUp = false
	l.admit()
}

func (l *limiter) adjust(median time.Duration) {
	// What the source takes with next to no load from us is its state of rest.
	if l.atRest == 0 || median < l.atRest || l.limit <= minLimit {
		l.atRest = median
	}
	switch ratio := float64(median-latencyNoise) / float64(max(l.atRest, 1)); {
	case ratio > slowLatency:
		l.hasSlowed = true
		l.limit = max(minLimit, l.limit/2, int(float64(l.limit)*flatLatency/ratio))
	case ratio > flatLatency || !l.heldUp:
	case l.hasSlowed:
		l.limit += max(1, l.limit/8)
	default:
		l.limit *= 2
	}
	l.limit = min(l.limit, l.maxLimit)
}
