package zimbrasim

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"
)

// Call describes an HTTP request that is about to run.
type Call struct {
	// Account is the address of the mailbox acted on; "" without a token.
	Account string
	// Requests has each member of a batch, or the one request: "AddMsgRequest"
	// and so on, "Upload" or "Download".
	Requests []string
	// Writes tells whether any of them changes a mailbox. An upload does not.
	Writes bool
}

// Index gives the place of the nth request of this name, counting from 1, or -1.
func (c Call) Index(request string, n int) int {
	for i, name := range c.Requests {
		if name == request {
			n--
		}
		if n == 0 {
			return i
		}
	}
	return -1
}

// Failure is what goes wrong with a call. With the zero value nothing does.
type Failure struct {
	runs        bool // the work is done, though the client is not told
	cuts        bool
	status      int
	failsMember bool
	member      int
	delay       time.Duration
	release     <-chan struct{}
	stall       *stall
}

// stall holds a running batch up before one of its members.
type stall struct {
	member  int
	reached chan struct{}
	wait    func()
}

func (s *stall) before(member int) {
	if s != nil && s.member == member {
		close(s.reached)
		s.wait()
	}
}

// LoseRequest cuts the connection before the call runs.
func LoseRequest() Failure { return Failure{cuts: true} }

// LoseAnswer runs the call and then cuts the connection.
func LoseAnswer() Failure { return Failure{cuts: true, runs: true} }

// Refuse answers with an error page, such as 429, 502, 503 or 504, and runs nothing.
func Refuse(status int) Failure { return Failure{status: status} }

// StatusAfterRunning runs the call and then answers as a proxy that gave up: 502 or 504.
func StatusAfterRunning(status int) Failure { return Failure{status: status, runs: true} }

// FailMember answers the member at index n of Call.Requests with
// service.FAILURE, after running it if stored is set.
func FailMember(n int, stored bool) Failure {
	return Failure{failsMember: true, member: n, runs: stored}
}

// CommitAfter cuts the connection now and runs a SOAP call after the delay.
func CommitAfter(delay time.Duration) Failure { return Failure{cuts: true, delay: max(delay, 1)} }

// CommitWhen cuts the connection now and runs a SOAP call when release is closed.
func CommitWhen(release <-chan struct{}) Failure { return Failure{cuts: true, release: release} }

// StallBefore runs a batch up to the member at index n of Call.Requests, cuts the
// connection, and runs the rest when release is closed.
func StallBefore(n int, release <-chan struct{}) Failure {
	return Failure{cuts: true, release: release, stall: &stall{member: n, reached: make(chan struct{})}}
}

// Intercept has the hook decide the fate of each call; nil removes it. The hook
// runs concurrently and under no lock, so it may block or use the server.
func (s *Server) Intercept(hook func(Call) Failure) {
	s.locked(func() { s.intercept = hook })
}

// Poison makes each SOAP request that holds these bytes a PARSE_ERROR; nil ends that.
func (s *Server) Poison(marker []byte) {
	s.locked(func() { s.poison = bytes.Clone(marker) })
}

// AwaitLateCommits returns when every call held back by CommitAfter, CommitWhen or StallBefore has run.
func (s *Server) AwaitLateCommits() {
	var late []chan struct{}
	s.locked(func() { late = s.late })
	for _, over := range late {
		<-over
	}
}

func (s *Server) poisoned(body []byte) bool {
	var marker []byte
	s.locked(func() { marker = s.poison })
	return len(marker) > 0 && bytes.Contains(body, marker)
}

func (s *Server) failureFor(c Call) Failure {
	var hook func(Call) Failure
	s.locked(func() { hook = s.intercept })
	if hook == nil {
		return Failure{}
	}
	return hook(c)
}

func (s *Server) runWithFailure(w http.ResponseWriter, r *http.Request, m Failure, run func(http.ResponseWriter)) {
	nobody := &httptest.ResponseRecorder{}
	switch {
	case !m.cuts && m.status == 0:
		run(w)
		return
	case m.runs:
		run(nobody)
	case m.delay > 0 || m.release != nil:
		over := make(chan struct{})
		s.locked(func() { s.late = append(s.late, over) })
		if m.stall != nil {
			m.stall.wait = func() { s.await(m) }
		}
		go func() {
			defer close(over)
			if m.stall != nil || s.await(m) {
				run(nobody)
			}
		}()
		if m.stall != nil {
			select {
			case <-m.stall.reached:
			case <-over:
			}
		}
	}
	if m.cuts {
		cutConnection()
	}
	refuse(w, r, m.status)
}

func (s *Server) await(m Failure) (released bool) {
	var due <-chan time.Time
	if m.delay > 0 {
		due = time.After(m.delay)
	}
	select {
	case <-due:
	case <-m.release:
	case <-s.closed:
		return false
	}
	return true
}

func cutConnection() { panic(http.ErrAbortHandler) }

// refuse answers as Jetty and nginx do: with a page, and no Retry-After.
func refuse(w http.ResponseWriter, r *http.Request, status int) {
	_, _ = io.Copy(io.Discard, r.Body)
	if status == http.StatusTooManyRequests {
		w.Header().Set("DoSFilter", "unavailable")
	}
	w.Header().Set("Content-Type", "text/html;charset=iso-8859-1")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<html><body><h2>HTTP ERROR %d %s</h2></body></html>\n", status, http.StatusText(status))
}
