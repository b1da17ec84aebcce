package zimbrasim

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	userLifetime    = 48 * time.Hour
	adminLifetime   = 12 * time.Hour
	preauthSkew     = 5 * time.Minute
	maxFailedLogins = 10
	lockoutTime     = 15 * time.Minute
)

type token struct {
	account *account
	admin   bool
	expires time.Time
}

func (t *token) expired(now time.Time) bool { return !now.Before(t.expires) }

func tokenExpired() *Fault { return fault("service.AUTH_EXPIRED", "auth credentials have expired") }

// failedLogins are forgotten only at the end of a ban, neither by time nor by a success.
type failedLogins struct {
	count int
	last  time.Time
}

// ExpireTokens ends the life of every token given out so far.
func (s *Server) ExpireTokens() {
	s.locked(func() {
		for _, t := range s.tokens {
			t.expires = time.Time{}
		}
	})
}

func (c *call) lifetime(standard time.Duration) time.Duration {
	return cmp.Or(c.options.TokenLifetime, standard)
}

func (c *call) issue(response *element, t token, lasts, announced time.Duration) {
	text := "0_" + rand.Text()
	t.expires = c.now().Add(lasts)
	c.tokens[text] = &t
	response.addText("authToken", text)
	response.addText("lifetime", strconv.FormatInt(announced.Milliseconds(), 10))
}

func (c *call) userAuth(request, response *element) {
	named := request.needChild("account")
	user := c.selectAccount(named)
	lasts := c.lifetime(userLifetime)
	if preauth := request.child("preauth"); preauth != nil {
		c.checkLogin(named.text(), user != nil && c.validPreauth(named, preauth))
		lasts = cmp.Or(time.Duration(preauth.number("expires", 0))*time.Millisecond, lasts)
	} else {
		password := request.need("password")
		c.checkLogin(named.text(), user != nil && user.Password == password)
	}
	user.checkAvailable()
	c.issue(response, token{account: user}, lasts, lasts)
}

func (c *call) validPreauth(named, preauth *element) bool {
	timestamp := preauth.number("timestamp", 0)
	mac := hmac.New(sha1.New, []byte(c.options.PreauthKey))
	fmt.Fprintf(mac, "%s|%s|%d|%d", named.text(), cmp.Or(named.get("by"), "name"), preauth.number("expires", 0), timestamp)
	return c.options.PreauthKey != "" &&
		c.now().Sub(time.UnixMilli(timestamp)).Abs() <= preauthSkew &&
		strings.EqualFold(hex.EncodeToString(mac.Sum(nil)), preauth.text())
}

func (c *call) adminAuth(request, response *element) {
	name := cmp.Or(request.get("name"), request.get("account"))
	admin := c.account(name)
	if admin == nil {
		throw(denied("Error in Authentication"))
	}
	c.checkLogin(name, admin.Password == request.need("password"))
	if !admin.admin {
		throw(denied("not an admin account"))
	}
	lasts := c.lifetime(adminLifetime)
	c.issue(response, token{account: admin, admin: true}, lasts, lasts)
}

// delegateAuth announces the lifetime that was asked for, even if it gives less.
func (c *call) delegateAuth(request, response *element) {
	user := c.needAccount(request.needChild("account"))
	asked := time.Duration(request.number("duration", 3600)) * time.Second
	c.issue(response, token{account: user}, min(asked, c.lifetime(userLifetime)), asked)
}

func (c *call) checkLogin(name string, accepted bool) {
	if accepted {
		return
	}
	c.failedLogins[c.client] = failedLogins{c.failedLogins[c.client].count + 1, c.now()}
	throw(fault("account.AUTH_FAILED", "authentication failed for [%s]", name))
}

func (s *Server) lockedOut(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	client := clientIP(r)
	failed := s.failedLogins[client]
	if failed.count > maxFailedLogins && s.now().Sub(failed.last) > lockoutTime {
		delete(s.failedLogins, client)
	}
	return s.failedLogins[client].count > maxFailedLogins
}

// selectAccount reads <account by="name"> or <account by="id">.
func (c *call) selectAccount(named *element) *account {
	found := c.account(named.text())
	if found == nil || (named.get("by") == "id") != (found.id == named.text()) {
		return nil
	}
	return found
}

func (c *call) needAccount(named *element) *account {
	found := c.selectAccount(named)
	if found == nil {
		throw(noSuchAccount(named.text()))
	}
	return found
}

func clientIP(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

func cookieToken(r *http.Request) string {
	for _, name := range []string{"ZM_AUTH_TOKEN", "ZM_ADMIN_AUTH_TOKEN"} {
		if cookie, err := r.Cookie(name); err == nil {
			return cookie.Value
		}
	}
	return ""
}

// liveToken gives nil for a token that is unknown or has expired, or whose account is in maintenance.
func (s *Server) liveToken(text string) *token {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tokens[text]; t != nil && !t.expired(s.now()) && !t.account.maintenance {
		return t
	}
	return nil
}
