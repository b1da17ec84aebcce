//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/trial"
)

func TestCountPassesAfterKillsAndSeesEachSortOfDamage(t *testing.T) {
	o, dir := options{kills: scale.Count(1, 4), moveKills: scale.Count(1, 4), items: scale.Count(60, 200), mailboxes: 2, seed: 1}, t.TempDir()
	program, err := trial.Build(t.Context(), dir)
	assert.NoError(t, err)
	site, err := openSite(dir, o)
	assert.NoError(t, err)
	defer site.Close()
	if c := countItems(site); len(c.lost) != o.items || c.check() == nil {
		t.Fatalf("an empty Zimbra has lost %d items, want %d", len(c.lost), o.items)
	}

	var log strings.Builder
	s := newSoak(o, program, site, &log)
	assert.NoError(t, s.killRepeatedly(t.Context()))
	assert.NoError(t, s.finish(t.Context()))
	assert.NoError(t, s.killLaterPasses(t.Context()))
	misplaced, err := s.finishLaterPasses(t.Context())
	assert.NoError(t, err)
	if c := countItems(site); c.once != o.items || c.check() != nil || s.stats.check(o) != nil || misplaced != nil {
		t.Fatalf("count %+v, misplaced %q, stats %+v\n%s", c, misplaced, s.stats, &log)
	}

	mailbox := site.Mailbox(site.Stores[0])
	moved := occurrencesByLabel(mailbox.Snapshot())[labelOf(site.Stores[0], s.changingItems[site.Stores[0]][0].id)]
	assert.NoError(t, mailbox.Move(moved[0].ID, "/Junk"))
	if misplaced := s.findMisplaced(); len(misplaced) != 1 || (itemCount{misplaced: misplaced}).check() == nil {
		t.Errorf("want 1 misplaced, got %q", misplaced)
	}
	held := mailbox.Snapshot()
	series := held.CalendarItems[slices.IndexFunc(held.CalendarItems, func(c zimbrasim.CalendarItem) bool { return c.Rule != "" })]
	for _, id := range []int{held.Messages[0].ID, held.Contacts[0].ID, series.ID} {
		assert.NoError(t, mailbox.Delete(id))
	}
	assert.NoError(t, mailbox.Copy(held.Messages[1].ID, "/Inbox"))
	assert.NoError(t, mailbox.Copy(held.Contacts[1].ID, "/Contacts"))
	_, err = mailbox.Receive("Subject: Item g0-0 of user009\r\n\r\n")
	assert.NoError(t, err)
	if c := countItems(site); len(c.lost) != 3 || len(c.doubled) != 2 || len(c.unexpected) != 1 || c.check() == nil {
		t.Errorf("want 3 lost, 2 doubled and 1 unexpected, got %+v", c)
	}
}

func TestOneLostPartAndOneDoubledPartDoNotCancelOut(t *testing.T) {
	var c itemCount
	c.count("series", 2, []occurrence{{zimbrasim.Item{ID: 1}, 100}, {zimbrasim.Item{ID: 2}, 100}})
	if c.check() == nil {
		t.Errorf("count %+v passes", c)
	}
}
