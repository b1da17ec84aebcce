package swapclient

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
)

// gate keeps a wrong password from being tried twice, which could lock the account.
type gate struct {
	login Login
	turn  chan struct{} // held by the one call that may try an unproven login

	mu       sync.Mutex
	proven   bool
	rejected bool
	stores   map[string]bool // true where the login has worked, false where it was refused
}

func (c *Client) gate(login Login) *gate {
	known, ok := c.gates.Load(login)
	if !ok {
		known, _ = c.gates.LoadOrStore(login, &gate{login: login, turn: make(chan struct{}, 1), stores: map[string]bool{}})
	}
	return known.(*gate)
}

// pass runs a call that sends the login. The store is empty for a call that reads none.
func (g *gate) pass(ctx context.Context, store string, call func() error) error {
	proven, err := g.state(store)
	if err == nil && !proven {
		select {
		case g.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if proven, err = g.state(store); proven {
			<-g.turn
		} else {
			defer func() { <-g.turn }()
		}
	}
	if err != nil {
		return err
	}
	return g.record(store, call())
}

func (g *gate) state(store string) (proven bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.proven, g.refusal(store)
}

func (g *gate) refusal(store string) error {
	if g.rejected {
		return fmt.Errorf("%w of %s", mapi.ErrLogin, g.login)
	}
	if worked, tried := g.stores[store]; tried && !worked {
		return fmt.Errorf("%w: %s may not read this; a mailbox can have its own source_password in the mailbox list", mapi.ErrRefused, g.login)
	}
	return nil
}

func (g *gate) record(store string, err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if errors.Is(err, mapi.ErrLogin) {
		// A manager that is turned away from one store may still read the others.
		if g.proven && !g.stores[store] && !strings.EqualFold(store, g.login.Username) {
			g.stores[store] = false
		} else {
			g.rejected = true
		}
		return g.refusal(store)
	}
	_, isGuard := errors.AsType[finding.Finding](err)
	if _, tried := g.stores[store]; !tried && (err == nil || isGuard || errors.Is(err, mapi.ErrNotFound)) {
		g.proven = true
		g.stores[store] = true
	}
	return err
}
