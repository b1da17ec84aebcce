package zimbraclient

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// sessionOf gives the one session of a login, or nil if there is no way in.
func (c *Client) sessionOf(user Credentials) *session {
	var login func(context.Context, Credentials) (*lease, error)
	switch {
	case user.Password != "":
		login = c.passwordLogin
	case c.options.PreauthKey != "":
		login = c.preauthLogin
	case c.admin != nil:
		login = c.delegatedLogin
	default:
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[user] == nil {
		c.sessions[user] = newSession(func(ctx context.Context) (*lease, error) { return login(ctx, user) })
	}
	return c.sessions[user]
}

func (c *Client) adminLogin(ctx context.Context) (*lease, error) {
	var w xmlWriter
	w.open("AuthRequest", adminNamespace)
	w.text("name", c.options.Admin.Username)
	w.text("password", c.options.Admin.Password)
	return c.authenticate(ctx, &w)
}

func (c *Client) passwordLogin(ctx context.Context, user Credentials) (*lease, error) {
	var w xmlWriter
	w.open("AuthRequest", accountNamespace)
	w.text("account", user.Username, byName)
	w.text("password", user.Password)
	return c.authenticate(ctx, &w)
}

// preauthGate keeps a wrong key from being tried on every account. Zimbra gives
// the same fault for a missing account, so the key gets a few chances.
type preauthGate struct {
	turn     turn
	proven   bool
	failures int
	refusal  error
}

const preauthChances = 3

func (c *Client) preauthLogin(ctx context.Context, user Credentials) (*lease, error) {
	gate := &c.preauth
	if err := gate.turn.take(ctx); err != nil {
		return nil, err
	}
	defer gate.turn.release()
	if !gate.proven && gate.failures >= preauthChances {
		return nil, fmt.Errorf("the preauth key was refused for %d other accounts: %w", preauthChances, gate.refusal)
	}
	timestamp := strconv.FormatInt(time.Now().UnixMilli(), 10)
	var w xmlWriter
	w.open("AuthRequest", accountNamespace)
	w.text("account", user.Username, byName)
	w.text("preauth", preauthValue(c.options.PreauthKey, user.Username, timestamp),
		attr{"timestamp", timestamp}, attr{"expires", "0"})
	held, err := c.authenticate(ctx, &w)
	if err == nil {
		gate.proven = true
	} else if IsFault(err, CodeAuthFailed) {
		gate.failures, gate.refusal = gate.failures+1, err
	}
	return held, err
}

func preauthValue(key, address, timestamp string) string {
	mac := hmac.New(sha1.New, []byte(key))
	mac.Write([]byte(address + "|name|0|" + timestamp))
	return hex.EncodeToString(mac.Sum(nil))
}

func (c *Client) delegatedLogin(ctx context.Context, user Credentials) (*lease, error) {
	var w xmlWriter
	w.open("DelegateAuthRequest", adminNamespace, attr{"duration", "3600"})
	w.text("account", user.Username, byName)
	answer, err := ask[authResponse](ctx, c, c.admin, &w)
	if err != nil {
		return nil, err
	}
	return answer.lease()
}

// authenticate sends a login. It carries no token, as a stale one would fault it.
func (c *Client) authenticate(ctx context.Context, request *xmlWriter) (*lease, error) {
	answer, _, err := soapCall[authResponse](ctx, c, soapContext{}, request.finish())
	if IsFault(err, CodeAuthFailed, CodePermDenied, CodeChangePassword) {
		return nil, refusedLogin{err}
	}
	if err != nil {
		return nil, err
	}
	if answer.TwoFactor || answer.ResetPassword {
		return nil, refusedLogin{&Fault{Code: CodeAuthFailed, Reason: "the login needs a second factor or a new password"}}
	}
	return answer.lease()
}

type authResponse struct {
	XMLName       xml.Name
	Token         string `xml:"authToken"`
	Lifetime      int64  `xml:"lifetime"` // milliseconds
	TwoFactor     bool   `xml:"twoFactorAuthRequired"`
	ResetPassword bool   `xml:"resetPassword"`
}

func (r *authResponse) lease() (*lease, error) {
	token := strings.TrimSpace(r.Token)
	if token == "" || !strings.HasSuffix(r.XMLName.Local, "AuthResponse") {
		return nil, unreachable(errors.New("the answer to a login holds no token"))
	}
	lifetime := time.Hour
	if r.Lifetime > 0 {
		lifetime = time.Duration(min(r.Lifetime, 24*time.Hour.Milliseconds())) * time.Millisecond
	}
	// Half, so that a token outlasts the longest wait or upload that it starts.
	return &lease{token: token, renewAt: time.Now().Add(lifetime / 2)}, nil
}
