package swapsim

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"
)

// ZSIListingTime is how long ZSI 2.0 takes to write 8,000 rows.
const ZSIListingTime = 31 * time.Second

// overloadCost is how much each call beyond the capacity slows down the calls being served.
const overloadCost = 0.02

// Stats counts calls since the server began, or since ResetStats.
type Stats struct {
	Calls        map[string]int     // well-formed ones, by operation
	Objects      map[ObjectType]int // of GetObject, by the object's type
	Writes       int                // all refused
	Malformed    int
	FailedLogins int
	Peak         int           // most calls at once
	MeanLatency  time.Duration // queueing included
}

// Total counts the well-formed calls.
func (s Stats) Total() (n int) {
	for _, calls := range s.Calls {
		n += calls
	}
	return n
}

type meter struct {
	mu               sync.Mutex
	stats            Stats
	active, finished int
	busy             time.Duration
}

// Stats gives the counters.
func (s *Server) Stats() (stats Stats) {
	s.meter.update(func(m *meter) {
		stats = m.stats
		stats.Calls, stats.Objects = maps.Clone(stats.Calls), maps.Clone(stats.Objects)
		stats.MeanLatency = m.busy / time.Duration(max(m.finished, 1))
	})
	return stats
}

// ResetStats sets the counters to zero.
func (s *Server) ResetStats() {
	s.meter.update(func(m *meter) {
		m.stats = Stats{Calls: map[string]int{}, Objects: map[ObjectType]int{}}
		m.finished = 0
		m.busy = 0
	})
}

func (m *meter) update(change func(*meter)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(m)
}

func (m *meter) enter(call Call) time.Time {
	m.update(func(m *meter) {
		m.active++
		m.stats.Peak = max(m.stats.Peak, m.active)
		m.stats.Calls[call.Operation]++
		if call.Operation == GetObject {
			m.stats.Objects[call.Type]++
		}
		if isWrite(call.Operation) {
			m.stats.Writes++
		}
	})
	return time.Now()
}

func (m *meter) leave(entered time.Time) {
	m.update(func(m *meter) {
		m.active--
		m.finished++
		m.busy += time.Since(entered)
	})
}

// work takes the time of one call, after any wait for a free slot.
func (s *Server) work(ctx context.Context) {
	latency := s.options.Latency
	if s.options.Capacity > 0 {
		select {
		case s.slots <- struct{}{}:
			defer func() { <-s.slots }()
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
		s.meter.update(func(m *meter) {
			latency += time.Duration(float64(latency) * overloadCost * float64(max(m.active-s.options.Capacity, 0)))
		})
	}
	sleep(ctx, latency)
}

func (o *Options) listingTime(rows int) time.Duration {
	scale := float64(rows) / 8000
	return time.Duration(float64(o.ListingTime) * scale * scale)
}
