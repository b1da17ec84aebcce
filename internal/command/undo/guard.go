package undo

import (
	"context"
	"slices"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// deleteUnchanged runs sets of deletions, and tells which are done. A set ends at
// its first item, folder or tag that has changed in any way since the change number: deletion
// ignores the guard that is for content only (Mailbox.delete).
func (m *mailbox) deleteUnchanged(ctx context.Context, since int64, sets [][]zimbraclient.Request) (done []bool, _ error) {
	var requests []zimbraclient.Request
	var setOf []int
	for i, set := range sets {
		requests = append(requests, set...)
		setOf = append(setOf, slices.Repeat([]int{i}, len(set))...)
	}
	done = slices.Repeat([]bool{true}, len(sets))
	for next := 0; next < len(requests); {
		results, err := m.zimbra.RunGuarded(ctx, zimbraclient.Guard{Token: since}, requests[next:min(next+account.BatchMembers, len(requests))]...)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			set := setOf[next]
			next++
			if result.Err == nil {
				continue
			}
			if zimbraclient.IsFault(result.Err, zimbraclient.CodeModifyConflict) {
				done[set] = false
				next, _ = slices.BinarySearch(setOf, set+1)
			} else if !account.IsGoneOrNoFolder(result.Err) && !zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchTag) {
				return nil, result.Err
			}
			break // Zimbra has run nothing after this member
		}
	}
	return done, nil
}

// retryUntilStable repeats a round in which a guard has stopped something, for as long as that gets anywhere.
func retryUntilStable(round func() (progress, stable bool, err error)) error {
	for idle := 0; idle < triage.Tries; {
		progress, stable, err := round()
		if err != nil || stable {
			return err
		}
		if !progress {
			idle++
		}
	}
	return keptChanging.With("")
}
