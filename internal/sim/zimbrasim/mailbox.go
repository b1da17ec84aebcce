package zimbrasim

import (
	"iter"
	"math"
	"slices"
	"time"
)

// kind is a type of item, or a set of types.
type kind uint8

const (
	folderKind kind = 1 << iota
	tagKind
	messageKind
	contactKind
	appointmentKind
	taskKind

	calendarKinds = appointmentKind | taskKind
	leafKinds     = messageKind | contactKind | calendarKinds
	anyKind       = folderKind | tagKind | leafKinds
)

var kindNames = map[kind]string{messageKind: "message", contactKind: "contact", appointmentKind: "appointment", taskKind: "task"}

// item is what all things in a mailbox have in common.
type item struct {
	id       int
	kind     kind
	flags    flags
	parent   *folder
	tags     []*tag
	date     int64 // seconds
	size     int64
	rev      int // the last change to the content
	modified int // the last change of any kind
	changed  int64
	custom   map[string]map[string]string

	// Only the one that suits the kind is set.
	folder   *folder
	tag      *tag
	message  *message
	contact  *contact
	calendar *calendarItem
}

const firstUserID = 257

type mailbox struct {
	owner *account
	now   func() time.Time
	lock  writeLock

	items    []*item // by id, with nil where there is none
	change   int
	used     int64
	contacts int
	tags     map[string]*tag  // by collation key
	byUID    map[string]*item // by collation key
	threads  map[uint64]int   // a message for each subject and Message-ID seen
	index    textIndex
	sent     int
	requests map[string]int

	// Where the open transaction began.
	committedChange, committedItems int
}

func newMailbox(owner *account, now func() time.Time) *mailbox {
	box := &mailbox{
		owner: owner, now: now, items: make([]*item, firstUserID), change: 1,
		tags: map[string]*tag{}, byUID: map[string]*item{}, threads: map[uint64]int{}, requests: map[string]int{},
	}
	box.addSystemFolders()
	return box
}

// transact gives back the ids and the change number that a failed request took.
// Handlers make their checks before they alter anything that exists.
func (b *mailbox) transact(run func()) {
	b.commit()
	thrown := catch(run)
	if thrown == nil {
		return
	}
	for _, it := range slices.Backward(b.items[b.committedItems:]) {
		if it != nil {
			b.remove(it)
		}
	}
	b.items, b.change = b.items[:b.committedItems], b.committedChange
	throw(thrown)
}

// commit ends a transaction. The next alteration gets a new change number.
func (b *mailbox) commit() { b.committedChange, b.committedItems = b.change, len(b.items) }

func (b *mailbox) touch(it *item) {
	b.change = b.committedChange + 1
	it.modified, it.changed = b.change, b.now().Unix()
}

func (b *mailbox) touchContent(it *item) {
	b.touch(it)
	it.rev = b.change
}

func (b *mailbox) nextID() int {
	b.items = append(b.items, nil)
	return len(b.items) - 1
}

// insert gives the item an id unless it has one.
func (b *mailbox) insert(it *item) {
	b.checkRoom(it.size)
	if limit := b.owner.ContactLimit; it.kind == contactKind && b.contacts >= limit {
		throw(fault("mail.TOO_MANY_CONTACTS", "exceeded limit of %d contacts", limit).arg("limit", "NUM", limit))
	}
	if it.id == 0 {
		it.id = b.nextID()
	}
	b.items[it.id] = it
	b.touchContent(it)
	b.updateTotals(it, +1)
	if it.kind&leafKinds != 0 {
		it.parent.lastChange, it.parent.nextUID = b.change, it.id+1
		b.index.add(it.id, b.now())
	}
}

func (b *mailbox) checkRoom(more int64) {
	if quota := b.owner.Quota; more > 0 && quota > 0 && b.used+more > quota {
		throw(fault("mail.QUOTA_EXCEEDED", "mailbox exceeded quota of %d bytes", quota).arg("limit", "NUM", quota))
	}
}

func (b *mailbox) remove(it *item) {
	b.touch(it)
	b.updateTotals(it, -1)
	b.items[it.id] = nil
	switch {
	case it.folder != nil:
		delete(it.parent.children, collationKey(it.folder.name))
	case it.tag != nil:
		delete(b.tags, collationKey(it.tag.name))
	case it.calendar != nil:
		delete(b.byUID, collationKey(it.calendar.uid))
	}
}

// alter keeps the totals right while an item's folder, flags, tags or size change.
func (b *mailbox) alter(it *item, change func()) {
	b.updateTotals(it, -1)
	change()
	b.updateTotals(it, +1)
	b.touch(it)
}

// totals are what a folder or a tag says of its items.
type totals struct {
	count, unread, deleted int
	bytes                  int64
}

func (t *totals) include(it *item, sign int) {
	t.count += sign
	t.bytes += int64(sign) * it.size
	if it.flags.has('x') {
		t.deleted += sign
	} else if it.flags.has('u') {
		t.unread += sign
	}
}

func (b *mailbox) updateTotals(it *item, sign int) {
	if it.kind&leafKinds == 0 {
		return
	}
	b.used += int64(sign) * it.size
	it.parent.include(it, sign)
	for _, t := range it.tags {
		t.include(it, sign)
	}
	if it.kind == contactKind {
		b.contacts += sign
	}
}

func (b *mailbox) find(id int, wanted kind) *item {
	if id < 0 || id >= len(b.items) || b.items[id] == nil || b.items[id].kind&wanted == 0 {
		return nil
	}
	return b.items[id]
}

var missing = map[kind]struct{ code, noun string }{
	anyKind:       {"mail.NO_SUCH_ITEM", "item"},
	folderKind:    {"mail.NO_SUCH_FOLDER", "folder id"},
	tagKind:       {"mail.NO_SUCH_TAG", "tag"},
	messageKind:   {"mail.NO_SUCH_MSG", "message"},
	contactKind:   {"mail.NO_SUCH_CONTACT", "contact"},
	calendarKinds: {"mail.NO_SUCH_CALITEM", "appointment or task"},
}

func (b *mailbox) need(id int, wanted kind) *item {
	it := b.find(id, wanted)
	if it == nil {
		throw(fault(missing[wanted].code, "no such %s: %d", missing[wanted].noun, id).arg("itemId", "IID", id))
	}
	return it
}

// between yields the items with ids in a range, ends included, in order.
func (b *mailbox) between(ids idRange, wanted kind) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		for id := max(ids.low, 0); id <= ids.high && id < len(b.items); id++ {
			if it := b.find(id, wanted); it != nil && !yield(it) {
				return
			}
		}
	}
}

type idRange struct{ low, high int }

var allIDs = idRange{0, math.MaxInt32}

func (b *mailbox) all(wanted kind) iter.Seq[*item] { return b.between(allIDs, wanted) }
