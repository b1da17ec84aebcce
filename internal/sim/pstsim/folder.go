package pstsim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"e4l2zimbra/internal/sim/bag"
)

const (
	tagName        = 0x3001001F
	tagCount       = 0x36020003
	tagUnread      = 0x36030003
	tagHasFolders  = 0x360A000B
	tagFolderClass = 0x3613001F
)

// openFolder is a folder that has its key and id, and is yet to be written.
type openFolder struct {
	*Folder
	id       uint32
	key      string
	parent   *openFolder
	children []*openFolder
	own      *bag.Bag // the properties that the writer gives it

	contents, hidden *table
	unread           int
	props            []property
}

// openFolder gives keys and ids to a folder and those below it. An id of 0 asks for the usual one.
func (w *writer) openFolder(f *Folder, parent *openFolder, key string, id uint32) *openFolder {
	for ancestor := parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.Folder == f {
			parent.children = append(parent.children, ancestor)
			return ancestor
		}
	}
	key = cmp.Or(f.Key, key)
	if w.result.Folders[key] != nil {
		w.fail(fmt.Errorf("two folders have the key %q", key))
	}
	kind := uint32(folderType)
	if f.Search {
		kind = searchFolderType
	}
	if known := w.earlier.Folders[key]; id == 0 && known != nil && known.ID&typeMask == kind {
		id = known.ID
	}
	if id == 0 {
		id = w.newNodeID(kind)
	}
	open := &openFolder{Folder: f, id: id, key: key, parent: parent, own: bag.New()}
	w.result.Folders[key] = &FolderNode{Node: Node{ID: id}}
	w.folders = append(w.folders, open)
	if f.Role != 0 && (!w.file.Archive || f.Role == Deleted) {
		w.roles[f.Role] = open
	}
	if parent != nil {
		parent.children = append(parent.children, open)
	}
	for _, child := range f.Folders {
		w.openFolder(child, open, key+"/"+child.Name, 0)
	}
	return open
}

// newFolderTable begins one of a folder's tables, whose id differs from the folder's only in its type.
func (w *writer) newFolderTable(f *openFolder, kind uint32, columns []uint32) *table {
	w.result.Counters[kind] = max(w.result.Counters[kind], f.id>>typeBits)
	return w.newScope().newNode(f.id&^typeMask | kind).newTable(columns)
}

// writeFolders writes all items first, since search folders list them, and
// then all properties, since a hierarchy table repeats them.
func (w *writer) writeFolders() {
	normal := slices.DeleteFunc(slices.Clone(w.folders), func(f *openFolder) bool { return f.Search })
	for _, f := range normal {
		w.writeItems(f)
	}
	for _, f := range w.folders {
		if f.Search {
			w.writeFinds(f)
		}
	}
	for _, f := range normal {
		rows := w.newFolderTable(f, hierarchyType, hierarchyColumns)
		for _, child := range f.children {
			rows.addRow(child.id, child.props)
		}
		w.result.Folders[f.key].Hierarchy = rows.close().finish(0)
	}
}

func (w *writer) writeItems(f *openFolder) {
	f.contents = w.newFolderTable(f, contentsType, contentsColumns)
	f.hidden = w.newFolderTable(f, hiddenContentsType, hiddenColumns)
	for i, item := range f.Items {
		if w.err != nil {
			return
		}
		item.Key = cmp.Or(item.Key, f.key+"#"+strconv.Itoa(i))
		w.writeItem(item, f)
	}
	place := w.result.Folders[f.key]
	place.Contents = f.contents.close().finish(0)
	place.Hidden = f.hidden.close().finish(0)
	w.writeFolderProperties(f, len(f.contents.index))
	f.contents, f.hidden = nil, nil
}

// writeFinds writes a search folder. Its rows hold only the items' ids.
func (w *writer) writeFinds(f *openFolder) {
	if len(f.Items)+len(f.Folders) > 0 {
		w.fail(fmt.Errorf("the search folder %q cannot hold items or folders", f.key))
	}
	rows := w.newFolderTable(f, searchContentsType, searchColumns)
	for _, key := range f.Finds {
		item := w.result.Items[key]
		if item == nil {
			w.fail(fmt.Errorf("the search folder %q lists the unknown item %q", f.key, key))
			return
		}
		rows.addRow(item.ID, nil)
	}
	w.result.Folders[f.key].Contents = rows.close().finish(0)
	w.writeFolderProperties(f, len(f.Finds))
}

func (w *writer) writeFolderProperties(f *openFolder, count int) {
	own := f.own.Set(tagName, f.Name).Set(tagCount, count).Set(tagUnread, f.unread).Set(tagHasFolders, len(f.children) > 0)
	if f.Class != "" {
		own.Set(tagFolderClass, f.Class)
	}
	if f.Props != nil {
		own = withDefaults(f.Props, own)
	}
	parent := cmp.Or(f.parent, f).id // the root is its own parent
	if f.StatedParent != "" {
		stated := w.result.Folders[f.StatedParent]
		if stated == nil {
			w.fail(fmt.Errorf("the folder %q states the unknown parent %q", f.key, f.StatedParent))
			return
		}
		parent = stated.ID
	}
	f.props = w.newScope().properties(own)
	w.result.Folders[f.key].Node = w.writeBag(f.id, parent, own)
}
