package deliver_test

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

// rearrange moves, deletes or marks an item, and leaves its content alone.
func (h *history) rearrange() {
	ids := h.store.ItemIDs(h.anyFolder())
	if len(ids) == 0 {
		return
	}
	switch id, choice := pick(h.random, ids), h.random.IntN(6); {
	case choice <= 2:
		h.receivedMail[h.store.Move(id, h.anyFolder())] = h.receivedMail[id]
	case choice == 3 && len(h.deleted) < 4:
		h.deleted[id] = h.store.Item(id)
		h.store.Delete(id)
	case h.receivedMail[id]:
		h.store.Edit(id, func(item *bag.Bag) {
			company.Categorize(item, pick(h.random, []string{"Red", "Green"})).Set(flagStatusTag, 2*h.random.IntN(2))
		})
	}
}

func TestSeriesThatAnUpdateLeftHalfDoneIsNoConflict(t *testing.T) {
	s := newScene(t)
	s.store.Add(swapsim.Calendar, s.make.WeeklySince2006())
	s.Migrate()
	s.editAll(swapsim.Calendar)
	var struck atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		if first := call.Index("SetAppointmentRequest", 1); first >= 0 && !struck.Swap(true) {
			return zimbrasim.FailMember(first, true)
		}
		return zimbrasim.Mischief{}
	})
	equal(t, "conflicts", s.Migrate().Conflicts, 0)
	equal(t, "Zimbra", withoutTagList(s.Picture("anna")), withoutTagList(cleanPicture(t, s.store)))
}

func TestRandomFaultSchedulesOfLaterPasses(t *testing.T) {
	for seed := range uint64(scale.Count(2, 50)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			form := swapsim.Form{MoveChangesID: seed%2 == 1, BareRows: seed%3 == 1}
			h := &history{
				scene: newSceneWith(t, form, zimbrasim.Options{}), random: rand.New(rand.NewPCG(seed, 1)),
				fixed:        []string{swapsim.Inbox, swapsim.Deleted, swapsim.Calendar, swapsim.Contacts},
				receivedMail: map[string]bool{}, deleted: map[string]*bag.Bag{},
			}
			for i := range 4 {
				h.receivedMail[h.addMail(swapsim.Inbox, fmt.Sprint("mail ", i))] = true
				h.add()
			}
			h.store.Add(swapsim.Calendar, titled(h.ringsTomorrow(), "event"))
			h.Migrate()

			s := &saboteur{rig: h.Rig, random: rand.New(rand.NewPCG(seed, 2)), keepsCheckpoint: true}
			h.Source.Intercept(s.onSource)
			h.Zimbra.Intercept(s.onTarget)
			for range 3 {
				for range 8 {
					h.rearrange()
				}
				s.run(t)
				if h.random.IntN(2) == 0 {
					h.restoreAll()
				}
			}
			s.end()
			result := h.Migrate()
			if testrig.Findings(result, "pass-resumed") > 0 {
				result = h.Migrate()
			}
			if result.Conflicts > 0 {
				t.Errorf("conflicts: %+v", result.Findings)
			}

			clean := testrig.Of(t, h.store)
			clean.Migrate()
			equal(t, "Zimbra", essentials(h.Picture("anna")), essentials(clean.Picture("anna")))
		})
	}
}
