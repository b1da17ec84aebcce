package zimbraclient

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// sessionOf gives the one session of a login, or nil if there is no way in.
func (c *Client) sessionOf(user Credentials) *session {
	login, delegated := c.passwordLogin, false
	switch {
	case user.Password != "":
	case c.options.PreauthKey != "":
		login = c.preauthLogin
	case c.admin != nil:
		login, delegated = c.delegatedLogin, true
	default:
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[user] == nil {
		s := c.newSession(func(ctx context.Context) (*authToken, error) { return login(ctx, user) })
		s.address, s.delegated = user.Username, delegated
		c.sessions[user] = s
	}
	return c.sessions[user]
}

func (c *Client) adminLogin(ctx context.Context) (*authToken, error) {
	admin := *c.options.Admin
	return c.authenticate(ctx, admin, func(w *xmlWriter) {
		w.open("AuthRequest", adminNamespace)
		w.text("name", admin.Username)
		w.text("password", admin.Password)
	})
}

func (c *Client) passwordLogin(ctx context.Context, user Credentials) (*authToken, error) {
	return c.authenticate(ctx, user, func(w *xmlWriter) {
		w.open("AuthRequest", accountNamespace)
		w.text("account", user.Username, byName)
		w.text("password", user.Password)
	})
}

func (c *Client) preauthLogin(ctx context.Context, user Credentials) (*authToken, error) {
	key := c.options.PreauthKey
	return c.authenticate(ctx, Credentials{user.Username, key}, func(w *xmlWriter) {
		timestamp := strconv.FormatInt(time.Now().UnixMilli(), 10)
		w.open("AuthRequest", accountNamespace)
		w.text("account", user.Username, byName)
		w.text("preauth", preauthValue(key, user.Username, timestamp), attr{"timestamp", timestamp}, attr{"expires", "0"})
	})
}

func preauthValue(key, address, timestamp string) string {
	mac := hmac.New(sha1.New, []byte(key))
	mac.Write([]byte(address + "|name|0|" + timestamp))
	return hex.EncodeToString(mac.Sum(nil))
}

func (c *Client) delegatedLogin(ctx context.Context, user Credentials) (*authToken, error) {
	w := accountRequest("DelegateAuth", user.Username, adminNamespace, attr{"duration", "3600"})
	answer, err := c.admin.call[authResponse](ctx, w)
	if err != nil {
		return nil, err
	}
	return answer.authToken()
}

// authenticate sends a login. It carries no token, as a stale one would fault it.
func (c *Client) authenticate(ctx context.Context, login Credentials, write func(*xmlWriter)) (*authToken, error) {
	var answer *authResponse
	err := c.logins.run(ctx, login, func(failures int) (err error) {
		var request xmlWriter
		write(&request)
		answer, _, err = c.soapCall[authResponse](ctx, soapContext{failedLogins: failures}, request.finish())
		return redactLoginError(err)
	})
	if IsFault(err, CodeAuthFailed, CodePermDenied, CodeChangePassword) {
		return nil, refusedLogin{err}
	}
	if err != nil {
		return nil, err
	}
	if answer.TwoFactor || answer.ResetPassword {
		return nil, refusedLogin{&Fault{Code: CodeAuthFailed, Reason: "the login needs a second factor or a new password"}}
	}
	return answer.authToken()
}

type authResponse struct {
	XMLName       xml.Name
	Token         string `xml:"authToken"`
	Lifetime      int64  `xml:"lifetime"` // milliseconds
	TwoFactor     bool   `xml:"twoFactorAuthRequired"`
	ResetPassword bool   `xml:"resetPassword"`
}

func (r *authResponse) authToken() (*authToken, error) {
	token := strings.TrimSpace(r.Token)
	if token == "" || !strings.HasSuffix(r.XMLName.Local, "AuthResponse") {
		return nil, unreachable(errors.New("the answer to a login holds no token"))
	}
	lifetime := time.Hour
	if r.Lifetime > 0 {
		lifetime = time.Duration(min(r.Lifetime, 24*time.Hour.Milliseconds())) * time.Millisecond
	}
	// Half, so that a token outlasts the longest wait or upload that it starts.
	return &authToken{value: token, renewAt: time.Now().Add(lifetime / 2)}, nil
}

// A server may quote any part of a request in its answer, in any encoding.

var faultCode = regexp.MustCompile(`^[a-z]+\.[A-Z][A-Z_]+$`)

var loginReasons = map[string]string{
	CodeAuthFailed:      "authentication failed",
	CodePermDenied:      "the name is not that of an active administrator",
	CodeChangePassword:  "the password has to be changed",
	CodeMaintenanceMode: "the account is in maintenance mode",
}

// redactLoginError keeps nothing of what the server wrote about a login but its fault's code.
func redactLoginError(err error) error {
	if fault, ok := errors.AsType[*Fault](err); ok {
		if !faultCode.MatchString(fault.Code) {
			fault.Code = CodeFailure
		}
		return &Fault{Code: fault.Code, Reason: cmp.Or(loginReasons[fault.Code], "the login failed; Zimbra's mailbox.log has the reason")}
	}
	if errors.Is(err, errUnreadable) {
		return outcomeUnknown(errUnreadable)
	}
	return err
}

// tokenStart is enough of a token to know it by.
const tokenStart = 16

// mask takes the token out of a server's text, whole or cut short.
func (t *authToken) mask(text string) string {
	if t == nil || text == "" {
		return text
	}
	start := t.value[:min(len(t.value), tokenStart)]
	if !strings.Contains(text, start) {
		return text
	}
	text = strings.ReplaceAll(text, t.value, start)
	return regexp.MustCompile(regexp.QuoteMeta(start)+`\w*`).ReplaceAllString(text, "[token]")
}

func (t *authToken) maskFault(f *wireFault) {
	f.Code, f.Reason = t.mask(f.Code), t.mask(f.Reason)
	for i := range f.Args {
		f.Args[i].Value = t.mask(f.Args[i].Value)
	}
}
