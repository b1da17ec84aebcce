package recovery

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/zimbraclient"
)

const noUpperBound = zimbraclient.ID(math.MaxInt32)

// progress is what a marker proves of a batch.
type progress struct {
	begun bool
	// stored is the position up to which all items are stored.
	stored int
}

func (m *Mailbox) readProgress(ctx context.Context, attempt *checkpoint.Attempt, end BatchEnd) (progress, error) {
	if end == storedAll {
		return progress{begun: true, stored: math.MaxInt}, nil
	}
	marker, err := m.Zimbra.Metadata(ctx, markerSection(attempt))
	if marker[begunKey] != attempt.ID {
		return progress{}, err
	}
	stored, _ := strconv.Atoi(marker[storedKey])
	return progress{begun: true, stored: stored}, nil
}

// findUnstamped records the messages and contacts that a batch has provably
// stored although no listing shows their stamp: their user has edited or deleted
// them since. A batch stops at its first fault, so the proof is its marker, or a
// later item of it.
func (s *scan) findUnstamped(ctx context.Context, attempt *checkpoint.Attempt, reached progress) error {
	if !reached.begun {
		return nil
	}
	// The copy has its lasting stamp before another doubt can look for one.
	s.unstamped.Lock()
	defer s.unstamped.Unlock()
	keys := slices.SortedFunc(maps.Keys(attempt.Intents), func(a, b finding.Key) int {
		return attempt.Intents[a].Position - attempt.Intents[b].Position
	})
	for _, key := range keys {
		intent := attempt.Intents[key]
		above, below := neighbours(attempt, intent.Position)
		// What a batch overwrites, or knows by its UID, is never doubled.
		if intent.Copies[0] != (checkpoint.Copy{}) || !s.States.IsUnderWay(key) {
			continue
		}
		isStored := intent.Position <= reached.stored || below != noUpperBound
		ids, err := s.unstampedBetween(ctx, &intent.Item, above, below)
		if err == nil && !isStored {
			ids, err = s.withName(ctx, ids, intent.Names)
		}
		id := attempt.DeletedID()
		switch {
		case err != nil:
			return err
		case len(ids) > 0:
			id = ids[0]
			attempt.Found[intent.Position] = id
		case !isStored:
			return s.commitArrivals(ctx) // the batch has come no further
		case len(intent.Obsolete) > 0:
			continue // of a draft's two versions, the user has deleted the new one
		}
		intent.Copies[0] = checkpoint.EditedCopy(id)
		s.addFound(key, attempt.TakeIntent(key))
	}
	return s.commitArrivals(ctx)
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

// unstampedBetween gives the ids in a range that can be the item after an edit.
func (m *Mailbox) unstampedBetween(ctx context.Context, item *checkpoint.Item, above, below zimbraclient.ID) (ids []zimbraclient.ID, err error) {
	if !isEditable(item) {
		return nil, nil
	}
	err = m.Zimbra.Survey(ctx, account.ViewOf(item.Kind), zimbraclient.Query{Above: above}, func(page []account.Found) error {
		for _, found := range page {
			// In another folder, it may be what another row has stored.
			mayBeOurs := !found.Stamped && (found.Folder == item.Folder || !m.Zimbra.IsShared())
			if mayBeOurs && found.ID < below && found.Flags.Has(zimbraclient.FlagDraft) == item.IsDraft() {
				ids = append(ids, found.ID)
			}
		}
		return nil
	})
	return ids, err
}

// withName keeps the contacts that have one of the names. It stands in for a
// marker after each contact, which would slow them by a third.
func (m *Mailbox) withName(ctx context.Context, ids []zimbraclient.ID, names []string) (named []zimbraclient.ID, _ error) {
	if len(names) == 0 {
		return nil, nil
	}
	contacts, err := m.Zimbra.ReadContacts(ctx, ids...)
	for _, stored := range contacts {
		if slices.ContainsFunc(stamp.NameDigests(stored.Contact.Attrs), func(name string) bool { return slices.Contains(names, name) }) {
			named = append(named, stored.ID)
		}
	}
	return named, err
}
