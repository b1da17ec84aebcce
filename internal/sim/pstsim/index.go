package pstsim

import (
	"bytes"
	"cmp"
	"slices"
)

// pageRef is a BTENTRY: a page, and the lowest key below it.
type pageRef struct{ key, id, offset uint64 }

// writeIndex ends the file with its two B-trees and its header.
func (w *writer) writeIndex() {
	if w.err != nil {
		return
	}
	slices.SortFunc(w.nodes, func(a, b nodeEntry) int { return cmp.Compare(a.id, b.id) })
	slices.SortFunc(w.blocks, func(a, b blockEntry) int { return cmp.Compare(a.id, b.id) })
	for _, id := range w.sharedBlocks {
		i, _ := slices.BinarySearchFunc(w.blocks, id, func(b blockEntry, id uint64) int { return cmp.Compare(b.id, id) })
		w.blocks[i].refs++
	}
	nodes := tree{space: &w.space, kind: nodeTreePage}
	nodeRoot := nodes.write(len(w.nodes), 4*w.wordBytes(), func(out []byte, i int) {
		n := w.nodes[i]
		w.appendWords(out, uint64(n.id), n.data, n.subnodes, uint64(n.parent))
	})
	blocks := tree{space: &w.space, kind: blockTreePage}
	blockRoot := blocks.write(len(w.blocks), 3*w.wordBytes(), func(out []byte, i int) {
		b := w.blocks[i]
		w.appendWords(out, b.id, uint64(b.offset), uint64(b.refs)<<16|uint64(b.size))
	})
	w.endSection()
	w.result.NodePages = nodes.pages
	w.result.BlockPages = blocks.pages
	w.result.Size = w.sectionOffset() + sectionBytes
	w.writeAt(w.header(nodeRoot, blockRoot), 0)
}

// tree writes one B-tree, [MS-PST] 2.2.2.7.7.
type tree struct {
	*space
	kind  byte
	level byte
	pages []Block
}

// write writes sorted entries, each of which begins with its key, and gives the root.
func (t *tree) write(count, entryBytes int, appendEntry func(out []byte, i int)) pageRef {
	bodyBytes := pageBytes - t.trailerBytes()
	entriesBytes := bodyBytes - t.wordBytes()
	perPage := entriesBytes / entryBytes
	var refs []pageRef
	for first := 0; first < count; first += perPage {
		page, offset := t.allocate(pageBytes, pageBytes)
		entries := min(perPage, count-first)
		for i := range entries {
			appendEntry(page[:i*entryBytes], first+i)
		}
		copy(page[entriesBytes:], []byte{byte(entries), byte(perPage), byte(entryBytes), t.level})
		t.lastPage++
		t.putTrailer(page, uint16(t.kind)*0x101, fold(uint64(offset)^t.lastPage), t.lastPage, page[:bodyBytes])
		var key [8]byte
		copy(key[:], page[:t.wordBytes()])
		refs = append(refs, pageRef{le.Uint64(key[:]), t.lastPage, uint64(offset)})
		t.pages = append(t.pages, Block{offset, bodyBytes})
	}
	if len(refs) == 1 {
		return refs[0]
	}
	t.level++
	return t.write(len(refs), 3*t.wordBytes(), func(out []byte, i int) {
		t.appendWords(out, refs[i].key, refs[i].id, refs[i].offset)
	})
}

// header gives the HEADER, [MS-PST] 2.2.2.6.
func (w *writer) header(nodes, blocks pageRef) []byte {
	h := make([]byte, 24, 564)
	copy(h, "!BDN\x00\x00\x00\x00SM\x17\x00\x13\x00\x01\x01")
	if w.file.OST {
		h[9], h[12] = 'O', 12
	}
	nextBlock := w.newBlockID()
	mapsValid := byte(2)
	if w.ansi {
		h[10] = 14
		mapsValid = 1
		h = w.appendWords(h, nextBlock, w.lastPage+1)
	} else {
		h = w.appendWords(h, 0, w.lastPage+1)
	}
	if w.file.Hole > 0 {
		mapsValid = 0
	}
	h = le.AppendUint32(h, w.result.writes)
	for _, counter := range w.result.Counters {
		h = le.AppendUint32(h, counter)
	}
	if !w.ansi {
		h = le.AppendUint64(h, 0)
	}
	h = le.AppendUint32(h, 0)
	h = w.appendWords(h, uint64(w.result.Size), uint64(w.sectionOffset()), uint64(w.free), 0)
	h = w.appendWords(h, nodes.id, nodes.offset, blocks.id, blocks.offset, uint64(mapsValid))
	h = append(h, bytes.Repeat([]byte{0xFF}, 256)...)
	h = append(h, 0x80, w.encoding.method(), 0, 0)
	if !w.ansi {
		h = le.AppendUint64(h, nextBlock)
		h = le.AppendUint32(h, checksum(h[8:]))
	}
	h = h[:cap(h)]
	le.PutUint32(h[4:], checksum(h[8:][:471]))
	return h
}
