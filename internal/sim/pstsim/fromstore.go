package pstsim

import (
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
)

const tagComment = 0x3004001F

var standardRoles = map[string]Role{
	swapsim.Inbox: Inbox, swapsim.Outbox: Outbox, swapsim.Sent: Sent, swapsim.Deleted: Deleted,
	swapsim.Drafts: Drafts, swapsim.Junk: Junk, swapsim.Calendar: Calendar, swapsim.Contacts: Contacts,
	swapsim.Tasks: Tasks, swapsim.Notes: Notes, swapsim.Journal: Journal,
}

// FromStore describes a store as a file, with the store's ids as keys. Items are
// fetched as they are written, so the store must not change before that. A folder
// without a known parent lies outside the user's tree, and a ring of folders is left out.
func FromStore(store *swapsim.Store) *File {
	items := func(folderID string) (list []Item) {
		for _, id := range store.ItemIDs(folderID) {
			list = append(list, Item{Key: id, Make: func() *bag.Bag { return store.Item(id) }})
		}
		return list
	}
	file := &File{Name: store.Name, Top: Folder{Key: swapsim.Top, Items: items(swapsim.Top)}}
	folders := map[string]*Folder{swapsim.Top: &file.Top}
	all := store.Folders()
	for _, f := range all {
		folders[f.ID] = &Folder{Key: f.ID, Name: f.Name, Class: f.Class, Role: standardRoles[f.ID], Items: items(f.ID)}
		if f.Comment != "" {
			folders[f.ID].Props = bag.New().Set(tagComment, f.Comment)
		}
	}
	for _, f := range all {
		if parent := folders[f.Parent]; parent != nil {
			parent.Folders = append(parent.Folders, folders[f.ID])
		} else {
			file.Outside = append(file.Outside, folders[f.ID])
		}
	}
	return file
}
