package zimbraclient

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/zimbrasim"
)

func TestFailedLoginsAreCountedFromClientToClient(t *testing.T) {
	var now atomic.Int64
	sim, url := simulate(t, zimbrasim.Options{Accounts: []string{annAddress}, Now: func() time.Time { return time.Unix(now.Load(), 0) }})
	var marks []string
	next := func(retry bool) *Client {
		client, _ := New(Options{
			URL: url, FailedLogins: FailedLogins{Earlier: marks, Keep: func(kept []string) { marks = kept }, Retry: retry},
		})
		return client
	}
	login := func(client *Client, password string) error {
		_, err := client.Account(t.Context(), annAddress, password)
		return err
	}

	client := next(false)
	running, _ := client.Account(t.Context(), annAddress, zimbrasim.DefaultPassword)
	for i := range 20 {
		_, _ = client.Account(t.Context(), fmt.Sprintf("user%d@example.org", i), "wrong")
	}
	sim.ExpireTokens()
	if _, err := running.Info(t.Context()); err != nil || len(marks) != MostFailedLogins {
		t.Errorf("an open account after %d failures: %v", len(marks), err)
	}

	if err := login(next(false), "wrong"); !IsFault(err, CodeAuthFailed) {
		t.Errorf("a new password: %v", err)
	}
	client = next(false)
	if err := login(client, "wrong"); !errors.Is(err, ErrLoginRefusedBefore) {
		t.Errorf("the same password: %v", err)
	}
	if err := login(client, zimbrasim.DefaultPassword); err != nil {
		t.Errorf("the corrected password: %v", err)
	}

	for range failedLoginAllowance - MostFailedLogins {
		if err := login(next(true), "wrong"); !IsFault(err, CodeAuthFailed) {
			t.Fatalf("a retry: %v", err)
		}
	}
	if err := login(next(false), zimbrasim.DefaultPassword); !errors.Is(err, ErrBanned) {
		t.Errorf("during the ban: %v", err)
	}
	now.Add(3600)
	if err := login(next(false), zimbrasim.DefaultPassword); err != nil || len(marks) > 0 {
		t.Errorf("after the ban: %v, %q", err, marks)
	}
}
