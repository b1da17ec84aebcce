// Package company generates Outlook items and whole stores for the SWAP
// simulator. The same seed always gives the same data. Everyone in it is made up.
package company

import (
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"e4l2zimbra/internal/sim/bag"
)

// Tags that several kinds of item have.
const (
	tagImportance  = 0x00170003
	tagClass       = 0x001A001F
	tagSensitivity = 0x00360003
	tagSubject     = 0x0037001F
	tagPrefix      = 0x003D001F
	tagTopic       = 0x0070001F
	tagDelivered   = 0x0E060040
	tagFlags       = 0x0E070003
	tagSize        = 0x0E080003
	tagHasAttach   = 0x0E1B000B
	tagBareSubject = 0x0E1D001F
	tagBody        = 0x1000001F
	tagRTF         = 0x10090102
	tagDisplayName = 0x3001001F
	tagCreated     = 0x30070040
	tagModified    = 0x30080040
	tagSearchKey   = 0x300B0102
	tagCodePage    = 0x3FFD0003
)

// Bits of PR_MESSAGE_FLAGS.
const (
	flagRead       = 0x01
	flagUnsent     = 0x08
	flagHasAttach  = 0x10
	flagFromMe     = 0x20
	flagAssociated = 0x40
)

var le = binary.LittleEndian

// Builder makes items for one mailbox, each different from the last. It is not safe for concurrent use.
type Builder struct {
	Owner  Person
	random *rand.Rand
}

// NewBuilder gives a builder of the owner's items.
func NewBuilder(seed uint64, owner Person) *Builder { return builderAt(seed, owner, -1) }

// builderAt gives the builder of one lazily generated item.
func builderAt(seed uint64, owner Person, index int) *Builder {
	name := fnv.New64a()
	name.Write([]byte(owner.User))
	const spread = 0x9E3779B97F4A7C15 // so that neighbouring indexes start far apart
	return &Builder{Owner: owner, random: rand.New(rand.NewPCG(name.Sum64()+seed*spread, uint64(index)*spread))}
}

func oneOf[T any](b *Builder, choices []T) T { return choices[b.random.IntN(len(choices))] }

func (b *Builder) chance(percent int) bool { return b.random.IntN(100) < percent }

// uid gives 16 random bytes.
func (b *Builder) uid() []byte {
	return le.AppendUint64(le.AppendUint64(make([]byte, 0, 16), b.random.Uint64()), b.random.Uint64())
}

// moment gives a time in office hours, from 2005 to 2008.
func (b *Builder) moment() time.Time {
	const firstMorning = 1104739200 // 2005-01-03 08:00 UTC
	return time.Unix(firstMorning+b.random.Int64N(1400)*86400+b.random.Int64N(8*3600), 0).UTC()
}

// item begins an item of any kind.
func (b *Builder) item(class, subject string) *bag.Bag {
	when := b.moment()
	item := &bag.Bag{Props: make([]bag.Prop, 0, 16)}
	return item.Set(tagClass, class).Set(tagSubject, subject).Set(tagFlags, flagRead).Set(tagSearchKey, b.uid()).
		Set(tagCreated, when).Set(tagDelivered, when).Set(tagModified, when.Add(time.Minute))
}

func created(item *bag.Bag) time.Time { return item.Get(tagCreated).(time.Time) }

// Categorize gives an item categories.
func Categorize(item *bag.Bag, categories ...string) *bag.Bag {
	return item.Put(bag.Key{Set: bag.PublicStrings, Name: "Keywords", Type: bag.Multi | bag.Unicode}, categories)
}

// Private marks an item as private.
func Private(item *bag.Bag) *bag.Bag {
	return item.Set(tagSensitivity, 2).SetNamed(bag.Common, 0x8506, bag.Bool, true)
}

func remind(item *bag.Bag, due time.Time, minutesBefore int) *bag.Bag {
	return item.SetNamed(bag.Common, 0x8503, bag.Bool, true).SetNamed(bag.Common, 0x8501, bag.Int32, minutesBefore).
		SetNamed(bag.Common, 0x8502, bag.Time, due.UTC()).
		SetNamed(bag.Common, 0x8560, bag.Time, due.UTC().Add(-time.Duration(minutesBefore)*time.Minute))
}
