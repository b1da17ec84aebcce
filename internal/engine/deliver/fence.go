package deliver

import (
	"context"
	"slices"
	"strings"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// A fence is an empty folder that no client shows. A batch asks for its fence
// before each write and stops at its first fault, so deleting the folder cancels
// all that the batch has not begun. Zimbra never gives out an id twice.
const fencePrefix = stamp.Section + "-"

// fencePool holds the fences that no batch uses. A run needs one for each lane.
type fencePool struct {
	mu   sync.Mutex
	idle []zimbraclient.ID
	// used says that this run has something to remove at its end.
	used bool
}

func (p *fencePool) take() (fence zimbraclient.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used = true
	if last := len(p.idle) - 1; last >= 0 {
		fence, p.idle = p.idle[last], p.idle[:last]
	}
	return fence
}

func (p *fencePool) put(fence zimbraclient.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, fence)
}

func checkFence(fence zimbraclient.ID) zimbraclient.Request {
	return zimbraclient.GetMetadata{Item: fence, Section: stamp.Section}
}

// takeFence gives an idle fence, or makes one.
func (m *Mailbox) takeFence(ctx context.Context) (zimbraclient.ID, error) {
	if fence := m.fences.take(); fence != 0 {
		return fence, nil
	}
	for {
		created, err := m.zimbra.RunOne(ctx, zimbraclient.CreateFolder{Parent: zimbraclient.HiddenFolder, Name: fencePrefix + m.target.uniqueName()})
		// After a lost answer the name is taken. That folder goes with the others.
		if !zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) {
			m.saw(created.ID)
			return created.ID, err
		}
	}
}

// closeFences deletes the fences that match, and gives the root folder's metadata
// as it is afterwards. It goes by a listing, since in a restored mailbox a
// recorded id may be that of a user's folder.
func closeFences(ctx context.Context, zimbra *account.Account, match func(fence zimbraclient.ID) bool) (sections, error) {
	hidden, err := zimbra.Hidden(ctx)
	var deletions []zimbraclient.Request
	for id, folder := range hidden {
		if strings.HasPrefix(folder.Name, fencePrefix) && match(id) {
			deletions = append(deletions, zimbraclient.DeleteFolder{ID: id})
		}
	}
	if len(deletions) == 0 {
		return hidden[zimbraclient.RootFolder].Metadata, err
	}
	results, err := zimbra.Run(ctx, deletions...)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.Err != nil && !account.IsGone(result.Err) && !zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchFolder) {
			return nil, result.Err
		}
	}
	hidden, err = zimbra.Hidden(ctx)
	return hidden[zimbraclient.RootFolder].Metadata, err
}

func (m *Mailbox) closeFence(ctx context.Context, attempt *checkpoint.Attempt) (sections, error) {
	return closeFences(ctx, m.zimbra, func(fence zimbraclient.ID) bool { return fence == attempt.Fence })
}

// closeOldFences cancels the batches of earlier runs that the checkpoint does not
// know of. The others are dealt with as doubts.
func (m *Mailbox) closeOldFences(ctx context.Context) error {
	attempts := m.attempts.unsettled()
	root, err := closeFences(ctx, m.zimbra, func(fence zimbraclient.ID) bool {
		return !slices.ContainsFunc(attempts, func(attempt *checkpoint.Attempt) bool { return attempt.Fence == fence })
	})
	if err != nil {
		return err
	}
	m.fences.used = len(attempts) > 0
	markers := root.markersExcept(attempts)
	if slices.ContainsFunc(markers, func(name string) bool { return root[name][begunKey] != "" }) {
		if err := m.outwaitStrays(ctx); err != nil {
			return err
		}
	}
	return clearSections(ctx, m.zimbra, markers)
}

// outwaitStrays gives an unknown batch time for the write that it may be in.
func (m *Mailbox) outwaitStrays(ctx context.Context) error {
	if err := m.records.Commit(m.expectStrays(m.floor())); err != nil {
		return err
	}
	defer m.zimbra.Patience.Waiting(runningBatch)()
	return triage.Sleep(ctx, m.target.config.Target.SettleTime)
}

// RemoveFences deletes all fences, and all markers but those of the attempts.
func RemoveFences(ctx context.Context, zimbra *account.Account, watched []*checkpoint.Attempt) error {
	root, err := closeFences(ctx, zimbra, func(zimbraclient.ID) bool { return true })
	if err != nil {
		return err
	}
	return clearSections(ctx, zimbra, root.markersExcept(watched))
}
