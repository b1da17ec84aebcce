package zimbrasim

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

const (
	soap11NS  = "http://schemas.xmlsoap.org/soap/envelope/"
	soap12NS  = "http://www.w3.org/2003/05/soap-envelope"
	zimbraNS  = "urn:zimbra"
	mailNS    = "urn:zimbraMail"
	accountNS = "urn:zimbraAccount"
	adminNS   = "urn:zimbraAdmin"
	adminPath = "/service/admin/soap"
)

// call is one SOAP envelope on its way through the server.
type call struct {
	*Server
	// lastGroup is the group that a member of the batch has found.
	lastGroup  **group
	envelopeNS string
	request    *element
	baseURL    string
	host       string // the mailbox server that has the request
	hops       int
	client     string // IP address
	adminPort  bool
	noQualify  bool
	token      *token
	box        *mailbox // the one that is acted on
	guard      guard
	failure    Failure
	answering  bool // the context was understood, so the answer has one
}

var requestBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (s *Server) serveSOAP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		refuse(w, r, http.StatusMethodNotAllowed)
		return
	}
	buffer := requestBuffers.Get().(*bytes.Buffer)
	buffer.Reset()
	size, err := buffer.ReadFrom(io.LimitReader(r.Body, s.options.RequestLimit+1))
	excess, restErr := io.Copy(io.Discard, r.Body)
	if err != nil || restErr != nil {
		cutConnection() // a truncated request never starts
	}
	c := &call{
		Server: s, envelopeNS: soap12NS, baseURL: baseURL(r), host: hostOf(r), client: clientIP(r),
		adminPort: strings.HasPrefix(r.URL.Path, adminPath),
	}
	thrown := catch(func() { c.open(buffer.Bytes(), size+excess, cookieToken(r)) })
	requestBuffers.Put(buffer)
	if thrown != nil {
		c.answer(w, thrown.encode(c.envelopeNS))
		return
	}
	c.failure = s.failureFor(c.describe())
	s.runWithFailure(w, r, c.failure, func(w http.ResponseWriter) { c.answer(w, c.run()) })
}

func (c *call) open(body []byte, size int64, cookie string) {
	if limit := c.options.RequestLimit; size > limit {
		throw(invalid("Request size %d exceeded limit of %d bytes set for zimbraSoapRequestMaxSize.", size, limit))
	}
	if c.poisoned(body) {
		throw(parseError())
	}
	envelope := parseXML(body)
	if envelope.name != "Envelope" || envelope.space != soap11NS && envelope.space != soap12NS {
		throw(invalid("unable to determine SOAP version"))
	}
	c.envelopeNS = envelope.space
	soapBody := envelope.child("Body")
	if soapBody == nil || len(soapBody.children) == 0 {
		throw(invalid("No SOAP body"))
	}
	c.request = soapBody.children[0]
	context := envelope.child("Header").child("context")
	if context != nil && context.space != zimbraNS {
		context = nil
	}
	c.locked(func() { c.readContext(context, cookie) })
	c.answering = true
}

func (c *call) readContext(context *element, cookie string) {
	c.token = c.tokens[cmp.Or(context.get("authToken"), cookie)]
	if c.token == nil {
		return
	}
	if c.token.expired(c.now()) {
		throw(tokenExpired())
	}
	c.box = c.token.account.box
	if named := context.child("account"); named != nil {
		if c.selectAccount(named) == nil && !c.token.admin {
			throw(denied("can not access account " + named.text()))
		}
		c.box = c.needAccount(named).box
	}
	c.hops, _ = strconv.Atoi(context.get("hops"))
	c.noQualify = context.child("noqualify") != nil
	if change := context.child("change"); change.has("token") {
		number, _, _ := strings.Cut(change.get("token"), "-")
		c.guard.token, _ = strconv.Atoi(number)
		c.guard.contentOnly = change.get("type") == "new"
		c.guard.set = true
	}
}

func (c *call) isBatch() bool { return c.request.space == zimbraNS && c.request.name == "BatchRequest" }

func (c *call) describe() Call {
	members := []*element{c.request}
	if c.isBatch() {
		members = c.request.children
	}
	var described Call
	if c.box != nil {
		described.Account = c.box.owner.Address
	}
	for _, member := range members {
		described.Requests = append(described.Requests, member.name)
		described.Writes = described.Writes || handlers[member.space][member.name].access >= writes
	}
	return described
}

func (c *call) run() *element {
	c.lastGroup = new(*group)
	if !c.isBatch() {
		return c.runMember(0, c.request)
	}
	c.count(c.request.name, c.box)
	response := newElement("BatchResponse", "xmlns", zimbraNS)
	for n, member := range c.request.children {
		result := c.runMember(n, member)
		if id, ok := member.lookup("requestId"); ok {
			result.set("requestId", id)
		}
		response.add(result)
		if isFault(result) && cmp.Or(c.request.get("onerror"), "continue") != "continue" {
			break
		}
	}
	return response
}

func (c *call) runMember(n int, request *element) (response *element) {
	c.failure.stall.before(n)
	c.count(request.name, c.box)
	thrown := catch(func() {
		fails := c.failure.failsMember && c.failure.member == n
		if !fails || c.failure.runs {
			response = c.dispatch(request)
		}
		if fails {
			throw(systemFailure("committing the transaction"))
		}
	})
	if thrown != nil {
		return thrown.encode(c.envelopeNS)
	}
	return response
}

func isFault(e *element) bool { return e.name == "soap:Fault" }

func (c *call) answer(w http.ResponseWriter, response *element) {
	envelope := newElement("soap:Envelope", "xmlns:soap", c.envelopeNS)
	if c.answering {
		context := envelope.addNew("soap:Header").addNew("context", "xmlns", zimbraNS)
		if c.box != nil && c.request.space != adminNS {
			c.locked(func() { c.addChange(context) })
		}
	}
	envelope.addNew("soap:Body").add(response)
	var out bytes.Buffer
	envelope.write(&out)
	w.Header().Set("Content-Type", "text/xml; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(out.Len()))
	if isFault(response) {
		w.WriteHeader(c.statusOf(response))
	}
	_, _ = out.WriteTo(w) // the client may be gone
}

// statusOf follows SoapServlet.isAuthFault, which knows only the faults of SOAP 1.2.
func (c *call) statusOf(fault *element) int {
	switch fault.child("soap:Detail").child("Error").get("Code") {
	case "account.AUTH_FAILED", "service.AUTH_EXPIRED", "service.AUTH_REQUIRED":
		if c.options.AuthFaults401 {
			return http.StatusUnauthorized
		}
	}
	return http.StatusInternalServerError
}

// addChange has nothing to tell of a mailbox on another server, but for what it has cached from before a move.
func (c *call) addChange(context *element) {
	number := c.box.change
	if !c.atHome() {
		number = c.box.owner.leftAt[c.host]
	}
	if number == 0 {
		return
	}
	change := context.addNew("change", "token", number)
	if c.foreign() {
		change.set("acct", c.box.owner.id)
	}
}
