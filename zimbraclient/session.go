package zimbraclient

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

type contextMutex chan struct{}

func newContextMutex() contextMutex { return make(contextMutex, 1) }

func (m contextMutex) lock(ctx context.Context) error {
	select {
	case m <- struct{}{}:
		return nil
	case <-ctx.Done():
		return unreachable(ctx.Err())
	}
}

func (m contextMutex) unlock() { <-m }

// authToken is a token, with the time to get the next one and the server to send it to.
type authToken struct {
	value   string
	renewAt time.Time
	pacer   *pacer // the session's
	server  *endpoint
}

func (t authToken) at(server *endpoint) *authToken {
	t.server = server
	return &t
}

// session keeps one identity logged in, with one login at a time.
type session struct {
	client    *Client
	login     func(context.Context) (*authToken, error)
	address   string // the account's; empty for the administrator
	delegated bool
	current   atomic.Pointer[authToken]
	pacer     *pacer
	serial    contextMutex
	refusal   error     // guarded by serial
	server    *endpoint // guarded by serial
}

// refusedLogin marks a login that must not be tried again: a few failures lock
// the account, and more ban this machine.
type refusedLogin struct{ error }

func (r refusedLogin) Unwrap() error { return r.error }

func (c *Client) newSession(login func(context.Context) (*authToken, error)) *session {
	return &session{client: c, server: c.configured, login: login, pacer: newPacer(), serial: newContextMutex()}
}

func (s *session) validToken(ctx context.Context) (*authToken, error) {
	if token := s.fresh(); token != nil {
		return token, nil
	}
	if err := s.serial.lock(ctx); err != nil {
		return nil, err
	}
	defer s.serial.unlock()
	if token := s.fresh(); token != nil {
		return token, nil
	}
	if s.refusal != nil {
		return nil, s.refusal
	}
	token, err := s.login(ctx)
	if err != nil {
		if errors.As(err, new(refusedLogin)) {
			s.refusal = err
		}
		return nil, asUnreachable(err)
	}
	token.pacer, token.server = s.pacer, s.server
	s.current.Store(token)
	return token, nil
}

func (s *session) fresh() *authToken {
	if token := s.current.Load(); token != nil && time.Now().Before(token.renewAt) {
		return token
	}
	return nil
}

// drop forgets a token that the server no longer takes, but not its successor.
func (s *session) drop(stale *authToken) { s.current.CompareAndSwap(stale, nil) }

// maxServerChanges is enough for the proxy, the account's server, and a move.
const maxServerChanges = 3

// do runs a call with a token. It runs it again if the server turned it away for
// its token, or because the account lives on another.
func (s *session) do(ctx context.Context, call func(*authToken) error) error {
	renewed, serverChanges := false, 0
	for {
		token, err := s.validToken(ctx)
		if err != nil {
			return err
		}
		err = call(token)
		if errors.Is(err, errElsewhere) {
			if serverChanges == maxServerChanges {
				return &HomeError{URL: token.server.base, Err: unreachable(err)}
			}
			serverChanges++
			err = s.switchServer(ctx, token)
			if err == nil {
				continue
			}
		}
		if !isStaleToken(err) {
			return err
		}
		s.drop(token)
		if renewed {
			return s.explainStaleToken(ctx, token, err)
		}
		renewed = true
	}
}

// switchServer turns the session to the next endpoint, unless another call has done so.
func (s *session) switchServer(ctx context.Context, token *authToken) error {
	if err := s.serial.lock(ctx); err != nil {
		return err
	}
	defer s.serial.unlock()
	if s.server != token.server {
		return nil
	}
	next, err := s.client.nextEndpoint(ctx, s.address, token)
	if err != nil {
		return err
	}
	s.server = next
	if current := s.current.Load(); current != nil {
		s.current.CompareAndSwap(current, current.at(next))
	}
	return nil
}

// explainStaleToken names the one state in which Zimbra delegates a token and then
// calls it expired (AuthProvider.validateAuthToken).
func (s *session) explainStaleToken(ctx context.Context, token *authToken, err error) error {
	if !s.delegated {
		return err
	}
	// An upload or download is only told 401.
	asked := err
	if IsFault(err, CodeAuthRequired) {
		w := newRequest("NoOp", mailNamespace)
		_, _, asked = s.client.soapCall[struct{}](ctx, soapContext{token: token}, w.finish())
	}
	switch {
	case IsFault(asked, CodeAuthExpired):
		return &Fault{Code: CodeMaintenanceMode, Reason: "the status of the account or of its domain is maintenance"}
	case asked == nil:
		return &Fault{Code: CodeTryAgain, Reason: "a valid token was not accepted"}
	}
	return asked
}
