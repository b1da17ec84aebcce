package ndb

import (
	"io"
	"slices"
)

// BlockID names a block ([MS-PST] 2.2.2.2). Zero is none.
type BlockID uint64

const (
	reservedBit = 1
	// An internal block lists other blocks or subnodes, and is never encoded.
	internalBit = 2

	maxBlockSize = 8192
)

// The types of internal blocks.
const (
	listOfBlocks   = 1
	listOfSubnodes = 2
)

// Block reads a block into buffer, which it grows if need be, and decodes it.
func (f *File) Block(id BlockID, buffer []byte) ([]byte, error) {
	entry, err := f.find(f.blocks, blockPage, uint64(id), ^uint64(reservedBit))
	if err != nil {
		return nil, err
	}
	if entry == nil || BlockID(f.layout.wordAt(entry, 0))|reservedBit != id|reservedBit {
		return nil, Damaged("block %d is missing", id)
	}
	l := f.layout
	at, size := l.reference(entry), int(le.Uint16(entry[2*l.word:]))
	stored := (size + l.trailer + 63) &^ 63
	if stored > maxBlockSize {
		return nil, Damaged("block %d has an impossible size", id)
	}
	buffer = slices.Grow(buffer[:0], stored)[:stored]
	if err := f.read(buffer, at.offset); err != nil {
		return nil, err
	}
	content, trailer := buffer[:size], buffer[stored-l.trailer:]
	if int(le.Uint16(trailer)) != size || !f.isSound(at, content, trailer) {
		return nil, Damaged("the block at offset %d fails its checksum", at.offset)
	}
	if id&internalBit == 0 {
		f.Encoding.decode(content, uint32(at.id))
	}
	return content, nil
}

// list is an internal block.
type list struct {
	level, count int
	// rest is what follows the type, the level and the count.
	rest []byte
}

func (f *File) list(id BlockID, listType byte) (list, error) {
	block, err := f.Block(id, nil)
	if err != nil {
		return list{}, err
	}
	if id&internalBit == 0 || len(block) < 4 || block[0] != listType {
		return list{}, Damaged("block %d is not the list that it should be", id)
	}
	return list{int(block[1]), int(le.Uint16(block[2:])), block[4:]}, nil
}

// Data is the content of a node, as a row of blocks ([MS-PST] 2.2.2.8.3.2).
type Data struct {
	file   *File
	Blocks []BlockID
	Size   int64
	// only is the content of a single block, which had to be read for its size.
	only []byte
}

func (f *File) dataAt(id BlockID) (*Data, error) {
	d := &Data{file: f}
	switch {
	case id == 0:
		return d, nil
	case id&internalBit != 0:
		return d, d.add(id, 0)
	}
	only, err := f.Block(id, nil)
	return &Data{f, []BlockID{id}, int64(len(only)), only}, err
}

// add appends the blocks that a list names. A list of lists has level 2; any level will do for wanted 0.
func (d *Data) add(id BlockID, wantedLevel int) error {
	f := d.file
	blocks, err := f.list(id, listOfBlocks)
	if err != nil {
		return err
	}
	if blocks.level < 1 || blocks.level > 2 || wantedLevel != 0 && blocks.level != wantedLevel || len(blocks.rest) < 4+blocks.count*f.layout.word {
		return Damaged("block %d is an impossible list of blocks", id)
	}
	if wantedLevel == 0 {
		d.Size = int64(le.Uint32(blocks.rest))
	}
	for i := range blocks.count {
		next := BlockID(f.layout.wordAt(blocks.rest[4:], i))
		if blocks.level == 1 {
			d.Blocks = append(d.Blocks, next)
		} else if err := d.add(next, 1); err != nil {
			return err
		}
	}
	const smallestBlock = 64
	if d.Size > f.Size || int64(len(d.Blocks)) > f.Size/smallestBlock {
		return Damaged("block %d lists more than the file can hold", id)
	}
	return nil
}

// Block gives one of the blocks, which the caller must not change. It may use buffer.
func (d *Data) Block(index int, buffer []byte) ([]byte, error) {
	switch {
	case index >= len(d.Blocks):
		return nil, Damaged("a node lacks its block %d", index)
	case d.only != nil:
		return d.only, nil
	case d.Blocks[index]&internalBit != 0:
		return nil, Damaged("block %d is a list where data should be", d.Blocks[index])
	}
	return d.file.Block(d.Blocks[index], buffer)
}

// WriteTo writes all blocks, and fails unless they have the stated size.
func (d *Data) WriteTo(w io.Writer) (written int64, err error) {
	var block []byte
	for i := range d.Blocks {
		if block, err = d.Block(i, block); err != nil {
			return written, err
		}
		if written+int64(len(block)) > d.Size {
			return written, Damaged("a value has more than its stated %d bytes", d.Size)
		}
		n, err := w.Write(block)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	if written < d.Size {
		return written, Damaged("a value has %d of its stated %d bytes", written, d.Size)
	}
	return written, nil
}
