package account

import (
	"cmp"
	"context"
	"errors"
	"io"

	"e4l2zimbra/internal/engine/account/diff"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// Difference downloads a message, and gives what diff.Messages says of it.
func (a *Account) Difference(ctx context.Context, id zimbraclient.ID, want stream.Content) (string, error) {
	var unparsed error
	difference, err := triage.Persist(ctx, a.Patience, func() (string, error) {
		difference, err := diff.Messages(want.Write, func(w io.Writer) error { return a.Download(ctx, id, w) })
		if errors.Is(err, diff.ErrNotMIME) {
			unparsed, err = err, nil // another try would not help
		}
		return difference, err
	})
	return difference, cmp.Or(err, unparsed)
}
