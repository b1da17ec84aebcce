package swapsim

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"e4l2zimbra/internal/sim/bag"
)

// Lengths of the server's database columns, in characters.
const (
	inlineLimit  = 2040
	titleLimit   = 128
	commentLimit = 64
)

func isLarge(value any) bool {
	switch v := value.(type) {
	case string:
		return len(v) > inlineLimit && utf8.RuneCountInString(v) > inlineLimit
	case []byte:
		return len(v) > inlineLimit
	case bag.Stream:
		return v.Size > inlineLimit
	}
	return false
}

// itemObject answers GetObject for a message, a recipient or an attachment.
func (r *response) itemObject(it *item, index int) {
	o := &it.objects[index]
	r.codePage = it.codePage(index)
	r.addIdentity(it.objectID(index), it.objectID(o.parent), o.kind, it.serial)
	r.addCopies(o.Bag, o.Find(bag.Tag(tagClass)))
	r.addProps(o.Props)
	children := o.children
	if o.kind == MessageObject && r.form.Children != ChildObjects {
		for _, table := range r.tables(it, index, nil) {
			r.add(table.name, table.value)
		}
		children = nil
	}
	if r.failure.Do == MissingAttachment {
		children = slices.DeleteFunc(slices.Clone(children), func(i int) bool { return it.objects[i].kind == AttachmentObject })
	}
	r.object(len(children), func(i int) {
		r.add("ObjectId", it.objectID(children[i]))
		r.add("ItemNo", int64(i+1))
		r.add("Type", int64(it.objects[children[i]].kind))
	})
}

// addIdentity queues the server's bookkeeping.
func (r *response) addIdentity(id, parent string, kind ObjectType, serial int) {
	r.addAs(bag.Prop{Value: r.form.wireID(id)}, "ObjectId", "Name")
	r.addAs(bag.Prop{Value: r.form.wireID(parent)}, "ParentId", "parent")
	r.addAs(bag.Prop{Value: int64(kind)}, "Type", "type")
	r.addAs(bag.Prop{Value: int64(serial)}, "Serial", "seq_no")
	r.add("ItemNo", int64(1))
}

// addCopies queues the columns that the server keeps for older clients.
func (r *response) addCopies(b *bag.Bag, class bag.Prop) {
	r.addAs(class, "Class", "class", "ObjectClass", "itemclass")
	title := b.Find(bag.Tag(tagSubject))
	if title.Value == nil {
		title = b.Find(bag.Tag(tagDisplayName))
	}
	r.addAs(cutProp(title, titleLimit), "Title", "title")
	r.addAs(cutProp(b.Find(bag.Tag(tagComment)), commentLimit), "Comment", "comment")
	r.addAs(b.Find(bag.Tag(tagFlags)), "Flags", "flags")
	r.addAs(b.Find(bag.Tag(tagStatus)), "Status", "status")
	r.addAs(unixTime(b, tagCreated), "Created", "created")
	r.addAs(unixTime(b, tagModified), "Modified", "modified")
	r.addAs(unixTime(b, tagDelivered), "Delivered", "delivered")
}

func cutProp(p bag.Prop, characters int) bag.Prop {
	switch v := p.Value.(type) {
	case string:
		if len(v) > characters {
			p.Value = cut(v, characters)
		}
	case []byte:
		if len(v) > characters {
			p.Value = v[:characters]
		}
	case bag.Stream:
		p.Value = bag.Stream{Seed: v.Seed, Size: min(v.Size, int64(characters))}
	}
	return p
}

func unixTime(b *bag.Bag, tag uint32) bag.Prop {
	if t, ok := b.Get(tag).(time.Time); ok {
		return bag.Prop{Value: t.Unix()}
	}
	return bag.Prop{}
}

// addProps queues an object's properties and announces the large ones.
func (r *response) addProps(props []bag.Prop) {
	var names []string
	for i := range props {
		p := &props[i]
		large := isLarge(p.Value)
		key := r.keyName(p.Key, large)
		switch {
		case r.form.ClassInCopies && p.Set == "" && p.ID == tagClass>>16:
		case r.form.Placeholder != NoPlaceholder:
			value := p.Value
			if large {
				value = r.form.placeholder(value)
			}
			r.entries, names = append(r.entries, entry{key: key, value: value, typ: p.Type}), append(names, key)
		case !large:
			r.entries = append(r.entries, entry{key: key, value: p.Value, typ: p.Type})
		case r.form.Announce == AnnounceStatus:
			r.entries = append(r.entries, entry{key: key, value: "", status: "1"})
		default:
			names = append(names, key)
		}
	}
	if r.form.Announce == AnnounceNameList || r.form.Placeholder != NoPlaceholder {
		r.add("PROPNames", anyList(names))
	} else {
		r.add("PROPNames", strings.Join(names, ","))
	}
}

// marker is text of the server's own, which no style of text or bytes applies to.
type marker string

func (f *Form) placeholder(large any) any {
	switch f.Placeholder {
	case PlaceholderMarker:
		return marker("<LargeProperty>")
	case PlaceholderSizeMarker:
		return marker("LOB:" + strconv.FormatInt((&bag.Bag{Props: []bag.Prop{{Value: large}}}).Size(), 10))
	case PlaceholderStart:
		return cutProp(bag.Prop{Value: large}, inlineLimit).Value
	}
	return marker("")
}

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}
