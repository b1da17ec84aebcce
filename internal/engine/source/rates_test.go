package source

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestRateHoldsForAmountsAboveTheBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, start := newRate(1000), time.Now()
		if err := spend(t.Context(), limiter, 5100); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(start).Round(time.Millisecond); took != 5*time.Second {
			t.Errorf("took %v on the fake clock", took)
		}
	})
}
