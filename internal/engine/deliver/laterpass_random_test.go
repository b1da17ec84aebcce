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
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

// history is a user at work in Outlook between the passes.
type history struct {
	*scene.Scene
	random       *rand.Rand
	fixed, own   []string
	receivedMail map[string]bool
	deleted      map[string]*bag.Bag
	steps        int
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

func (h *history) anyFolder() string { return pick(h.random, slices.Concat(h.fixed, h.own)) }

func (h *history) add() {
	b := h.Make
	choice := h.random.IntN(8)
	item := []func() *bag.Bag{b.Mail, b.Draft, b.Contact, b.Appointment, b.WeeklySince2006, b.AnySeries, b.Task, b.Note}[choice]()
	h.steps++
	h.receivedMail[h.Store.Add(h.anyFolder(), scene.Titled(item, fmt.Sprint("item ", h.steps)))] = choice == 0
}

func (h *history) changeItem() {
	ids := h.Store.ItemIDs(h.anyFolder())
	if len(ids) == 0 {
		return
	}
	h.steps++
	switch id, choice := pick(h.random, ids), h.random.IntN(5); {
	case choice <= 1:
		h.receivedMail[h.Store.Move(id, h.anyFolder())] = h.receivedMail[id]
	case choice == 2:
		h.deleted[id] = h.Store.Item(id)
		h.Store.Delete(id)
	case h.receivedMail[id]:
		h.Store.SetRead(id, choice == 3)
	case choice == 3:
		h.Store.Edit(id, func(item *bag.Bag) { company.Private(item) })
	default:
		h.Store.Edit(id, func(item *bag.Bag) {
			scene.Titled(item, fmt.Sprint("edit ", h.steps)).Set(scene.JobTitleTag, fmt.Sprint(h.steps))
		})
	}
}

func (h *history) restoreAll() {
	for _, id := range slices.Sorted(maps.Keys(h.deleted)) {
		h.Store.Put(h.anyFolder(), id, h.deleted[id])
	}
	clear(h.deleted)
}

func (h *history) share() {
	h.Store.SetACL(h.anyFolder(), pick(h.random, []map[string]uint32{nil, {"bernd": company.Reviewer}, {"bernd": company.Editor}}))
}

func (h *history) moveFolder() {
	folder := pick(h.random, h.own)
	h.steps++
	h.Store.RenameFolder(folder, fmt.Sprint("Name ", h.steps))
	h.Store.MoveFolder(folder, pick(h.random, h.fixed))
}

// fromTheKey matches a UID or a message's digest: both depend on an item's first id and place.
var fromTheKey = regexp.MustCompile(`\] \[\S{24,} | [0-9a-f]{16}\]$`)

// essentials leaves out what only a history has: holding folders, and folders and tags that have emptied.
func essentials(contents []string) (lines []string) {
	for _, line := range contents {
		unshared := strings.HasPrefix(line, "folder ") && !strings.Contains(line, "bernd")
		if !unshared && !strings.HasPrefix(line, "tag ") && !strings.Contains(line, "Deleted at source") {
			lines = append(lines, fromTheKey.ReplaceAllString(line, ""))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestPassesOverARandomHistoryEndAsOnePass(t *testing.T) {
	scale.FullOnly(t)
	for seed := range uint64(scale.Count(1, 20)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			bernd := swapsim.NewMailbox("bernd", swapsim.English)
			h := &history{
				Scene: scene.NewWith(t, swapsim.Form{MoveChangesID: seed%2 == 1}, zimbrasim.Options{}, bernd), random: rand.New(rand.NewPCG(seed, 1)),
				fixed:        []string{swapsim.Inbox, swapsim.Deleted, swapsim.Calendar, swapsim.Contacts, swapsim.Tasks, swapsim.Notes},
				receivedMail: map[string]bool{}, deleted: map[string]*bag.Bag{},
			}
			for _, class := range []string{"IPF.Note", "IPF.Appointment", "IPF.Contact"} {
				h.own = append(h.own, h.Store.AddFolder(swapsim.Top, class, class))
			}
			acts := []func(){h.add}
			for range 4 {
				for range 12 {
					pick(h.random, acts)()
				}
				assert.Equal(t, "conflicts", h.Migrate().Conflicts, 0)
				acts = []func(){h.add, h.changeItem, h.changeItem, h.changeItem, h.changeItem, h.restoreAll, h.share, h.moveFolder}
			}
			idle := h.Migrate()
			assert.Equal(t, "changes in an idle pass", idle.Migrated+idle.Updated+idle.Retired, 0)

			clean := testrig.Of(t, bernd, h.Store)
			clean.Migrate()
			assert.Equal(t, "Zimbra", essentials(h.Contents("anna")), essentials(clean.Contents("anna")))
			verified, err := verify.Run(t.Context(), h.Setup(), verify.Options{Deep: true})
			assert.NoError(t, err)
			assert.Equal(t, "differences", verified.Faults(), 0)
			_, err = undo.Run(t.Context(), h.Setup(), func(*undo.Result) bool { return true })
			assert.NoError(t, err)
			assert.Equal(t, "left after undo", essentials(h.Contents("anna")), nil)
		})
	}
}

// rearrange moves, deletes or marks an item, and leaves its content alone.
func (h *history) rearrange() {
	ids := h.Store.ItemIDs(h.anyFolder())
	if len(ids) == 0 {
		return
	}
	switch id, choice := pick(h.random, ids), h.random.IntN(6); {
	case choice <= 2:
		h.receivedMail[h.Store.Move(id, h.anyFolder())] = h.receivedMail[id]
	case choice == 3 && len(h.deleted) < 4:
		h.deleted[id] = h.Store.Item(id)
		h.Store.Delete(id)
	case h.receivedMail[id]:
		h.Store.Edit(id, func(item *bag.Bag) {
			company.Categorize(item, pick(h.random, []string{"Red", "Green"})).Set(flagStatusTag, 2*h.random.IntN(2))
		})
	}
}

func TestRandomFaultSchedulesOfLaterPasses(t *testing.T) {
	scale.FullOnly(t)
	for seed := range uint64(scale.Count(1, 50)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			form := swapsim.Form{MoveChangesID: seed%2 == 1, BareRows: seed%3 == 1}
			h := &history{
				Scene: scene.NewWith(t, form, zimbrasim.Options{}), random: rand.New(rand.NewPCG(seed, 1)),
				fixed:        []string{swapsim.Inbox, swapsim.Deleted, swapsim.Calendar, swapsim.Contacts},
				receivedMail: map[string]bool{}, deleted: map[string]*bag.Bag{},
			}
			for i := range 4 {
				h.receivedMail[h.AddMail(swapsim.Inbox, fmt.Sprint("mail ", i))] = true
				h.add()
			}
			h.Store.Add(swapsim.Calendar, scene.Titled(h.RingsTomorrow(), "event"))
			h.Migrate()

			s := &faultInjector{rig: h.Rig, random: rand.New(rand.NewPCG(seed, 2)), keepsCheckpoint: true}
			h.Source.Intercept(s.onSource)
			h.Zimbra.Intercept(s.onZimbra)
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

			clean := testrig.Of(t, h.Store)
			clean.Migrate()
			assert.Equal(t, "Zimbra", essentials(h.Contents("anna")), essentials(clean.Contents("anna")))
		})
	}
}
