package deliver

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
)

// findCalendarItems asks for the attempts' appointments and tasks by UID. They
// cannot be doubled, but sending one again would overwrite the user's edits.
func (in *inspection) findCalendarItems(ctx context.Context) error {
	for _, attempt := range in.attempts {
		var keys []finding.Key
		var uids []string
		for key, intent := range attempt.Intents {
			if intent.Copies[0].UID != "" {
				keys, uids = append(keys, key), append(uids, intent.UIDs()...)
			}
		}
		parts, err := in.zimbra.ByUID(ctx, uids...)
		for i := 0; err == nil && i < len(keys); i++ {
			count := len(attempt.Intents[keys[i]].Copies)
			err = in.meetParts(attempt, keys[i], parts[:count])
			parts = parts[count:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// meetParts records an item if the attempt has written all of its parts.
func (in *inspection) meetParts(attempt *checkpoint.Attempt, key finding.Key, parts []*account.CalendarItem) error {
	had, err := in.recordOf(key)
	if err != nil {
		return err
	}
	intent := attempt.Intents[key]
	awaited := had == nil || had.Attempt == intent.Supersedes
	copies := slices.Clone(intent.Copies)
	for i, part := range parts {
		switch held := &copies[i]; {
		case held.Rev != 0:
		case part != nil && part.Stamp.Attempt == attempt.ID && !part.Edited:
			held.ID, held.Rev = part.ID, part.Rev
		case part != nil && awaited && held.ID == 0 && (!part.Stamped || part.Stamp.Attempt == attempt.ID):
			// The UID was free when the batch left, and an edit erases the stamp.
			held.ID, held.Rev = part.ID, editedRev
		default:
			if awaited && had != nil {
				in.meetHalfUpdated(attempt, key, had, parts)
			}
			return nil
		}
	}
	intent.Copies = copies
	if in.takeIntent(attempt.ID, key); awaited {
		in.arrive(key, intent)
	} else {
		// It came late and overwrote a newer write, which the next pass repeats.
		in.arrived[key] = intent
	}
	return nil
}

// meetHalfUpdated notes the parts of a series that an update has rewritten before
// it stopped, or the next try would take them for the user's edits.
func (in *inspection) meetHalfUpdated(attempt *checkpoint.Attempt, key finding.Key, had *checkpoint.Item, parts []*account.CalendarItem) {
	for _, part := range parts {
		if part == nil || part.Stamp.Attempt != attempt.ID || part.Edited {
			continue
		}
		if i := slices.IndexFunc(had.Copies, func(held checkpoint.Copy) bool { return held.ID == part.ID }); i >= 0 {
			had.Copies[i].Rev, had.Digest = part.Rev, incomplete
			in.arrived[key] = &checkpoint.Intent{Item: *had}
		}
	}
}
