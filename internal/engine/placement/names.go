package placement

import (
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// sibling is a name as Zimbra compares it.
type sibling struct {
	parent zimbraclient.ID
	folded string
}

func siblingOf(parent zimbraclient.ID, name string) sibling { return sibling{parent, names.Fold(name)} }

// reserved stands in siblings for a folder that is about to be created.
const reserved zimbraclient.ID = -1

// Choose places a folder that is not live. It gives an existing folder that will
// do, or no id and the name for a new one. A folder that is shared in Zimbra
// will do only where the caller allows it, or where we have shared it and lost
// its record, since items must not enter a share that the user has made.
func (f *Folders) Choose(folder *folders.Folder, parent zimbraclient.ID, mayBeShared bool) (string, zimbraclient.ID) {
	mayBeShared = mayBeShared || folder.AboveArchive // it takes no items, and passes on no grants
	return f.numbered(folder, parent, func(id zimbraclient.ID) bool {
		sharedByUs := !f.IsOrphan(id) && len(f.Tree[id].Metadata[stamp.GrantsSection]) > 0
		return f.canStandFor(folder, id) && (mayBeShared || sharedByUs || len(f.Tree.Grants(id)) == 0)
	})
}

// Recover is Choose where records have been lost. If no other folder will do, it
// takes one that its owner has shared, provided that the migration has filled it.
func (f *Folders) Recover(folder *folders.Folder, parent zimbraclient.ID, filled func(zimbraclient.ID) bool) (string, zimbraclient.ID) {
	name, id := f.Choose(folder, parent, false)
	if id != 0 {
		return name, id
	}
	return f.numbered(folder, parent, func(id zimbraclient.ID) bool { return f.canStandFor(folder, id) && filled(id) })
}

// canStandFor keeps two source folders from merging.
func (f *Folders) canStandFor(folder *folders.Folder, id zimbraclient.ID) bool {
	there := f.Tree[id]
	owner, owned := f.owners[id]
	sameView := folder.AboveArchive || there.View == folder.View || there.View == "" && folder.View == zimbraclient.MessageView
	return id > zimbraclient.LastSystemID && !f.isOfArchive(there.Parent, there.Name) && !there.Link && !there.Search && sameView &&
		(!owned || owner == folder.ID() || f.orphans[owner])
}

// NewName gives the name that a live folder can take below a parent.
func (f *Folders) NewName(folder *folders.Folder, parent zimbraclient.ID) string {
	own, _ := f.LiveID(folder)
	name, _ := f.numbered(folder, parent, func(id zimbraclient.ID) bool { return id == own })
	return name
}

// numbered counts up from the planned name until one is free, or belongs to a
// folder that will do. It gives that folder's id.
func (f *Folders) numbered(folder *folders.Folder, parent zimbraclient.ID, willDo func(zimbraclient.ID) bool) (string, zimbraclient.ID) {
	for number := 1; ; number++ {
		name := names.Numbered(folder.Name, number)
		id, taken := f.siblings[siblingOf(parent, name)]
		if f.IsFree(parent, name) || taken && id != reserved && willDo(id) {
			return name, id
		}
	}
}

// IsFree reports whether a folder can have that name.
func (f *Folders) IsFree(parent zimbraclient.ID, name string) bool {
	place := siblingOf(parent, name)
	return f.siblings[place] == 0 && !f.refused[place] && !f.isOfArchive(parent, name)
}

// Reserve keeps a name for a folder that is about to be created.
func (f *Folders) Reserve(parent zimbraclient.ID, name string) {
	f.siblings[siblingOf(parent, name)] = reserved
}

// Release ends a reservation.
func (f *Folders) Release(parent zimbraclient.ID, name string) {
	delete(f.siblings, siblingOf(parent, name))
}

// Refuse avoids a name that Zimbra has turned down, unless the tree shows why.
func (f *Folders) Refuse(parent zimbraclient.ID, name string) {
	place := siblingOf(parent, name)
	_, explained := f.siblings[place]
	f.refused[place] = !explained
}
