package account

import (
	"context"
	"errors"

	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// ChangeNumber is read before a look at Zimbra, and then guards what follows from that look.
func (a *Account) ChangeNumber(ctx context.Context) (int64, error) {
	batch := a.NewBatch()
	defer batch.Truncate(0)
	if err := batch.Add(ctx, zimbraclient.GetMetadata{Item: zimbraclient.RootFolder, Section: stamp.Section}); err != nil {
		return 0, err
	}
	answer, err := triage.Persist(ctx, a.Patience, func() (zimbraclient.Answer, error) { return batch.Send(ctx) })
	if err == nil && answer.Token == 0 {
		err = errors.New("the answer from Zimbra has no change number")
	}
	return answer.Token, err
}
