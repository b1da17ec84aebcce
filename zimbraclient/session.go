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
}

// session keeps one identity logged in, with one login at a time.
type session struct {
	login   func(context.Context) (*lease, error)
	current atomic.Pointer[lease]
	pace    *pace
	turn    turn
	refusal error // under turn
}

// refusedLogin marks a login that must not be tried again: a few failures lock
// the account, and ten ban this machine for a quarter of an hour.
type refusedLogin struct{ error }

func (r refusedLogin) Unwrap() error { return r.error }

func newSession(login func(context.Context) (*lease, error)) *session {
	return &session{login: login, pace: newPace(), turn: newTurn()}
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
	held.pace = s.pace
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

// do runs a call with a token, and once more with a new one if the server
// turned the call away for its token.
func (s *session) do(ctx context.Context, call func(*lease) error) (err error) {
	for range 2 {
		var held *lease
		if held, err = s.token(ctx); err != nil {
			return err
		}
		if err = call(held); !isStaleToken(err) {
			return err
		}
		s.drop(held)
	}
	return err
}
