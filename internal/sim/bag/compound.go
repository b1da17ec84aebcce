package bag

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
)

// Sizes and marks of a version 3 compound file, [MS-CFB] 2.1 and 2.2.
const (
	sectorBytes     = 512
	miniSectorBytes = 64
	miniStreamLimit = 4096
	entryBytes      = 128
	headerFATSlots  = 109
	maxNameUnits    = 31

	fatSector  = 0xFFFFFFFD
	endOfChain = 0xFFFFFFFE
	unused     = 0xFFFFFFFF

	storageObject = 1
	streamObject  = 2
	rootObject    = 5
)

var le = binary.LittleEndian

type dirEntry struct {
	name               string
	kind               byte
	red                bool
	left, right, child uint32
	start, size        uint32
	members            []uint32
}

// sectors is an allocation table with the space that it describes.
type sectors struct {
	unit  int
	table []uint32
	data  []byte
}

// add stores content as one chain and gives its first sector.
func (s *sectors) add(content []byte) uint32 {
	if len(content) == 0 {
		return endOfChain
	}
	start := uint32(len(s.table))
	for range (len(content) - 1) / s.unit {
		s.table = append(s.table, uint32(len(s.table))+1)
	}
	s.table = append(s.table, endOfChain)
	s.data = append(s.data, content...)
	s.data = append(s.data, make([]byte, len(s.table)*s.unit-len(s.data))...)
	return start
}

// tableBytes gives the table, filled up to whole sectors.
func (s *sectors) tableBytes() []byte {
	out := appendWords(nil, s.table...)
	for len(out)%sectorBytes != 0 {
		out = appendWords(out, unused)
	}
	return out
}

func appendWords(out []byte, words ...uint32) []byte {
	for _, word := range words {
		out = le.AppendUint32(out, word)
	}
	return out
}

type directory []*dirEntry

// member finds or adds an entry of a storage.
func (d *directory) member(parent *dirEntry, name string, kind byte) *dirEntry {
	for _, i := range parent.members {
		if (*d)[i].name == name {
			return (*d)[i]
		}
	}
	entry := &dirEntry{name: name, kind: kind, left: unused, right: unused}
	parent.members = append(parent.members, uint32(len(*d)))
	*d = append(*d, entry)
	return entry
}

// link makes a red-black tree of sorted members: balanced, and red on its incomplete level.
func (d directory) link(members []uint32, fullLevels int) uint32 {
	if len(members) == 0 {
		return unused
	}
	middle := len(members) / 2
	entry := d[members[middle]]
	entry.red = fullLevels == 0
	entry.left = d.link(members[:middle], fullLevels-1)
	entry.right = d.link(members[middle+1:], fullLevels-1)
	return members[middle]
}

func (d directory) bytes() (out []byte) {
	for _, entry := range d {
		slices.SortFunc(entry.members, func(a, b uint32) int { // [MS-CFB] 2.6.4
			x, y := nameUnits(strings.ToUpper(d[a].name)), nameUnits(strings.ToUpper(d[b].name))
			return cmp.Or(len(x)-len(y), slices.Compare(x, y))
		})
		entry.child = d.link(entry.members, bits.Len(uint(len(entry.members)+1))-1)
	}
	for _, entry := range d {
		out = append(out, entry.bytes()...)
	}
	for len(out)%sectorBytes != 0 {
		out = append(out, (&dirEntry{left: unused, right: unused, child: unused, red: true}).bytes()...)
	}
	return out
}

func nameUnits(name string) []uint16 { return utf16.Encode([]rune(name)) }

func (e *dirEntry) bytes() []byte {
	out := make([]byte, entryBytes)
	for i, unit := range nameUnits(e.name) {
		le.PutUint16(out[2*i:], unit)
		le.PutUint16(out[64:], uint16(2*i+4)) // the length so far, with a terminator
	}
	out[66] = e.kind
	if !e.red {
		out[67] = 1
	}
	appendWords(out[:68], e.left, e.right, e.child)
	appendWords(out[:116], e.start, e.size)
	return out
}

// CompoundFile builds an [MS-CFB] file of up to about 6.8 MiB. A "/" in a stream's path separates storages.
func CompoundFile(streams map[string][]byte) ([]byte, error) {
	root := &dirEntry{name: "Root Entry", kind: rootObject, left: unused, right: unused}
	dir := directory{root}
	file, mini := &sectors{unit: sectorBytes}, &sectors{unit: miniSectorBytes}
	for _, path := range slices.Sorted(maps.Keys(streams)) {
		entry := root
		for name := range strings.SplitSeq(path, "/") {
			if name == "" || len(nameUnits(name)) > maxNameUnits || entry.kind == streamObject {
				return nil, fmt.Errorf("a compound file cannot hold the stream %q", path)
			}
			entry = dir.member(entry, name, storageObject)
		}
		space := file
		if len(streams[path]) < miniStreamLimit {
			space = mini
		}
		entry.kind = streamObject
		entry.start = space.add(streams[path])
		entry.size = uint32(len(streams[path]))
	}
	root.start, root.size = file.add(mini.data), uint32(len(mini.data))
	miniTable := mini.tableBytes()
	miniStart, dirStart := file.add(miniTable), file.add(dir.bytes())

	var fat []uint32
	for len(fat)*sectorBytes/4 < len(file.table) {
		fat = append(fat, uint32(len(file.table)))
		file.table = append(file.table, fatSector)
	}
	if len(fat) > headerFATSlots {
		return nil, errors.New("the OLE storage is too large for the simulator")
	}
	header := append([]byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), make([]byte, 16)...)
	header = append(header, 0x3E, 0, 3, 0, 0xFE, 0xFF, 9, 0, 6, 0, 0, 0, 0, 0, 0, 0) // version, byte order, sector shifts
	header = appendWords(header, 0, uint32(len(fat)), dirStart, 0, miniStreamLimit)
	header = appendWords(header, miniStart, uint32(len(miniTable)/sectorBytes), endOfChain, 0)
	header = appendWords(header, fat...)
	header = appendWords(header, slices.Repeat([]uint32{unused}, headerFATSlots-len(fat))...)
	return slices.Concat(header, file.data, file.tableBytes()), nil
}
