package pstsim_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
)

var le = binary.LittleEndian

func at(data []byte, b pstsim.Block) []byte { return data[b.Offset:][:b.Size] }

func checksum(data []byte) uint32 { return ^crc32.Update(0xFFFFFFFF, crc32.IEEETable, data) }

// intact reports whether a block of a Unicode file has the checksum that its trailer states.
func intact(data []byte, b pstsim.Block) bool {
	end := int(b.Offset) + (b.Size+16+63)/64*64
	return checksum(at(data, b)) == le.Uint32(data[end-12:])
}

func TestSameFileGivesSameBytes(t *testing.T) {
	first, _ := writeBytes(t, pstsim.FromStore(company.Mixed(1, 40)))
	second, _ := writeBytes(t, pstsim.FromStore(company.Mixed(1, 40)))
	if !bytes.Equal(first, second) {
		t.Error("the files differ")
	}
}

// Neither of the other readers minds the header's checksums or the allocation maps.
func TestChecksumsAndAllocationMaps(t *testing.T) {
	const firstMap, section = 0x4400, 253952
	data, result := writeBytes(t, sample())
	if checksum(data[8:479]) != le.Uint32(data[4:]) || checksum(data[8:524]) != le.Uint32(data[524:]) {
		t.Error("a checksum of the header is wrong")
	}
	if size := le.Uint64(data[184:]); size != uint64(len(data)) || result.Size != int64(size) {
		t.Errorf("the file has %d bytes, the header says %d and the result %d", len(data), size, result.Size)
	}
	used := slices.Concat(result.NodePages, result.BlockPages, []pstsim.Block{{Offset: 0x4600, Size: 496}})
	for _, b := range result.BlockPages {
		if page := at(data, b); page[491] == 0 {
			for entry := range slices.Chunk(page[:24*int(page[488])], 24) {
				used = append(used, pstsim.Block{Offset: int64(le.Uint64(entry[8:])), Size: int(le.Uint16(entry[16:]))})
			}
		}
	}
	var maps []byte
	for offset := int64(firstMap); offset < result.Size; offset += section {
		maps = append(maps, data[offset:][:496]...)
		used = append(used, pstsim.Block{Offset: offset, Size: 496})
	}
	want := make([]byte, len(maps))
	for _, b := range used {
		if !intact(data, b) {
			t.Errorf("the checksum of %+v is wrong", b)
		}
		for offset := b.Offset; offset < b.Offset+int64(b.Size)+16; offset += 64 {
			slot := (offset - firstMap) / 64
			want[slot/8] |= 0x80 >> (slot % 8)
		}
	}
	if !bytes.Equal(maps, want) {
		t.Error("the allocation maps differ from what is in use")
	}
	free := 0
	for _, b := range want {
		free += 64 * bits.OnesCount8(^b)
	}
	if stated := le.Uint64(data[200:]); stated != uint64(free) {
		t.Errorf("the header says that %d bytes are free, want %d", stated, free)
	}
}

func TestNewerCopyKeepsNodeIDs(t *testing.T) {
	store := swapsim.NewMailbox("anna", swapsim.English)
	add := func(subject string) string { return store.Add(swapsim.Inbox, mail(subject)) }
	first, kept, changed, moved, last := add("first"), add("kept"), add("changed"), add("moved"), add("last")
	emptied := store.AddFolder(swapsim.Inbox, "Old", "")
	_, old := write(t, pstsim.FromStore(store))

	store.Delete(first)
	store.Delete(last)
	store.DeleteFolder(emptied)
	store.Edit(changed, func(b *bag.Bag) { b.Set(tagBody, "Changed.") })
	store.Move(moved, swapsim.Sent)
	added := add("added")
	file := pstsim.FromStore(store)
	file.Name = "Renamed"
	file.Earlier = old
	data, newer := writeBytes(t, file)

	for _, key := range []string{kept, changed, moved} {
		if newer.Items[key].ID != old.Items[key].ID {
			t.Errorf("item %s has a new id", key)
		}
	}
	if newer.Items[added].ID <= old.Items[last].ID {
		t.Error("the new item has an id that was used before")
	}
	if newer.RecordKey != old.RecordKey || newer.Folders[swapsim.Sent].ID != old.Folders[swapsim.Sent].ID {
		t.Error("the record key or a folder's id changed")
	}
	for kind, before := range old.Counters {
		if now := le.Uint32(data[44+4*kind:]); now < before || now != newer.Counters[kind] {
			t.Errorf("counter %d was %d and is %d, or %d in the result", kind, before, now, newer.Counters[kind])
		}
	}
}

// searchKey gives the default search key of an item in a plain file: the heap's only allocation of 16 bytes.
func searchKey(t *testing.T, data []byte, item *pstsim.ItemNode) string {
	t.Helper()
	heap := at(data, item.Blocks[0])
	for starts := heap[le.Uint16(heap)+4:]; len(starts) >= 4; starts = starts[2:] {
		if value := heap[le.Uint16(starts):le.Uint16(starts[2:])]; len(value) == 16 {
			return string(value)
		}
	}
	t.Fatal("the item has no search key")
	return ""
}

func TestCopiesOfOneTemplate(t *testing.T) {
	_, template := write(t, withInbox(bag.New()))
	copyWith := func(subject string) (id uint32, oldKey, newKey string) {
		file := withInbox(bag.New().Set(tagSubject, subject), bag.New().Set(tagSubject, subject))
		file.Encoding = pstsim.Plain
		file.Earlier = template
		data, result := writeBytes(t, file)
		added := result.Items["/Inbox#1"]
		return added.ID, searchKey(t, data, result.Items["/Inbox#0"]), searchKey(t, data, added)
	}
	annasID, annasOld, annasNew := copyWith("Anna")
	berndsID, berndsOld, berndsNew := copyWith("Bernd")
	if annasID != berndsID || annasOld != berndsOld || annasNew == berndsNew {
		t.Error("want the same search key for the template's item, and the same id but another key for each new one")
	}
}

func TestDamageHitsOnlyItsBlock(t *testing.T) {
	path, result := write(t, sample())
	item := result.Items["/Inbox#1"]
	block := item.Attachments[4].Subnodes[1]
	must(0, block.Damage(path))
	data := must(os.ReadFile(path))
	if intact(data, block) || !intact(data, item.Blocks[0]) || !intact(data, item.Attachments[4].Subnodes[0]) {
		t.Error("want the damaged block alone to fail its checksum")
	}
}

func TestStatedSize(t *testing.T) {
	file := withInbox(mail("Lie", attachment(20_000)))
	file.Top.Folders[0].Items[0].StatedSize = 1 << 31
	data, result := writeBytes(t, file)
	tree := result.Items["/Inbox#0"].Attachments[0].Subnodes[3]
	if size := le.Uint32(at(data, tree)[4:]); size != 1<<31 || !intact(data, tree) {
		t.Errorf("the data tree states %d bytes, or its checksum is wrong", size)
	}
}

func TestMessageEmbeddedInItself(t *testing.T) {
	item := mail("Ring")
	item.Attachments = []*bag.Bag{{Embedded: item}}
	data, result := writeBytes(t, withInbox(item))
	node := result.Items["/Inbox#0"]
	blockID := func(b pstsim.Block) uint64 { return le.Uint64(data[int(b.Offset)+(b.Size+16+63)/64*64-8:]) }
	entry := at(data, node.Attachments[0].Subnodes[0])[8:]
	if le.Uint64(entry[8:]) != blockID(node.Blocks[0]) || le.Uint64(entry[16:]) != blockID(node.Subnodes[0]) {
		t.Error("the attachment's subnode is not the item itself")
	}
}

func TestFolderBelowItself(t *testing.T) {
	file := &pstsim.File{Encoding: pstsim.Plain}
	outer := file.Top.AddFolder("Outer", "")
	outer.StatedParent = "/Outer/Inner"
	outer.AddFolder("Inner", "").Folders = []*pstsim.Folder{outer}
	data, result := writeBytes(t, file)
	outerID, inner := result.Folders["/Outer"].ID, result.Folders["/Outer/Inner"]
	if !bytes.Contains(at(data, inner.Hierarchy.Blocks[0]), le.AppendUint32(nil, outerID)) {
		t.Error("the inner folder does not list the outer one")
	}
	var parent uint32
	for _, page := range result.NodePages[:len(result.NodePages)-1] {
		for entry := range slices.Chunk(at(data, page)[:480], 32) {
			if le.Uint32(entry) == outerID {
				parent = le.Uint32(entry[24:])
			}
		}
	}
	if parent != inner.ID {
		t.Errorf("the outer folder's parent is %#x, want %#x", parent, inner.ID)
	}
}

func TestRefusals(t *testing.T) {
	inbox := func(f *pstsim.File) *pstsim.Folder { return f.Top.Folders[0] }
	for want, spoil := range map[string]func(*pstsim.File){
		"two folders have the key": func(f *pstsim.File) { f.Top.AddFolder("Inbox", "") },
		"two items have the key":   func(f *pstsim.File) { f.Top.Items = []pstsim.Item{{Key: "/Inbox#0", Bag: mail("")}} },
		"not an ANSI code page":    func(f *pstsim.File) { f.CodePage = 7 },
		"at most 2 GiB":            func(f *pstsim.File) { f.ANSI, f.Hole = true, 2<<30 },
		"needs an Inbox":           func(f *pstsim.File) { f.OST, f.Archive = true, true },
		"has no data tree":         func(f *pstsim.File) { inbox(f).Items[0].StatedSize = 1 },
		"cannot hold this string":  func(f *pstsim.File) { inbox(f).Add(bag.New().Set(tagFlags, "seven")) },
		"smaller than 4 GiB":       func(f *pstsim.File) { inbox(f).Add(mail("", attachment(4<<30))) },
		"unknown parent":           func(f *pstsim.File) { inbox(f).StatedParent = "absent" },
		"unknown item":             func(f *pstsim.File) { f.Outside = []*pstsim.Folder{{Search: true, Finds: []string{"absent"}}} },
	} {
		file := withInbox(mail("Plain"))
		spoil(file)
		_, err := file.Write(filepath.Join(t.TempDir(), "test.pst"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSpecialFolders(t *testing.T) {
	for _, archive := range []bool{false, true} {
		file := pstsim.FromStore(swapsim.NewMailbox("anna", swapsim.German))
		file.Encoding = pstsim.Plain
		file.Archive = archive
		data, result := writeBytes(t, file)
		names := func(holder pstsim.Node, key string) bool {
			return bytes.Contains(at(data, holder.Blocks[0]), le.AppendUint32(result.RecordKey[:], result.Folders[key].ID))
		}
		if !names(result.Store, swapsim.Top) || !names(result.Store, swapsim.Deleted) {
			t.Errorf("archive %t: the store does not name the top and the deleted items", archive)
		}
		inbox := result.Folders[swapsim.Inbox].Node
		for key, holder := range map[string]pstsim.Node{swapsim.Sent: result.Store, swapsim.Calendar: inbox, swapsim.Junk: inbox} {
			if names(holder, key) == archive {
				t.Errorf("archive %t: folder %s is named, or is not, wrongly", archive, key)
			}
		}
	}
}
