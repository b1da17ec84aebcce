package source

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

// Host is one server or one file. Its stores slow down and go away together.
type Host struct {
	*Pool
	limiter *limiter
	// healthCheck repeats a call that has worked, to tell an outage from a bad item.
	healthCheck atomic.Pointer[func(context.Context) error]
	outage      singleflight.Group
}

// NewHost adds a server to the run.
func (p *Pool) NewHost() *Host { return &Host{Pool: p, limiter: newLimiter(p.workers)} }

// NewLocalHost adds a file, which has no users to spare. More reads at once than keep the cores busy would only take memory.
func (p *Pool) NewLocalHost() *Host {
	reads := min(p.workers, 2*runtime.GOMAXPROCS(0))
	return &Host{Pool: p, limiter: &limiter{maxLimit: reads, limit: reads}}
}

// Observe takes the time that a call waited for its answer. Only a host that is
// told of it gets more than a few calls at once.
func (h *Host) Observe(latency time.Duration) { h.limiter.observe(latency) }

// SetHealthCheck takes a cheap call that has just succeeded.
func (h *Host) SetHealthCheck(call func(context.Context) error) { h.healthCheck.Store(&call) }

// retry repeats a read. While the whole host is away it waits; a read that
// keeps failing while the host is well gets only a few tries.
func (h *Host) retry[T any](ctx context.Context, read func() (T, error)) (T, error) {
	pauses := h.patience.Pauses()
	for try := 1; ; try++ {
		result, err := read()
		if err == nil || !isWorthRetrying(err) || try == triage.Tries {
			return result, err
		}
		if err := triage.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return result, err
		}
		if err := h.awaitHealth(ctx); err != nil {
			return result, err
		}
	}
}

func isWorthRetrying(err error) bool {
	return triage.Sort(err).Class == triage.Retry || errors.Is(err, mapi.ErrNotYet)
}

// awaitHealth returns once the host answers. One caller asks for all of them.
func (h *Host) awaitHealth(ctx context.Context) error {
	check := h.healthCheck.Load()
	if check == nil {
		return nil
	}
	answered := h.outage.DoChan("", func() (any, error) {
		_, err := triage.Persist(ctx, h.patience, func() (any, error) { return nil, (*check)(ctx) })
		// Any answer is a sign of life, and the end of this caller's context is not the others'.
		if ctx.Err() != nil || err == nil || triage.Sort(err).Class != triage.RunStops {
			return nil, nil //nolint:nilerr // see above
		}
		return nil, err
	})
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case result := <-answered:
		return result.Err
	}
}
