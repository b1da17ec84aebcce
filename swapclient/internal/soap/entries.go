package soap

import (
	"bytes"
	"io"
	"strings"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/wire"
)

// Handler takes the entries of a response in order. An entry is any element
// with key and value children; its holder is the element around it.
type Handler interface {
	// Entry also gets the memory that the entry takes.
	Entry(holder int, entry wire.Entry, size int64) error
	// End follows the last entry of a holder. Holders nest.
	End(holder int) error
}

// Summary is what a response has beside its entries.
type Summary struct {
	Result
	HasResult bool
	HasList   bool // the response element has a child, if only an empty one
	Entries   int
	Strays    int // pieces of text that belong to no entry
}

func IsObjectID(key string) bool { return len(key) == 8 && strings.EqualFold(key, "ObjectId") }

// Decode hands on the entries of a response without keeping them, except while
// a forward reference is open. A SOAP fault is a *Fault; a result is the caller's to judge.
func Decode(source io.Reader, handler Handler) (Summary, error) {
	d := &decoder{reader: newReader(source), handler: handler}
	defer d.release()
	err := d.envelope(d.bodyElement)
	if err == nil {
		err = d.finish()
	}
	return d.summary, err
}

type decoder struct {
	*reader
	handler    Handler
	summary    Summary
	holders    int
	open       []int          // holders that have had an entry
	queue      []func() error // what waits for a forward reference
	detached   []wire.Value   // elements of the body that have an id
	rooted     bool           // the body has an element without one
	isResponse bool           // by its name
}

// The children that make an entry or a result.
const (
	keyField = iota
	valueField
	statusField
	messageField
	notAField
)

var fieldNames = [...]string{"key", "value", "status", "message"}

func fieldOf[Name string | []byte](name Name) int {
	for field, known := range fieldNames {
		if len(name) == len(known) && (string(name) == known || strings.EqualFold(string(name), known)) {
			return field
		}
	}
	return notAField
}

// element is one that stands outside any value.
type element struct {
	holder    int // the element around it
	number    int
	isResult  bool
	hasStrays bool // in its children
	has       [notAField]bool
	fields    [notAField]wire.Value
}

func (d *decoder) newElement(holder int, isResult bool) element {
	d.holders++
	d.summary.HasList = d.summary.HasList || holder != 0
	return element{holder: holder, number: d.holders, isResult: isResult}
}

// bodyElement keeps an element that has an id: it is the target of references,
// wherever it stands, unless the body has nothing else.
func (d *decoder) bodyElement() error {
	attrs := d.attributes()
	if len(attrs.id) == 0 {
		d.rooted = true
		d.isResponse = bytes.HasSuffix(d.scanner.Local(), []byte("Response"))
		return d.stream(0)
	}
	isTarget := d.refs.awaited[newID(attrs.id)]
	raw, err := d.value()
	if !isTarget && (len(d.detached) == 0 || strings.HasSuffix(raw.Name, "Response")) {
		d.detached = []wire.Value{raw}
	}
	return err
}

// partDepth is below Envelope, Body and the response.
const partDepth = 4

// stream reads the element that has just started.
func (d *decoder) stream(holder int) error {
	// The request's options have the shape of an entry, and may come back as a part.
	isEcho := d.isResponse && d.scanner.Depth() == partDepth && string(d.scanner.Local()) == "options"
	if attrs := d.attributes(); len(attrs.id) > 0 || len(attrs.href) > 0 || isEcho {
		isTarget := d.refs.awaited[newID(attrs.id)]
		raw, err := d.value()
		_, isStruct := raw.Member("key")                  // and no list of entries that happens to have the name
		if err != nil || isTarget || isEcho && isStruct { // a target is read where it was referred to
			return err
		}
		return d.whenResolved(func() error { return d.resolveAndWalk(holder, raw) })
	}
	e := d.newElement(holder, bytes.EqualFold(d.scanner.Local(), []byte("result")))
	strays := d.summary.Strays
	hasText, err := d.children(func() (err error) {
		field := fieldOf(d.scanner.Local())
		if field == notAField && bytes.HasPrefix(d.scanner.Local(), []byte("Eo")) && !e.has[valueField] && d.attributes().kind == wire.Binary {
			field = valueField // ZSI makes up a name for a value that brings its own typecode
		}
		if field == notAField {
			return d.stream(e.number)
		}
		if e.has[field] {
			return errRepeatedField
		}
		e.has[field] = true
		e.fields[field], err = d.content(field != valueField)
		return err
	})
	e.hasStrays = d.summary.Strays > strays
	if hasText {
		d.summary.Strays++
	}
	switch {
	case err != nil:
		return err
	case len(d.refs.awaited) == 0 && len(d.queue) == 0:
		return d.close(&e)
	}
	waiting := e
	if err := d.hold(6*ValueSize + len(e.fields[valueField].Text)); err != nil {
		return err
	}
	return d.whenResolved(func() error { return d.close(&waiting) })
}

// whenResolved runs a step, in its turn, once no forward reference is open.
func (d *decoder) whenResolved(step func() error) error {
	d.queue = append(d.queue, step)
	if len(d.refs.awaited) > 0 {
		return d.hold(2 * ValueSize)
	}
	return d.flush()
}

func (d *decoder) flush() error {
	for i, step := range d.queue {
		d.queue[i] = nil
		if err := step(); err != nil {
			return err
		}
	}
	d.queue = d.queue[:0]
	return nil
}

func (d *decoder) finish() error {
	if len(d.detached) > 0 && !d.rooted {
		d.queue = append(d.queue, func() error { return d.resolveAndWalk(0, d.detached[0]) })
	}
	if err := d.flush(); err != nil {
		return err
	}
	return d.end(0)
}

func (d *decoder) resolveAndWalk(holder int, raw wire.Value) error {
	if _, err := d.resolve(&raw, 0); err != nil {
		return err
	}
	return d.walk(holder, raw)
}

// walk is stream for an element that is in memory.
func (d *decoder) walk(holder int, raw wire.Value) error {
	if raw.Word() != "" {
		d.summary.Strays++
	}
	e := d.newElement(holder, isResult(raw.Name))
	strays := d.summary.Strays
	for _, member := range raw.Members {
		field := fieldOf(member.Name)
		if field == notAField && strings.HasPrefix(member.Name, "Eo") && !e.has[valueField] && member.Kind == wire.Binary {
			field = valueField
		}
		switch {
		case field == notAField:
			if err := d.walk(e.number, member); err != nil {
				return err
			}
		case e.has[field]:
			return errRepeatedField
		default:
			member.Name = ""
			e.has[field], e.fields[field] = true, member
		}
	}
	e.hasStrays = d.summary.Strays > strays
	return d.close(&e)
}

// close settles what an element is, now that all its children are known.
func (d *decoder) close(e *element) error {
	var size int64
	for field := range e.fields {
		if e.has[field] {
			fieldSize, err := d.resolve(&e.fields[field], 0)
			if err != nil {
				return err
			}
			size += fieldSize
		}
	}
	key, value := e.fields[keyField].Word(), e.fields[valueField]
	status := e.fields[statusField].Word()
	isEntry := e.has[keyField] && (e.has[valueField] || e.has[statusField] && !e.has[messageField])
	if e.isResult && (e.has[messageField] || !isEntry || IsZero(key)) || !isEntry && e.has[messageField] && (e.has[keyField] || e.fields[messageField].Text != "") {
		d.summary.HasResult = true
		d.summary.add(key, e.fields[messageField].Word())
		isEntry = false
	}
	if isEntry && !e.has[valueField] && e.hasStrays {
		return FormError("an entry has text that is neither its key, its value nor its status")
	}
	if value.Members != nil && (!isEntry || !IsTable(key) && wire.ParseKey(key).ID != pid.AttachData && holdsRows(value)) {
		if err := d.walk(e.number, value); err != nil {
			return err
		}
		isEntry = false
	}
	if err := d.end(e.number); err != nil || !isEntry {
		return err
	}
	if len(d.open) == 0 || d.open[len(d.open)-1] != e.holder {
		d.open = append(d.open, e.holder)
	}
	d.summary.Entries++
	return d.handler.Entry(e.holder, wire.Entry{Key: wire.DecodeText(key, codepage.Western), Value: value, Status: status}, size)
}

func (d *decoder) end(holder int) error {
	last := len(d.open) - 1
	if last < 0 || d.open[last] != holder {
		return nil
	}
	d.open = d.open[:last]
	return d.handler.End(holder)
}
