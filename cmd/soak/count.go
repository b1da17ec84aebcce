//go:build unix

package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/trial"
)

// itemCount compares the two simulators' own states. It reads neither the
// checkpoint nor the report.
type itemCount struct {
	once                      int
	lost, doubled, unexpected []string
	// misplaced items are in another folder, or have another flag, than at the source.
	misplaced []string
}

// occurrence is a single item in Zimbra, or one of those that a series shows there.
// A series may be stored in several parts, so only its occurrences can be counted.
type occurrence struct {
	zimbrasim.Item
	start int64
}

func (s occurrence) place() string { return fmt.Sprintf("id %d in %s", s.ID, s.Folder) }

func countItems(site *trial.Site) (c itemCount) {
	for _, owner := range site.Stores {
		if site.Rows[owner].Owner != nil {
			continue
		}
		seen := occurrencesByLabel(site.Mailbox(owner).Snapshot())
		for _, store := range site.Stores {
			if store != owner && site.Rows[store].Owner != owner {
				continue
			}
			for _, id := range itemIDs(store) {
				label := labelOf(store, id)
				c.count(label, occurrenceCount(store.Item(id)), seen[label])
				delete(seen, label)
			}
		}
		for _, label := range slices.Sorted(maps.Keys(seen)) {
			c.unexpected = append(c.unexpected, fmt.Sprintf("%s has %q: %s", owner.Name, label, places(seen[label])))
		}
	}
	return c
}

func (c *itemCount) count(label string, wanted int, seen []occurrence) {
	distinct := map[int64]bool{}
	for _, s := range seen {
		distinct[s.start] = true
	}
	switch {
	case len(distinct) < wanted:
		c.lost = append(c.lost, label)
	case len(seen) > wanted:
		c.doubled = append(c.doubled, label+": "+places(seen))
	default:
		c.once++
	}
}

func places(seen []occurrence) string {
	var all []string
	for _, s := range seen {
		all = append(all, s.place())
	}
	return strings.Join(slices.Compact(all), ", ")
}

func occurrencesByLabel(mailbox zimbrasim.Snapshot) map[string][]occurrence {
	seen := map[string][]occurrence{}
	add := func(item zimbrasim.Item, start int64, shown string) {
		label := labelPattern.FindString(shown)
		seen[label] = append(seen[label], occurrence{item, start})
	}
	for _, message := range mailbox.Messages {
		add(message.Item, 0, message.Header("Subject"))
	}
	for _, contact := range mailbox.Contacts {
		add(contact.Item, 0, contact.Attrs["jobTitle"]+"\n"+contact.Attrs["nickname"])
	}
	for _, entry := range mailbox.CalendarItems {
		if entry.Rule == "" {
			add(entry.Item, entry.Start.Unix(), entry.Name)
			continue
		}
		for _, instance := range entry.Instances(entry.Start.AddDate(-1, 0, 0), entry.Start.AddDate(20, 0, 0)) {
			add(entry.Item, instance.Start.Unix(), entry.Name)
		}
	}
	return seen
}

// occurrenceCount is 1, or the OccurrenceCount of a series ([MS-OXOCAL] 2.2.1.44.1).
func occurrenceCount(item *bag.Bag) int {
	pattern, isSeries := item.Find(bag.Key{Set: bag.Appointment, ID: 0x8216}).Value.([]byte)
	if !isSeries {
		return 1
	}
	const typeOffset, countOffset = 6, 26
	specificSize := [...]int{0, 4, 4, 8}[pattern[typeOffset]]
	return int(binary.LittleEndian.Uint32(pattern[countOffset+specificSize:]))
}

func (c itemCount) write(w io.Writer) {
	const mostShown = 20
	fmt.Fprintf(w, "%7d items are in Zimbra exactly once\n", c.once)
	list := func(what string, items []string) {
		fmt.Fprintf(w, "%7d %s\n", len(items), what)
		for _, item := range items[:min(len(items), mostShown)] {
			fmt.Fprintf(w, "          %s\n", item)
		}
	}
	list("lost", c.lost)
	list("doubled", c.doubled)
	list("in a mailbox whose source does not have them", c.unexpected)
	list("in the wrong folder or with the wrong flag", c.misplaced)
}

func (c itemCount) check() error {
	if len(c.lost)+len(c.doubled)+len(c.unexpected) > 0 {
		return errors.New("not every item is in Zimbra exactly once")
	}
	if len(c.misplaced) > 0 {
		return errors.New("not every item has followed the source")
	}
	return nil
}
