// Package zimbraclient talks to Zimbra's SOAP, upload and REST services.
//
// It renews tokens, follows each account to its own server, and waits out HTTP
// 429 and 503. It never repeats anything else, since Zimbra stores a repeated
// write twice. Its errors say whether a request ran: see Fault, ErrUnreachable
// and ErrOutcomeUnknown.
//
// A Client is one site and an Account one mailbox. A change is a Request, which
// is sent in a Batch. A session keeps one identity logged in. An account's home
// is the mailbox server that holds it.
//
// Requests are in the file named for their subject (item, message, contact,
// calendar, folder, grant, grantee, tag, listing), and types named wire* decode the answers.
// A calendar item is declared in calendaritem, and read in component and rule.
// xml writes requests, login gets tokens, and transfer uploads and downloads content.
// A call goes down through batch, session, soap and transport. Beside them, home
// finds an account's server, pacer obeys Zimbra's throttle, loginlimit avoids its
// ban, and inline chooses between sending content in the request and uploading it.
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

type Options struct {
	// URL is the admin port where Admin is set, and otherwise a mail port.
	URL          string
	HTTP         *http.Client
	Admin        *Credentials
	PreauthKey   string
	FailedLogins FailedLogins
	// OnWait is told when the server makes a request wait, and when that ends.
	OnWait func(reason string) (done func())
}

type Credentials struct{ Username, Password string }

// Client is a connection to one Zimbra site. It is safe for concurrent use.
type Client struct {
	options Options
	url     *url.URL
	// configured is Options.URL, which alone gets passwords and the administrator's token.
	configured *endpoint
	proxied    *endpoint // the same, taken for a proxy
	http       http.Client
	stall      time.Duration // how long a call may go without a byte either way
	admin      *session
	logins     *loginGate
	grantees   sync.Map // of Grantee by granteeName

	mu       sync.Mutex
	sessions map[Credentials]*session
	homes    map[string]*endpoint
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
	prefix, _, _ := strings.Cut(address.EscapedPath()+"/", "/service/")
	prefix, _, _ = strings.Cut(prefix, "/zimbraAdmin")
	base := address.Scheme + "://" + address.Host + strings.TrimRight(prefix, "/")
	soapPath := mailSOAPPath
	// The admin port refuses the mail path, but its own takes any account's token.
	if options.Admin != nil || address.Port() == adminPort {
		soapPath = adminSOAPPath
	}
	c := &Client{
		options:    options,
		url:        address,
		configured: &endpoint{base: base, soapPath: soapPath, cookie: soapPath == mailSOAPPath},
		proxied:    &endpoint{base: base, soapPath: soapPath, cookie: true},
		http:       *cmp.Or(options.HTTP, http.DefaultClient),
		stall:      5 * time.Minute, // each member of a batch may wait one for the mailbox's lock
		logins:     newLoginGate(options.FailedLogins),
		homes:      map[string]*endpoint{},
		sessions:   map[Credentials]*session{},
	}
	// A redirect would carry a token to another host.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http.Jar = nil
	if options.Admin != nil {
		c.admin = c.newSession(c.adminLogin)
	}
	return c, nil
}

// Login logs the administrator in, where there is one.
func (c *Client) Login(ctx context.Context) error {
	if c.admin == nil {
		return nil
	}
	_, err := c.admin.validToken(ctx)
	return err
}

// Domains lists the domains that the administrator may see, in lower case.
func (c *Client) Domains(ctx context.Context) (domains []string, err error) {
	w := newRequest("GetAllDomains", adminNamespace, attr{"applyConfig", "0"})
	answer, err := c.admin.call[domainsResponse](ctx, w)
	if err != nil {
		return nil, err
	}
	for _, domain := range answer.Domains {
		domains = append(domains, strings.ToLower(domain.Name))
	}
	return domains, nil
}

type domainsResponse struct {
	XMLName struct{} `xml:"GetAllDomainsResponse"`
	Domains []struct {
		Name string `xml:"name,attr"`
	} `xml:"domain"`
}

func (c *Client) GlobalSetting(ctx context.Context, name string) (string, error) {
	w := newRequest("GetConfig", adminNamespace)
	w.leaf("a", attr{"n", name})
	answer, err := c.admin.call[configResponse](ctx, w)
	if err != nil {
		return "", err
	}
	return answer.Attrs.value(name), nil
}

type configResponse struct {
	XMLName struct{}  `xml:"GetConfigResponse"`
	Attrs   wirePairs `xml:"a"`
}
