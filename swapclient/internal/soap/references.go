package soap

import (
	"bytes"
	"slices"

	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// shortID holds an id such as ZSI writes, without allocating.
type shortID [16]byte

// elementID is the id of an element: short, or else long.
type elementID struct {
	short shortID
	long  string
}

func newID(text []byte) (id elementID) {
	if len(text) > len(id.short) || bytes.IndexByte(text, 0) >= 0 {
		id.long = string(text)
	} else {
		copy(id.short[:], text)
	}
	return id
}

func (id elementID) String() string { return id.long + string(bytes.TrimRight(id.short[:], "\x00")) }

// references remembers the elements that have an id. ZSI gives one to every
// value of a listing, so short values are packed where the collector need not look.
type references struct {
	packed  map[shortID]packedValue
	pages   [][]byte
	others  map[elementID]wire.Value
	awaited map[elementID]bool // referred to before their definition
}

type packedValue struct {
	page, offset uint16
	length       uint8
	kind         wire.Kind
}

const pageSize = 32 << 10

func (t *references) reset() {
	if t.packed == nil {
		*t = references{map[shortID]packedValue{}, [][]byte{make([]byte, 0, pageSize)}, map[elementID]wire.Value{}, map[elementID]bool{}}
	}
	clear(t.packed)
	clear(t.others)
	clear(t.awaited)
	t.pages = [][]byte{t.pages[0][:0]}
}

// define records a value. Python reuses addresses, and so ZSI ids: the latest counts.
func (t *references) define(id elementID, raw wire.Value) {
	if len(t.awaited) > 0 {
		delete(t.awaited, id)
	}
	if id.long != "" || raw.Members != nil || len(raw.Text) > 255 {
		delete(t.packed, id.short)
		t.others[id] = raw
		return
	}
	last := len(t.pages) - 1
	if len(t.pages[last])+len(raw.Text) > pageSize {
		t.pages = append(t.pages, make([]byte, 0, pageSize))
		last++
	}
	t.packed[id.short] = packedValue{uint16(last), uint16(len(t.pages[last])), uint8(len(raw.Text)), raw.Kind}
	t.pages[last] = append(t.pages[last], raw.Text...)
}

func (t *references) lookup(id elementID) (wire.Value, bool) {
	if v, ok := t.packed[id.short]; ok && id.long == "" {
		return wire.Value{Kind: v.kind, Text: string(t.pages[v.page][v.offset:][:v.length])}, true
	}
	raw, ok := t.others[id]
	return raw, ok
}

// follow gives the value of an id, or a placeholder where it is yet to come.
func (t *references) follow(id elementID) wire.Value {
	if raw, ok := t.lookup(id); ok {
		return raw
	}
	t.awaited[id] = true
	return wire.Value{Kind: referenceKind, Text: id.String()}
}

// resolve replaces the placeholders in a value and gives its size. Each use of
// a shared value is paid for, so neither cycles nor repeats can blow up.
func (r *reader) resolve(raw *wire.Value, depth int) (size int64, err error) {
	const allowance = 4 << 20
	for ; raw.Kind == referenceKind && depth <= xmlscan.MaxDepth; depth++ {
		target, ok := r.refs.lookup(newID([]byte(raw.Text)))
		if !ok {
			return 0, errDangling
		}
		target.Name = raw.Name
		*raw = target
	}
	if depth > xmlscan.MaxDepth {
		return 0, LimitError("references form a cycle or are nested too deeply")
	}
	size = ValueSize + int64(len(raw.Text))
	r.spent += size
	if r.spent > allowance+maxExpansion*r.scanner.Offset() {
		return 0, LimitError("references multiply the answer more than 64 times")
	}
	for i := range raw.Members {
		memberSize, err := r.resolve(&raw.Members[i], depth+1)
		if err != nil {
			return 0, err
		}
		size += memberSize
	}
	return size, nil
}

// holdsRows reports whether a value has entries in it that name an object.
func holdsRows(raw wire.Value) bool {
	if key, ok := raw.Member("key"); ok && (IsObjectID(key.Word()) || key.Word() == "UID") {
		return true
	}
	return slices.ContainsFunc(raw.Members, holdsRows)
}
