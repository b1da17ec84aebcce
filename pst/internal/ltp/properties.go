package ltp

import (
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ndb"
)

// Value is a property's stored bytes. They are Small unless they lie in a subnode.
type Value struct {
	Small []byte
	Large *ndb.Data
}

// Size gives the number of bytes.
func (v Value) Size() int64 {
	if v.Large != nil {
		return v.Large.Size
	}
	return int64(len(v.Small))
}

// Property is a property whose value has not been read yet, so that damage to
// it concerns only those who ask for it.
type Property struct {
	Number uint16
	Type   pid.Type

	heap *heap
	// cell is the value itself, or else the id under which the heap has it.
	cell     []byte
	isInline bool
}

// Value reads the property's value.
func (p Property) Value() (Value, error) {
	if p.isInline {
		return Value{Small: p.cell}, nil
	}
	return p.heap.value(le.Uint32(p.cell))
}

// FixedSize gives the size of each value of a type, or 0 where that varies.
func FixedSize(t pid.Type) int {
	switch t {
	case pid.Bool:
		return 1
	case pid.Int16:
		return 2
	case pid.Int32, pid.Float32, pid.ErrorCode:
		return 4
	case pid.Float64, pid.Currency, pid.FloatTime, pid.Int64, pid.Time:
		return 8
	case pid.GUID:
		return 16
	}
	return 0
}

// Properties lists the properties of a folder, a message or an attachment ([MS-PST] 2.3.3).
func Properties(node *ndb.Node) ([]Property, error) {
	h, root, err := openHeap(node, propertiesHeap)
	if err != nil {
		return nil, err
	}
	const recordSize, mostProperties = 8, 1 << 16
	properties := make([]Property, 0, 64)
	err = h.records(root, recordSize, func(record []byte) error {
		p := Property{Number: le.Uint16(record), Type: pid.Type(le.Uint16(record[2:])), heap: h, cell: record[4:recordSize]}
		if size := FixedSize(p.Type); size > 0 && size <= len(p.cell) {
			p.cell, p.isInline = p.cell[:size], true
		}
		if len(properties) == mostProperties {
			return h.damaged("has more properties than there are")
		}
		properties = append(properties, p)
		return nil
	})
	return properties, err
}
