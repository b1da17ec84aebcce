package ndb

import (
	"fmt"
	"math"
	"sort"
)

// NodeID names a node. Its five lowest bits are its type ([MS-PST] 2.2.2.1).
type NodeID uint32

// NodeType says what a node is for.
type NodeType uint8

const typeBits = 0x1F

// Type gives the node's type.
func (id NodeID) Type() NodeType { return NodeType(id & typeBits) }

// As gives the node of another type that has the same number, such as a folder's table.
func (id NodeID) As(other NodeType) NodeID { return id&^typeBits | NodeID(other) }

// Node is a node or a subnode. One goroutine at a time may use it.
type Node struct {
	ID NodeID
	// Parent is the folder of a message or a folder.
	Parent NodeID

	file           *File
	data, subnodes BlockID
	// lists has the lists of subnodes that have been read.
	lists map[BlockID]list
}

// Node finds a node. The error is ErrNoNode only where the index is sound and lacks it.
func (f *File) Node(id NodeID) (*Node, error) {
	n, err := f.LastNodeUpTo(id)
	if err == nil && n.ID != id {
		return nil, fmt.Errorf("%w: %d", ErrNoNode, id)
	}
	return n, err
}

// LastNodeUpTo finds the node with the highest id that is not above this one.
func (f *File) LastNodeUpTo(id NodeID) (*Node, error) {
	entry, err := f.find(f.nodes, nodePage, uint64(id), math.MaxUint32)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		return nil, fmt.Errorf("%w: %d", ErrNoNode, id)
	}
	n := f.nodeOf(entry)
	n.Parent = NodeID(le.Uint32(entry[3*f.layout.word:]))
	return n, nil
}

func (f *File) nodeOf(entry []byte) *Node {
	return &Node{ID: NodeID(le.Uint32(entry)), file: f, data: BlockID(f.layout.wordAt(entry, 1)), subnodes: BlockID(f.layout.wordAt(entry, 2))}
}

// Data gives the node's content.
func (n *Node) Data() (*Data, error) { return n.file.dataAt(n.data) }

// Subnode finds one of the node's own subnodes ([MS-PST] 2.2.2.8.3.3), or gives ErrNoNode.
func (n *Node) Subnode(id NodeID) (*Node, error) {
	const deepest = 8
	l := n.file.layout
	for at, above := n.subnodes, deepest+1; at != 0; {
		subnodes, err := n.list(at)
		if err != nil {
			return nil, err
		}
		size, padding := 3*l.word, l.word-4
		if subnodes.level > 0 {
			size = 2 * l.word
		}
		if subnodes.level >= above || len(subnodes.rest) < padding+subnodes.count*size {
			return nil, Damaged("block %d is an impossible list of subnodes", at)
		}
		entry := func(i int) []byte { return subnodes.rest[padding+i*size:] }
		i := sort.Search(subnodes.count, func(i int) bool { return NodeID(le.Uint32(entry(i))) > id }) - 1
		if i < 0 || subnodes.level == 0 && NodeID(le.Uint32(entry(i))) != id {
			break
		}
		if subnodes.level == 0 {
			return n.file.nodeOf(entry(i)), nil
		}
		at, above = BlockID(l.wordAt(entry(i), 1)), subnodes.level
	}
	return nil, fmt.Errorf("%w: %d in %d", ErrNoNode, id, n.ID)
}

func (n *Node) list(id BlockID) (list, error) {
	if known, ok := n.lists[id]; ok {
		return known, nil
	}
	const mostKept = 16
	if n.lists == nil || len(n.lists) == mostKept {
		n.lists = map[BlockID]list{}
	}
	read, err := n.file.list(id, listOfSubnodes)
	if err == nil {
		n.lists[id] = read
	}
	return read, err
}
