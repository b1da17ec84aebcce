// Package ndb reads the lowest layer of a .pst file, the node database
// ([MS-PST] 2.2): numbered nodes, each with its data in checksummed blocks and
// with subnodes of its own. It gives the data no meaning.
package ndb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// What can be wrong with a file as a whole, and with a part of it.
var (
	ErrUnreadable  = errors.New("cannot read")
	ErrNotPST      = errors.New("not an Outlook data file")
	ErrUnsupported = errors.New("unsupported format")
	ErrCut         = errors.New("the file is cut short")
	ErrDamaged     = errors.New("damaged")
	ErrNoNode      = errors.New("no such node")
)

// Damaged gives an ErrDamaged that says where.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// File is an open node database. It is safe for concurrent use.
type File struct {
	Header
	data   io.ReaderAt
	layout *layout
	nodes  reference
	blocks reference
	pages  pageCache
}

// Header is what a file says of itself ([MS-PST] 2.2.2.6).
type Header struct {
	Unicode  bool
	Encoding Encoding
	// Size is the number of bytes in use.
	Size int64
	// Messages grows with each message that is created, and never falls.
	Messages uint32
	// Writes grows whenever the file is changed.
	Writes uint32
	// Checksum changes with every write.
	Checksum uint32
}

// layout has the offsets in which the ANSI and the Unicode format differ.
type layout struct {
	word int // the size of an id or an offset
	// In the header.
	size, nodeTree, blockTree, encoding, messages, writes int
	// In a page: its counts, and its trailer.
	pageCounts, pageTrailer int
	// In the trailer of a page or a block.
	trailer, checksum, id int
}

var (
	ansi = layout{word: 4, size: 168, nodeTree: 184, blockTree: 192, encoding: 461, messages: 52, writes: 32,
		pageCounts: 496, pageTrailer: 500, trailer: 12, checksum: 8, id: 4}
	unicode = layout{word: 8, size: 184, nodeTree: 216, blockTree: 232, encoding: 513, messages: 60, writes: 40,
		pageCounts: 488, pageTrailer: 496, trailer: 16, checksum: 4, id: 8}
)

var le = binary.LittleEndian

// wordAt reads the index-th id or offset of data.
func (l *layout) wordAt(data []byte, index int) uint64 {
	if l.word == 4 {
		return uint64(le.Uint32(data[4*index:]))
	}
	return le.Uint64(data[8*index:])
}

// reference names a page or a block, and tells where it lies.
type reference struct{ id, offset uint64 }

func (l *layout) reference(data []byte) reference {
	return reference{l.wordAt(data, 0), l.wordAt(data, 1)}
}

// Open checks the header of a file of this size.
func Open(data io.ReaderAt, size int64) (*File, error) {
	const headerSize = 528
	header := make([]byte, headerSize)
	read, err := data.ReadAt(header, 0)
	switch client := string(header[8:10]); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	case string(header[:4]) != "!BDN", read >= 10 && client != "SM" && client != "SO":
		return nil, ErrNotPST
	case read < headerSize:
		return nil, fmt.Errorf("%w: it has only %d bytes", ErrCut, size)
	case checksum(header[8:479]) != le.Uint32(header[4:]):
		return nil, Damaged("the header's checksum is wrong")
	}
	l, err := layoutOf(header)
	if err != nil {
		return nil, err
	}
	f := &File{data: data, layout: l, nodes: l.reference(header[l.nodeTree:]), blocks: l.reference(header[l.blockTree:])}
	f.Header = Header{
		Unicode: l == &unicode, Encoding: Encoding(header[l.encoding]),
		Size: int64(l.wordAt(header[l.size:], 0)), Messages: le.Uint32(header[l.messages:]), Writes: le.Uint32(header[l.writes:]), Checksum: le.Uint32(header[4:]),
	}
	switch {
	case f.Unicode && checksum(header[8:524]) != le.Uint32(header[524:]):
		return nil, Damaged("the header's checksum is wrong")
	case f.Encoding > Cyclic:
		return nil, fmt.Errorf("%w: the file is encrypted by Windows Information Protection, or by an unknown method (%d)", ErrUnsupported, f.Encoding)
	case uint64(f.Size) > uint64(size):
		return nil, fmt.Errorf("%w: it has %d of its %d bytes", ErrCut, size, uint64(f.Size))
	}
	return f, nil
}

// HasChanged reports whether something has written to the file since it was opened.
func (f *File) HasChanged() (bool, error) {
	var start [8]byte
	err := f.read(start[:], 0)
	return le.Uint32(start[4:]) != f.Checksum, err
}

func layoutOf(header []byte) (*layout, error) {
	switch version, isOffline := le.Uint16(header[10:]), header[9] == 'O'; {
	case version == 14, version == 15:
		return &ansi, nil
	case version == 36, version > 36 && isOffline:
		return nil, fmt.Errorf("%w: an .ost file with 4K pages, as Outlook writes since 2013", ErrUnsupported)
	case version == 21, version >= 23 && version <= 37:
		return &unicode, nil
	default:
		return nil, fmt.Errorf("%w: version %d", ErrUnsupported, version)
	}
}

// checksum is CRC-32 without its two inversions ([MS-PST] 5.3).
func checksum(data []byte) uint32 { return ^crc32.Update(^uint32(0), crc32.IEEETable, data) }

// read fills buffer from an offset that the file itself has given.
func (f *File) read(buffer []byte, offset uint64) error {
	if offset > uint64(f.Size) || uint64(len(buffer)) > uint64(f.Size)-offset {
		return Damaged("offset %d lies outside the file", offset)
	}
	if read, err := f.data.ReadAt(buffer, int64(offset)); read < len(buffer) {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return nil
}

// isSound reports whether a page or a block is the one that was asked for, and whole.
func (f *File) isSound(at reference, content, trailer []byte) bool {
	return f.layout.wordAt(trailer[f.layout.id:], 0)&^reservedBit == at.id&^reservedBit &&
		le.Uint32(trailer[f.layout.checksum:]) == checksum(content)
}
