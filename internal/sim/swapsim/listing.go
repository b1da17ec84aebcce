package swapsim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/internal/sim/bag"
)

type specialFolder struct {
	tag uint32
	id  string
}

var (
	namedByStore = []specialFolder{{0x35E00102, Top}, {0x35E20102, Outbox}, {0x35E30102, Deleted}, {0x35E40102, Sent}}
	namedByInbox = []specialFolder{
		{0x36D00102, Calendar}, {0x36D10102, Contacts}, {0x36D20102, Journal},
		{0x36D30102, Notes}, {0x36D40102, Tasks}, {0x36D70102, Drafts},
	}
)

// tagMoreSpecialFolders is PR_ADDITIONAL_REN_ENTRYIDS, whose fifth value is Junk.
const tagMoreSpecialFolders = 0x36D81102

// EntryID gives the entry id that the simulated MAPI provider makes of an object id.
func EntryID(objectID string) []byte {
	return []byte("\x00\x00\x00\x00\x8f\x1c\xa5\xe4\x03\xd7\x11\xda\x9b\x80\x00\x0c\xf1\xe4\x13\x90" + objectID + "\x00")
}

func (f *Form) entryID(id string) any {
	switch f.EntryIDs {
	case EntryIDBytes:
		return []byte(f.wireID(id))
	case EntryIDWrapped:
		return EntryID(f.wireID(id))
	}
	return f.wireID(id)
}

func (f *Form) nameSpecialFolders(b *bag.Bag, store *Store, folders []specialFolder) {
	for _, special := range folders {
		if _, exists := store.folder(special.id); exists && f.EntryIDs != EntryIDAbsent {
			b.Props = append(b.Props, bag.Prop{Key: bag.Tag(special.tag), Value: f.entryID(special.id)})
		}
	}
}

func (r *response) storeObject(store *Store) {
	b := &bag.Bag{Props: []bag.Prop{r.form.folderText(tagDisplayName, store.Name)}}
	r.form.nameSpecialFolders(b, store, namedByStore)
	r.addIdentity(storeID, "", StoreObject, 1)
	r.addCopies(b, bag.Prop{})
	if _, exists := store.folder(Inbox); exists {
		r.add("PR_RECEIVE_FOLDERS", []member{{name: "IPM", value: Inbox}})
	}
	r.addProps(b.Props)
	r.object(0, nil)
}

// folderObject answers GetObject for a folder: its properties, then one row an item.
func (r *response) folderObject(store *Store, f Folder, rows []content) {
	class := r.form.folderText(tagFolderClass, f.Class)
	b := &bag.Bag{Props: []bag.Prop{r.form.folderText(tagDisplayName, f.Name), r.form.folderText(tagComment, f.Comment), class}}
	if r.failure.Omit != "" {
		rows = slices.DeleteFunc(rows, func(c content) bool { return c.row().id == r.failure.Omit })
	}
	ordinary := slices.DeleteFunc(slices.Clone(rows), content.associated)
	b.Set(tagContentCount, len(ordinary)).Set(tagAssocCount, len(rows)-len(ordinary))
	if f.ID == Inbox || f.ID == rootID && r.form.SpecialOnRoot {
		r.form.nameSpecialFolders(b, store, namedByInbox)
		if _, exists := store.folder(Junk); exists && r.form.EntryIDs != EntryIDAbsent {
			b.Set(tagMoreSpecialFolders, []any{[]byte{}, []byte{}, []byte{}, []byte{}, r.form.entryID(Junk)})
		}
	}
	if r.form.HideAssociated {
		rows = ordinary
	}
	if r.failure.Do == ShortListing {
		rows = withoutLast(rows, max(r.failure.Rows, 1))
	}
	r.addIdentity(f.ID, f.Parent, FolderObject, 1)
	r.addCopies(b, class)
	r.addProps(b.Props)
	r.object(len(rows), func(i int) { r.addRow(rows[i].row(), i+1) })
}

// withoutLast drops the last n ordinary items.
func withoutLast(rows []content, n int) []content {
	for i := len(rows) - 1; i >= 0 && n > 0; i-- {
		if !rows[i].associated() {
			rows = slices.Delete(rows, i, i+1)
			n--
		}
	}
	return rows
}

func (r *response) addRow(it *item, number int) {
	message := it.message()
	r.codePage = it.codePage(0)
	r.add("ObjectId", it.id)
	r.add("ItemNo", int64(number))
	for _, tag := range []uint32{tagFlags, tagSubject, tagSenderName, tagDelivered} {
		r.addProp(cutProp(message.Find(bag.Tag(tag)), inlineLimit))
	}
	if !r.form.BareRows {
		r.addAs(unixTime(message, tagModified), "Modified")
		r.addAs(message.Find(bag.Tag(tagClass)), "Class")
		r.addProp(bag.Prop{Key: bag.Tag(tagSize), Value: cmp.Or(message.Int(tagSize), it.size)})
	}
}

// folderList answers GetFolderList: all folders, or those below one.
func (r *response) folderList(store *Store, below string) {
	folders := slices.DeleteFunc(store.Folders(), func(f Folder) bool { return f.ID == r.failure.Omit })
	parents := make(map[string]string, len(folders))
	for _, f := range folders {
		parents[f.ID] = f.Parent
	}
	if below != "" && below != rootID {
		folders = slices.DeleteFunc(folders, func(f Folder) bool { return !slices.Contains(ancestors(parents, f.ID), below) })
	}
	r.begin(GetFolderList)
	r.openRows("folders", len(folders))
	r.writeRows("item", len(folders), func(i int) {
		f := folders[i]
		r.add("UID", f.ID)
		r.add("PARENTUID", r.form.wireID(f.Parent))
		r.add("CLASS", f.Class)
		r.add("FolderDepth", int64(len(ancestors(parents, f.ID))))
		r.addAs(r.form.folderText(tagDisplayName, f.Name), "DISPLAY_NAME")
		r.addAs(r.form.folderText(tagComment, f.Comment), "COMMENT")
		r.add("ACL", r.form.acl(f.ACL))
	})
	r.put("</folders>")
	r.end(GetFolderList)
}

// ancestors gives the ids above a folder. It ends even in a cycle.
func ancestors(parents map[string]string, id string) (above []string) {
	for id = parents[id]; id != "" && len(above) <= len(parents); id = parents[id] {
		above = append(above, id)
	}
	return above
}

func (f *Form) acl(rights map[string]uint32) any {
	if len(rights) == 0 {
		return ""
	}
	var members []member
	var pairs []any
	style := f.ACL
	for _, user := range slices.Sorted(maps.Keys(rights)) {
		members = append(members, member{name: user, value: int64(rights[user])})
		pairs = append(pairs, []any{user, int64(rights[user])})
		if user == "" || strings.ContainsAny(user, " @/\\=<>&\"':,()") { // no element can have this name
			style = ACLPairs
		}
	}
	if style == ACLPairs {
		return pairs
	}
	return members
}

func (r *response) workgroup(users []string) {
	for _, prefix := range []string{"Exchange4Linux_SWAP_VERSION_", "Exchange4Linux_SWAP_MIN_VERSION_"} {
		r.add(prefix+"MAJOR", int64(0))
		r.add(prefix+"MINOR", int64(7))
		r.add(prefix+"RELEASE", int64(0))
		r.add(prefix+"BUILD", int64(0))
		r.add(prefix+"FULL", "0.7.0.0")
	}
	r.add("USERS", anyList(slices.DeleteFunc(slices.Clone(users), func(user string) bool { return user == r.failure.Omit })))
	r.begin(GetWorkgroupStorage)
	r.entryList(r.names.storage, 0)
	r.end(GetWorkgroupStorage)
}
