package zimbraclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A mailbox server passes on the requests for an account that lives on another,
// but drops their guard and the answer's change number (ZimbraSoapContext.toProxyContext).
// So each account is served by its own server, which only ever gets that account's token.

// maxHops is ZimbraSoapContext.MAX_HOP_COUNT. A request that claims to have made
// as many is run by the account's server and refused by any other.
const maxHops = 5

// outageCacheTime spares each of a server's accounts the time-out that the first has met.
const outageCacheTime = time.Minute

// errElsewhere means that a request was not run, as the account is on another server.
var errElsewhere = errors.New("the server at this address does not hold the account")

// HomeError is the failure to reach an account's own server, where that is not Options.URL.
type HomeError struct {
	URL string
	// Answered tells that the server has answered before, and so is worth waiting for.
	Answered bool
	Err      error
}

func (e *HomeError) Error() string { return fmt.Sprintf("%s: %v", e.URL, e.Err) }
func (e *HomeError) Unwrap() error { return e.Err }

// endpoint is a way to a mailbox server.
type endpoint struct {
	base, soapPath string
	// cookie has SOAP carry the token as a cookie too, by which Zimbra's proxy finds the account's server.
	cookie bool
	// named tells that Zimbra gave this address.
	named    bool
	answered atomic.Bool
	outage   atomic.Pointer[outage]
}

type outage struct {
	err   error
	until time.Time
}

// try makes an attempt, and names the server in its failure.
func (e *endpoint) try(ctx context.Context, attempt func() error) error {
	if !e.named {
		return attempt()
	}
	if known := e.outage.Load(); known != nil && !e.answered.Load() && time.Now().Before(known.until) {
		return known.err
	}
	err := attempt()
	if !errors.Is(err, ErrUnreachable) {
		if !errors.Is(err, ErrOutcomeUnknown) {
			e.answered.Store(true)
		}
		return err
	}
	err = &HomeError{e.base, e.answered.Load(), err}
	if ctx.Err() == nil {
		e.outage.Store(&outage{err, time.Now().Add(outageCacheTime)})
	}
	return err
}

// nextEndpoint gives what to try for an account that is not where its lease points.
func (c *Client) nextEndpoint(ctx context.Context, address string, token *authToken) (*endpoint, error) {
	if !token.server.cookie && !token.server.named {
		return c.proxied, nil
	}
	info, err := c.locate(ctx, address, token)
	if err != nil {
		return nil, asUnreachable(err)
	}
	base, soapPath, err := c.homeOf(info)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.homes[base] == nil {
		c.homes[base] = &endpoint{base: base, soapPath: soapPath, cookie: soapPath == mailSOAPPath, named: true}
	}
	return c.homes[base], nil
}

type accountInfoResponse struct {
	XMLName      struct{}  `xml:"GetAccountInfoResponse"`
	AdminAttrs   wirePairs `xml:"a"`
	AccountAttrs wirePairs `xml:"attr"`
	AdminURLs    []string  `xml:"adminSoapURL"`
	URLs         []string  `xml:"soapURL"`
}

// locate asks as the administrator, who alone is told the admin port, and else as the user.
func (c *Client) locate(ctx context.Context, address string, token *authToken) (*accountInfoResponse, error) {
	info, err := c.admin.call[accountInfoResponse](ctx, accountRequest("GetAccountInfo", address, adminNamespace))
	if !isNotAdmin(err) {
		return info, err
	}
	request := accountRequest("GetAccountInfo", address, accountNamespace)
	info, _, err = c.soapCall[accountInfoResponse](ctx, soapContext{token: token.at(c.configured)}, request.finish())
	return info, err
}

// homeOf takes only an address on the account's zimbraMailHost, and none that is
// less safe than Options.URL. A domain's public name may still be the old server's.
func (c *Client) homeOf(info *accountInfoResponse) (base, soapPath string, err error) {
	host := slices.Concat(info.AdminAttrs, info.AccountAttrs).value("zimbraMailHost")
	if host == "" {
		return "", "", &HomeError{URL: c.configured.base, Err: unreachable(errElsewhere)}
	}
	for _, scheme := range []string{"https", c.url.Scheme} {
		for _, text := range slices.Concat(info.AdminURLs, info.URLs) {
			named, err := url.Parse(strings.TrimSpace(text))
			if err != nil || named.Scheme != scheme || !strings.EqualFold(named.Hostname(), host) {
				continue
			}
			if strings.HasPrefix(named.Path, adminSOAPPath) {
				return scheme + "://" + named.Host, adminSOAPPath, nil
			}
			return scheme + "://" + named.Host, mailSOAPPath, nil
		}
	}
	// The servers of one site mostly use the same ports.
	if port := c.url.Port(); port != "" {
		host = net.JoinHostPort(host, port)
	}
	return c.url.Scheme + "://" + host, c.configured.soapPath, nil
}

// isElsewhere tells the account's own absence from a link to another's folder.
func (a *Account) isElsewhere(err error) bool {
	if !IsFault(err, CodeTooManyHops) {
		return IsFault(err, CodeWrongHost)
	}
	fault, _ := errors.AsType[*Fault](err)
	towards := fault.Args["acctId"]
	return towards == "" || a.ID() == "" || towards == a.ID()
}

// noForwarding reports whether a batch can forbid forwarding. CreateMountpoint
// counts as a hop that it asks the owner's server.
func (b *Batch) noForwarding() bool {
	return !slices.ContainsFunc(b.members, func(m member) bool { return m.name == "CreateMountpoint" })
}

// checkRanAtHome gives an error if the account is elsewhere, or went away while
// its batch ran. A server that it has left may still give its last change number.
func (a *Account) checkRanAtHome(ctx context.Context, results []Result, change int64) error {
	var refused, stored, failed bool
	for _, result := range results {
		switch {
		case result.Err == nil:
			stored = true
		case a.isElsewhere(result.Err):
			refused = true
		case !errors.Is(result.Err, ErrNotRun):
			failed = true
		}
	}
	switch {
	case stored && change == 0, refused && (stored || failed):
		_, _ = a.Info(ctx) // follows the account, so that the next request need not
		return outcomeUnknown(errors.New("the answer does not come from the account's own server"))
	case refused:
		return errElsewhere
	}
	return nil
}
