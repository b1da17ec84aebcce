package probe

import (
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

func (t *Tap) store() *config.Mailbox {
	if t == nil {
		return nil
	}
	return t.Store
}

// notice tells the tap of a failure, and passes the error on.
func (t *Tap) notice(err error) error {
	if t != nil && err != nil {
		t.Failed()
	}
	return err
}
