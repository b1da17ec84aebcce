package check

import (
	"context"
	"net/http"

	"e4l2zimbra/internal/config"
)

// tappedMailboxes is how many of the first mailboxes a Tap sees.
const tappedMailboxes = 3

// Tap listens in on the probes of the source, which then run one at a time.
type Tap struct {
	Wrap func(http.RoundTripper) http.RoundTripper
	// Failed is called when the latest exchange has made a probe fail.
	Failed func()
	// Store, if set, stands in for the first mailboxes. Object is read in it first.
	Store  *config.Mailbox
	Object string
}

// Listen probes the source alone, and writes nothing. If ctx ends, the result is what was found until then.
func Listen(ctx context.Context, options Options, tap Tap) (*Result, error) {
	c := newChecker(options)
	if err := (&sourceCheck{checker: c, tap: &tap}).run(ctx); err != nil {
		return nil, err
	}
	c.conclude(sourceSteps())
	return &c.result, nil
}

func (t *Tap) store() *config.Mailbox {
	if t == nil {
		return nil
	}
	return t.Store
}

// notice passes an error on.
func (t *Tap) notice(err error) error {
	if t != nil && err != nil {
		t.Failed()
	}
	return err
}
