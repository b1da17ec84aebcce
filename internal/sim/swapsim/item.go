package swapsim

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/internal/sim/bag"
)

// ObjectType is a MAPI object type.
type ObjectType int

// The object types. An unknown object has type 0.
const (
	StoreObject      ObjectType = 1
	FolderObject     ObjectType = 3
	MessageObject    ObjectType = 5
	RecipientObject  ObjectType = 6
	AttachmentObject ObjectType = 7
)

const (
	maxIDLength     = 64
	maxHandleLength = maxIDLength - 8
	childMark       = "~"

	flagRead       = 0x01
	flagAssociated = 0x40
)

// item never changes once it is stored, so a call reads it without a lock.
type item struct {
	id, folder string
	handle     string // begins the ids of its child objects, which must fit the limit too
	serial     int
	size       int64
	objects    []object // the message, then its descendants
}

type object struct {
	*bag.Bag
	kind     ObjectType
	parent   int
	children []int
}

func newItem(id, folder string, serial int, message *bag.Bag) *item {
	it := &item{id: id, folder: folder, handle: id, serial: serial}
	if len(id) > maxHandleLength {
		it.handle = "h" + strconv.Itoa(serial)
	}
	it.addObject(message, MessageObject, -1)
	return it
}

func (it *item) addObject(b *bag.Bag, kind ObjectType, parent int) int {
	for ancestor := parent; ancestor >= 0; ancestor = it.objects[ancestor].parent {
		if it.objects[ancestor].Bag == b {
			return ancestor
		}
	}
	index := len(it.objects)
	it.objects = append(it.objects, object{Bag: b, kind: kind, parent: parent})
	it.size += b.Size()
	var children []int
	for _, recipient := range b.Recipients {
		children = append(children, it.addObject(recipient, RecipientObject, index))
	}
	for _, attachment := range b.Attachments {
		children = append(children, it.addObject(attachment, AttachmentObject, index))
	}
	if b.Embedded != nil {
		children = append(children, it.addObject(b.Embedded, MessageObject, index))
	}
	it.objects[index].children = children
	return index
}

func (it *item) message() *bag.Bag { return it.objects[0].Bag }

func (it *item) objectID(index int) string {
	switch index {
	case -1:
		return it.folder
	case 0:
		return it.id
	}
	return it.handle + childMark + strconv.Itoa(index)
}

// find gives the item that an object belongs to, or nil, and the object's index in it.
func (s *Store) find(id string) (*item, int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if it := s.item(id); it != nil {
		return it, 0
	}
	mark := strings.LastIndex(id, childMark)
	index, _ := strconv.Atoi(id[mark+1:])
	if mark < 0 || index < 1 {
		return nil, 0
	}
	if it := s.item(id[:mark]); it != nil && index < len(it.objects) {
		return it, index
	}
	return nil, 0
}

func (s *Store) item(id string) *item {
	if it := s.items[id]; it != nil {
		return it
	}
	return s.generated(id)
}

func (s *Store) insert(folderID, id string, message *bag.Bag) {
	f := s.mustFolder(folderID)
	f.items = append(f.items, id)
	s.serial++
	s.remember(newItem(id, folderID, s.serial, message))
}

func (s *Store) remember(it *item) { s.items[it.id], s.items[it.handle] = it, it }

func (s *Store) forget(it *item) {
	delete(s.items, it.id)
	delete(s.items, it.handle)
}

func (s *Store) remove(it *item) {
	if s.items[it.id] == nil {
		s.replaced[it.id] = true
		return
	}
	s.forget(it)
	f := s.folders[it.folder]
	f.items = slices.DeleteFunc(f.items, func(id string) bool { return id == it.id })
}

func (s *Store) changeItem(id string, change func(*item)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	it := s.item(id)
	if it == nil {
		panic("swapsim: store " + s.Name + " has no item " + id)
	}
	change(it)
}

// Add adds an item and gives its id. The bag must not be changed afterwards.
// An attachment that embeds one of its own ancestors is served as a cycle.
func (s *Store) Add(folderID string, message *bag.Bag) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID("m")
	s.insert(folderID, id, message)
	return id
}

// Put is Add with a chosen id. It replaces an item that has this id.
func (s *Store) Put(folderID, id string, message *bag.Bag) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.item(id); old != nil {
		s.remove(old)
	}
	s.insert(folderID, id, message)
}

// Item gives a copy of an item, or nil.
func (s *Store) Item(id string) *bag.Bag {
	if it, index := s.find(id); it != nil {
		return it.objects[index].Clone()
	}
	return nil
}

// Edit changes an item and advances its modification time.
func (s *Store) Edit(id string, change func(*bag.Bag)) {
	s.rewrite(id, func(message *bag.Bag) {
		modified := time.Now().UTC().Truncate(time.Second)
		if before, _ := message.Get(tagModified).(time.Time); !modified.After(before) {
			modified = before.Add(time.Second)
		}
		change(message.Set(tagModified, modified))
	})
}

// SetRead marks an item read or unread. As in MAPI, that is no modification.
func (s *Store) SetRead(id string, read bool) {
	s.rewrite(id, func(message *bag.Bag) {
		flags := message.Int(tagFlags) &^ flagRead
		if read {
			flags |= flagRead
		}
		message.Set(tagFlags, flags)
	})
}

func (s *Store) rewrite(id string, change func(*bag.Bag)) {
	s.changeItem(id, func(old *item) {
		message := old.message().Clone()
		change(message)
		if s.items[id] != nil {
			s.remember(newItem(id, old.folder, old.serial, message))
			return
		}
		s.remove(old)
		s.insert(old.folder, id, message)
	})
}

// Delete deletes an item.
func (s *Store) Delete(id string) { s.changeItem(id, s.remove) }

// Move moves an item and gives its id, which is new if the server's form says so.
func (s *Store) Move(id, folderID string) string {
	s.changeItem(id, func(old *item) {
		s.remove(old)
		if s.moveChangesID {
			id = s.newID("m")
		}
		s.insert(folderID, id, old.message())
	})
	return id
}
