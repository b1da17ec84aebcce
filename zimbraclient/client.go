// Package zimbraclient talks to Zimbra's SOAP, upload and REST services.
//
// It renews tokens and waits out HTTP 429 and 503. It never repeats anything
// else, since Zimbra stores a repeated write twice. Its errors say whether a
// request ran: see Fault, ErrUnreachable and ErrOutcomeUnknown.
package zimbraclient

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Options says where Zimbra is and how to log in.
type Options struct {
	// URL is the admin port where Admin is set, and otherwise a mail port.
	URL        string
	HTTP       *http.Client
	Admin      *Credentials
	PreauthKey string
	// OnWait is told when the server makes a request wait, and when that ends.
	OnWait func(reason string) (done func())
	// Stall is how long a call may go without a byte either way; by default
	// five minutes, as each member of a batch may wait one for the mailbox's lock.
	Stall time.Duration
}

// Credentials are a name and its password.
type Credentials struct{ Username, Password string }

// Client is a connection to one Zimbra server. It is safe for concurrent use.
type Client struct {
	options  Options
	base     string
	soapPath string
	http     http.Client
	admin    *session
	preauth  preauthGate

	mu       sync.Mutex
	sessions map[Credentials]*session
	grantees map[granteeName]Grantee
}

const (
	adminPort     = "7071"
	adminSOAPPath = "/service/admin/soap"
	mailSOAPPath  = "/service/soap"
)

// New makes a client. It sends nothing yet.
func New(options Options) (*Client, error) {
	address, err := url.Parse(options.URL)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("the URL of Zimbra must look like https://zimbra.example.org:7071")
	}
	options.Stall = cmp.Or(options.Stall, 5*time.Minute)
	prefix, _, _ := strings.Cut(address.EscapedPath()+"/", "/service/")
	prefix, _, _ = strings.Cut(prefix, "/zimbraAdmin")
	c := &Client{
		options:  options,
		base:     address.Scheme + "://" + address.Host + strings.TrimRight(prefix, "/"),
		soapPath: mailSOAPPath,
		http:     *cmp.Or(options.HTTP, http.DefaultClient),
		preauth:  preauthGate{turn: newTurn()},
		sessions: map[Credentials]*session{},
		grantees: map[granteeName]Grantee{},
	}
	// A redirect would carry a token to another host.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http.Jar = nil
	// The admin port refuses the mail path, but its own takes any account's token.
	if options.Admin != nil || address.Port() == adminPort {
		c.soapPath = adminSOAPPath
	}
	if options.Admin != nil {
		c.admin = newSession(c.adminLogin)
	}
	return c, nil
}

// Login logs the administrator in, where there is one.
func (c *Client) Login(ctx context.Context) error {
	if c.admin == nil {
		return nil
	}
	_, err := c.admin.token(ctx)
	return err
}
