package pstsim

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"e4l2zimbra/internal/sim/bag"
)

// property is a property with the id and type that it has in this file.
type property struct {
	id    uint16
	typ   bag.Type
	value any
}

// subnodeObject is the value of an object whose subnode is already written.
type subnodeObject struct{ id, size uint32 }

// properties gives a bag's properties, sorted by id.
func (s *scope) properties(b *bag.Bag) []property {
	list := make([]property, 0, len(b.Props))
	for _, p := range b.Props {
		if p.Value != nil {
			list = append(list, property{s.propertyID(p.Key), s.storedType(p.Type), p.Value})
		}
	}
	slices.SortFunc(list, func(a, b property) int { return cmp.Compare(a.id, b.id) })
	return list
}

// cell gives a value itself if its type takes at most inlineBytes. Otherwise it stores the value and gives its HNID.
func (h *heap) cell(p property, inlineBytes int) []byte {
	if size := fixedBytes(p.typ); size > 0 && size <= inlineBytes {
		data := h.valueBytes(p.typ, p.value)
		if len(data) != size {
			h.fail(fmt.Errorf("property 0x%04X%04X cannot hold this %T", p.id, uint16(p.typ), p.value))
			return nil
		}
		return data
	}
	stream, isStream := p.value.(bag.Stream)
	var id uint32
	switch {
	case p.typ == bag.Object:
		object := h.object(p)
		id = h.add(le.AppendUint32(le.AppendUint32(nil, object.id), object.size))
	case isStream && stream.Size > maxAllocationBytes:
		id = h.node.addValue(stream.Reader(), stream.Size)
	default:
		id = h.addValue(h.valueBytes(p.typ, p.value))
	}
	return le.AppendUint32(nil, id)
}

// object gives the subnode of an object, which has one whatever its size, [MS-PST] 2.3.3.5.
func (n *node) object(p property) subnodeObject {
	switch v := p.value.(type) {
	case subnodeObject:
		return v
	case bag.Stream:
		return subnodeObject{n.addValue(v.Reader(), v.Size), uint32(v.Size)}
	}
	data := n.valueBytes(p.typ, p.value)
	return subnodeObject{n.addValue(bytes.NewReader(data), int64(len(data))), uint32(len(data))}
}

// writeProperties makes the node a property context, [MS-PST] 2.3.3.
func (n *node) writeProperties(list []property) {
	h := n.newHeap(propertyHeap, 8)
	records := make([]byte, 8*len(list))
	for i, p := range list {
		record := records[8*i:][:8]
		le.PutUint16(record, p.id)
		le.PutUint16(record[2:], uint16(p.typ))
		copy(record[4:], h.cell(p, 4))
	}
	h.close(h.addTree(records, 2, 6))
}
