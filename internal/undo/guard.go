package undo

import (
	"context"
	"errors"
	"slices"

	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/zimbraclient"
)

// changeNumber is read before a look at Zimbra, and then guards what follows from that look.
func (m *mailbox) changeNumber(ctx context.Context) (int64, error) {
	batch := m.zimbra.NewBatch()
	defer batch.Truncate(0)
	if err := batch.Add(ctx, zimbraclient.GetMetadata{Item: zimbraclient.RootFolder, Section: stamp.Section}); err != nil {
		return 0, err
	}
	answer, err := triage.Persist(ctx, m.zimbra.Patience, func() (zimbraclient.Answer, error) { return batch.Send(ctx) })
	if err == nil && answer.Token == 0 {
		err = errors.New("the answer from Zimbra has no change number")
	}
	return answer.Token, err
}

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
		results, err := m.zimbra.RunGuarded(ctx, zimbraclient.Guard{Token: since}, requests[next:min(next+target.BatchMembers, len(requests))]...)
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
			} else if !target.IsGone(result.Err) && !zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchFolder, zimbraclient.CodeNoSuchTag) {
				return nil, result.Err
			}
			break // Zimbra has run nothing after this member
		}
	}
	return done, nil
}
