// Package bag holds Outlook items as plain property bags, for the SWAP simulator to serve.
package bag

import (
	"fmt"
	"slices"
	"time"
)

// Prop is one property. Type says which Go type Value has.
type Prop struct {
	Key
	Value any
}

// Bag is a message, a recipient or an attachment. Values are shared between
// clones, so replace a value rather than change its bytes.
type Bag struct {
	Props       []Prop
	Recipients  []*Bag
	Attachments []*Bag
	Embedded    *Bag // of an attachment
}

// New gives an empty bag.
func New() *Bag { return &Bag{} }

// Set sets a tagged property, such as 0x0037001F. See Put for the values.
func (b *Bag) Set(tag uint32, value any) *Bag { return b.Put(Tag(tag), value) }

// SetNamed sets a property that is named by a number.
func (b *Bag) SetNamed(set string, id uint32, typ Type, value any) *Bag {
	return b.Put(Key{Set: set, ID: id, Type: typ}, value)
}

// Put sets a property, replacing one of the same id and any type. Besides the
// Go types listed at Type it takes int, []string, []int, [][]byte, and a string
// for bytes. A value need not suit the key's type, so that tests can damage one.
func (b *Bag) Put(key Key, value any) *Bag {
	prop := Prop{key, normal(key.Type, value)}
	if i := b.index(&key); i >= 0 {
		b.Props[i] = prop
	} else {
		b.Props = append(b.Props, prop)
	}
	return b
}

func normal(typ Type, value any) any {
	switch v := value.(type) {
	case int64, float64, bool, []byte, time.Time, Stream, []any, nil:
		return value
	case int:
		return int64(v)
	case string:
		if typ == String8 || typ == Binary || typ == Object {
			return []byte(v)
		}
		return value
	case []string:
		return normalList(typ, v)
	case []int:
		return normalList(typ, v)
	case [][]byte:
		return normalList(typ, v)
	}
	panic(fmt.Sprintf("bag: %T is not a property value", value))
}

func normalList[T any](typ Type, values []T) []any {
	list := make([]any, len(values))
	for i, v := range values {
		list[i] = normal(typ&^Multi, v)
	}
	return list
}

func (b *Bag) index(key *Key) int {
	for i := range b.Props {
		if b.Props[i].sameProperty(key) {
			return i
		}
	}
	return -1
}

// Find gives the property with the key's id, whatever its type. An absent one has a nil Value.
func (b *Bag) Find(key Key) Prop {
	if i := b.index(&key); i >= 0 {
		return b.Props[i]
	}
	return Prop{}
}

// Get gives the value with the tag's id, whatever its type, or nil.
func (b *Bag) Get(tag uint32) any { return b.Find(Tag(tag)).Value }

// Int gives an integer property, or 0.
func (b *Bag) Int(tag uint32) int64 {
	n, _ := b.Get(tag).(int64)
	return n
}

// Text gives a string property, or "". It does not decode 8-bit text.
func (b *Bag) Text(tag uint32) string {
	switch v := b.Get(tag).(type) {
	case string:
		return v
	case []byte:
		return string(v)
	}
	return ""
}

// Delete removes the tagged properties with these tags' ids, whatever their types.
func (b *Bag) Delete(tags ...uint32) *Bag {
	for _, tag := range tags {
		b.Remove(Tag(tag))
	}
	return b
}

// DeleteNamed removes a property that is named by a number.
func (b *Bag) DeleteNamed(set string, id uint32) *Bag { return b.Remove(Key{Set: set, ID: id}) }

// Remove removes the property with the key's id, whatever its type.
func (b *Bag) Remove(key Key) *Bag {
	if i := b.index(&key); i >= 0 {
		b.Props = slices.Delete(b.Props, i, i+1)
	}
	return b
}

// Clone copies the bag and its children. A cycle stays a cycle.
func (b *Bag) Clone() *Bag { return b.clone(map[*Bag]*Bag{}) }

func (b *Bag) clone(ancestors map[*Bag]*Bag) *Bag {
	if known, ok := ancestors[b]; ok || b == nil {
		return known
	}
	c := &Bag{Props: slices.Clone(b.Props)}
	ancestors[b] = c
	defer delete(ancestors, b)
	for _, recipient := range b.Recipients {
		c.Recipients = append(c.Recipients, recipient.clone(ancestors))
	}
	for _, attachment := range b.Attachments {
		c.Attachments = append(c.Attachments, attachment.clone(ancestors))
	}
	c.Embedded = b.Embedded.clone(ancestors)
	return c
}

// Size gives about how many bytes the bag's own values take, without its children's.
func (b *Bag) Size() (size int64) {
	for i := range b.Props {
		switch v := b.Props[i].Value.(type) {
		case string:
			size += int64(len(v))
		case []byte:
			size += int64(len(v))
		case Stream:
			size += v.Size
		default:
			size += 8
		}
	}
	return size
}
