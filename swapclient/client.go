// Package swapclient reads an Exchange4Linux server through SWAP, its SOAP
// interface. It has no operation that writes, and it never retries.
//
// No SWAP server is public, so much of the wire format is assumed. docs/swap.md
// lists the assumptions A1 to A12, which the comments here refer to.
package swapclient

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/swapclient/internal/wsdl"
)

// Options configure a Client.
type Options struct {
	WSDL           string // a URL or a file
	URL            string // overrides the endpoint that the WSDL names
	HTTP           *http.Client
	AllowPlainHTTP bool           // lets the password cross plain HTTP beyond loopback
	CodePage       int            // for 8-bit text that names none; 1252 by default
	Zone           *time.Location // of a server that proves to write local times
	// Observe is told the time to the first byte of each GetObject on a non-folder.
	Observe func(wait time.Duration)
	// StallTimeout is the longest silence in a call; 5 minutes by default.
	StallTimeout time.Duration
	// ListingTimeout is the longest silence in the listing of a small folder;
	// 15 minutes by default. It grows with the square of the folder's size.
	ListingTimeout time.Duration
}

// Login is a user name and its password (A11).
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
	gates    sync.Map // Login to *gate
	tally    tally
	habits   habits
}

// Dial reads the WSDL and places the operations in it. It sends the login only
// if the WSDL's host asks for one.
func Dial(ctx context.Context, options Options, login Login) (*Client, error) {
	options.CodePage = cmp.Or(options.CodePage, codepage.Western)
	options.StallTimeout = cmp.Or(options.StallTimeout, 5*time.Minute)
	options.ListingTimeout = cmp.Or(options.ListingTimeout, 15*time.Minute)
	c := &Client{options: options, http: *cmp.Or(options.HTTP, http.DefaultClient)}
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if err := c.readWSDL(ctx, login); err != nil {
		return nil, err
	}
	return c, nil
}

// Endpoint gives the address that calls go to.
func (c *Client) Endpoint() *url.URL {
	endpoint := *c.endpoint
	return &endpoint
}

// WSDL gives the document as the site has it.
func (c *Client) WSDL() []byte { return slices.Clone(c.document) }

// Operations describes, a line each, how the operations were placed in the WSDL.
func (c *Client) Operations() []string {
	var lines []string
	for _, name := range wsdl.Operations() {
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
	if err := c.port.Unplaced[wsdl.GetWorkgroupStorage]; err != nil {
		return Workgroup{}, &Fault{Code: "WSDL", Reason: err.Error()}
	}
	var entries entryList
	call := call{operation: wsdl.GetWorkgroupStorage, login: login, patience: c.options.StallTimeout, limit: maxObjectAnswer}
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

func version(entries []mapi.Entry) string {
	const prefix = "Exchange4Linux_SWAP_VERSION_"
	if full := valueOf(entries, prefix+"FULL").Word(); full != "" {
		return printable(full)
	}
	var numbers []string
	for _, part := range []string{"MAJOR", "MINOR", "RELEASE", "BUILD"} {
		if number := valueOf(entries, prefix+part).Word(); number != "" {
			numbers = append(numbers, number)
		}
	}
	return printable(strings.Join(numbers, "."))
}

// words reads names that come as a list, or as one string with separators.
func (c *Client) words(raw mapi.Raw, separators string) (words []string) {
	for _, member := range raw.Members {
		if key, ok := member.Member("key"); ok {
			member = key
		} else if name, ok := member.Member("name"); ok {
			member = name
		}
		words = append(words, c.word(member))
	}
	text := c.word(raw)
	printed := strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") // as Python prints a list
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if word = strings.TrimSpace(word); printed {
			word = strings.Trim(strings.TrimPrefix(strings.Trim(word, "[]"), "u'"), `'"`)
		}
		words = append(words, word)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// word gives an id or a name as UTF-8.
func (c *Client) word(raw mapi.Raw) string { return mapi.DecodeText(raw.Word(), c.options.CodePage) }

func (c *Client) builder(spool mapi.Spool) *mapi.Builder {
	return &mapi.Builder{CodePage: c.options.CodePage, Zone: c.options.Zone, Spool: spool}
}
