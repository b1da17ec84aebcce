package verify

import (
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// folderIndex finds the Zimbra folder that stands for each planned one, and says
// how the two differ. It is safe for concurrent use.
type folderIndex struct {
	tree account.Tree

	mu        sync.Mutex
	placement *placement.Folders
	matches   map[*folders.Folder]folderMatch
}

type folderMatch struct {
	id    zimbraclient.ID // zero if Zimbra lacks the folder
	found finding.Finding // zero if the folder is as planned
}

func newFolderIndex(tree account.Tree, records map[string]*checkpoint.Folder) *folderIndex {
	x := &folderIndex{tree: tree, placement: placement.NewFolders(records), matches: map[*folders.Folder]folderMatch{}}
	x.placement.SetTree(tree)
	return x
}

func (x *folderIndex) match(folder *folders.Folder) folderMatch {
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, known := x.matches[folder]; !known {
		x.matches[folder] = x.compare(folder)
	}
	return x.matches[folder]
}

func (x *folderIndex) idOf(folder *folders.Folder) zimbraclient.ID { return x.match(folder).id }

// isLost reports whether Zimbra lacks a folder, or its user has put it into the Trash.
func (x *folderIndex) isLost(folder *folders.Folder) bool {
	match := x.match(folder)
	return match.id == 0 || match.found.Rule == trashed
}

func (x *folderIndex) isDeletedInPlace(folder *folders.Folder) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.placement.IsDeletedInPlace(folder)
}

func (x *folderIndex) isShared(id zimbraclient.ID) bool { return len(x.tree.Grants(id)) > 0 }

var driftRules = map[placement.Drift]finding.Rule{
	placement.ChangedAtSource:    folderChangedAtSource,
	placement.ChangedOnBothSides: folderChangedOnBothSides,
	placement.HeldByArchive:      folderHoldsArchive,
	placement.RenamedInZimbra:    folderRenamed,
	placement.MovedInZimbra:      folderMoved,
}

func (x *folderIndex) compare(folder *folders.Folder) folderMatch {
	const isAt = "the folder is %s in Zimbra"
	recorded, live := x.placement.LiveID(folder)
	if live {
		if rule, drifted := driftRules[x.placement.DriftOf(folder)]; drifted {
			return folderMatch{recorded, rule.With(isAt, x.tree.Path(recorded))}
		}
		return folderMatch{id: recorded}
	}
	if x.tree.InTrash(recorded) {
		return folderMatch{recorded, trashed.With(isAt, x.tree.Path(recorded))}
	}
	if id, found := x.placement.Locate(folder); found {
		x.placement.Claim(folder, id)
		return folderMatch{id: id}
	}
	if recorded != 0 {
		return folderMatch{found: removed.With("the whole folder")}
	}
	return folderMatch{found: folderMissing.With("")}
}

// isTrashed tells an item that its user has thrown away from one that an override has put there.
func (x *folderIndex) isTrashed(stored *storedItem, home *folders.Folder, record *checkpoint.Item) bool {
	var placed zimbraclient.ID
	if record != nil {
		placed = record.Folder
	}
	switch {
	case stored.markedDeleted:
		return true
	case (placement.IsMeantForTrash(home) || home.System == zimbraclient.JunkFolder) && stored.folder == x.idOf(home):
		return false
	case stored.folder == zimbraclient.JunkFolder:
		return placed != stored.folder
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.placement.IsTrashed(stored.folder, placed)
}
