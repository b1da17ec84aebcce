package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/deliver"
	"e4l2zimbra/internal/sink"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping"
	"e4l2zimbra/zimbraclient"
)

// comparison is one fetched item against what Zimbra has of it.
type comparison struct {
	*mailbox
	parcel *sink.Parcel
	record *checkpoint.Item // may be nil
	home   zimbraclient.ID
	found  finding.List
}

func (m *mailbox) compare(ctx context.Context, parcel *sink.Parcel, copies []*held) (_ finding.List, err error) {
	defer triage.Contain(&err)
	c := &comparison{mailbox: m, parcel: parcel, record: m.recordOf(parcel.Key), home: m.atlas.find(parcel.Home).id}
	switch {
	case len(copies) > 0 && copies[0].view != target.ViewOf(parcel.Kind):
		c.found.Add(wrongContent, "Zimbra id %d is another kind of item", copies[0].id)
	case parcel.Entry != nil:
		err = c.compareSeries(ctx, copies)
	case copies == nil:
		c.found = append(c.found, m.absence(c.record, 0, missing))
	default:
		err = c.compareSingle(ctx, copies)
	}
	return c.found, err
}

// absence excuses a missing part only if it was stored, and that very id is gone.
func (m *mailbox) absence(record *checkpoint.Item, part int, otherwise finding.Rule) finding.Finding {
	if record == nil || part < 0 {
		return otherwise.With("")
	}
	id := record.Copies[part].ID
	if id == 0 || m.exists[id] {
		return otherwise.With("")
	}
	return removed.With("Zimbra id %d", id)
}

// recorded gives what the checkpoint knows of a copy that we ourselves have stored.
func (c *comparison) recorded(one *held) (checkpoint.Copy, bool) {
	if c.record != nil && !c.record.Unproven {
		for _, known := range c.record.Copies {
			if known.ID == one.id {
				return known, true
			}
		}
	}
	return checkpoint.Copy{}, false
}

func (c *comparison) compareSingle(ctx context.Context, copies []*held) error {
	// The original is the copy in the right folder, and else the oldest.
	main := copies[max(0, slices.IndexFunc(copies, func(one *held) bool { return one.folder == c.home }))]
	c.countExtras(main, slices.DeleteFunc(slices.Clone(copies), func(one *held) bool { return one == main }))
	c.comparePlace(main)
	if message := c.parcel.Message; message != nil && main.date != message.Received.Unix() {
		c.differ(main, wrongDate, time.Unix(main.date, 0).UTC().Format("2006-01-02 15:04:05 MST"))
	}
	if !c.Deep {
		return nil
	}
	return c.compareContent(main, func(item *mapping.Item) (string, error) {
		if item.Card != nil {
			return c.contactDifference(ctx, item.Card, main.id)
		}
		return c.messageDifference(ctx, item.Message.MIME, main)
	})
}

// countExtras tells copies by their stamps: an attempt stores an item only once.
func (c *comparison) countExtras(main *held, extras []*held) {
	attempts := map[string]bool{main.attempt.Value(): true}
	for _, extra := range extras {
		rule := extraCopy
		if extra.event == nil && attempts[extra.attempt.Value()] {
			rule = usersCopy
		}
		attempts[extra.attempt.Value()] = true
		c.found = append(c.found, rule.With("Zimbra id %d in %s, beside id %d", extra.id, c.atlas.tree.Path(extra.folder), main.id))
	}
}

func (c *comparison) comparePlace(one *held) {
	if one.folder == c.home {
		return
	}
	rule := wrongFolder
	if _, ours := c.recorded(one); ours && c.record.Folder != one.folder {
		rule = movedByUser
	}
	c.found.Add(rule, "Zimbra id %d is in %s", one.id, c.atlas.tree.Path(one.folder))
}

// differ files a difference in date or content, as the user's edit where that is proved.
func (c *comparison) differ(one *held, rule finding.Rule, what string) {
	if known, ours := c.recorded(one); one.edited || ours && one.rev > known.Rev {
		rule = editedByUser
	}
	if !c.found.Has(rule) {
		c.found.Add(rule, "Zimbra id %d: %s", one.id, what)
	}
}

// compareContent gives an item whose id a move has changed a second look, as it
// was mapped under its old key, from which made-up Message-IDs and the like derive.
func (c *comparison) compareContent(one *held, difference func(*mapping.Item) (string, error)) error {
	what, err := difference(c.parcel.Item)
	if what != "" && one.stamped && one.key != c.parcel.Key {
		asDelivered := *c.parcel.Context
		asDelivered.Key = one.key
		var item *mapping.Item
		if item, err = mapping.Map(c.parcel.Source, &asDelivered); err == nil {
			what, err = difference(item)
		}
	}
	if err == nil && what != "" {
		c.differ(one, wrongContent, what)
	}
	return err
}

func (c *comparison) compareSeries(ctx context.Context, copies []*held) error {
	if copies == nil {
		c.findInvited()
		return nil
	}
	uid, extras := c.uidOf(copies), slices.Clone(copies)
	parts := c.parcel.Entry.Parts(uid, "")
	for i, part := range parts {
		one := c.byUID[deliver.FoldUID(part.UID)]
		// An edit erases the stamp of a further part, whose UID is proof enough.
		if one == nil || one.stamped && one.key != copies[0].key {
			c.partAbsent(part.UID, i, len(parts))
			continue
		}
		extras = slices.DeleteFunc(extras, func(other *held) bool { return other == one })
		c.comparePlace(one)
		if err := c.comparePart(ctx, one, part, func(item *mapping.Item) zimbraclient.CalendarItem { return item.Entry.Parts(uid, "")[i] }); err != nil {
			return err
		}
	}
	for _, extra := range extras {
		c.differ(extra, wrongContent, "a part that the series no longer has")
	}
	return nil
}

func (c *comparison) comparePart(ctx context.Context, one *held, part zimbraclient.CalendarItem, partOf func(*mapping.Item) zimbraclient.CalendarItem) error {
	want, err := readInvite(part.Default, false)
	if err != nil {
		return err
	}
	if want.Start.Text != one.event.start || want.End.Text != one.event.end {
		c.differ(one, wrongDate, "from "+cmp.Or(one.event.start, "no date")+" to "+cmp.Or(one.event.end, "no date"))
		return nil
	}
	if !c.Deep {
		return nil
	}
	return c.compareContent(one, func(item *mapping.Item) (string, error) { return c.seriesDifference(ctx, partOf(item)) })
}

// uidOf gives the UID under which the series was stored. After a move it may be
// that of the old key; further parts only add to it, so it is the shortest.
func (c *comparison) uidOf(copies []*held) string {
	shortest := slices.MinFunc(copies, func(a, b *held) int { return len(a.event.uid) - len(b.event.uid) }).event.uid
	for _, uid := range []string{c.parcel.Entry.OwnUID, c.parcel.Entry.SharedUID} {
		if uid != "" && strings.HasPrefix(deliver.FoldUID(shortest), deliver.FoldUID(uid)) {
			return uid
		}
	}
	return shortest
}

func (c *comparison) partAbsent(uid string, i, of int) {
	part := -1
	if c.record != nil {
		part = slices.IndexFunc(c.record.Copies, func(known checkpoint.Copy) bool { return deliver.FoldUID(known.UID) == deliver.FoldUID(uid) })
	}
	c.found.Add(c.absence(c.record, part, partMissing).Rule, "part %d of %d", i+1, of)
}

// findInvited accepts the meeting that a migration leaves alone because an invitation brought it first.
func (c *comparison) findInvited() {
	one := c.byUID[deliver.FoldUID(c.parcel.Entry.SharedUID)]
	if one == nil || one.stamped || c.parcel.Folder.Discarded || one.event.task != (c.parcel.Kind == finding.Task) ||
		strings.TrimSpace(one.event.summary) != strings.TrimSpace(c.parcel.Subject) || !c.claimInvited(one.id) {
		c.found = append(c.found, c.absence(c.record, 0, missing))
		return
	}
	c.found.Add(byInvitation, "Zimbra id %d", one.id)
	c.comparePlace(one)
}
