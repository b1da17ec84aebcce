package deliver

import (
	"context"
	"slices"
	"strings"

	"e4l2zimbra/zimbraclient"
)

// readReplies prepares an update of a calendar item, which replaces all replies
// to it. A reply is no edit, so the guard has to trip on a change of any kind.
func (p *laterPass) readReplies(ctx context.Context, write *pendingWrite) error {
	var requests []zimbraclient.Request
	for id, stored := range write.current {
		requests = append(requests, zimbraclient.GetCalendarItem{ID: id})
		write.guard.Token = max(write.guard.Token, stored.Modified)
	}
	results, err := p.zimbra.ReadExisting(ctx, requests...)
	write.storedParts = map[zimbraclient.ID]*zimbraclient.StoredCalendarItem{}
	for _, result := range results {
		write.storedParts[result.ID] = result.Calendar
	}
	return err
}

// mergeReplies adds the source's replies to those that Zimbra has. Of two by one
// attendee to the whole item, the later counts.
func mergeReplies(sent zimbraclient.CalendarItem, stored *zimbraclient.StoredCalendarItem) []zimbraclient.Reply {
	merged := slices.Clone(sent.Replies)
	version := sent.Default.Component
	for _, kept := range stored.Replies {
		rival := slices.IndexFunc(sent.Replies, func(r zimbraclient.Reply) bool {
			return kept.Occurrence.Text == "" && strings.EqualFold(r.Address, kept.Address)
		})
		if rival < 0 {
			// Zimbra ignores its owner's answer to an older version, even if only the notes differ.
			if kept.Sequence >= version.Sequence && kept.Time.Before(version.Modified) {
				kept.Time = version.Modified
			}
			merged = append(merged, kept)
			continue
		}
		// Where the source has no time for a reply, it has the item's, which proves nothing.
		ours := sent.Replies[rival]
		unproven := ours.Time.Equal(version.Modified) && kept.Time.Unix() != stored.Default.Modified.Unix()
		if ours.Sequence <= kept.Sequence && (unproven || kept.Time.After(ours.Time)) {
			merged[rival] = kept
		}
	}
	return merged
}
