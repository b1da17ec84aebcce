package triage

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// Tries bounds how often one item or request meets an error that may be its
// own fault, while the server is otherwise well.
const Tries = 6

// Patience says how long a server is waited for.
type Patience struct {
	// FirstPause grows from try to try, up to 64 times its length.
	FirstPause time.Duration
	// Outage is how long a server may be away.
	Outage time.Duration
	// Waiting is told the reason for a wait, and calls done when it is over.
	Waiting func(reason string) (done func())
}

// DefaultPatience outlasts a server's restart or reboot.
func DefaultPatience() Patience {
	return Patience{FirstPause: 200 * time.Millisecond, Outage: 30 * time.Minute, Waiting: func(string) func() { return func() {} }}
}

// ForFirstContact gives up soon, since silence then more likely means a wrong address.
func (p Patience) ForFirstContact() Patience {
	p.Outage = min(p.Outage, 10*p.FirstPause)
	return p
}

// Pauses gives the growing pauses between tries.
func (p Patience) Pauses() backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: p.FirstPause, MaxInterval: 64 * p.FirstPause, Multiplier: 2, RandomizationFactor: 0.25,
	}
}

// Persist repeats an operation that is safe to repeat until it succeeds, fails
// for good, or the server has been away for too long.
func Persist[T any](ctx context.Context, patience Patience, operation func() (T, error)) (T, error) {
	failures := 0
	done := func() {}
	defer func() { done() }()
	result, err := backoff.Retry(ctx, func() (T, error) {
		result, err := operation()
		if err == nil {
			return result, nil
		}
		if zimbraclient.IsFault(err, zimbraclient.CodeFailure, zimbraclient.CodeNoSuchFolder, zimbraclient.CodeNoSuchUpload) {
			failures++
		}
		if Sort(err).Class > Unknown || failures >= Tries {
			return result, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(patience.Pauses()), backoff.WithMaxElapsedTime(patience.Outage),
		backoff.WithNotify(func(err error, _ time.Duration) {
			before := done
			done = patience.Waiting(Sort(err).Summary)
			before()
		}))
	if err == nil || failures >= Tries {
		return result, err
	}
	return result, asFinal(err)
}

// asFinal makes final an error that has not gone away by waiting.
func asFinal(err error) error {
	verdict := Sort(err)
	isAway := errors.Is(err, mapi.ErrUnavailable) || errors.Is(err, zimbraclient.ErrUnreachable)
	switch {
	case verdict.Class > Unknown:
		return err
	case isAway && !Is[*zimbraclient.HomeError](err):
		return Fatal(RunStops, verdict.Finding)
	}
	return Fatal(MailboxStops, verdict.Finding)
}

// LongWait is how long a wait lasts before it is worth a word to the user.
const LongWait = 3 * time.Second

// Mention says a line after a delay, unless done is called first. say may be nil.
func Mention(say func(line string), delay time.Duration, line string) (done func()) {
	if say == nil {
		return func() {}
	}
	timer := time.AfterFunc(delay, func() { say(line) })
	return func() { timer.Stop() }
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
