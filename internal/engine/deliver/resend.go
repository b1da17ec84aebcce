package deliver

import (
	"context"
	"errors"
	"io"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/diff"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// comparesContent holds for mail under --resend-different. It has no digest,
// so only Zimbra's copy can tell whether it would arrive otherwise today.
func (m *Mailbox) comparesContent(had *checkpoint.Item) bool {
	return m.target.options.ResendDifferent && had.Digest == "" && !had.Unproven
}

// withoutUnchanged deals with the compared mail that stays as it is, and gives the rest of the batch.
func (m *Mailbox) withoutUnchanged(ctx context.Context, batch []*cargo) (rest []*cargo) {
	var compared []*cargo
	var requests []zimbraclient.Request
	for _, load := range batch {
		if load.compared {
			compared, requests = append(compared, load), append(requests, zimbraclient.GetMessage{ID: load.revision.had.Copies[0].ID})
		} else {
			rest = append(rest, load)
		}
	}
	if compared == nil {
		return rest
	}
	results, readErr := m.zimbra.Run(ctx, requests...)
	var unchanged []*adjustment
	for i, load := range compared {
		differs, err := false, readErr
		if err == nil {
			differs, err = m.differs(ctx, load, results[i])
		}
		switch {
		case err != nil:
			m.mishap(ctx, load.Parcel, err)
		case differs:
			rest = append(rest, load)
		default:
			unchanged = append(unchanged, load.revision)
		}
	}
	m.applyAdjustments(ctx, unchanged)
	return rest
}

// differs downloads a message only if the answer lacks its bytes. One that was deleted has nothing to mend.
func (m *Mailbox) differs(ctx context.Context, load *cargo, answer zimbraclient.Result) (_ bool, err error) {
	defer triage.Contain(&err)
	var difference string
	switch {
	case answer.Err != nil:
		err = answer.Err
	case answer.Stored == nil:
		difference, err = m.zimbra.Difference(ctx, answer.ID, load.Message.MIME)
	default:
		difference, err = diff.Messages(load.Message.MIME.Write, func(w io.Writer) error {
			_, err := w.Write(answer.Stored)
			return err
		})
	}
	if account.IsGone(err) || errors.Is(err, diff.ErrNotMIME) {
		return false, nil
	}
	return difference != "", err
}
