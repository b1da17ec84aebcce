package swapclient

import (
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

type entryList struct {
	entries []wire.Entry
	size    int64
	id      string // the first ObjectId among them
	nested  bool   // they stand within other entries' holder
}

func (l *entryList) Entry(_ int, entry wire.Entry, size int64) error {
	if l.id == "" && soap.IsObjectID(entry.Key) {
		l.id = entry.Value.Word()
	}
	l.entries = append(l.entries, entry)
	return l.grow(size)
}

func (l *entryList) End(int) error { return nil }

func (l *entryList) grow(size int64) error {
	l.size += size
	if l.size > maxInlineSize {
		return errInlineSize
	}
	if len(l.entries) > maxEntries {
		return mapi.OverLimit.With("more than %d entries in one object or row", maxEntries)
	}
	return nil
}

var errInlineSize = mapi.OverLimit.With("more than %d MiB of inline values", maxInlineSize>>20)

// propertyOf gives a property's value, whatever the spelling of its key.
func propertyOf(entries []wire.Entry, id pid.ID) wire.Value {
	for i := range entries {
		if entries[i].Property() == id {
			return entries[i].Value
		}
	}
	return wire.Value{}
}

// grouper cuts a response's entries into rows, whether each row has an element
// of its own, all entries stand in one flat list, or each entry is wrapped alone.
type grouper struct {
	startsRow func(row *entryList, next wire.Entry) bool
	take      func(row *entryList) error // it may not keep the row's slice

	open  []heldRow
	loose entryList // made of entries that were wrapped alone
	spare []wire.Entry
}

type heldRow struct {
	entryList
	holder int
	wasCut bool
}

func (g *grouper) Entry(holder int, entry wire.Entry, size int64) error {
	if len(g.open) == 0 || g.open[len(g.open)-1].holder != holder {
		g.open = append(g.open, heldRow{entryList: entryList{entries: g.spare, nested: len(g.open) > 0}, holder: holder})
		g.spare = nil
	}
	row := &g.open[len(g.open)-1]
	cut, err := g.add(&row.entryList, entry, size)
	row.wasCut = row.wasCut || cut
	return err
}

func (g *grouper) add(row *entryList, entry wire.Entry, size int64) (cut bool, err error) {
	cut = len(row.entries) > 0 && g.startsRow(row, entry)
	if cut {
		if err := g.flush(row); err != nil {
			return cut, err
		}
	}
	return cut, row.Entry(0, entry, size)
}

func (g *grouper) End(int) (err error) {
	row := &g.open[len(g.open)-1]
	if len(row.entries) == 1 && !row.wasCut {
		_, err = g.add(&g.loose, row.entries[0], row.size)
	} else if err = g.flush(&g.loose); err == nil {
		err = g.flush(&row.entryList)
	}
	g.open = g.open[:len(g.open)-1]
	g.spare = row.entries[:0]
	return err
}

func (g *grouper) finish() error { return g.flush(&g.loose) }

func (g *grouper) flush(row *entryList) error {
	if len(row.entries) == 0 {
		return nil
	}
	err := g.take(row)
	*row = entryList{entries: row.entries[:0], nested: row.nested}
	return err
}

// rowCounter tells new rows from repeated ones. The server can be handed the
// same rows again, and again without end.
type rowCounter struct {
	limit   int
	seen    map[string]struct{}
	repeats int
}

func (c *rowCounter) isNew(id string) (bool, error) {
	if _, seen := c.seen[id]; seen {
		c.repeats++
		if c.repeats > maxSpareRepeats+10*len(c.seen) {
			return false, mapi.OverLimit.With("the same rows come again and again")
		}
		return false, nil
	}
	if c.seen == nil {
		c.seen = map[string]struct{}{}
	}
	c.seen[id] = struct{}{}
	if len(c.seen) > c.limit {
		return false, mapi.OverLimit.With("more than %d rows", c.limit)
	}
	return true, nil
}
