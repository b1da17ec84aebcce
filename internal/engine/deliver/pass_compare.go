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
func (p *laterPass) comparesContent(had *checkpoint.Item) bool {
	return p.options.ResendDifferent && !had.TracksContent() && !had.Unproven
}

// withoutUnchanged deals with the compared mail that stays as it is, and gives the rest of the batch.
func (p *laterPass) withoutUnchanged(ctx context.Context, batch []*pendingWrite) (rest []*pendingWrite) {
	var compared []*pendingWrite
	var requests []zimbraclient.Request
	for _, write := range batch {
		if write.needsComparing {
			compared = append(compared, write)
			requests = append(requests, zimbraclient.GetMessage{ID: write.update.had.Copies[0].ID})
		} else {
			rest = append(rest, write)
		}
	}
	if compared == nil {
		return rest
	}
	results, readErr := p.zimbra.Run(ctx, requests...)
	var unchanged []*adjustment
	for i, write := range compared {
		differs, err := false, readErr
		if err == nil {
			differs, err = p.differs(ctx, write, results[i])
		}
		switch {
		case err != nil:
			p.failures.handleError(ctx, write.MappedItem, err)
		case differs:
			rest = append(rest, write)
		default:
			unchanged = append(unchanged, write.update)
		}
	}
	p.adjuster.applyAndReport(ctx, unchanged)
	return rest
}

// differs downloads a message only if the answer lacks its bytes. One that was deleted has nothing to mend.
func (p *laterPass) differs(ctx context.Context, write *pendingWrite, answer zimbraclient.Result) (_ bool, err error) {
	defer triage.Contain(&err)
	var difference string
	switch {
	case answer.Err != nil:
		err = answer.Err
	case answer.Stored == nil:
		difference, err = p.zimbra.Difference(ctx, answer.ID, write.Message.MIME)
	default:
		difference, err = diff.Messages(write.Message.MIME.Write, func(w io.Writer) error {
			_, err := w.Write(answer.Stored)
			return err
		})
	}
	if account.IsGone(err) || errors.Is(err, diff.ErrNotMIME) {
		return false, nil
	}
	return difference != "", err
}
