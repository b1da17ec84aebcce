// Package swapclient reads an Exchange4Linux server through SWAP, its SOAP
// interface. It has no operation that writes, and it never retries.
//
// No SWAP server is public, so much of the wire format is assumed; see
// docs/internals/swap.md. Where servers may differ, a setting of the dialect says
// how, and is learnt from evidence before a reading depends on it. An object comes as
// its own entries and a row for each child. A value is inline, or large: then it
// takes a call of its own, and its entry announces it or is only a placeholder.
//
//	connecting     dial, tls, transport, gate (one try of a password)
//	one call       call, limits, errors, rows, object
//	folders        folders, roles, acl, listing
//	items          item, table, sizes
//	inline values  values, stringvalues, encodings; then package wire
//	large values   announced, placeholder, large, largestring, rawbody, parts, pager
//	diagnosis      assumptions, mask
package swapclient

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/pyrepr"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

type Options struct {
	WSDL string // a URL or a file
	URL  string // overrides the endpoint that the WSDL names
	HTTP *http.Client
	// Wrap, if set, is put around the transport, to listen in.
	Wrap func(http.RoundTripper) http.RoundTripper
	// Fingerprint is the SHA-256 of the one certificate to trust. With it, old TLS is allowed.
	Fingerprint []byte
	// Dialect has the administrator's settings, which nothing that is learnt replaces.
	Dialect        map[dialect.Setting]string
	AllowPlainHTTP bool           // lets the password cross plain HTTP beyond loopback
	CodePage       int            // for 8-bit text that names none; 1252 by default
	Zone           *time.Location // of a server that proves to write local times
	// Observe is told the time to the first byte of each GetObject on a non-folder.
	Observe func(wait time.Duration)
}

type Login struct{ Username, Password string }

// String hides the password.
func (l Login) String() string { return l.Username }

// Client calls one server. It is safe for concurrent use.
type Client struct {
	options  Options
	http     http.Client
	document []byte
	port     wsdl.Port
	endpoint *url.URL
	// stallTimeout is the longest silence in a call other than a listing.
	stallTimeout time.Duration
	gates        sync.Map // Login to *gate
	assumptions  assumptionLog

	dialect *dialect.Dialect
	// What follows is learnt too, but costs so little that each run does it anew.
	rawLabels    sync.Map // the media types of raw values
	pastTheEnd   sync.Map // the shapes of the refusals there
	brokenOff    sync.Map // the large values whose reading broke off
	knownLarge   atomic.Pointer[largeReader]
	plainBodies  atomic.Int64
	longestWhole atomic.Int64
}

// Dial reads the WSDL and places the operations in it. It sends the login only
// if the WSDL's host asks for one.
func Dial(ctx context.Context, options Options, login Login) (*Client, error) {
	options.CodePage = cmp.Or(options.CodePage, codepage.Western)
	c := &Client{options: options, dialect: dialect.New(options.Dialect), stallTimeout: 5 * time.Minute}
	c.http.Transport = newTransport(options)
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if err := c.readWSDL(ctx, login); err != nil {
		return nil, err
	}
	c.learnFromWSDL()
	return c, nil
}

func (c *Client) learnFromWSDL() {
	if c.port.Operations[wsdl.GetObject].HasLoginHeader() {
		c.dialect.Observe(dialect.Login, dialect.Header, "the WSDL has a soap:header for it")
	} else {
		c.dialect.Observe(dialect.Login, dialect.Basic, "the WSDL has no soap:header for it")
	}
	switch large := c.port.Operations[wsdl.GetLargeProperty]; {
	case large.TakesOffset():
		c.dialect.Observe(dialect.LargeParts, dialect.ByOffset, "GetLargeProperty has a position in the WSDL")
	case large.TakesNumber():
		c.dialect.Observe(dialect.LargeParts, dialect.ByNumber, "GetLargeProperty has the number of a part in the WSDL")
	}
}

// Dialect gives what is known of the server. Every call may add to it.
func (c *Client) Dialect() *dialect.Dialect { return c.dialect }

// HasLearnt reports whether the calls so far have shown the settings that every site depends on.
func (c *Client) HasLearnt() bool {
	return !slices.ContainsFunc([]dialect.Setting{dialect.Binary, dialect.Attachments, dialect.LargeValues}, c.dialect.IsOpen)
}

func (c *Client) Endpoint() *url.URL { return c.endpoint.Clone() }

// WSDL gives the document as the site has it.
func (c *Client) WSDL() []byte { return slices.Clone(c.document) }

// Operations describes, a line each, how the operations were placed in the WSDL.
func (c *Client) Operations() []string {
	var lines []string
	for _, name := range wsdl.Operations {
		if operation := c.port.Operations[name]; operation != nil {
			lines = append(lines, operation.String())
		} else {
			lines = append(lines, c.port.Unplaced[name].Error())
		}
	}
	return lines
}

// Workgroup is what the server tells of itself.
type Workgroup struct {
	Version string
	Users   []string
}

// Workgroup calls GetWorkgroupStorage. A server need not offer it: that is a *Fault.
func (c *Client) Workgroup(ctx context.Context, login Login) (Workgroup, error) {
	return retryAsHTTP10(func() (Workgroup, error) { return c.workgroup(ctx, login) })
}

func (c *Client) workgroup(ctx context.Context, login Login) (Workgroup, error) {
	if err := c.port.Unplaced[wsdl.GetWorkgroupStorage]; err != nil {
		return Workgroup{}, &Fault{Code: "WSDL", Reason: err.Error()}
	}
	var entries entryList
	call := call{operation: wsdl.GetWorkgroupStorage, login: login, timeout: c.stallTimeout, limit: maxObjectAnswer}
	call.args.Store = login.Username
	summary, err := c.decode(ctx, call, &entries)
	if err != nil {
		return Workgroup{}, err
	}
	if len(entries.entries) == 0 {
		return Workgroup{}, c.noEntries(summary)
	}
	workgroup := Workgroup{Version: version(entries.entries)}
	for _, entry := range entries.entries {
		if strings.EqualFold(entry.Key, "USERS") {
			workgroup.Users = append(workgroup.Users, c.words(entry.Value, ",;\n")...)
		}
	}
	return workgroup, nil
}

func version(entries []wire.Entry) string {
	const prefix = "Exchange4Linux_SWAP_VERSION_"
	if full := wire.ValueOf(entries, prefix+"FULL").Word(); full != "" {
		return printable(full)
	}
	var numbers []string
	for _, part := range []string{"MAJOR", "MINOR", "RELEASE", "BUILD"} {
		if number := wire.ValueOf(entries, prefix+part).Word(); number != "" {
			numbers = append(numbers, number)
		}
	}
	return printable(strings.Join(numbers, "."))
}

// words reads names that come as a list, or as one string with separators.
func (c *Client) words(raw wire.Value, separators string) (words []string) {
	raw = parseIfRepr(raw)
	for _, member := range raw.Members {
		if key, ok := member.Member("key"); ok {
			member = key
		} else if name, ok := member.Member("name"); ok {
			member = name
		}
		words = append(words, c.word(member))
	}
	for word := range strings.FieldsFuncSeq(c.word(raw), func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		words = append(words, strings.TrimSpace(word))
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// parseIfRepr parses a value that is known to be a list or a map, if it came as Python prints one.
func parseIfRepr(raw wire.Value) wire.Value {
	if structure, ok := pyrepr.ParseList(raw.Text); ok {
		return structure
	}
	return raw
}

// word gives an id or a name as UTF-8.
func (c *Client) word(raw wire.Value) string { return wire.DecodeText(raw.Word(), c.options.CodePage) }

func (c *Client) builder(spool mapi.Spool) *wire.Builder {
	return &wire.Builder{CodePage: c.options.CodePage, Zone: c.options.Zone, Spool: spool}
}
