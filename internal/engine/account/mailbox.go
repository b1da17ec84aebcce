package account

import (
	"cmp"
	"context"
	"slices"

	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// BatchMembers keeps a batch well within a proxy's time-out.
const BatchMembers = 50

// Account is one account. Its own methods wait and retry; those of Account do not.
type Account struct {
	*zimbraclient.Account
	Patience triage.Patience
}

// Run sends requests that are safe to repeat, and gives one result for each.
// A fault that concerns only one request is in its result.
func (m *Account) Run(ctx context.Context, requests ...zimbraclient.Request) ([]zimbraclient.Result, error) {
	results := make([]zimbraclient.Result, 0, len(requests))
	for chunk := range slices.Chunk(requests, BatchMembers) {
		answered, err := m.runBatch(ctx, nil, chunk)
		if err != nil {
			return nil, err
		}
		results = append(results, answered...)
	}
	return results, nil
}

// RunAll is Run for requests that all have to succeed.
func (m *Account) RunAll(ctx context.Context, requests ...zimbraclient.Request) error {
	results, err := m.Run(ctx, requests...)
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return err
}

// RunOne is Run for one request, whose fault is the error.
func (m *Account) RunOne(ctx context.Context, request zimbraclient.Request) (zimbraclient.Result, error) {
	results, err := m.Run(ctx, request)
	if err != nil {
		return zimbraclient.Result{}, err
	}
	return results[0], results[0].Err
}

func (m *Account) runBatch(ctx context.Context, guard *zimbraclient.Guard, requests []zimbraclient.Request) ([]zimbraclient.Result, error) {
	failures := 0
	return triage.Persist(ctx, m.Patience, func() ([]zimbraclient.Result, error) {
		batch := m.NewBatch()
		if guard != nil {
			batch = m.NewGuardedBatch(*guard)
		}
		defer batch.Truncate(0)
		for _, request := range requests {
			if err := batch.Add(ctx, request); err != nil {
				return nil, err
			}
		}
		answer, err := batch.Send(ctx)
		for _, result := range answer.Results {
			if result.Err != nil && concernsBatch(result.Err, &failures) {
				return nil, result.Err
			}
			if result.Err != nil && guard != nil {
				break
			}
		}
		return answer.Results, err
	})
}

// concernsBatch reports whether a member's fault calls for another try, or ends
// more than that member.
func concernsBatch(fault error, failures *int) bool {
	class := triage.Sort(fault).Class
	if class == triage.Unknown {
		*failures++
		return *failures < triage.Tries
	}
	return class != triage.ItemFails && !zimbraclient.IsFault(fault, zimbraclient.CodeNoSuchFolder, zimbraclient.CodePermDenied)
}

// Tripwire is a request that changes nothing, but faults under a guard if the
// item has been edited. Deleting, AddMsg and SetAppointment ignore the guard.
func Tripwire(id zimbraclient.ID) zimbraclient.Request {
	return zimbraclient.SetMetadata{Item: id, Section: stamp.Section + "-guard"}
}

// DeleteUnedited deletes an item unless it is gone or its content is newer than rev.
func (m *Account) DeleteUnedited(ctx context.Context, id zimbraclient.ID, rev int64) (deleted bool, err error) {
	results, err := m.RunGuarded(ctx, zimbraclient.Guard{Token: rev, ContentOnly: true}, Tripwire(id), zimbraclient.Delete{ID: id})
	if err != nil || IsGone(results[0].Err) || zimbraclient.IsFault(results[0].Err, zimbraclient.CodeModifyConflict) {
		return false, err
	}
	return results[1].Err == nil, cmp.Or(results[0].Err, results[1].Err)
}

// RunGuarded is Run for one batch under a guard, which stops at its first fault.
func (m *Account) RunGuarded(ctx context.Context, guard zimbraclient.Guard, requests ...zimbraclient.Request) ([]zimbraclient.Result, error) {
	return m.runBatch(ctx, &guard, requests)
}

// Metadata reads a custom metadata section of the root folder.
func (m *Account) Metadata(ctx context.Context, section string) (map[string]string, error) {
	result, err := m.RunOne(ctx, zimbraclient.GetMetadata{Item: zimbraclient.RootFolder, Section: section})
	return result.Metadata, err
}

// Tree reads the folder tree.
func (m *Account) Tree(ctx context.Context) (Tree, error) { return m.readFolders(ctx, m.Folders) }

// Hidden reads the root folder, and the folders beside it that no client shows.
func (m *Account) Hidden(ctx context.Context) (Tree, error) {
	return m.readFolders(ctx, m.HiddenFolders)
}

func (m *Account) readFolders(ctx context.Context, list func(context.Context) ([]zimbraclient.Folder, error)) (Tree, error) {
	folders, err := triage.Persist(ctx, m.Patience, func() ([]zimbraclient.Folder, error) { return list(ctx) })
	return treeOf(folders), err
}
