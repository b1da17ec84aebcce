package swapsim

import (
	"strconv"
	"strings"
	"sync/atomic"

	"e4l2zimbra/internal/sim/bag"
)

// Generator makes a folder's items on demand. Its functions are called
// concurrently, and must give the same item for the same index.
type Generator struct {
	Count int
	Item  func(index int) *bag.Bag // never a folder-associated one
	// Row, if set, gives more cheaply the part of the item that a listing
	// shows: class, flags, subject, sender's name, size and times.
	Row func(index int) *bag.Bag
}

type series struct {
	Generator
	folder, prefix string
	// One item takes several calls, which should not each generate it.
	recent [128]atomic.Pointer[item]
}

// Generate adds items that take no memory until they are edited or moved.
func (s *Store) Generate(folderID string, g Generator) {
	s.changeFolder(folderID, func(f *folder) {
		added := &series{Generator: g, folder: folderID, prefix: "g" + strconv.Itoa(len(s.series)) + "-"}
		if g.Row == nil {
			added.Row = g.Item
		}
		s.series = append(s.series, added)
		f.series = append(f.series, added)
	})
}

func (g *series) id(index int) string { return g.prefix + strconv.Itoa(index) }

func (s *Store) generated(id string) *item {
	before, after, _ := strings.Cut(strings.TrimPrefix(id, "g"), "-")
	number, isNumber := below(before, len(s.series))
	if !isNumber || s.replaced[id] {
		return nil
	}
	g := s.series[number]
	index, isIndex := below(after, g.Count)
	if !isIndex || s.folders[g.folder] == nil || g.id(index) != id {
		return nil
	}
	slot := &g.recent[index%len(g.recent)]
	it := slot.Load()
	if it == nil || it.id != id {
		it = newItem(id, g.folder, index, g.Item(index))
		slot.Store(it)
	}
	return it
}

func below(digits string, limit int) (int, bool) {
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	return n, err == nil && n < limit
}

// content is one item of a folder: stored, or still to be generated.
type content struct {
	stored *item
	series *series
	index  int
}

func (c content) id() string {
	if c.stored != nil {
		return c.stored.id
	}
	return c.series.id(c.index)
}

func (c content) associated() bool {
	return c.stored != nil && c.stored.message().Int(tagFlags)&flagAssociated != 0
}

// row gives what a listing needs of the item.
func (c content) row() *item {
	if c.stored != nil {
		return c.stored
	}
	return newItem(c.id(), c.series.folder, c.index, c.series.Row(c.index))
}

func (s *Store) contents(folderID string) (list []content) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	f := s.folders[folderID]
	if f == nil {
		return nil
	}
	for _, g := range f.series {
		for index := range g.Count {
			if len(s.replaced) == 0 || !s.replaced[g.id(index)] {
				list = append(list, content{series: g, index: index})
			}
		}
	}
	for _, id := range f.items {
		list = append(list, content{stored: s.items[id]})
	}
	return list
}

// ItemIDs gives the ids of a folder's items, folder-associated ones included.
func (s *Store) ItemIDs(folderID string) (ids []string) {
	for _, c := range s.contents(folderID) {
		ids = append(ids, c.id())
	}
	return ids
}

// Len counts the store's items, folder-associated ones included.
func (s *Store) Len() int {
	n := len(s.contents(Top))
	for _, f := range s.Folders() {
		n += len(s.contents(f.ID))
	}
	return n
}
