// Package ltp reads the middle layer of a .pst file ([MS-PST] 2.3): a node's
// data as a bag of properties, or as a table of them. It leaves values as bytes.
package ltp

import (
	"encoding/binary"
	"errors"

	"e4l2zimbra/pst/internal/ndb"
)

var le = binary.LittleEndian

// What a heap is used for.
const (
	tableHeap      = 0x7C
	propertiesHeap = 0xBC
)

// heap is a node's data, cut into small numbered pieces ([MS-PST] 2.3.1).
type heap struct {
	node *ndb.Node
	data *ndb.Data
	// blocks has the latest that were read, by index.
	blocks map[int][]byte
}

// openHeap also gives the piece from which all others are found.
func openHeap(node *ndb.Node, use byte) (h *heap, root []byte, err error) {
	const signature = 0xEC
	h = &heap{node: node, blocks: map[int][]byte{}}
	if h.data, err = node.Data(); err != nil {
		return nil, nil, err
	}
	first, err := h.block(0)
	if err != nil {
		return nil, nil, err
	}
	if len(first) < 8 || first[2] != signature || first[3] != use {
		return nil, nil, h.damaged("does not hold what it should")
	}
	root, err = h.piece(le.Uint32(first[4:]))
	return h, root, err
}

func (h *heap) damaged(how string) error { return ndb.Damaged("node %d %s", h.node.ID, how) }

func (h *heap) block(index int) ([]byte, error) {
	if block, ok := h.blocks[index]; ok {
		return block, nil
	}
	const mostKept = 256
	if len(h.blocks) == mostKept {
		clear(h.blocks)
	}
	block, err := h.data.Block(index, nil)
	if err == nil {
		h.blocks[index] = block
	}
	return block, err
}

// piece gives the bytes that a heap id names. Id 0 names none.
func (h *heap) piece(id uint32) ([]byte, error) {
	if id == 0 {
		return nil, nil
	}
	block, err := h.block(int(id >> 16))
	if err != nil {
		return nil, err
	}
	if len(block) < 2 || ndb.NodeID(id).Type() != 0 {
		return nil, h.damaged("names an impossible value")
	}
	// The map has two counts, and then the offsets between the pieces, which count from 1.
	offsets, number := block[min(int(le.Uint16(block)), len(block)):], int(id&0xFFFF>>5)
	if number == 0 || len(offsets) < 6+2*number || number > int(le.Uint16(offsets)) {
		return nil, h.damaged("names a value that it lacks")
	}
	start, end := int(le.Uint16(offsets[2+2*number:])), int(le.Uint16(offsets[4+2*number:]))
	if start > end || end > len(block) {
		return nil, h.damaged("has a value that overruns its block")
	}
	return block[start:end:end], nil
}

// value resolves an id that names either a piece or a subnode ([MS-PST] 2.3.3.2).
func (h *heap) value(id uint32) (Value, error) {
	if ndb.NodeID(id).Type() == 0 {
		piece, err := h.piece(id)
		return Value{Small: piece}, err
	}
	subnode, err := h.node.Subnode(ndb.NodeID(id))
	if errors.Is(err, ndb.ErrNoNode) {
		return Value{}, h.damaged("has lost one of its values")
	} else if err != nil {
		return Value{}, err
	}
	data, err := subnode.Data()
	return Value{Large: data}, err
}

// records visits the entries of the B-tree with this header ([MS-PST] 2.3.2). Each is a key and its data.
func (h *heap) records(header []byte, leastSize int, visit func(record []byte) error) error {
	const signature = 0xB5
	if len(header) < 8 || header[0] != signature || int(header[1])+int(header[2]) < leastSize {
		return h.damaged("has an impossible index")
	}
	keySize, dataSize, seen := int(header[1]), int(header[2]), map[uint32]bool{}
	var descend func(id uint32, level int) error
	descend = func(id uint32, level int) error {
		if seen[id] {
			return h.damaged("has an index that leads in a circle")
		}
		seen[id] = true
		entries, err := h.piece(id)
		size := keySize + dataSize
		if level > 0 {
			size = keySize + 4
		}
		for ; err == nil && len(entries) >= size; entries = entries[size:] {
			if level == 0 {
				err = visit(entries[:size])
			} else {
				err = descend(le.Uint32(entries[keySize:]), level-1)
			}
		}
		return err
	}
	return descend(le.Uint32(header[4:]), int(header[3]))
}
