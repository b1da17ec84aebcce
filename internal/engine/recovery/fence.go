package recovery

import (
	"context"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// A fence is an empty folder that no client shows. A batch asks for its fence
// before each write and stops at its first fault, so deleting the folder cancels
// all that the batch has not begun. Zimbra never gives out an id twice.
// Each row of an account sees only its own fences.
func fencePrefix(zimbra *account.Account) string { return zimbra.HiddenName() + "-" }

// NewFence creates a fence. Each call of uniqueName must give another name.
func (m *Mailbox) NewFence(ctx context.Context, uniqueName func() string) (zimbraclient.ID, error) {
	m.hasFences.Store(true)
	for {
		created, err := m.Zimbra.RunOne(ctx, zimbraclient.CreateFolder{Parent: zimbraclient.HiddenFolder, Name: fencePrefix(m.Zimbra) + uniqueName()})
		// After a lost answer the name is taken. That folder is removed with the others.
		if !zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) {
			m.raiseFloor(created.ID)
			return created.ID, err
		}
	}
}

// CheckFence is the request that stops the attempt's batch once its fence is closed.
func CheckFence(attempt *checkpoint.Attempt) zimbraclient.Request {
	return zimbraclient.GetMetadata{Item: attempt.Fence, Section: stamp.Section}
}

// closeFences deletes the fences that match, and gives the claim folder's metadata
// as it is afterwards. It goes by a listing, since in a restored mailbox a
// recorded id may be that of a user's folder.
func closeFences(ctx context.Context, zimbra *account.Account, match func(fence zimbraclient.ID) bool) (sections, error) {
	hidden, err := zimbra.Hidden(ctx)
	var deletions []zimbraclient.Request
	for id, folder := range hidden {
		if strings.HasPrefix(folder.Name, fencePrefix(zimbra)) && match(id) {
			deletions = append(deletions, zimbraclient.DeleteFolder{ID: id})
		}
	}
	if len(deletions) == 0 {
		return hidden[zimbra.ClaimFolder()].Metadata, err
	}
	results, err := zimbra.Run(ctx, deletions...)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.Err != nil && !account.IsGoneOrNoFolder(result.Err) {
			return nil, result.Err
		}
	}
	hidden, err = zimbra.Hidden(ctx)
	return hidden[zimbra.ClaimFolder()].Metadata, err
}

func (m *Mailbox) closeFence(ctx context.Context, attempt *checkpoint.Attempt) (sections, error) {
	return closeFences(ctx, m.Zimbra, func(fence zimbraclient.ID) bool { return fence == attempt.Fence })
}

// closeUnknownFences cancels the batches of earlier runs that the checkpoint does
// not know of. One that has begun gets time for the write that it may be in.
func (m *Mailbox) closeUnknownFences(ctx context.Context) error {
	attempts := m.Attempts()
	m.hasFences.Store(len(attempts) > 0)
	metadata, err := closeFences(ctx, m.Zimbra, func(fence zimbraclient.ID) bool {
		return !slices.ContainsFunc(attempts, func(attempt *checkpoint.Attempt) bool { return attempt.Fence == fence })
	})
	if err != nil {
		return err
	}
	markers := metadata.markersExcept(attempts)
	if slices.ContainsFunc(markers, func(name string) bool { return metadata[name][begunKey] != "" }) {
		if err := m.awaitStrays(ctx); err != nil {
			return err
		}
	}
	return clearSections(ctx, m.Zimbra, markers...)
}

func (m *Mailbox) awaitStrays(ctx context.Context) error {
	if err := m.records.Commit(m.expectStrays(m.Floor())); err != nil {
		return err
	}
	defer m.Zimbra.Patience.Waiting(runningBatch)()
	return triage.Sleep(ctx, m.SettleTime)
}

// RemoveFences ends a run. It leaves the markers of the abandoned attempts.
func (m *Mailbox) RemoveFences(ctx context.Context) error {
	if !m.hasFences.Load() {
		return nil
	}
	return RemoveFences(ctx, m.Zimbra, m.Attempts())
}

// RemoveFences deletes all of a row's fences, and all markers but those of the attempts.
func RemoveFences(ctx context.Context, zimbra *account.Account, watched []*checkpoint.Attempt) error {
	metadata, err := closeFences(ctx, zimbra, func(zimbraclient.ID) bool { return true })
	if err != nil {
		return err
	}
	return clearSections(ctx, zimbra, metadata.markersExcept(watched)...)
}
