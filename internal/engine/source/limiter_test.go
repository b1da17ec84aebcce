package source

import (
	"context"
	"testing"
	"time"
)

// drive feeds the limiter the latencies of a source under constant demand, and
// gives the limits of the second half of the run.
func drive(l *limiter, latency func(calls int) time.Duration) (least, most int) {
	least = l.maxLimit
	for call := range 20000 {
		l.heldUp = true
		l.observe(latency(l.limit))
		if call > 10000 {
			least, most = min(least, l.limit), max(most, l.limit)
		}
	}
	return least, most
}

func TestLimitGrowsWhileLatencyIsFlat(t *testing.T) {
	if least, _ := drive(newLimiter(64), func(int) time.Duration { return 20 * time.Millisecond }); least != 64 {
		t.Errorf("the limit fell to %d", least)
	}
}

func TestLimitStaysNearTheSourcesCapacity(t *testing.T) {
	for _, capacity := range []int{4, 8, 20} {
		least, most := drive(newLimiter(64), func(calls int) time.Duration {
			return 20 * time.Millisecond * time.Duration(max(calls, capacity)) / time.Duration(capacity)
		})
		if least < capacity || most >= 2*capacity {
			t.Errorf("capacity %d: limits from %d to %d", capacity, least, most)
		}
	}
}

func TestLimitRecoversWhenTheSourceIsSlowerForOtherReasons(t *testing.T) {
	l := newLimiter(64)
	drive(l, func(int) time.Duration { return 10 * time.Millisecond })
	if least, _ := drive(l, func(int) time.Duration { return 50 * time.Millisecond }); least != 64 {
		t.Errorf("the limit stayed at %d", least)
	}
}

func TestListingsAndItemsShareTheMaximum(t *testing.T) {
	l := newLimiter(1)
	release, err := l.acquire(t.Context(), &l.listings)
	if err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := l.acquire(ended, &l.items); err == nil {
		t.Fatal("a second call was let through")
	}
	release()
	if _, err := l.acquire(t.Context(), &l.items); err != nil || l.items.active != 1 {
		t.Errorf("%d active, %v", l.items.active, err)
	}
}
