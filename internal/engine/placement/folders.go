// Package placement tells which Zimbra folder, meeting or message stands for one
// of the source's. Migrate acts on its answers and verify checks against them, so the
// two cannot disagree. It calls no server and writes no record.
//
// A folder is live while its record names a Zimbra folder that is still there
// (folders.go, drift.go); any other is found or placed by name (names.go, locate.go),
// but never where an archive goes (archives.go).
// An orphan is the record of a folder that the source no longer lists. Items are
// known by their stamps, except mail from elsewhere (messages.go), meetings that came
// by invitation (meetings.go) and items whose id a move has changed (moves.go).
package placement

import (
	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Folders ties a plan's folders to Zimbra's, one to one. It is not safe for
// concurrent use.
type Folders struct {
	// Records has the checkpoint's folders by Folder.ID.
	Records map[string]*checkpoint.Folder
	// Tree changes only through SetTree and Put.
	Tree account.Tree
	// Archived has what ArchivedFolders gives.
	Archived []zimbraclient.ID

	siblings map[sibling]zimbraclient.ID
	// refused holds names that Zimbra takes for one that it has, although we do not.
	refused map[sibling]bool
	// owners gives the Folder.ID that each Zimbra folder stands for.
	owners map[zimbraclient.ID]string
	// orphans are the records of folders that the source no longer has.
	orphans map[string]bool
	plan    *folders.Plan
}

// NewFolders starts from the checkpoint's records, of which there may be none.
func NewFolders(records map[string]*checkpoint.Folder) *Folders {
	f := &Folders{Records: records, refused: map[sibling]bool{}, owners: map[zimbraclient.ID]string{}, orphans: map[string]bool{}}
	for id, record := range records {
		f.owners[record.ID] = id
		f.orphans[id] = record.Mirror
	}
	return f
}

// SetTree takes Zimbra's folders as they have just been read.
func (f *Folders) SetTree(tree account.Tree) {
	f.Tree = tree
	f.siblings = make(map[sibling]zimbraclient.ID, len(tree))
	for id, folder := range tree {
		f.siblings[siblingOf(folder.Parent, folder.Name)] = id
	}
}

// Put takes a folder that has just been created or changed.
func (f *Folders) Put(folder zimbraclient.Folder) {
	if old, exists := f.Tree[folder.ID]; exists {
		delete(f.siblings, siblingOf(old.Parent, old.Name))
	}
	f.Tree[folder.ID] = folder
	f.siblings[siblingOf(folder.Parent, folder.Name)] = folder.ID
}

// SetPlan tells which folders the source still has.
func (f *Folders) SetPlan(plan *folders.Plan) {
	f.plan = plan
	for id := range f.orphans {
		if plan.Of(id) != nil {
			delete(f.orphans, id)
		}
	}
}

// PlannedNames lets a new plan number its folders as the last one did.
func (f *Folders) PlannedNames() map[string]string {
	planned := make(map[string]string, len(f.Records))
	for id, record := range f.Records {
		planned[id] = record.Planned
	}
	return planned
}

// SourceFolders names, by their ids, the source's folders that a pass has seen
// and none has found deleted. Zimbra's own folders have a role and no record.
func (f *Folders) SourceFolders(roles map[string]mapi.Role) map[string]string {
	known := map[string]string{}
	for id, role := range roles {
		known[id] = string(role)
	}
	for id, record := range f.Records {
		if record.Mirror && !record.Deleted {
			known[id] = record.Planned
		}
	}
	return known
}

// LiveID gives the folder that the records name, and whether it is still there.
// One that its user has put into the Trash counts as deleted.
func (f *Folders) LiveID(folder *folders.Folder) (zimbraclient.ID, bool) {
	if folder == nil {
		return zimbraclient.RootFolder, true
	}
	if folder.System != 0 {
		return folder.System, true
	}
	record := f.Records[folder.ID()]
	if record == nil {
		return 0, false
	}
	_, exists := f.Tree[record.ID]
	return record.ID, exists && (!f.Tree.InTrash(record.ID) || record.InTrash)
}

// Claim lets a Zimbra folder stand for a planned one. It gives the id of the
// orphan that it has stood for so far, if there is one.
func (f *Folders) Claim(folder *folders.Folder, id zimbraclient.ID) (orphan string, inherited bool) {
	orphan, owned := f.owners[id]
	f.owners[id] = folder.ID()
	return orphan, owned && orphan != folder.ID()
}

// IsOrphan reports whether a Zimbra folder stands for one that the source no longer lists.
func (f *Folders) IsOrphan(id zimbraclient.ID) bool { return f.orphans[f.owners[id]] }

// HeedGrants keeps private items out of a folder that is shared in Zimbra, also
// where the user has shared it and the source has not.
func (f *Folders) HeedGrants(folder *folders.Folder, id zimbraclient.ID) {
	folder.Shared = folder.Shared || len(f.Tree.Grants(id)) > 0
}

// IsTrashed reports whether the user has put an item, or its folder, into the
// Trash. An override may have had us place it there.
func (f *Folders) IsTrashed(now, placed zimbraclient.ID) bool {
	record := f.Records[f.owners[now]]
	byOverride := now == placed && (now == zimbraclient.TrashFolder || record != nil && record.InTrash)
	return f.Tree.InTrash(now) && !byOverride
}

// IsMeantForTrash reports whether an override sends a folder into the Trash.
func IsMeantForTrash(folder *folders.Folder) bool {
	return folder != nil && (folder.System == zimbraclient.TrashFolder || IsMeantForTrash(folder.Parent))
}
