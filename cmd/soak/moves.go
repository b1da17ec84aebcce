//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// mover is an item that its user keeps moving, flagging, deleting and restoring.
type mover struct {
	store      *swapsim.Store
	id, folder string
	flagged    bool
	deleted    *bag.Bag // the item, while the source does not have it
}

const flagStatusTag, flagOpen = 0x10900003, 2

// moversOf takes too few for their deletion to stop the mailbox.
func moversOf(store *swapsim.Store) (movers []*mover) {
	most := min(store.Len()/10, 20)
	for _, folder := range []string{swapsim.Inbox, swapsim.Calendar} {
		ids := store.ItemIDs(folder)
		for _, id := range ids[:min(len(ids), most)] {
			movers = append(movers, &mover{store: store, id: id, folder: folder, flagged: store.Item(id).Int(flagStatusTag) == flagOpen})
		}
	}
	return movers
}

func (m *mover) change(random *rand.Rand) {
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

func (m *mover) restore() {
	if m.deleted != nil {
		m.store.Put(m.folder, m.id, m.deleted)
		m.deleted = nil
	}
}

var zimbraFolders = map[string]string{swapsim.Inbox: "/Inbox", swapsim.Sent: "/Sent", swapsim.Deleted: "/Deleted Items", swapsim.Calendar: "/Calendar"}

// isPlacedAs ignores the flag of a deleted item, which no pass may have seen.
func (m *mover) isPlacedAs(item zimbrasim.Item) bool {
	if m.deleted != nil {
		return strings.HasSuffix(item.Folder, "/Deleted at source")
	}
	return item.Folder == zimbraFolders[m.folder] && (m.folder == swapsim.Calendar || strings.Contains(item.Flags, "f") == m.flagged)
}

// killLaterPasses changes the source before each pass, and kills that as it moves or marks items.
func (s *soak) killLaterPasses(ctx context.Context) error {
	const mostPassesAKill = 10
	random := rand.New(rand.NewPCG(s.seed, 0))
	for _, store := range s.site.Stores {
		s.movers[store] = moversOf(store)
	}
	for pass := 0; s.tally.atMoves < s.moveKills && pass < mostPassesAKill*s.moveKills; pass++ {
		// Runs stay with one mailbox for a while, so that they meet each other's late batches.
		store := s.site.Stores[s.tally.atMoves/20%len(s.site.Stores)]
		for _, each := range s.movers[store] {
			each.change(random)
		}
		end, err := s.runAmbushed(ctx, []*swapsim.Store{store}, &ambush{plan: planMoveKill(random)})
		if err != nil {
			return err
		}
		if end == wasKilled {
			s.tally.atMoves++
		}
	}
	return nil
}

// finishLaterPasses looks at the movers after one whole pass, and again after all are restored.
func (s *soak) finishLaterPasses(ctx context.Context) (misplaced []string, _ error) {
	for range 2 {
		if err := s.finish(ctx); err != nil {
			return nil, err
		}
		misplaced = append(misplaced, s.findMisplaced()...)
		for _, movers := range s.movers {
			for _, each := range movers {
				each.restore()
			}
		}
	}
	return misplaced, nil
}

func (s *soak) findMisplaced() (misplaced []string) {
	for _, store := range s.site.Stores {
		seen := sightingsByLabel(s.site.Mailbox(store).Snapshot())
		for _, each := range s.movers[store] {
			label := labelOf(store, each.id)
			for _, held := range seen[label] {
				if !each.isPlacedAs(held.Item) {
					misplaced = append(misplaced, fmt.Sprintf("%s: %s, with flags %q", label, held.place(), held.Flags))
					break
				}
			}
		}
	}
	return misplaced
}
