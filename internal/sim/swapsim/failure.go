package swapsim

import (
	"cmp"
	"context"
	"net/http"
	"time"
)

// Call is one request, as an interceptor sees it.
type Call struct {
	Operation string // such as GetObject, or GetWSDL
	User      string
	Store     string
	Object    string
	Type      ObjectType
	Item      string // the item that Object is, or is a part of
	Key       string // of GetLargeProperty
	// Offset and Length are what GetLargeProperty asks for, where the form has them.
	Offset, Length int64

	password string
}

// FailureKind is one way for a call to go wrong.
type FailureKind int

// The kinds of failure. One that does not suit the call does nothing.
const (
	CutConnection     FailureKind = iota + 1 // no answer at all
	Unavailable                              // status 503
	HTMLPage                                 // an error page with Status, 200 by default
	Fault                                    // an exception, in the form's style
	FaultWithOK                              // a SOAP fault with status 200
	Gone                                     // the object does not exist
	CutBody                                  // the connection ends after After bytes of the body
	StallBody                                // silence after After bytes, until the client gives up
	RepeatRows                               // every row comes twice
	EndlessRows                              // the rows come again and again
	ShortListing                             // a folder's last Rows items, at least one, are not listed
	MissingAttachment                        // a message lists no attachments
	OddFault                                 // an exception whose words do not tell what is wrong
)

// Failure is what happens to one call. The zero value lets it through.
type Failure struct {
	Silence time.Duration // before anything else
	Do      FailureKind
	After   int64
	Rows    int
	Status  int
	// Omit is the id of an item or a folder, or a user's name, that a list lacks and does not count.
	Omit string
}

// Intercept has decide rule on every call that is well-formed and logged in,
// from many goroutines at once. decide may change the stores. Nil ends it.
func (s *Server) Intercept(decide func(Call) Failure) {
	if decide == nil {
		s.interceptor.Store(nil)
		return
	}
	s.interceptor.Store(&decide)
}

func (m Failure) breaksBody() bool { return m.Do == CutBody || m.Do == StallBody }

// intercept reports whether a failure has answered the call.
func (s *Server) intercept(r *response, call Call) (answered bool) {
	decide := s.interceptor.Load()
	if decide == nil {
		return false
	}
	r.failure = (*decide)(call)
	sleep(r.ctx, r.failure.Silence)
	const cause = "CORBA.COMM_FAILURE(omniORB.COMM_FAILURE_WaitingForReply, CORBA.COMPLETED_MAYBE)"
	switch r.failure.Do {
	case CutConnection:
		panic(http.ErrAbortHandler)
	case Unavailable:
		r.statusPage(http.StatusServiceUnavailable)
	case HTMLPage:
		r.page(cmp.Or(r.failure.Status, http.StatusOK), "Mod_python error")
	case Fault:
		r.fail(call.Operation, "BackEndError", cause)
	case FaultWithOK:
		r.exception(call.Operation, "server:BackEndError\n"+cause, r.form.Faults == FaultInHeader)
	case OddFault:
		r.fail(call.Operation, "BackEndError", "could not read block 7")
	case Gone:
		r.notFound(call.Operation, "object", call.Object)
	default:
		return false
	}
	return true
}

// sleep waits, and abandons the call if the client goes.
func sleep(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
}
