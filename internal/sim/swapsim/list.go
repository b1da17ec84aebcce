package swapsim

import (
	"strconv"

	"e4l2zimbra/internal/sim/bag"
)

// entry is one {key, value, status} struct.
type entry struct {
	key    string
	value  any
	typ    bag.Type
	status string
}

// add queues an entry for the next list of entries.
func (r *response) add(key string, value any) {
	r.entries = append(r.entries, entry{key: key, value: value})
}

// addAs queues a property's value under each of the keys, if it has one.
func (r *response) addAs(p bag.Prop, keys ...string) {
	if p.Value == nil {
		return
	}
	for _, key := range keys {
		r.entries = append(r.entries, entry{key: key, value: p.Value, typ: p.Type})
	}
}

func (r *response) addProp(p bag.Prop) { r.addAs(p, r.keyName(p.Key, false)) }

func (r *response) holder(attribute string) string {
	if r.form.Lists == ListHolders {
		return attribute
	}
	return ""
}

func (r *response) fieldType() string {
	if r.form.Lists == ListMultiref {
		return ` xsi:type="xsd:string"`
	}
	return ""
}

// writeEntries writes the queued entries.
func (r *response) writeEntries() {
	name := r.names.entry
	fieldType := r.fieldType()
	holder := r.holder(` xsi:type="ns1:Entry"`)
	if r.form.Lists == ListEncodedArray {
		name = "item"
	}
	for i := range r.entries {
		e := &r.entries[i]
		if r.form.untyped() {
			r.untypedEntry(e)
			continue
		}
		r.put("<", name, holder, "><key", fieldType, ">")
		r.buf = appendEscaped(r.buf, e.key)
		r.put("</key>")
		r.value("value", e.typ, e.value)
		r.put("<status", fieldType, ">", e.status, "</status></", name, ">")
	}
	r.entries = r.entries[:0]
}

func (r *response) untypedEntry(e *entry) {
	name := r.generatedName()
	r.put("<", name, ">")
	r.text("status", e.status)
	r.value("value", e.typ, e.value)
	r.text("key", e.key)
	r.put("</", name, ">")
}

// openEntries opens an element that holds entries.
func (r *response) openEntries(name string, id int64) {
	r.openTag(name, id)
	if r.form.Lists == ListEncodedArray {
		r.put(` SOAP-ENC:arrayType="ns1:Entry[]"`)
	}
	r.put(r.holder(` xsi:type="ns1:Entries"`), ">")
}

// entryList writes the queued entries as one element.
func (r *response) entryList(name string, id int64) {
	r.openEntries(name, id)
	r.writeEntries()
	r.put("</", name, ">")
}

// openRows opens an element that holds rows.
func (r *response) openRows(name string, count int) {
	r.put("<", name)
	switch r.form.Lists {
	case ListAnyArray:
		r.put(` SOAP-ENC:arrayType="xsd:anyType[`, strconv.Itoa(count), `]" xsi:type="SOAP-ENC:Array"`)
	case ListEncodedArray:
		r.put(` SOAP-ENC:arrayType="ns1:Entries[]"`)
	}
	r.put(">")
}

// writeRows writes rows as the members called name. fill queues one row's entries.
func (r *response) writeRows(name string, count int, fill func(i int)) {
	var ids []int64
	if r.form.Lists == ListMultiref {
		for range count {
			ids = append(ids, r.newID())
			r.href(name, r.lastID)
		}
	}
	for i := range count {
		fill(i)
		switch r.form.Lists {
		case ListAnyStruct:
			r.untypedRow(r.generatedName())
		case ListAnyArray:
			r.untypedRow("element")
		case ListEncodedArray:
			r.entryList("item", 0)
		case ListMultiref:
			r.entryList(name, ids[i])
		default:
			r.entryList(name, 0)
		}
		r.flushIfFull()
	}
}

func (r *response) untypedRow(name string) {
	r.put("<", name, ">")
	r.entryList(r.names.entry, 0)
	r.put("</", name, ">")
}

// object answers GetObject with the queued entries as the object's own, and its rows.
func (r *response) object(count int, fill func(i int)) {
	r.begin(GetObject)
	last := r.names.object
	writeRows := func() { r.writeRows(r.names.row, count, fill) }
	switch r.form.Rows {
	case RowsNested:
		r.openRows(last, 1+count)
		r.writeRows(r.names.row, 1, func(int) {})
	case RowsBeside:
		r.entryList(last, 0)
		last = r.names.rows
		r.openRows(last, count)
	default:
		r.openEntries(last, 0)
		r.writeEntries()
		writeRows = func() {
			for i := range count {
				fill(i)
				r.writeEntries()
				r.flushIfFull()
			}
		}
	}
	writeRows()
	if r.failure.Do == RepeatRows {
		writeRows()
	}
	for r.failure.Do == EndlessRows && count > 0 && r.ctx.Err() == nil {
		writeRows()
	}
	r.put("</", last, ">")
	r.end(GetObject)
}
