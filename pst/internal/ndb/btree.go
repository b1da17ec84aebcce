package ndb

import (
	"sort"
	"sync/atomic"
)

const pageSize = 512

// The page types of the two trees.
const (
	blockPage = 0x80
	nodePage  = 0x81
)

// page is a checked page of a B-tree ([MS-PST] 2.2.2.7.7.1).
type page struct {
	at                      reference
	count, entrySize, level int
	bytes                   [pageSize]byte
}

func (p *page) entry(i int) []byte { return p.bytes[i*p.entrySize:][:p.entrySize] }

// pageCache keeps about 2 MiB of pages. Each has one possible place, so no lock is needed.
type pageCache [4093]atomic.Pointer[page]

func (f *File) page(at reference, pageType byte) (*page, error) {
	l, place := f.layout, &f.pages[at.offset/pageSize%uint64(len(f.pages))]
	if p := place.Load(); p != nil && p.at == at && p.bytes[l.pageTrailer] == pageType {
		return p, nil
	}
	p := &page{at: at}
	if err := f.read(p.bytes[:], at.offset); err != nil {
		return nil, err
	}
	counts := p.bytes[l.pageCounts:]
	p.count, p.entrySize, p.level = int(counts[0]), int(counts[2]), int(counts[3])
	leastEntry := 3 * l.word
	if p.bytes[l.pageTrailer] != pageType || !f.isSound(at, p.bytes[:l.pageTrailer], p.bytes[l.pageTrailer:]) {
		return nil, Damaged("the index page at offset %d fails its checks", at.offset)
	}
	if pageType == nodePage && p.level == 0 {
		leastEntry += 4
	}
	if p.entrySize < leastEntry || p.count*p.entrySize > l.pageCounts {
		return nil, Damaged("the index page at offset %d has impossible counts", at.offset)
	}
	place.Store(p)
	return p, nil
}

// find gives a tree's last entry that is not above a key, or nil. Only the bits of mask count.
func (f *File) find(at reference, pageType byte, key, mask uint64) ([]byte, error) {
	const deepest = 8
	key &= mask
	for above := deepest + 1; ; {
		p, err := f.page(at, pageType)
		if err != nil {
			return nil, err
		}
		if p.level >= above {
			return nil, Damaged("the index page at offset %d leads in a circle", at.offset)
		}
		keyAt := func(i int) uint64 { return f.layout.wordAt(p.entry(i), 0) & mask }
		i := sort.Search(p.count, func(i int) bool { return keyAt(i) > key }) - 1
		switch {
		case i < 0:
			return nil, nil
		case p.level == 0:
			return p.entry(i), nil
		}
		at, above = f.layout.reference(p.entry(i)[f.layout.word:]), p.level
	}
}
