package pstsim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

var le = binary.LittleEndian

// A section is what one allocation map covers, [MS-PST] 2.2.2.7.2.
const (
	firstSection = 0x4400
	mapBytes     = 496
	slotBytes    = 64
	sectionBytes = mapBytes * 8 * slotBytes
	pageBytes    = 512
	blockBytes   = 8192
	maxANSIBytes = 2 << 30
)

// Types of pages, [MS-PST] 2.2.2.7.1.
const (
	blockTreePage = 0x80
	nodeTreePage  = 0x81
	freeMapPage   = 0x82
	pageMapPage   = 0x83
	allocMapPage  = 0x84
	freePagesPage = 0x85
)

// internalBlock marks the id of a block that lists other blocks. Such a block is not encoded.
const internalBlock = 2

// space places blocks and pages one after another. It holds one section in memory.
type space struct {
	out      io.WriterAt
	ansi     bool
	encoding Encoding
	err      error // the first; later work is in vain but harmless

	section   []byte
	number    int64 // of the section
	used      int   // of the section
	allocated [mapBytes]byte
	free      int64 // in the sections written

	lastBlock, lastPage uint64
	blocks              []blockEntry
}

type blockEntry struct {
	id         uint64
	offset     int64
	size, refs uint16
}

func (s *space) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// wordBytes is the size of a block id or file offset.
func (s *space) wordBytes() int {
	if s.ansi {
		return 4
	}
	return 8
}

func (s *space) appendWords(out []byte, words ...uint64) []byte {
	for _, word := range words {
		out = le.AppendUint64(out, word)[:len(out)+s.wordBytes()]
	}
	return out
}

func (s *space) trailerBytes() int { return 8 + s.wordBytes() }

// capacity is the most data that a block holds.
func (s *space) capacity() int { return blockBytes - s.trailerBytes() }

func (s *space) sectionOffset() int64 { return firstSection + s.number*sectionBytes }

// startSection begins a section with the maps that belong there. All but the
// allocation map are obsolete, and say that nothing is free.
func (s *space) startSection(number int64) {
	clear(s.section)
	clear(s.allocated[:])
	s.number = number
	s.used = 0
	s.allocate(pageBytes, pageBytes)
	if number%8 == 0 {
		s.addMap(pageMapPage, 0xFF)
	}
	if number%mapBytes == 128 {
		s.addMap(freeMapPage, 0)
	}
	if number%(64*mapBytes) == 64*128 {
		s.addMap(freePagesPage, 0xFF)
	}
	if s.ansi && s.sectionOffset()+sectionBytes > maxANSIBytes {
		s.fail(errors.New("an ANSI file holds at most 2 GiB"))
	}
}

func (s *space) addMap(kind, fill byte) {
	page, offset := s.allocate(pageBytes, pageBytes)
	s.putMap(page, offset, kind, bytes.Repeat([]byte{fill}, mapBytes))
}

func (s *space) putMap(page []byte, offset int64, kind byte, content []byte) {
	body := page[:pageBytes-s.trailerBytes()]
	copy(body[len(body)-mapBytes:], content)
	s.putTrailer(page, uint16(kind)*0x101, 0, uint64(offset), body)
}

func (s *space) endSection() {
	for slot := range mapBytes * 8 {
		if s.allocated[slot/8]&(0x80>>(slot%8)) == 0 {
			s.free += slotBytes
		}
	}
	s.putMap(s.section[:pageBytes], s.sectionOffset(), allocMapPage, s.allocated[:])
	s.writeAt(s.section, s.sectionOffset())
}

func (s *space) writeAt(data []byte, offset int64) {
	if s.err == nil {
		_, s.err = s.out.WriteAt(data, offset)
	}
}

// allocate gives zeroed room, which must be filled before the next call.
func (s *space) allocate(size, alignment int) (room []byte, offset int64) {
	if roundUp(s.used, alignment)+size > sectionBytes {
		s.endSection()
		s.startSection(s.number + 1)
	}
	start := roundUp(s.used, alignment)
	s.used = start + size
	for slot := start / slotBytes; slot < s.used/slotBytes; slot++ {
		s.allocated[slot/8] |= 0x80 >> (slot % 8)
	}
	return s.section[start:s.used], s.sectionOffset() + int64(start)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// pad fills data with zeros up to this size.
func pad(data []byte, size int) []byte { return append(data, make([]byte, max(0, size-len(data)))...) }

// putTrailer ends a block or page. The first field is a block's size, or a page's type twice.
func (s *space) putTrailer(room []byte, first, signature uint16, id uint64, data []byte) {
	trailer := room[len(room)-s.trailerBytes():]
	le.PutUint16(trailer, first)
	le.PutUint16(trailer[2:], signature)
	if s.ansi {
		le.PutUint32(trailer[4:], uint32(id))
		le.PutUint32(trailer[8:], checksum(data))
	} else {
		le.PutUint32(trailer[4:], checksum(data))
		le.PutUint64(trailer[8:], id)
	}
}

func (s *space) newBlockID() uint64 {
	s.lastBlock += 4
	return s.lastBlock
}

func (s *space) writeBlock(id uint64, data []byte) Block {
	room, offset := s.allocate(roundUp(len(data)+s.trailerBytes(), slotBytes), slotBytes)
	stored := room[:copy(room, data)]
	if id&internalBlock == 0 {
		s.encoding.encode(stored, id)
	}
	s.putTrailer(room, uint16(len(data)), fold(uint64(offset)^id), id, stored)
	// The block B-tree's own entry counts as a reference.
	s.blocks = append(s.blocks, blockEntry{id: id, offset: offset, size: uint16(len(data)), refs: 2})
	return Block{offset, len(data)}
}
