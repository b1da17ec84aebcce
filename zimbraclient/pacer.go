package zimbraclient

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Requests a second. Zimbra's DoSFilter allows 30 unless it is told otherwise.
const (
	defaultAllowance = 30
	slowestPace      = 2
	paceCut          = 0.9
	// paceGain is added for each admitted request, to find a higher allowance.
	paceGain = 0.02
	// filterWindow is how long the filter remembers a request.
	filterWindow = time.Second
)

// pacer spaces one account's requests once Zimbra has throttled them. The filter
// counts refused requests too, so callers that only retry shut each other out.
// A nil pacer never waits.
type pacer struct {
	// serial keeps all but one caller from reserving a time under an outdated limit.
	serial  contextMutex
	limiter *rate.Limiter

	mu      sync.Mutex
	lastCut time.Time
}

func newPacer() *pacer {
	return &pacer{serial: newContextMutex(), limiter: rate.NewLimiter(rate.Inf, 1)}
}

func (p *pacer) wait(ctx context.Context) error {
	if p == nil || p.limiter.Limit() == rate.Inf {
		return nil
	}
	if err := p.serial.lock(ctx); err != nil {
		return err
	}
	defer p.serial.unlock()
	return sleep(ctx, p.limiter.Reserve().Delay())
}

func (p *pacer) adjust(throttled bool) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch limit := p.limiter.Limit(); {
	case !throttled && limit != rate.Inf:
		p.limiter.SetLimit(limit + paceGain)
	case throttled && time.Since(p.lastCut) > filterWindow:
		p.limiter.SetLimit(max(paceCut*min(limit, defaultAllowance), slowestPace))
		p.lastCut = time.Now()
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return unreachable(ctx.Err())
	}
}
