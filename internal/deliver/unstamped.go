package deliver

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/zimbraclient"
)

const noUpperBound = zimbraclient.ID(math.MaxInt32)

// readProgress gives the position up to which the batch's marker proves its items stored.
func (m *Mailbox) readProgress(ctx context.Context, attempt *checkpoint.Attempt, end batchEnd) (int, error) {
	if end == storedAll {
		return math.MaxInt, nil
	}
	marker, err := m.zimbra.Metadata(ctx, markerSection(attempt))
	if marker[begunKey] != attempt.ID {
		return 0, err
	}
	position, _ := strconv.Atoi(marker[storedKey])
	return position, nil
}

// isNew is false for what a batch overwrites or knows by its UID, which is never doubled.
func isNew(intent *checkpoint.Intent) bool { return intent.Copies[0] == checkpoint.Copy{} }

// findUnstamped records the messages and contacts that a batch has provably
// stored although no listing shows their stamp: their user has edited or deleted
// them since. A batch stops at its first fault, so the proof is its marker, or a
// later item of it.
func (m *Mailbox) findUnstamped(ctx context.Context, attempt *checkpoint.Attempt, proven int) error {
	// Two doubts must not take the same copy, which the first gives its lasting stamp.
	m.unstamped.Lock()
	defer m.unstamped.Unlock()
	keys := slices.SortedFunc(maps.Keys(attempt.Intents), func(a, b finding.Key) int {
		return attempt.Intents[a].Position - attempt.Intents[b].Position
	})
	in := m.inspect(map[string]*checkpoint.Attempt{attempt.ID: attempt})
	for _, key := range keys {
		intent := attempt.Intents[key]
		above, below := neighbours(attempt, intent.Position)
		isStored := proven > 0 && intent.Position <= proven || below != noUpperBound
		if !isNew(intent) || !isStored || !m.ledger.isUnderWay(key) {
			continue
		}
		id, err := m.firstUnstamped(ctx, &intent.Item, above, below)
		switch {
		case err != nil:
			return err
		case id != 0:
			attempt.Found[intent.Position] = id
		case len(intent.Obsolete) > 0:
			continue // of a draft's two versions, the user has deleted the new one
		default:
			id = attempt.Fence // an id that no item has, as with any that was deleted
		}
		intent.Copies[0] = checkpoint.Copy{ID: id, Rev: editedRev}
		in.arrive(key, in.takeIntent(attempt.ID, key))
	}
	return in.commit(ctx, false)
}

// neighbours gives the ids between which the item at a position was stored, if it was.
func neighbours(attempt *checkpoint.Attempt, position int) (above, below zimbraclient.ID) {
	below = noUpperBound
	for at, id := range attempt.Found {
		if at < position {
			above = max(above, id)
		} else {
			below = min(below, id)
		}
	}
	return above, below
}

// firstUnstamped gives the lowest id in a range that can be the item after an edit, or zero.
func (m *Mailbox) firstUnstamped(ctx context.Context, item *checkpoint.Item, above, below zimbraclient.ID) (id zimbraclient.ID, err error) {
	if !isEditable(item) {
		return 0, nil
	}
	err = m.zimbra.Survey(ctx, target.ViewOf(item.Kind), zimbraclient.Query{Above: above}, func(page []target.Found) error {
		for _, found := range page {
			if id == 0 && found.ID < below && !found.Stamped && isDraft(found.Flags) == isDraft(item.Flags) {
				id = found.ID
			}
		}
		return nil
	})
	return id, err
}
