package account

import (
	"cmp"
	"context"
	"slices"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// BatchMembers keeps a batch well within a proxy's time-out.
const BatchMembers = 50

// Account is one account, as one row of the list uses it. Its own methods wait and retry; the embedded ones do not.
type Account struct {
	*zimbraclient.Account
	Patience triage.Patience

	// archive is what the row's stamps have as their Archive.
	archive     string
	claimFolder zimbraclient.ID
	otherClaims []Claim
}

// Run sends requests that are safe to repeat, and gives one result for each.
// A fault that concerns only one request is in its result.
func (a *Account) Run(ctx context.Context, requests ...zimbraclient.Request) ([]zimbraclient.Result, error) {
	results := make([]zimbraclient.Result, 0, len(requests))
	for chunk := range slices.Chunk(requests, BatchMembers) {
		answered, err := a.runBatch(ctx, nil, chunk)
		if err != nil {
			return nil, err
		}
		results = append(results, answered...)
	}
	return results, nil
}

// RunAll is Run for requests that all have to succeed.
func (a *Account) RunAll(ctx context.Context, requests ...zimbraclient.Request) error {
	results, err := a.Run(ctx, requests...)
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return err
}

// RunOne is Run for one request, whose fault is the error.
func (a *Account) RunOne(ctx context.Context, request zimbraclient.Request) (zimbraclient.Result, error) {
	results, err := a.Run(ctx, request)
	if err != nil {
		return zimbraclient.Result{}, err
	}
	return results[0], results[0].Err
}

func (a *Account) runBatch(ctx context.Context, guard *zimbraclient.Guard, requests []zimbraclient.Request) ([]zimbraclient.Result, error) {
	failures := 0
	return triage.Persist(ctx, a.Patience, func() ([]zimbraclient.Result, error) {
		batch := a.NewBatch()
		if guard != nil {
			batch = a.NewGuardedBatch(*guard)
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

// ReadTags lists the tags.
func (a *Account) ReadTags(ctx context.Context) ([]zimbraclient.Tag, error) {
	return triage.Persist(ctx, a.Patience, func() ([]zimbraclient.Tag, error) { return a.Tags(ctx) })
}

// Tree reads the folder tree.
func (a *Account) Tree(ctx context.Context) (Tree, error) { return a.readFolders(ctx, a.Folders) }

// Hidden reads the root folder, and the folders beside it that no client shows.
func (a *Account) Hidden(ctx context.Context) (Tree, error) {
	return a.readFolders(ctx, a.HiddenFolders)
}

func (a *Account) readFolders(ctx context.Context, list func(context.Context) ([]zimbraclient.Folder, error)) (Tree, error) {
	folders, err := triage.Persist(ctx, a.Patience, func() ([]zimbraclient.Folder, error) { return list(ctx) })
	return treeOf(folders), err
}
