package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/model"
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

func (m *mailbox) compare(ctx context.Context, parcel *sink.Parcel, copies []*held) (_ finding.List, wanted match, err error) {
	defer triage.Contain(&err)
	if wanted, err = m.matchOf(parcel); err != nil {
		return nil, match{}, err
	}
	c := &comparison{mailbox: m, parcel: parcel, record: m.recordOf(parcel.Key), home: m.atlas.find(parcel.Home).id}
	switch {
	case len(copies) > 0 && copies[0].view != account.ViewOf(parcel.Kind):
		c.found.Add(wrongContent, "Zimbra id %d is another kind of item", copies[0].id)
	case parcel.Entry != nil:
		err = c.compareSeries(ctx, copies)
	case copies == nil:
		err = c.findExisting(ctx, wanted)
	default:
		err = c.compareSingle(ctx, copies)
	}
	return c.found, wanted, err
}

// absence calls a missing part removed only if it was stored, and that very id is gone.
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

// recorded gives what the checkpoint knows of a copy that we ourselves have stored or matched.
func (c *comparison) recorded(one *held) (checkpoint.Copy, bool) {
	if c.record != nil && (!c.record.Unproven || c.record.Existing) {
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
	c.compareMarks(main)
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

// addOnce files a case for the item, however many of its parts show it.
func (c *comparison) addOnce(rule finding.Rule, format string, args ...any) {
	if !c.found.Has(rule) {
		c.found.Add(rule, format, args...)
	}
}

func (c *comparison) comparePlace(one *held) {
	if c.reportTrashed(one) || one.folder == c.home || c.isStillKeptPrivate(one) {
		return
	}
	rule := wrongFolder
	_, ours := c.recorded(one)
	switch {
	case c.parcel.Private && c.parcel.Entry == nil && len(c.atlas.tree.Grants(one.folder)) > 0:
		rule = exposed
	case ours && (c.record.Folder != one.folder || c.record.Home == c.parcel.Home.Place()):
		rule = movedByUser
	}
	belongs := cmp.Or(c.atlas.tree.Path(c.home), c.parcel.Home.Path().String())
	c.found.Add(rule, "Zimbra id %d is in %s, and belongs in %s", one.id, c.atlas.tree.Path(one.folder), belongs)
}

func (c *comparison) reportTrashed(one *held) bool {
	isTrashed := c.atlas.isTrashed(one, c.parcel.Home, c.record)
	if one.expunging {
		c.addOnce(trashed, "Zimbra id %d is marked as deleted", one.id)
	} else if isTrashed {
		c.addOnce(trashed, "Zimbra id %d is in %s", one.id, c.atlas.tree.Path(one.folder))
	}
	return isTrashed
}

// isStillKeptPrivate lets a private item stay apart from a folder that is no longer shared.
func (c *comparison) isStillKeptPrivate(one *held) bool {
	return c.parcel.Private && one.folder == c.atlas.find(c.plan.PrivateHome(c.parcel.Folder.Source.ID, c.parcel.Kind)).id
}

// differ files a difference in date or content, as the user's edit where that is proved.
func (c *comparison) differ(one *held, rule finding.Rule, what string) {
	if known, ours := c.recorded(one); one.edited || ours && one.rev > known.Rev {
		rule = editedByUser
	}
	c.addOnce(rule, "Zimbra id %d: %s", one.id, what)
}

// compareContent gives an item that differs a second look, as it was mapped when it was delivered.
func (c *comparison) compareContent(one *held, difference func(*mapping.Item) (string, error)) error {
	what, err := difference(c.parcel.Item)
	if what == "" || err != nil {
		return err
	}
	for _, earlier := range c.earlierContexts(one) {
		item, err := mapping.Map(c.parcel.Source, &earlier)
		if err != nil {
			return err
		}
		if what, err = difference(item); err != nil {
			return err
		}
		if what != "" {
			continue
		}
		if earlier.Zone != c.parcel.Context.Zone {
			c.found.Add(earlierZone, "Zimbra id %d: %s", one.id, earlier.Zone)
		}
		return nil
	}
	c.differ(one, wrongContent, what)
	return nil
}

// earlierContexts has the key from before a move changed the item's id, from which
// made-up Message-IDs and the like derive. For mail, which no pass writes anew,
// it also has the earlier zones.
func (c *comparison) earlierContexts(one *held) (contexts []model.Context) {
	earlier := *c.parcel.Context
	if one.stamped && one.key != c.parcel.Key {
		earlier.Key = one.key
		contexts = append(contexts, earlier)
	}
	if c.parcel.Kind == finding.Mail {
		for _, earlier.Zone = range c.earlierZones {
			contexts = append(contexts, earlier)
		}
	}
	return contexts
}

func (c *comparison) compareSeries(ctx context.Context, copies []*held) error {
	if copies == nil {
		c.findInvited()
		return nil
	}
	uid, extras := c.uidOf(copies), slices.Clone(copies)
	parts := c.parcel.Entry.Parts(uid, "")
	for i, part := range parts {
		one := c.byUID[placement.FoldUID(part.UID)]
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
	c.compareMarks(one)
	return c.compareContent(one, func(item *mapping.Item) (string, error) { return c.seriesDifference(ctx, partOf(item)) })
}

// uidOf gives the UID under which the series was stored. After a move it may be
// that of the old key; further parts only add to it, so it is the shortest.
func (c *comparison) uidOf(copies []*held) string {
	shortest := slices.MinFunc(copies, func(a, b *held) int { return len(a.event.uid) - len(b.event.uid) }).event.uid
	for _, uid := range []string{c.parcel.Entry.OwnUID, c.parcel.Entry.SharedUID} {
		if uid != "" && strings.HasPrefix(placement.FoldUID(shortest), placement.FoldUID(uid)) {
			return uid
		}
	}
	return shortest
}

func (c *comparison) partAbsent(uid string, i, of int) {
	part := -1
	if c.record != nil {
		part = slices.IndexFunc(c.record.Copies, func(known checkpoint.Copy) bool { return placement.FoldUID(known.UID) == placement.FoldUID(uid) })
	}
	c.found.Add(c.absence(c.record, part, partMissing).Rule, "part %d of %d", i+1, of)
}

// findInvited accepts the meeting that a migration leaves alone because an invitation brought it first.
func (c *comparison) findInvited() {
	one := c.byUID[placement.FoldUID(c.parcel.Entry.SharedUID)]
	if one == nil || one.stamped || !c.standsForSource(one) || !c.uids.Claim(one.event.uid, c.parcel.Key) {
		c.found = append(c.found, c.absence(c.record, 0, missing))
		return
	}
	c.found.Add(byInvitation, "Zimbra id %d", one.id)
	c.reportTrashed(one)
}

// standsForSource keeps to the migration's choice, since an update may have renamed the meeting.
func (c *comparison) standsForSource(invited *held) bool {
	return c.record != nil && c.record.Copies[0].ID == invited.id ||
		placement.IsSameMeeting(c.parcel, invited.event.summary, invited.event.task)
}
