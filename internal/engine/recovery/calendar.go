package recovery

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
)

// findCalendarItems asks for the attempts' appointments and tasks by UID. They
// cannot be doubled, but sending one again would overwrite the user's edits.
func (s *scan) findCalendarItems(ctx context.Context) error {
	for _, attempt := range s.sought {
		var keys []finding.Key
		var uids []string
		for key, intent := range attempt.Intents {
			if intent.Copies[0].UID != "" {
				keys = append(keys, key)
				uids = append(uids, intent.UIDs()...)
			}
		}
		parts, err := s.Zimbra.ByUID(ctx, uids...)
		if err != nil {
			return err
		}
		for _, key := range keys {
			count := len(attempt.Intents[key].Copies)
			if err := s.matchParts(attempt, key, parts[:count]); err != nil {
				return err
			}
			parts = parts[count:]
		}
	}
	return nil
}

// matchParts records an item if the attempt has written all of its parts.
func (s *scan) matchParts(attempt *checkpoint.Attempt, key finding.Key, parts []*account.CalendarItem) error {
	had, err := s.recordOf(key)
	if err != nil {
		return err
	}
	intent := attempt.Intents[key]
	awaited := intent.IsAwaited(had)
	copies := slices.Clone(intent.Copies)
	for i, part := range parts {
		switch held := &copies[i]; {
		case !held.IsPending():
		case isAsWritten(part, attempt):
			held.ID, held.Rev = part.ID, part.Rev
		case part != nil && awaited && held.ID == 0 && (!part.Stamped || part.Stamp.Attempt == attempt.ID):
			// The UID was free when the batch left, and an edit erases the stamp.
			*held = checkpoint.EditedCopy(part.ID)
			held.UID = intent.Copies[i].UID
		default:
			if awaited && had != nil {
				s.noteHalfUpdated(attempt, key, had, parts)
			}
			return nil
		}
	}
	intent.Copies = copies
	delete(attempt.Intents, key)
	if awaited {
		s.addFound(key, intent)
	} else {
		// It came late and overwrote a newer write, which the next pass repeats.
		s.arrived[key] = intent
	}
	return nil
}

func isAsWritten(part *account.CalendarItem, attempt *checkpoint.Attempt) bool {
	return part != nil && part.Stamp.Attempt == attempt.ID && !part.Edited
}

// noteHalfUpdated records the parts of a series that an update has rewritten before
// it stopped, or the next try would take them for the user's edits.
func (s *scan) noteHalfUpdated(attempt *checkpoint.Attempt, key finding.Key, had *checkpoint.Item, parts []*account.CalendarItem) {
	for _, part := range parts {
		if !isAsWritten(part, attempt) {
			continue
		}
		if i := slices.IndexFunc(had.Copies, func(held checkpoint.Copy) bool { return held.ID == part.ID }); i >= 0 {
			had.Copies[i].Rev = part.Rev
			had.MarkIncomplete()
			s.arrived[key] = &checkpoint.Intent{Item: *had}
		}
	}
}
