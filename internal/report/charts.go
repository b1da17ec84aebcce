package report

import (
	"cmp"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
)

const maxBars = 15

// charts show the moved items, as pairs of bars for their number and size.
type charts struct {
	ByKind    []barPair
	ByMailbox Listing[barPair] // the largest
}

type barPair struct {
	Label string
	Kind  finding.Kind // set in place of Label where the pair is one kind
	Volume
	ItemBar, ByteBar []segment
}

// segment is one kind's part of a bar, in per cent of the chart's longest.
type segment struct {
	Kind  finding.Kind
	Width float64
	Value string
}

func newCharts(mailboxes []MailboxReport) charts {
	var c charts
	totals := map[finding.Kind]Volume{}
	var filled []MailboxReport
	var most Volume
	for _, m := range mailboxes {
		for kind, volume := range m.Kinds {
			totals[kind] = totals[kind].plus(volume)
		}
		if m.Moved() > 0 {
			filled = append(filled, m)
			most = most.atLeast(Volume{m.Moved(), m.Bytes})
		}
	}
	slices.SortStableFunc(filled, func(a, b MailboxReport) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), b.Moved()-a.Moved()) })
	largest := firstOf(filled, maxBars)
	c.ByMailbox.LeftOff = largest.LeftOff
	for _, m := range largest.Entries {
		pair := newBarPair(m.Kinds, most)
		pair.Label = m.Source
		c.ByMailbox.Entries = append(c.ByMailbox.Entries, pair)
	}

	most = Volume{}
	for _, volume := range totals {
		most = most.atLeast(volume)
	}
	for _, kind := range finding.Kinds() {
		if volume, ok := totals[kind]; ok {
			pair := newBarPair(map[finding.Kind]Volume{kind: volume}, most)
			pair.Kind = kind
			c.ByKind = append(c.ByKind, pair)
		}
	}
	return c
}

func newBarPair(kinds map[finding.Kind]Volume, most Volume) (pair barPair) {
	for _, kind := range finding.Kinds() {
		if v, ok := kinds[kind]; ok {
			pair.Volume = pair.plus(v)
			pair.ItemBar = append(pair.ItemBar, segment{kind, 100 * float64(v.Items) / float64(most.Items), human.Count(v.Items)})
			pair.ByteBar = append(pair.ByteBar, segment{kind, 100 * float64(v.Bytes) / float64(max(most.Bytes, 1)), human.Bytes(v.Bytes)})
		}
	}
	return pair
}

func (v Volume) plus(w Volume) Volume { return Volume{v.Items + w.Items, v.Bytes + w.Bytes} }

func (v Volume) atLeast(w Volume) Volume { return Volume{max(v.Items, w.Items), max(v.Bytes, w.Bytes)} }
