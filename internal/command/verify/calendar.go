package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/mapping"
	"e4l2zimbra/zimbraclient"
)

// compareSeries compares an appointment or a task, part by part.
func (c *comparison) compareSeries(ctx context.Context, copies []*storedItem) error {
	if copies == nil {
		c.compareInvited()
		return nil
	}
	uid := c.uidOf(copies)
	extras := slices.Clone(copies)
	parts := c.mapped.Entry.Parts(uid, "")
	for i, part := range parts {
		stored := c.byUID[placement.FoldUID(part.UID)]
		// An edit erases the stamp of a further part, whose UID is proof enough.
		if stored == nil || stored.stamped && stored.key != copies[0].key {
			c.addMissingPart(part.UID, i, len(parts))
			continue
		}
		extras = slices.DeleteFunc(extras, func(other *storedItem) bool { return other == stored })
		c.comparePlace(stored)
		partOf := func(item *mapping.Item) zimbraclient.CalendarItem { return item.Entry.Parts(uid, "")[i] }
		if err := c.comparePart(ctx, stored, part, partOf); err != nil {
			return err
		}
	}
	for _, extra := range extras {
		c.addDifference(extra, wrongContent, "a part that the series no longer has")
	}
	return nil
}

func (c *comparison) comparePart(ctx context.Context, stored *storedItem, part zimbraclient.CalendarItem, partOf func(*mapping.Item) zimbraclient.CalendarItem) error {
	want, err := readInvite(part.Default, false)
	if err != nil {
		return err
	}
	if want.Start.Text != stored.event.start || want.End.Text != stored.event.end {
		c.addDifference(stored, wrongDate, "from "+cmp.Or(stored.event.start, "no date")+" to "+cmp.Or(stored.event.end, "no date"))
		return nil
	}
	if !c.Deep {
		return nil
	}
	c.compareMarks(stored)
	return c.compareContent(stored, func(item *mapping.Item) (string, error) { return c.seriesDifference(ctx, partOf(item)) })
}

// uidOf gives the UID under which the series was stored. After a move it may be
// that of the old key; further parts only add to it, so it is the shortest.
func (c *comparison) uidOf(copies []*storedItem) string {
	shortest := slices.MinFunc(copies, func(a, b *storedItem) int { return len(a.event.uid) - len(b.event.uid) }).event.uid
	for _, uid := range []string{c.mapped.Entry.OwnUID, c.mapped.Entry.SharedUID} {
		if uid != "" && strings.HasPrefix(placement.FoldUID(shortest), placement.FoldUID(uid)) {
			return uid
		}
	}
	return shortest
}

func (c *comparison) addMissingPart(uid string, i, of int) {
	part := -1
	if c.record != nil {
		part = slices.IndexFunc(c.record.Copies, func(known checkpoint.Copy) bool { return placement.FoldUID(known.UID) == placement.FoldUID(uid) })
	}
	c.found.Add(c.missingOrRemoved(c.record, part, partMissing).Rule, "part %d of %d", i+1, of)
}

// compareInvited accepts the meeting that a migration leaves alone because an invitation brought it first.
func (c *comparison) compareInvited() {
	stored := c.byUID[placement.FoldUID(c.mapped.Entry.SharedUID)]
	claimed := stored != nil && !stored.stamped && c.standsForSource(stored) && c.uids.Claim(stored.event.uid, c.mapped.Key)
	if !claimed {
		c.found = append(c.found, c.missingOrRemoved(c.record, 0, missing))
		return
	}
	c.found.Add(byInvitation, "Zimbra id %d", stored.id)
	c.compareTrashed(stored)
}

// standsForSource keeps to the migration's choice, since an update may have renamed the meeting.
func (c *comparison) standsForSource(invited *storedItem) bool {
	return c.record != nil && c.record.Copies[0].ID == invited.id ||
		placement.IsSameMeeting(c.mapped, invited.event.summary, invited.event.task)
}
