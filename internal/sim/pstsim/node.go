package pstsim

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
)

// Types of nodes, the low five bits of an id, [MS-PST] 2.2.2.1.
const (
	folderType         = 0x02
	searchFolderType   = 0x03
	messageType        = 0x04
	attachmentType     = 0x05
	hiddenMessageType  = 0x08
	hierarchyType      = 0x0D
	contentsType       = 0x0E
	hiddenContentsType = 0x0F
	searchContentsType = 0x10
	valueType          = 0x1F

	typeBits = 5
	typeMask = 1<<typeBits - 1
)

// nodeEntry is an entry of the node B-tree or, without a parent, of a list of subnodes.
type nodeEntry struct {
	id, parent     uint32
	data, subnodes uint64
}

// scope is what a node shares with all its subnodes.
type scope struct {
	*writer
	text       *codePage
	lastIndex  uint32 // subnodes are numbered within a node, so that no other node changes their ids
	statedSize uint32
	hasTree    bool
}

func (w *writer) newScope() *scope { return &scope{writer: w, text: w.codePage, lastIndex: 0x400} }

func (s *scope) newSubnodeID(kind uint32) uint32 {
	s.lastIndex++
	s.result.Counters[kind] = max(s.result.Counters[kind], s.lastIndex)
	return s.lastIndex<<typeBits | kind
}

// node is a node or subnode that is being written.
type node struct {
	*scope
	entry    nodeEntry
	place    Node
	children []nodeEntry
}

func (s *scope) newNode(id uint32) *node {
	return &node{scope: s, entry: nodeEntry{id: id}, place: Node{ID: id}}
}

// piece is a data block, or the root of a data tree.
type piece struct {
	id   uint64
	size int64
}

func (s *scope) writePiece(data []byte, written *[]Block) piece {
	id := s.newBlockID()
	*written = append(*written, s.writeBlock(id, data))
	return piece{id, int64(len(data))}
}

// writeDataTree joins data blocks by XBLOCKs and an XXBLOCK, as far as needed, and gives the root's id.
func (s *scope) writeDataTree(pieces []piece, written *[]Block) uint64 {
	perBlock := (s.capacity() - 8) / s.wordBytes()
	for level := byte(1); len(pieces) > 1; level++ {
		s.hasTree = true
		var parents []piece
		for group := range slices.Chunk(pieces, perBlock) {
			parent := piece{id: s.newBlockID() | internalBlock}
			data := le.AppendUint16([]byte{1, level}, uint16(len(group)))
			data = le.AppendUint32(data, 0)
			for _, p := range group {
				data = s.appendWords(data, p.id)
				parent.size += p.size
			}
			le.PutUint32(data[4:], uint32(parent.size))
			if s.statedSize != 0 && len(group) == len(pieces) {
				le.PutUint32(data[4:], s.statedSize)
			}
			*written = append(*written, s.writeBlock(parent.id, data))
			parents = append(parents, parent)
		}
		pieces = parents
	}
	if len(pieces) == 0 {
		return 0
	}
	return pieces[0].id
}

// addValue writes a value as a subnode, and gives its id.
func (n *node) addValue(content io.Reader, size int64) uint32 {
	if size > math.MaxUint32 {
		n.fail(errors.New("a value must be smaller than 4 GiB"))
	}
	var pieces []piece
	for size > 0 && n.err == nil {
		data := n.buffer[:min(size, int64(n.capacity()))]
		_, err := io.ReadFull(content, data)
		n.fail(err)
		pieces = append(pieces, n.writePiece(data, &n.place.Subnodes))
		size -= int64(len(data))
	}
	return n.addPieces(pieces)
}

func (n *node) addPieces(pieces []piece) uint32 {
	id := n.newSubnodeID(valueType)
	n.children = append(n.children, nodeEntry{id: id, data: n.writeDataTree(pieces, &n.place.Subnodes)})
	return id
}

// subnodeListID gives the id that the root of the list of subnodes will have.
func (n *node) subnodeListID() uint64 {
	if n.entry.subnodes == 0 {
		n.entry.subnodes = n.newBlockID() | internalBlock
	}
	return n.entry.subnodes
}

// writeSubnodeList writes an SLBLOCK, or several and an SIBLOCK, [MS-PST] 2.2.2.8.3.3.
func (n *node) writeSubnodeList() {
	if len(n.children) == 0 {
		return
	}
	slices.SortFunc(n.children, func(a, b nodeEntry) int { return cmp.Compare(a.id, b.id) })
	header := func(level, count int) []byte { return n.appendWords(nil, uint64(count<<16|level<<8|2)) }
	write := func(id uint64, data []byte) { n.place.Subnodes = append(n.place.Subnodes, n.writeBlock(id, data)) }
	leaf := func(entries []nodeEntry) []byte {
		data := header(0, len(entries))
		for _, e := range entries {
			data = n.appendWords(data, uint64(e.id), e.data, e.subnodes)
		}
		return data
	}
	words := n.capacity()/n.wordBytes() - 1
	groups := slices.Collect(slices.Chunk(n.children, words/3))
	switch {
	case len(groups) == 1:
		write(n.subnodeListID(), leaf(n.children))
	case len(groups) > words/2:
		n.fail(errors.New("a node has more subnodes than the format allows"))
	default:
		root := header(1, len(groups))
		for _, group := range groups {
			id := n.newBlockID() | internalBlock
			write(id, leaf(group))
			root = n.appendWords(root, uint64(group[0].id), id)
		}
		write(n.subnodeListID(), root)
	}
}

// finishIn ends the node as a subnode of another.
func (n *node) finishIn(parent *node) Node {
	n.writeSubnodeList()
	parent.children = append(parent.children, n.entry)
	return n.place
}

// finish ends the node as an entry of the node B-tree. Only folders and items have a parent.
func (n *node) finish(parent uint32) Node {
	n.writeSubnodeList()
	n.entry.parent = parent
	n.nodes = append(n.nodes, n.entry)
	return n.place
}
