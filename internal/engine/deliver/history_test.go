package deliver_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

// history is a user at work in Outlook between the passes.
type history struct {
	*scene
	random       *rand.Rand
	fixed, own   []string
	receivedMail map[string]bool
	deleted      map[string]*bag.Bag
	steps        int
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

func (h *history) anyFolder() string { return pick(h.random, slices.Concat(h.fixed, h.own)) }

func (h *history) add() {
	b, choice := h.make, h.random.IntN(8)
	item := []func() *bag.Bag{b.Mail, b.Draft, b.Contact, b.Appointment, b.WeeklySince2006, b.AnySeries, b.Task, b.Note}[choice]()
	h.steps++
	h.receivedMail[h.store.Add(h.anyFolder(), titled(item, fmt.Sprint("item ", h.steps)))] = choice == 0
}

func (h *history) changeItem() {
	ids := h.store.ItemIDs(h.anyFolder())
	if len(ids) == 0 {
		return
	}
	h.steps++
	switch id, choice := pick(h.random, ids), h.random.IntN(5); {
	case choice <= 1:
		h.receivedMail[h.store.Move(id, h.anyFolder())] = h.receivedMail[id]
	case choice == 2:
		h.deleted[id] = h.store.Item(id)
		h.store.Delete(id)
	case h.receivedMail[id]:
		h.store.SetRead(id, choice == 3)
	case choice == 3:
		h.store.Edit(id, func(item *bag.Bag) { company.Private(item) })
	default:
		h.store.Edit(id, func(item *bag.Bag) { titled(item, fmt.Sprint("edit ", h.steps)).Set(titleTag, fmt.Sprint(h.steps)) })
	}
}

func (h *history) restoreAll() {
	for _, id := range slices.Sorted(maps.Keys(h.deleted)) {
		h.store.Put(h.anyFolder(), id, h.deleted[id])
	}
	clear(h.deleted)
}

func (h *history) share() {
	h.store.SetACL(h.anyFolder(), pick(h.random, []map[string]uint32{nil, {"bernd": company.Reviewer}, {"bernd": company.Editor}}))
}

func (h *history) moveFolder() {
	folder := pick(h.random, h.own)
	h.steps++
	h.store.RenameFolder(folder, fmt.Sprint("Name ", h.steps))
	h.store.MoveFolder(folder, pick(h.random, h.fixed))
}

// fromTheKey matches a UID or a message's digest: both depend on an item's first id and place.
var fromTheKey = regexp.MustCompile(`\] \[\S{24,} | [0-9a-f]{16}\]$`)

// essentials leaves out what only a history has: holding folders, and folders and tags that have emptied.
func essentials(picture []string) (lines []string) {
	for _, line := range picture {
		unshared := strings.HasPrefix(line, "folder ") && !strings.Contains(line, "bernd")
		if !unshared && !strings.HasPrefix(line, "tag ") && !strings.Contains(line, "Deleted at source") {
			lines = append(lines, fromTheKey.ReplaceAllString(line, ""))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestPassesOverARandomHistoryEndAsOnePass(t *testing.T) {
	for seed := range uint64(scale.Count(1, 20)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			bernd := swapsim.NewMailbox("bernd", swapsim.English)
			h := &history{
				scene: newSceneWith(t, swapsim.Form{MoveChangesID: seed%2 == 1}, zimbrasim.Options{}, bernd), random: rand.New(rand.NewPCG(seed, 1)),
				fixed:        []string{swapsim.Inbox, swapsim.Deleted, swapsim.Calendar, swapsim.Contacts, swapsim.Tasks, swapsim.Notes},
				receivedMail: map[string]bool{}, deleted: map[string]*bag.Bag{},
			}
			for _, class := range []string{"IPF.Note", "IPF.Appointment", "IPF.Contact"} {
				h.own = append(h.own, h.store.AddFolder(swapsim.Top, class, class))
			}
			acts := []func(){h.add}
			for range 4 {
				for range 12 {
					pick(h.random, acts)()
				}
				equal(t, "conflicts", h.Migrate().Conflicts, 0)
				acts = []func(){h.add, h.changeItem, h.changeItem, h.changeItem, h.changeItem, h.restoreAll, h.share, h.moveFolder}
			}
			idle := h.Migrate()
			equal(t, "changes in an idle pass", idle.Migrated+idle.Updated+idle.Retired, 0)

			clean := testrig.Of(t, bernd, h.store)
			clean.Migrate()
			equal(t, "Zimbra", essentials(h.Picture("anna")), essentials(clean.Picture("anna")))
			verified, err := verify.Run(t.Context(), h.Setup(), verify.Options{Deep: true})
			must(t, err)
			equal(t, "differences", verified.Faults(), 0)
			_, err = undo.Run(t.Context(), h.Setup(), func(*undo.Result) bool { return true })
			must(t, err)
			equal(t, "left after undo", essentials(h.Picture("anna")), nil)
		})
	}
}
