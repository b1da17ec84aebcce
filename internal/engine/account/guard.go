package account

import (
	"cmp"
	"context"
	"errors"

	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// ChangeNumber is read before the items' states, and then guards the changes that follow from those.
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

// RunGuarded is Run for one batch under a guard, which stops at its first fault.
func (a *Account) RunGuarded(ctx context.Context, guard zimbraclient.Guard, requests ...zimbraclient.Request) ([]zimbraclient.Result, error) {
	return a.runBatch(ctx, &guard, requests)
}

// GuardCheck is a request that changes nothing, but faults under a guard if the
// item has been edited. Deleting, AddMsg and SetAppointment ignore the guard.
func GuardCheck(id zimbraclient.ID) zimbraclient.Request {
	return zimbraclient.SetMetadata{Item: id, Section: stamp.Section + "-guard"}
}

// DeleteUnedited deletes an item unless it is gone or its content is newer than rev.
func (a *Account) DeleteUnedited(ctx context.Context, id zimbraclient.ID, rev int64) (deleted bool, err error) {
	results, err := a.RunGuarded(ctx, zimbraclient.Guard{Token: rev, ContentOnly: true}, GuardCheck(id), zimbraclient.Delete{ID: id})
	if err != nil || IsGone(results[0].Err) || zimbraclient.IsFault(results[0].Err, zimbraclient.CodeModifyConflict) {
		return false, err
	}
	return results[1].Err == nil, cmp.Or(results[0].Err, results[1].Err)
}
