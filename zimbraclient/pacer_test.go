package zimbraclient

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// dosFilter counts refused requests too, as Jetty's does. It answers in memory,
// so that the test's clock can run ahead.
type dosFilter struct {
	allowance int
	mu        sync.Mutex
	arrivals  []time.Time
}

func (f *dosFilter) RoundTrip(*http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	response := httptest.NewRecorder()
	if n := len(f.arrivals) - f.allowance; n >= 0 && time.Since(f.arrivals[n]) < time.Second {
		response.WriteHeader(http.StatusTooManyRequests)
	}
	f.arrivals = append(f.arrivals, time.Now())
	return response.Result(), nil
}

func TestManyCallersShareWhatTheThrottleAllows(t *testing.T) {
	const callers, each = 64, 50
	for allowance, share := range map[int]float64{5: 0.85, 30: 0.9, 100: 0.4} {
		f := newFake(t)
		synctest.Test(t, func(t *testing.T) {
			f.client.http, f.session = http.Client{Transport: &dosFilter{allowance: allowance}}, f.client.newSession(f.session.login)
			start := time.Now()
			var all sync.WaitGroup
			for range callers {
				all.Go(func() {
					for range each {
						if err := f.Download(t.Context(), 300, io.Discard); err != nil {
							t.Error(err)
						}
					}
				})
			}
			all.Wait()
			if got := callers * each / time.Since(start).Seconds(); got < share*float64(allowance) {
				t.Errorf("%.1f requests a second of %d", got, allowance)
			}
		})
	}
}
