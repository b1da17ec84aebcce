package pstsim

import (
	"bytes"
	"errors"
	"math"
	"slices"
)

// Limits and marks of a heap-on-node, [MS-PST] 2.3.1.
const (
	maxAllocationBytes = 3580
	maxAllocations     = 1<<11 - 1 // in a block
	heapHeaderBytes    = 12
	firstAllocation    = 1 << typeBits

	tableHeap    = 0x7C
	propertyHeap = 0xBC
)

// heap writes each block when it is full. Only those that tell the fill levels of later ones wait for the end.
type heap struct {
	*node
	current []byte
	starts  []uint16 // of the allocations in current
	pieces  []piece
	levels  []byte // of each block
	waiting map[int][]byte
}

// newHeap begins the node's heap. Its first allocation is the root, whose content comes last.
func (n *node) newHeap(kind byte, rootBytes int) *heap {
	h := &heap{node: n, waiting: map[int][]byte{}}
	h.current = append(make([]byte, 0, 1024), 0, 0, 0xEC, kind, firstAllocation, 0, 0, 0, 0, 0, 0, 0)
	h.add(make([]byte, rootBytes))
	return h
}

func hasFillLevels(block int) bool { return block == 0 || block%128 == 8 }

// add stores at most maxAllocationBytes, and gives their HID.
func (h *heap) add(data []byte) uint32 {
	pageMapBytes := 4 + 2*(len(h.starts)+2)
	if roundUp(len(h.current)+len(data), 2)+pageMapBytes > h.capacity() || len(h.starts) == maxAllocations {
		h.endBlock(h.capacity())
		headerBytes := 2
		if hasFillLevels(len(h.pieces)) {
			headerBytes += 64
		}
		h.current = make([]byte, headerBytes, blockBytes)
		h.starts = h.starts[:0]
	}
	h.starts = append(h.starts, uint16(len(h.current)))
	h.current = append(h.current, data...)
	return uint32(len(h.pieces)<<16 | len(h.starts)<<typeBits)
}

// addValue stores a value of any size, and gives its HNID.
func (h *heap) addValue(data []byte) uint32 {
	switch {
	case len(data) == 0:
		return 0
	case len(data) > maxAllocationBytes:
		return h.node.addValue(bytes.NewReader(data), int64(len(data)))
	}
	return h.add(data)
}

// fillLevelLimits are the least free bytes of each fill level, [MS-PST] 2.3.1.2.
var fillLevelLimits = []int{3584, 2560, 2048, 1792, 1536, 1280, 1024, 768, 512, 256, 128, 64, 32, 16, 8, 0}

// endBlock adds the page map, and pads the block to this size. Outlook pads all but the last.
func (h *heap) endBlock(size int) {
	end := len(h.current)
	data := pad(h.current, roundUp(end, 2))
	le.PutUint16(data, uint16(len(data)))
	data = le.AppendUint32(data, uint32(len(h.starts)))
	for _, start := range h.starts {
		data = le.AppendUint16(data, start)
	}
	data = le.AppendUint16(data, uint16(end))
	free := h.capacity() - len(data)
	h.levels = append(h.levels, byte(slices.IndexFunc(fillLevelLimits, func(limit int) bool { return free >= limit })))
	data = pad(data, size)
	if len(h.pieces) > math.MaxUint16 {
		h.fail(errors.New("a heap has more blocks than the format allows"))
	}
	if hasFillLevels(len(h.pieces)) {
		h.waiting[len(h.pieces)] = data
		h.pieces = append(h.pieces, piece{})
		h.place.Blocks = append(h.place.Blocks, Block{})
		return
	}
	h.pieces = append(h.pieces, h.writePiece(data, &h.place.Blocks))
}

// close fills the root, and makes the heap the node's data.
func (h *heap) close(root []byte) {
	h.endBlock(0)
	copy(h.waiting[0][heapHeaderBytes:], root)
	for block := range h.pieces {
		data := h.waiting[block]
		if data == nil {
			continue
		}
		levels := data[2:]
		count := 128
		if block == 0 {
			levels = data[8:]
			count = 8
		}
		for i, level := range h.levels[block:min(block+count, len(h.levels))] {
			levels[i/2] |= level << (i % 2 * 4)
		}
		slot := h.place.Blocks[block:block]
		h.pieces[block] = h.writePiece(data, &slot)
	}
	h.entry.data = h.writeDataTree(h.pieces, &h.place.Blocks)
}

// addTree stores sorted records as a BTree-on-heap, [MS-PST] 2.3.2, and gives its header.
func (h *heap) addTree(records []byte, keyBytes, dataBytes int) []byte {
	header := []byte{0xB5, byte(keyBytes), byte(dataBytes), 0}
	for recordBytes := keyBytes + dataBytes; len(records) > maxAllocationBytes; recordBytes = keyBytes + 4 {
		var index []byte
		for group := range slices.Chunk(records, maxAllocationBytes/recordBytes*recordBytes) {
			index = le.AppendUint32(append(index, group[:keyBytes]...), h.add(group))
		}
		records = index
		header[3]++
	}
	return le.AppendUint32(header, h.addValue(records))
}
