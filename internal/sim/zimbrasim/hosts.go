package zimbrasim

import (
	"cmp"
	"context"
	"net/http"
)

// maxHops is how often a request may be passed on (ZimbraSoapContext.MAX_HOP_COUNT).
const maxHops = 5

// FirstHost names the mailbox server that the Server itself is.
const FirstHost = ""

type hostKey struct{}

// Host gives a further mailbox server of the same site, to be served at this
// URL. The URL is also its name.
func (s *Server) Host(url string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), hostKey{}, url)))
	})
}

// Proxy gives the site's nginx, which finds an account's server by the cookie alone.
func (s *Server) Proxy() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := FirstHost
		if t := s.liveToken(cookieToken(r)); t != nil {
			s.locked(func() { host = t.account.host })
		}
		s.Host(host).ServeHTTP(w, r)
	})
}

// MoveAccount moves a mailbox to another server, with its ids and change numbers.
func (s *Server) MoveAccount(address, host string) {
	s.locked(func() {
		a := s.mustAccount(address)
		if len(a.box.requests) > 0 {
			a.leftAt[a.host] = a.box.change
		}
		a.host = host
	})
}

func hostOf(r *http.Request) string {
	host, _ := r.Context().Value(hostKey{}).(string)
	return host
}

// homeURL is where an account's own server is.
func (c *call) homeURL(a *account) string {
	if c.host == FirstHost {
		return cmp.Or(a.host, c.baseURL)
	}
	return cmp.Or(a.host, c.firstURL)
}

func (c *call) atHome() bool { return c.box.owner.host == c.host }

// forward passes a request on to the account's server, without its guard.
func (c *call) forward() {
	c.hop(c.box.owner)
	c.host, c.guard = c.box.owner.host, guard{}
}

func (c *call) hop(towards *account) {
	c.hops++
	if c.hops > maxHops {
		throw(fault("service.TOO_MANY_HOPS", "mountpoint or proxy loop detected").arg("acctId", "STR", towards.id))
	}
}

// fetchUpload holds what comes from a peer to the limit that SMTP shares.
func (c *call) fetchUpload(u *upload) {
	if u.host != c.host && u.Size > c.options.MessageLimit {
		throw(fault("mail.UPLOAD_TOO_LARGE", "upload rejected: file '%s': upload too large", u.Filename))
	}
}
