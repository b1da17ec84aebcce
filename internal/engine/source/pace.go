package source

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
)

// pace holds the run to the administrator's rate limits. A nil limiter is none.
type pace struct{ items, bytes *rate.Limiter }

func newPace(limits config.Limits) pace {
	return pace{newRate(limits.ItemsPerSecond), newRate(float64(limits.BytesPerSecond))}
}

// newRate allows a burst of a tenth of a second.
func newRate(perSecond float64) *rate.Limiter {
	if perSecond == 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(perSecond), max(1, int(perSecond/10)))
}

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
