//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// changingItem is an item that its user keeps moving, flagging, deleting and restoring.
type changingItem struct {
	store      *swapsim.Store
	id, folder string
	flagged    bool
	deleted    *bag.Bag // the item, while the source does not have it
}

const flagStatusTag, flagOpen = 0x10900003, 2

// changingItemsOf takes too few for their deletion to stop the mailbox.
func changingItemsOf(store *swapsim.Store) (changingItems []*changingItem) {
	most := min(store.Len()/10, 20)
	for _, folder := range []string{swapsim.Inbox, swapsim.Calendar} {
		ids := store.ItemIDs(folder)
		for _, id := range ids[:min(len(ids), most)] {
			changingItems = append(changingItems, &changingItem{store: store, id: id, folder: folder, flagged: store.Item(id).Int(flagStatusTag) == flagOpen})
		}
	}
	return changingItems
}

func (m *changingItem) change(random *rand.Rand) {
	switch choice := random.IntN(6); {
	case m.deleted != nil:
		m.restore()
	case choice == 0:
		m.deleted = m.store.Item(m.id)
		m.store.Delete(m.id)
	case m.folder == swapsim.Calendar:
	case choice == 1:
		m.flagged = !m.flagged
		m.store.Edit(m.id, func(item *bag.Bag) { item.Set(flagStatusTag, map[bool]int{true: flagOpen}[m.flagged]) })
	case choice <= 3:
		m.folder = []string{swapsim.Inbox, swapsim.Sent, swapsim.Deleted}[random.IntN(3)]
		m.store.Move(m.id, m.folder)
	}
}

func (m *changingItem) restore() {
	if m.deleted != nil {
		m.store.Put(m.folder, m.id, m.deleted)
		m.deleted = nil
	}
}

var zimbraFolders = map[string]string{swapsim.Inbox: "/Inbox", swapsim.Sent: "/Sent", swapsim.Deleted: "/Deleted Items", swapsim.Calendar: "/Calendar"}

// isPlacedAs ignores the flag of a deleted item, which no pass may have seen.
func (m *changingItem) isPlacedAs(item zimbrasim.Item, into string) bool {
	root := path.Join("/", into)
	if m.deleted != nil {
		return strings.HasPrefix(item.Folder, root) && strings.Contains(item.Folder, "/Deleted at source")
	}
	folder := zimbraFolders[m.folder]
	if into != "" && m.folder == swapsim.Sent {
		folder = "Sent Items" // an archive keeps the source's names
	}
	return item.Folder == path.Join(root, folder) && (m.folder == swapsim.Calendar || strings.Contains(item.Flags, "f") == m.flagged)
}

// killLaterPasses changes the source before each pass, and kills that as it moves or marks items.
func (s *soak) killLaterPasses(ctx context.Context) error {
	const mostPassesAKill = 10
	random := rand.New(rand.NewPCG(s.seed, 0))
	for _, store := range s.site.Stores {
		s.changingItems[store] = changingItemsOf(store)
	}
	for pass := 0; s.stats.atMoves < s.moveKills && pass < mostPassesAKill*s.moveKills; pass++ {
		// Runs stay with one mailbox for a while, so that they meet each other's late batches.
		store := s.site.Stores[s.stats.atMoves/20%len(s.site.Stores)]
		for _, each := range s.changingItems[store] {
			each.change(random)
		}
		if err := s.site.WriteFiles(store); err != nil {
			return err
		}
		end, err := s.runWithKiller(ctx, []*swapsim.Store{store}, &killer{killPlan: planMoveKill(random)})
		if err != nil {
			return err
		}
		if end == wasKilled {
			s.stats.atMoves++
		}
	}
	return nil
}

// finishLaterPasses looks at the changing items after one whole pass, and again after all are restored.
func (s *soak) finishLaterPasses(ctx context.Context) (misplaced []string, _ error) {
	for range 2 {
		if err := s.finish(ctx); err != nil {
			return nil, err
		}
		misplaced = append(misplaced, s.findMisplaced()...)
		for _, changingItems := range s.changingItems {
			for _, each := range changingItems {
				each.restore()
			}
		}
		if err := s.site.WriteFiles(s.site.Stores...); err != nil {
			return nil, err
		}
	}
	return misplaced, nil
}

func (s *soak) findMisplaced() (misplaced []string) {
	for _, store := range s.site.Stores {
		seen := occurrencesByLabel(s.site.Mailbox(store).Snapshot())
		for _, each := range s.changingItems[store] {
			label := labelOf(store, each.id)
			for _, held := range seen[label] {
				if !each.isPlacedAs(held.Item, s.site.Rows[store].Into) {
					misplaced = append(misplaced, fmt.Sprintf("%s: %s, with flags %q", label, held.place(), held.Flags))
					break
				}
			}
		}
	}
	return misplaced
}
