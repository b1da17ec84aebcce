package source

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"e4l2zimbra/internal/engine/triage"
)

// newRate allows a burst of a tenth of a second.
func newRate(perSecond float64) *rate.Limiter {
	if perSecond == 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(perSecond), max(1, int(perSecond/10)))
}

// spend waits until the rate allows the amount. A nil limiter allows any.
func spend(ctx context.Context, limiter *rate.Limiter, amount int) error {
	for limiter != nil && amount > 0 {
		step := min(amount, limiter.Burst())
		if err := triage.Sleep(ctx, limiter.ReserveN(time.Now(), step).Delay()); err != nil {
			return err
		}
		amount -= step
	}
	return nil
}
