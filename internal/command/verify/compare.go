package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// comparison is one fetched item against what Zimbra has of it.
type comparison struct {
	*mailbox
	mapped *sink.MappedItem
	record *checkpoint.Item // may be nil
	home   zimbraclient.ID
	found  finding.List
}

// compare also gives the match by which mail from elsewhere would double the item.
func (m *mailbox) compare(ctx context.Context, mapped *sink.MappedItem, copies []*storedItem) (_ finding.List, wanted mailMatch, err error) {
	defer triage.Contain(&err)
	if wanted, err = m.matchOf(mapped); err != nil {
		return nil, mailMatch{}, err
	}
	c := &comparison{mailbox: m, mapped: mapped, record: m.recordOf(mapped.Key), home: m.folders.idOf(mapped.Home)}
	switch {
	case len(copies) > 0 && copies[0].view != account.ViewOf(mapped.Kind):
		c.found.Add(wrongContent, "Zimbra id %d is another kind of item", copies[0].id)
	case mapped.Entry != nil:
		err = c.compareSeries(ctx, copies)
	case copies == nil:
		err = c.compareExisting(ctx, wanted)
	default:
		err = c.compareSingle(ctx, copies)
	}
	return c.found, wanted, err
}

// missingOrRemoved calls a missing part removed only if it was stored, and that very id is gone.
func (m *mailbox) missingOrRemoved(record *checkpoint.Item, part int, otherwise finding.Rule) finding.Finding {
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
func (c *comparison) recorded(stored *storedItem) (checkpoint.Copy, bool) {
	if c.record != nil && (!c.record.Unproven || c.record.Existing) {
		for _, known := range c.record.Copies {
			if known.ID == stored.id {
				return known, true
			}
		}
	}
	return checkpoint.Copy{}, false
}

func (c *comparison) compareSingle(ctx context.Context, copies []*storedItem) error {
	// The original is the copy in the right folder, and else the oldest.
	main := copies[max(0, slices.IndexFunc(copies, func(stored *storedItem) bool { return stored.folder == c.home }))]
	c.addExtras(main, slices.DeleteFunc(slices.Clone(copies), func(stored *storedItem) bool { return stored == main }))
	c.comparePlace(main)
	if message := c.mapped.Message; message != nil && main.date != message.Received.Unix() {
		c.addDifference(main, wrongDate, time.Unix(main.date, 0).UTC().Format("2006-01-02 15:04:05 MST"))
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

// addExtras tells copies by their stamps: an attempt stores an item only once.
func (c *comparison) addExtras(main *storedItem, extras []*storedItem) {
	attempts := map[string]bool{main.attempt.Value(): true}
	for _, extra := range extras {
		rule := extraCopy
		if extra.event == nil && attempts[extra.attempt.Value()] {
			rule = copiedByUser
		}
		attempts[extra.attempt.Value()] = true
		c.found.Add(rule, "Zimbra id %d in %s, beside id %d", extra.id, c.folders.tree.Path(extra.folder), main.id)
	}
}

// addOnce adds one case for the item, however many of its parts show it.
func (c *comparison) addOnce(rule finding.Rule, format string, args ...any) {
	if !c.found.Has(rule) {
		c.found.Add(rule, format, args...)
	}
}

func (c *comparison) comparePlace(stored *storedItem) {
	isTrashed := c.compareTrashed(stored)
	if isTrashed || stored.folder == c.home || c.isStillKeptPrivate(stored) {
		return
	}
	rule := wrongFolder
	_, ours := c.recorded(stored)
	switch {
	case c.mapped.Private && c.mapped.Entry == nil && c.folders.isShared(stored.folder):
		rule = privateItemShared
	case ours && (c.record.Folder != stored.folder || c.record.Home == c.mapped.Home.Place()):
		rule = movedByUser
	}
	belongs := cmp.Or(c.folders.tree.Path(c.home), c.mapped.Home.Path().String())
	c.found.Add(rule, "Zimbra id %d is in %s, and belongs in %s", stored.id, c.folders.tree.Path(stored.folder), belongs)
}

// compareTrashed adds a finding for a copy that its user has thrown away, and reports whether it is one.
func (c *comparison) compareTrashed(stored *storedItem) bool {
	isTrashed := c.folders.isTrashed(stored, c.mapped.Home, c.record)
	if stored.markedDeleted {
		c.addOnce(trashed, "Zimbra id %d is marked as deleted", stored.id)
	} else if isTrashed {
		c.addOnce(trashed, "Zimbra id %d is in %s", stored.id, c.folders.tree.Path(stored.folder))
	}
	return isTrashed
}

// isStillKeptPrivate lets a private item stay apart from a folder that is no longer shared.
func (c *comparison) isStillKeptPrivate(stored *storedItem) bool {
	return c.mapped.Private && stored.folder == c.folders.idOf(c.plan.PrivateHome(c.mapped.Folder.Source.ID, c.mapped.Kind))
}

// addDifference adds a difference in date or content, as the user's edit where that is proved.
func (c *comparison) addDifference(stored *storedItem, rule finding.Rule, what string) {
	if known, ours := c.recorded(stored); stored.edited || ours && stored.rev > known.Rev {
		rule = editedByUser
	}
	c.addOnce(rule, "Zimbra id %d: %s", stored.id, what)
}

// compareContent compares an item that differs once more, as it was mapped when it was delivered.
func (c *comparison) compareContent(stored *storedItem, difference func(*mapping.Item) (string, error)) error {
	what, err := difference(c.mapped.Item)
	if what == "" || err != nil {
		return err
	}
	for _, earlier := range c.earlierContexts(stored) {
		item, err := mapping.Map(c.mapped.Source, &earlier)
		if err != nil {
			return err
		}
		if what, err = difference(item); err != nil {
			return err
		}
		if what != "" {
			continue
		}
		if earlier.Zone != c.mapped.Context.Zone {
			c.found.Add(earlierZone, "Zimbra id %d: %s", stored.id, earlier.Zone)
		}
		return nil
	}
	c.addDifference(stored, wrongContent, what)
	return nil
}

// earlierContexts has the key from before a move changed the item's id, from which
// made-up Message-IDs and the like derive. For mail, which no pass writes anew,
// it also has the earlier zones.
func (c *comparison) earlierContexts(stored *storedItem) (contexts []model.Context) {
	earlier := *c.mapped.Context
	if stored.stamped && stored.key != c.mapped.Key {
		earlier.Key = stored.key
		contexts = append(contexts, earlier)
	}
	if c.mapped.Kind == finding.Mail {
		for _, earlier.Zone = range c.earlierZones {
			contexts = append(contexts, earlier)
		}
	}
	return contexts
}
