package zimbrasim

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// pacer sleeps, and takes what it oversleeps off the next sleeps.
type pacer struct{ overslept atomic.Int64 }

// A stalled process must not buy a long run of free work.
const maxOversleep = 20 * time.Millisecond

func (p *pacer) spend(cost time.Duration) {
	if cost <= 0 {
		return
	}
	due := cost - time.Duration(p.overslept.Swap(0))
	start := time.Now()
	time.Sleep(due)
	p.overslept.Add(int64(min(time.Since(start)-due, maxOversleep)))
}

// dosFilter refuses a caller's request if the last limit ones came within a
// second. As in Jetty, refused requests count too.
type dosFilter struct {
	mu     sync.Mutex
	recent map[string][]time.Time
}

func (f *dosFilter) admit(caller string, limit int, now time.Time) bool {
	if limit <= 0 {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.recent == nil {
		f.recent = map[string][]time.Time{}
	}
	times, admitted := f.recent[caller], true
	times = append(times, now)
	if len(times) > limit {
		admitted = now.Sub(times[0]) >= time.Second
		times = times[1:]
	}
	f.recent[caller] = times
	return admitted
}

func (s *Server) caller(r *http.Request) string {
	if t := s.liveToken(cookieToken(r)); t != nil {
		return t.account.id
	}
	return r.RemoteAddr
}

const maxWaiters = 15

// writeLock lets one write at a time into a mailbox.
type writeLock struct {
	sync.Mutex
	waiters atomic.Int32
	work    pacer
}

func (l *writeLock) acquire() {
	if l.TryLock() {
		return
	}
	defer l.waiters.Add(-1)
	if l.waiters.Add(1) > maxWaiters {
		throw(systemFailure("com.zimbra.cs.mailbox.MailboxLock$LockFailedException: too many waiters: %d", maxWaiters))
	}
	l.Lock()
}

func (c *call) write(cost time.Duration, change func()) {
	lock := &c.box.lock
	lock.acquire()
	defer lock.Unlock()
	lock.work.spend(cost)
	c.locked(func() { c.box.transact(change) })
}

func (c *call) store(change func()) {
	c.parsing.spend(c.options.MessageCost - c.options.LockedCost)
	c.write(c.options.LockedCost, change)
}
