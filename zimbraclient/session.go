package zimbraclient

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// turn is a lock that can be waited for under a context.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return unreachable(ctx.Err())
	}
}

func (t turn) release() { <-t }

// lease is a token, and the time to get the next one.
type lease struct {
	token   string
	renewAt time.Time
	pace    *pace // the session's
	server  *endpoint
}

func (l lease) at(server *endpoint) *lease {
	l.server = server
	return &l
}

// session keeps one identity logged in, with one login at a time.
type session struct {
	client    *Client
	login     func(context.Context) (*lease, error)
	address   string // the account's; empty for the administrator
	delegated bool
	current   atomic.Pointer[lease]
	pace      *pace
	turn      turn
	refusal   error     // under turn
	server    *endpoint // under turn
}

// refusedLogin marks a login that must not be tried again: a few failures lock
// the account, and more ban this machine.
type refusedLogin struct{ error }

func (r refusedLogin) Unwrap() error { return r.error }

func (c *Client) newSession(login func(context.Context) (*lease, error)) *session {
	return &session{client: c, server: c.front, login: login, pace: newPace(), turn: newTurn()}
}

func (s *session) token(ctx context.Context) (*lease, error) {
	if held := s.fresh(); held != nil {
		return held, nil
	}
	if err := s.turn.take(ctx); err != nil {
		return nil, err
	}
	defer s.turn.release()
	if held := s.fresh(); held != nil {
		return held, nil
	}
	if s.refusal != nil {
		return nil, s.refusal
	}
	held, err := s.login(ctx)
	if err != nil {
		if errors.As(err, new(refusedLogin)) {
			s.refusal = err
		}
		return nil, harmless(err)
	}
	held.pace, held.server = s.pace, s.server
	s.current.Store(held)
	return held, nil
}

func (s *session) fresh() *lease {
	if held := s.current.Load(); held != nil && time.Now().Before(held.renewAt) {
		return held
	}
	return nil
}

// drop forgets a token that the server no longer takes, but not its successor.
func (s *session) drop(stale *lease) { s.current.CompareAndSwap(stale, nil) }

// mostDetours is enough for the proxy, the account's server, and a move.
const mostDetours = 3

// do runs a call with a token. It runs it again if the server turned it away for
// its token, or because the account lives on another.
func (s *session) do(ctx context.Context, call func(*lease) error) error {
	for renewed, detours := false, 0; ; {
		held, err := s.token(ctx)
		if err != nil {
			return err
		}
		err = call(held)
		if errors.Is(err, errElsewhere) {
			if detours == mostDetours {
				return &HomeError{URL: held.server.base, Err: unreachable(err)}
			}
			detours++
			if err = s.follow(ctx, held); err == nil {
				continue
			}
		}
		if !isStaleToken(err) {
			return err
		}
		s.drop(held)
		if renewed {
			return s.explainStale(ctx, held, err)
		}
		renewed = true
	}
}

// follow turns the session to the next endpoint, unless another call has done so.
func (s *session) follow(ctx context.Context, held *lease) error {
	if err := s.turn.take(ctx); err != nil {
		return err
	}
	defer s.turn.release()
	if s.server != held.server {
		return nil
	}
	next, err := s.client.nextEndpoint(ctx, s.address, held)
	if err != nil {
		return err
	}
	s.server = next
	if current := s.current.Load(); current != nil {
		s.current.CompareAndSwap(current, current.at(next))
	}
	return nil
}

// explainStale names the one state in which Zimbra delegates a token and then
// calls it expired (AuthProvider.validateAuthToken).
func (s *session) explainStale(ctx context.Context, held *lease, err error) error {
	if !s.delegated {
		return err
	}
	// An upload or download is only told 401.
	asked := err
	if IsFault(err, CodeAuthRequired) {
		var w xmlWriter
		w.leaf("NoOpRequest", mailNamespace)
		_, _, asked = soapCall[struct{}](ctx, s.client, soapContext{held: held}, w.finish())
	}
	switch {
	case IsFault(asked, CodeAuthExpired):
		return &Fault{Code: CodeMaintenanceMode, Reason: "the status of the account or of its domain is maintenance"}
	case asked == nil:
		return &Fault{Code: CodeTryAgain, Reason: "a valid token was not accepted"}
	}
	return asked
}
