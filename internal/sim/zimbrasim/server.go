// Package zimbrasim is a Zimbra mailbox server for tests, rehearsals and
// benchmarks. It keeps Zimbra's limits and its surprises, and shares no code
// with the client that it tests.
//
// A request goes from server through soap to the handler that dispatch names.
// The handlers are in the files named for their subject, and those that end in
// xml write the answers. A handler fails with throw (see fault). A test injects
// a Failure (failure), acts as the mailbox's user (user), and looks in (snapshot).
package zimbrasim

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The logins that every server starts with.
const (
	AdminName     = "admin@example.org"
	AdminPassword = "admin"
	// DefaultPassword belongs to each account that is given none.
	DefaultPassword = "password"
)

// Options describe a server. A zero field means Zimbra's default.
type Options struct {
	Accounts []string  // addresses of plain accounts
	Users    []Account // accounts with more than an address
	Groups   []Group
	// PreauthKey is zimbraPreAuthKey, for every domain.
	PreauthKey string
	// PublicURL is the domains' zimbraPublicServiceHostname, which users are told in place of their server.
	PublicURL string
	// Carbonio makes the server that fork.
	Carbonio bool
	// AuthFaults401 sends the faults about a login or token with HTTP 401, not 500, as Zimbra does since 2026.
	AuthFaults401 bool

	UploadLimit       int64 // zimbraFileUploadMaxSize, for uploads with lbfums
	GlobalUploadLimit int64 // set where UploadLimit is the server's own
	MessageLimit      int64 // zimbraMtaMaxMessageSize, for inline mail and other uploads
	RequestLimit      int64 // zimbraSoapRequestMaxSize
	TokenLifetime     time.Duration

	// Latency is added to each HTTP request.
	Latency time.Duration
	// MessageCost is the time that storing one item takes. LockedCost is the
	// share of it during which the mailbox takes no other write.
	MessageCost, LockedCost time.Duration
	// RequestsPerSecond switches the DoSFilter on.
	RequestsPerSecond int
	// DigestOnly keeps just the header and the digest of each message.
	DigestOnly bool
	// Now replaces the clock.
	Now func() time.Time
}

// Server serves SOAP, admin SOAP, uploads and REST on one port.
type Server struct {
	options Options
	id      string
	blobs   blobStore
	filter  dosFilter
	latency pacer
	parsing pacer
	closed  chan struct{}

	mu sync.Mutex // guards what follows and the content of every mailbox
	directory
	firstURL     string // where FirstHost was last reached
	tokens       map[string]*token
	failedLogins map[string]failedLogins
	uploads      map[string]*upload
	requests     map[string]int
	intercept    func(Call) Failure
	poison       []byte
	late         []chan struct{} // one for each call held back, closed when it is over
}

// New starts a server whose mailboxes are empty.
func New(options Options) *Server {
	options.UploadLimit = cmp.Or(options.UploadLimit, 10_485_760)
	options.MessageLimit = cmp.Or(options.MessageLimit, 10_240_000)
	options.RequestLimit = cmp.Or(options.RequestLimit, 15_360_000)
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Server{
		options:      options,
		id:           newUUID(),
		closed:       make(chan struct{}),
		directory:    newDirectory(),
		tokens:       map[string]*token{},
		failedLogins: map[string]failedLogins{},
		uploads:      map[string]*upload{},
		requests:     map[string]int{},
	}
	s.addAccount(Account{Address: AdminName, Password: AdminPassword}).admin = true
	for _, user := range options.Users {
		s.addAccount(user)
	}
	for _, address := range options.Accounts {
		s.addAccount(Account{Address: address})
	}
	for _, group := range options.Groups {
		s.addGroup(group)
	}
	return s
}

// Close drops the batches that are still held back and frees the temporary files.
func (s *Server) Close() {
	s.locked(func() {
		select {
		case <-s.closed:
		default:
			close(s.closed)
		}
	})
	s.AwaitLateCommits()
	s.ForgetUploads()
	s.blobs.close()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.latency.spend(s.options.Latency)
	if hostOf(r) == FirstHost {
		s.locked(func() { s.firstURL = baseURL(r) })
	}
	under := func(prefix string) bool { return r.URL.Path == prefix || strings.HasPrefix(r.URL.Path, prefix+"/") }
	switch {
	case s.lockedOut(r):
		refuse(w, r, http.StatusServiceUnavailable)
	case !s.filter.admit(s.caller(r), s.options.RequestsPerSecond, s.now()):
		refuse(w, r, http.StatusTooManyRequests)
	case under("/service/soap"), under(adminPath):
		s.serveSOAP(w, r)
	case under("/service/upload"):
		s.serveUpload(w, r)
	case under("/service/home"), under("/home"), under("/service/content/get"):
		s.serveREST(w, r)
	default:
		http.NotFound(w, r)
	}
}

// Requests counts the requests that have run, by name: "AddMsgRequest",
// "BatchRequest", "Upload", "Download" and so on.
func (s *Server) Requests() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.requests)
}

func (s *Server) count(name string, box *mailbox) {
	s.locked(func() {
		s.requests[name]++
		if box != nil {
			box.requests[name]++
		}
	})
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *Server) now() time.Time { return s.options.Now() }

func baseURL(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
