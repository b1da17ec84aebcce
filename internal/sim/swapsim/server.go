// Package swapsim simulates the SWAP interface of an Exchange4Linux server, in
// every wire form that is known or assumed. It shares no code with the client.
//
// A Store holds folders and items (folder, item, generate). A Form with its
// Dialect chooses how they look on the wire. A call goes from server through
// request to the writers of the answer (response, object, listing, large, value).
// A test injects a Failure (failure) and delays (load).
package swapsim

import (
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Where the server answers.
const (
	WSDLPath     = "/Groupware.wsdl"
	EndpointPath = "/swap/Groupware.py"
)

const maxRequestBytes = 1 << 20

// Options describe a server.
type Options struct {
	Stores []*Store
	Form   Form

	Username, Password string // the manager's; a store's owner logs in with Store.Password
	ManagerRestricted  bool   // the manager may not read others' stores
	ProtectWSDL        bool   // the WSDL needs a login too

	Latency     time.Duration // of every call
	Capacity    int           // beyond this many, calls queue and slow each other down; 0 is no limit
	ListingTime time.Duration // for 8,000 rows, and quadratic in their number; see ZSIListingTime
}

// Server is an http.Handler for the WSDL and the SOAP endpoint.
type Server struct {
	options     Options
	stores      map[string]*Store
	users       []string
	operations  []operation
	responses   sync.Pool
	interceptor atomic.Pointer[func(Call) Failure]
	slots       chan struct{}
	meter       meter
	cursors     sync.Map // where the next part of a large value starts
}

// New gives a server for the stores.
func New(options Options) *Server {
	s := &Server{
		options: options, stores: map[string]*Store{}, operations: options.Form.operations(),
		slots: make(chan struct{}, max(options.Capacity, 0)),
	}
	s.responses.New = func() any { return newResponse(&s.options.Form) }
	s.ResetStats()
	for _, store := range options.Stores {
		store.mu.Lock()
		store.moveChangesID = options.Form.MoveChangesID
		store.mu.Unlock()
		s.stores[store.Name] = store
		if store.Name != PublicStore {
			s.users = append(s.users, store.Name)
		}
	}
	return s
}

// Store gives the store of that name, or nil.
func (s *Server) Store(name string) *Store { return s.stores[name] }

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r := s.responses.Get().(*response)
	defer s.responses.Put(r)
	r.reset(request.Context(), w)
	switch {
	case request.URL.Path == WSDLPath && request.Method == http.MethodGet:
		s.serveWSDL(r, request)
	case request.URL.Path == EndpointPath && request.Method == http.MethodPost:
		s.serveSOAP(r, request)
	case request.URL.Path == WSDLPath || request.URL.Path == EndpointPath:
		r.statusPage(http.StatusMethodNotAllowed)
	default:
		r.statusPage(http.StatusNotFound)
	}
}

// login gives the user, or answers with a challenge.
func (s *Server) login(r *response, request *http.Request) (user string, ok bool) {
	user, password, offered := request.BasicAuth()
	if offered && s.accepts(user, password) {
		return user, true
	}
	r.http.Header().Set("WWW-Authenticate", `Basic realm="Exchange4Linux"`)
	r.statusPage(http.StatusUnauthorized)
	return "", false
}

func (s *Server) accepts(user, password string) bool {
	own := s.stores[user]
	if user == s.options.Username && password == s.options.Password || own != nil && own.Password != "" && password == own.Password {
		return true
	}
	s.meter.update(func(m *meter) { m.stats.FailedLogins++ })
	return false
}

func (s *Server) mayRead(user, store string) bool {
	return user == store || store == PublicStore || user == s.options.Username && !s.options.ManagerRestricted
}

func (s *Server) serveSOAP(r *response, request *http.Request) {
	var user string
	if !r.form.LoginHeader {
		var ok bool
		user, ok = s.login(r, request)
		if !ok {
			return
		}
	}
	call, ok := s.readCall(r, request)
	if !ok {
		s.meter.update(func(m *meter) { m.stats.Malformed++ })
		return
	}
	if !r.form.LoginHeader {
		call.User = user
	} else if !s.accepts(call.User, call.password) {
		r.fail(call.Operation, "LoginError", "authentication failed")
		return
	}
	s.identify(&call)
	defer s.meter.leave(s.meter.enter(call))
	if r.form.BadChunks && call.Operation == GetLargeProperty && request.ProtoAtLeast(1, 1) {
		held := &badChunks{ResponseWriter: r.http, status: http.StatusOK}
		r.http = held
		defer held.send()
	}
	if !s.intercept(r, call) {
		s.work(r.ctx)
		s.answer(r, call)
	}
}

// readCall gives the call, or answers with ZSI's complaint.
func (s *Server) readCall(r *response, request *http.Request) (Call, bool) {
	if request.ContentLength < 0 {
		r.exception("Dispatch", "\n'content-length'", true)
		return Call{}, false
	}
	if request.ContentLength > maxRequestBytes {
		r.statusPage(http.StatusRequestEntityTooLarge)
		return Call{}, false
	}
	body := make([]byte, request.ContentLength)
	if _, err := io.ReadFull(request.Body, body); err != nil {
		panic(http.ErrAbortHandler)
	}
	call, err := s.parseCall(body, request.Header.Get("Soapaction"))
	if err != nil {
		r.unparseable(err.Error())
	}
	return call, err == nil
}

// identify notes what kind of object a call is about.
func (s *Server) identify(call *Call) {
	store := s.stores[call.Store]
	call.Object = s.options.Form.storedID(call.Object)
	if store == nil {
		return
	}
	if call.Object == storeID {
		call.Type = StoreObject
	} else if _, ok := store.folder(call.Object); ok {
		call.Type = FolderObject
	} else if it, index := store.find(call.Object); it != nil {
		call.Type, call.Item = it.objects[index].kind, it.id
	}
}

func (s *Server) answer(r *response, call Call) {
	store := s.stores[call.Store]
	switch {
	case isWrite(call.Operation):
		r.fail(call.Operation, "ReadOnly", "the simulator does not write")
	case call.Operation == GetWorkgroupStorage:
		r.workgroup(s.users)
	case store == nil:
		r.notFound(call.Operation, "store", call.Store)
	case !s.mayRead(call.User, call.Store) && r.form.RefusalFault:
		r.fail(call.Operation, "AccessDenied", "permission denied for store "+call.Store)
	case !s.mayRead(call.User, call.Store):
		r.statusPage(http.StatusForbidden)
	case call.Operation == GetFolderList && (call.Object == "" || call.Type == FolderObject):
		r.folderList(store, call.Object)
	case call.Operation == GetObject && call.Type == StoreObject:
		r.storeObject(store)
	case call.Operation == GetObject && call.Type == FolderObject:
		s.answerForFolder(r, store, call)
	default:
		s.answerForItem(r, store, call)
	}
}

// answerForFolder and answerForItem look again: the store may have changed since the call came.
func (s *Server) answerForFolder(r *response, store *Store, call Call) {
	f, exists := store.folder(call.Object)
	if !exists {
		r.notFound(call.Operation, "object", call.Object)
		return
	}
	rows := store.contents(f.ID)
	sleep(r.ctx, s.options.listingTime(len(rows)))
	r.folderObject(store, f, rows)
}

func (s *Server) answerForItem(r *response, store *Store, call Call) {
	it, index := store.find(call.Object)
	switch {
	case it == nil, call.Operation == GetFolderList, call.Operation == GetObject && index > 0 && r.form.Children == ChildTables:
		r.notFound(call.Operation, "object", r.form.wireID(call.Object))
	case call.Operation == GetObject:
		r.itemObject(it, index)
	default:
		if value, found := r.largeValue(it, index, call.Key); !found {
			r.fail(call.Operation, "KeyError", "not a large property: "+call.Key)
		} else if part, inside := s.part(call, value); inside {
			r.largeProperty(call.Key, part)
		} else {
			r.fail(call.Operation, "IndexError", "offset out of range")
		}
	}
}
