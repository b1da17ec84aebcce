package pst

import (
	"bytes"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// receiveFolder gives the folder that takes new mail. In an archive that is the root, which is outside the tree.
func (f *File) receiveFolder() (inbox ndb.NodeID, _ error) {
	const folderColumn = 0x6605
	values := f.newValueReader(mapi.MemorySpool{}, mapi.MaxStructureSize).forItem(nil, f.codePage)
	err := f.eachRow(receiveFoldersNode, func(_ ndb.NodeID, cells []ltp.Property) error {
		row, err := values.props(nil, slices.DeleteFunc(cells, func(p ltp.Property) bool { return p.Type == pid.Object }))
		if class := row.Text(pid.MessageClass); strings.EqualFold(class, "IPM") || class == "" && inbox == 0 {
			inbox = ndb.NodeID(row.Int(pid.ID{Number: folderColumn}))
		}
		return err
	})
	return inbox, err
}

// assignRoles goes by the entry ids that the store, the Inbox and the root keep
// ([MS-OXOSFLD] 2.2), and then by name, since an archive keeps hardly any.
func (f *File) assignRoles(folders []mapi.Folder, tree []storedFolder, root mapi.Props, inbox ndb.NodeID) {
	roles := mapi.NewRoleFinder(folders)
	roles.Assign(mapi.RoleInbox, idOf(inbox))
	holders := []mapi.Props{f.store, nil, root}
	if i := slices.IndexFunc(tree, func(folder storedFolder) bool { return folder.id == inbox }); i >= 0 {
		holders[1] = tree[i].props
	}
	for _, props := range holders {
		for special, entryID := range roles.EntryIDs(props) {
			roles.Assign(special.Role, idOf(folderNamedBy(entryID, tree)))
		}
	}
	roles.AssignByName()
}

// ownNode reads the entry id of an object in a .pst ([MS-PST] 2.4.3.2).
func ownNode(entryID []byte) (ndb.NodeID, bool) {
	const size = 24
	if len(entryID) != size {
		return 0, false
	}
	return ndb.NodeID(le.Uint32(entryID[size-4:])), true
}

// idsOf gives none for the entry id of another file, where the same number is another item.
func (f *File) idsOf(entryID []byte) []string {
	if id, ok := ownNode(entryID); ok && bytes.Equal(entryID[4:20], f.store.Bytes(pid.RecordKey)) {
		return []string{idOf(id)}
	}
	return nil
}

// folderNamedBy also reads the server's entry ids ([MS-OXCDATA] 2.2.4.1), which an
// .ost keeps. No specification says so, but each folder there has its id on the
// server in property 0x67F4: two bytes for the replica, and the same six-byte counter.
func folderNamedBy(entryID []byte, tree []storedFolder) ndb.NodeID {
	const serverSize, counterAt, serverID = 46, 38, 0x67F4
	if len(entryID) != serverSize {
		id, _ := ownNode(entryID)
		return id
	}
	counter := int64(le.Uint64(entryID[counterAt-2:])) >> 16
	for _, folder := range tree {
		if id := folder.props.Int(pid.ID{Number: serverID}); id>>16 == counter && uint16(id) == 1 {
			return folder.id
		}
	}
	return 0
}
