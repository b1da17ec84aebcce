package undo

import (
	"context"
	"slices"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

// deleteUnchanged runs sets of deletions, and tells which are done. A set ends at
// its first target that has changed in any way since the change number: deletion
// ignores the guard that is for content only (Mailbox.delete).
func (m *mailbox) deleteUnchanged(ctx context.Context, since int64, sets [][]zimbraclient.Request) (done []bool, _ error) {
	var requests []zimbraclient.Request
	var setOf []int
	for i, set := range sets {
		requests, setOf = append(requests, set...), append(setOf, slices.Repeat([]int{i}, len(set))...)
	}
	done = slices.Repeat([]bool{true}, len(sets))
	for next := 0; next < len(requests); {
		results, err := m.zimbra.RunGuarded(ctx, zimbraclient.Guard{Token: since}, requests[next:min(next+account.BatchMembers, len(requests))]...)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			set := setOf[next]
			if next++; result.Err == nil {
				continue
			}
			if zimbraclient.IsFault(result.Err, zimbraclient.CodeModifyConflict) {
				done[set] = false
				next, _ = slices.BinarySearch(setOf, set+1)
			} else if !account.IsGone(result.Err) && !zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchFolder, zimbraclient.CodeNoSuchTag) {
				return nil, result.Err
			}
			break // Zimbra has run nothing after this member
		}
	}
	return done, nil
}
