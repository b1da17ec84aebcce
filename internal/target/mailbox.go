package target

import (
	"context"
	"slices"

	"e4l2zimbra/internal/triage"
	"e4l2zimbra/zimbraclient"
)

// BatchMembers keeps a batch well within a proxy's time-out.
const BatchMembers = 50

// Mailbox is one account. Its own methods wait and retry; those of Account do not.
type Mailbox struct {
	*zimbraclient.Account
	Patience triage.Patience
}

// Run sends requests that are safe to repeat, and gives one result for each.
// A fault that concerns only one request is in its result.
func (m *Mailbox) Run(ctx context.Context, requests ...zimbraclient.Request) ([]zimbraclient.Result, error) {
	results := make([]zimbraclient.Result, 0, len(requests))
	for chunk := range slices.Chunk(requests, BatchMembers) {
		answered, err := m.runBatch(ctx, m.NewBatch, chunk)
		if err != nil {
			return nil, err
		}
		results = append(results, answered...)
	}
	return results, nil
}

// RunOne is Run for one request, whose fault is the error.
func (m *Mailbox) RunOne(ctx context.Context, request zimbraclient.Request) (zimbraclient.Result, error) {
	results, err := m.Run(ctx, request)
	if err != nil {
		return zimbraclient.Result{}, err
	}
	return results[0], results[0].Err
}

func (m *Mailbox) runBatch(ctx context.Context, newBatch func() *zimbraclient.Batch, requests []zimbraclient.Request) ([]zimbraclient.Result, error) {
	failures := 0
	return triage.Persist(ctx, m.Patience, func() ([]zimbraclient.Result, error) {
		batch := newBatch()
		defer batch.Truncate(0)
		for _, request := range requests {
			if err := batch.Add(ctx, request); err != nil {
				return nil, err
			}
		}
		answer, err := batch.Send(ctx)
		for _, result := range answer.Results {
			if result.Err == nil || zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchFolder, zimbraclient.CodePermDenied) {
				continue
			}
			class := triage.Sort(result.Err).Class
			if class == triage.Unknown {
				failures++
			}
			if class != triage.ItemFails && (class != triage.Unknown || failures < triage.Tries) {
				return nil, result.Err
			}
		}
		return answer.Results, err
	})
}

// DeleteUnedited deletes an item unless its content is newer than rev.
func (m *Mailbox) DeleteUnedited(ctx context.Context, id zimbraclient.ID, rev int64) (deleted bool, err error) {
	guarded := func() *zimbraclient.Batch {
		return m.NewGuardedBatch(zimbraclient.Guard{Token: rev, ContentOnly: true})
	}
	results, err := m.runBatch(ctx, guarded, []zimbraclient.Request{zimbraclient.Delete{ID: id}})
	if err != nil || zimbraclient.IsFault(results[0].Err, zimbraclient.CodeModifyConflict) {
		return false, err
	}
	return results[0].Err == nil, results[0].Err
}

// Metadata reads a custom metadata section of the root folder.
func (m *Mailbox) Metadata(ctx context.Context, section string) (map[string]string, error) {
	result, err := m.RunOne(ctx, zimbraclient.GetMetadata{Item: zimbraclient.RootFolder, Section: section})
	return result.Metadata, err
}

// Tree reads the folder tree.
func (m *Mailbox) Tree(ctx context.Context) (Tree, error) {
	folders, err := triage.Persist(ctx, m.Patience, func() ([]zimbraclient.Folder, error) { return m.Folders(ctx) })
	tree := make(Tree, len(folders))
	for _, folder := range folders {
		tree[folder.ID] = folder
	}
	return tree, err
}
