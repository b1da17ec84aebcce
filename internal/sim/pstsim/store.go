package pstsim

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/internal/sim/bag"
)

// Nodes with fixed ids, [MS-PST] 2.4.1 and 2.7.
const (
	storeID          = 0x21
	namesID          = 0x61
	rootID           = 0x122
	searchQueueID    = 0x1E1
	searchActivityID = 0x201
	receiveTableID   = 0x62B

	ostMailboxID = 0x20A2
	ostTopID     = 0x2142
)

const (
	tagRecordKey     = 0x0FF90102
	tagValidFolders  = 0x35DF0003
	tagTopEntryID    = 0x35E00102
	tagFinderEntryID = 0x35E70102
	tagMoreEntryIDs  = 0x36D81102
	tagReceiveFolder = 0x66050003
	tagServerID      = 0x67F40014
	tagPassword      = 0x67FF0003
)

// Where the entry ids of special folders are kept, [MS-OXOSFLD] 2.2.
var (
	storeEntryIDTags = map[Role]uint32{Outbox: 0x35E20102, Deleted: 0x35E30102, Sent: 0x35E40102}
	inboxEntryIDTags = map[Role]uint32{
		Calendar: 0x36D00102, Contacts: 0x36D10102, Journal: 0x36D20102, Notes: 0x36D30102, Tasks: 0x36D40102, Drafts: 0x36D70102,
	}
)

// writer holds the state of one call of Write.
type writer struct {
	space
	file            *File
	earlier, result *Result
	codePage        *codePage
	buffer          [blockBytes]byte

	nodes        []nodeEntry
	sharedBlocks []uint64 // one for each further reference
	names        []bag.Key
	nameIDs      map[bag.Key]uint16
	folders      []*openFolder
	roles        map[Role]*openFolder
}

func newWriter(f *File, out io.WriterAt) *writer {
	w := &writer{file: f, earlier: f.Earlier, nameIDs: map[bag.Key]uint16{}, roles: map[Role]*openFolder{}}
	w.space = space{out: out, ansi: f.ANSI, encoding: f.Encoding, section: make([]byte, sectionBytes)}
	if w.earlier == nil {
		w.earlier = &Result{RecordKey: digest([]byte(f.Name)), Counters: firstCounters()}
	}
	w.result = &Result{
		RecordKey: cmp.Or(f.RecordKey, w.earlier.RecordKey), Counters: w.earlier.Counters, writes: w.earlier.writes + 1,
		Folders: map[string]*FolderNode{}, Items: map[string]*ItemNode{},
	}
	w.codePage, w.err = newCodePage(cmp.Or(f.CodePage, 1252))
	w.startSection(0)
	if f.Hole > 0 {
		w.endSection()
		w.startSection(2 + f.Hole/sectionBytes)
	}
	return w
}

// firstCounters gives the rgnid of a new file, [MS-PST] 2.2.2.6.
func firstCounters() (counters [32]uint32) {
	for kind := range counters {
		counters[kind] = 0x400
	}
	counters[searchFolderType] = 0x4000
	counters[messageType] = 0x10000
	counters[hiddenMessageType] = 0x8000
	return counters
}

func (w *writer) newNodeID(kind uint32) uint32 {
	w.result.Counters[kind]++
	return w.result.Counters[kind]<<typeBits | kind
}

func (w *writer) writeBag(id, parent uint32, b *bag.Bag) Node {
	n := w.newScope().newNode(id)
	n.writeProperties(n.properties(b))
	return n.finish(parent)
}

// entryID gives a folder's entry id, [MS-PST] 2.4.3.2. An offline store keeps the server's, [MS-OXCDATA] 2.2.4.1.
func (w *writer) entryID(f *openFolder) []byte {
	flags, key := make([]byte, 4), w.result.RecordKey[:]
	if w.file.OST {
		server := digest(key)
		return slices.Concat(flags, server[:], []byte{1, 0}, server[:], serverCounter(f), []byte{0, 0})
	}
	return le.AppendUint32(slices.Concat(flags, key), f.id)
}

// serverCounter gives the six bytes by which the server of an offline store knows a folder. They are not its node id.
func serverCounter(f *openFolder) []byte {
	return binary.BigEndian.AppendUint32([]byte{0, 0}, f.id+1<<24)
}

// writeStore writes every node.
func (w *writer) writeStore() {
	if w.err != nil {
		return
	}
	// Other readers refuse a map with an empty stream, and Outlook's never has one.
	w.propertyID(bag.Key{Set: bag.Appointment, ID: 0x8205})
	w.propertyID(bag.Key{Set: bag.PublicStrings, Name: "Keywords"})

	store := bag.New().Set(tagRecordKey, w.result.RecordKey[:]).Set(tagName, cmp.Or(w.file.Name, "Personal Folders"))
	store.Set(tagPassword, int64(checksum(w.codePage.encode(w.file.Password))))
	root := w.openFolder(&Folder{}, nil, "root", rootID)
	if w.file.OST {
		w.openOST(root, store)
	} else {
		w.openPST(root, store)
	}
	if inbox := w.roles[Inbox]; inbox != nil {
		inbox.own = withDefaults(inbox.own, w.inboxEntryIDs())
	}
	w.writeFolders()
	w.writeReceiveTable(root)
	w.writeTemplates()
	w.result.Store = w.writeBag(storeID, 0, store)
	w.result.Names = w.writeNames()
}

// openUserFolders opens the top of the user's tree and the folders beside it, and gives the top.
func (w *writer) openUserFolders(parent *openFolder, topName string, topID uint32) *openFolder {
	top := w.openFolder(&w.file.Top, parent, "", topID)
	for _, f := range w.file.Outside {
		w.openFolder(f, parent, "root/"+f.Name, 0)
	}
	named := *top.Folder
	named.Name = cmp.Or(named.Name, topName)
	top.Folder = &named
	return top
}

func (w *writer) openPST(root *openFolder, store *bag.Bag) {
	top := w.openUserFolders(root, "Top of Personal Folders", 0)
	finder := w.openFolder(&Folder{Name: "Search Root"}, root, "root/Search Root", 0)
	store.Set(tagTopEntryID, w.entryID(top)).Set(tagFinderEntryID, w.entryID(finder))
	for role, tag := range storeEntryIDTags {
		if f := w.roles[role]; f != nil {
			store.Set(tag, w.entryID(f))
		}
	}
	valid := 0 // a bit for each entry id from the top's on; the Inbox has the second
	if w.roles[Inbox] != nil {
		valid = 2
	}
	for bit := range uint32(8) {
		if store.Get(tagTopEntryID+bit<<16) != nil {
			valid |= 1 << bit
		}
	}
	store.Set(tagValidFolders, valid)
	root.own = w.inboxEntryIDs()
}

// openOST opens an offline store's two trees. The public one comes first and has a top of the same name.
func (w *writer) openOST(root *openFolder, store *bag.Bag) {
	public := &Folder{Name: "Root - Public", Folders: []*Folder{{Name: "IPM_SUBTREE"}, {Name: "NON_IPM_SUBTREE"}}}
	w.openFolder(public, root, "root/"+public.Name, 0)
	mailbox := w.openFolder(&Folder{Name: "Root - Mailbox"}, root, "root/Root - Mailbox", ostMailboxID)
	top := w.openUserFolders(mailbox, "IPM_SUBTREE", ostTopID)
	if inbox := w.roles[Inbox]; inbox == nil || inbox.parent != top {
		w.fail(errors.New("an .ost needs an Inbox in its top folder"))
	}
	for _, f := range w.folders {
		f.own.Set(tagServerID, append([]byte{1, 0}, serverCounter(f)...))
	}
	if w.file.Password == "" {
		store.Set(tagPassword, -1)
	}
}

// inboxEntryIDs gives the entry ids that the Inbox holds.
func (w *writer) inboxEntryIDs() *bag.Bag {
	ids := bag.New()
	for role, tag := range inboxEntryIDTags {
		if f := w.roles[role]; f != nil {
			ids.Set(tag, w.entryID(f))
		}
	}
	if junk := w.roles[Junk]; junk != nil {
		ids.Set(tagMoreEntryIDs, [][]byte{4: w.entryID(junk)})
	}
	return ids
}

// writeReceiveTable says where new mail of each class goes: without an Inbox, to the root.
func (w *writer) writeReceiveTable(root *openFolder) {
	rows := w.newScope().newNode(receiveTableID).newTable([]uint32{tagClass, tagReceiveFolder})
	add := func(class string, f *openFolder) {
		row := bag.New().Set(tagClass, class).Set(tagReceiveFolder, int64(f.id))
		rows.addRow(uint32(len(rows.index)+1), rows.properties(row))
	}
	inbox := w.roles[Inbox]
	add("", cmp.Or(inbox, root))
	add("IPC", root)
	if inbox != nil {
		add("IPM", inbox)
	}
	rows.close().finish(0)
}

// writeTemplates writes the empty nodes that every file has, [MS-PST] 2.7.1.
func (w *writer) writeTemplates() {
	for _, template := range []struct {
		id      uint32
		columns []uint32
	}{
		{0x60D, hierarchyColumns}, {0x60E, contentsColumns}, {0x60F, hiddenColumns}, {0x610, searchColumns},
		{attachmentTableID, attachmentColumns}, {recipientTableID, recipientColumns},
	} {
		w.newScope().newNode(template.id).newTable(template.columns).close().finish(0)
	}
	w.nodes = append(w.nodes, nodeEntry{id: searchQueueID}, nodeEntry{id: searchActivityID})
}
