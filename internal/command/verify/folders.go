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

// atlas finds the Zimbra folder that stands for each planned one, and says what is amiss with it.
type atlas struct {
	tree account.Tree

	mu      sync.Mutex
	folders *placement.Folders
	sites   map[*folders.Folder]site
}

// site is where a planned folder is; its id is zero if it is nowhere.
type site struct {
	id     zimbraclient.ID
	remark *finding.Finding
}

func newAtlas(tree account.Tree, records map[string]*checkpoint.Folder) *atlas {
	a := &atlas{tree: tree, folders: placement.NewFolders(records), sites: map[*folders.Folder]site{}}
	a.folders.SetTree(tree)
	return a
}

func (a *atlas) find(folder *folders.Folder) site {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.siteOf(folder)
}

// locate is find for share.Audit.
func (a *atlas) locate(folder *folders.Folder) (zimbraclient.ID, bool) {
	id := a.find(folder).id
	return id, id != 0
}

// isLost reports whether Zimbra lacks a folder, or its user has put it into the Trash.
func (a *atlas) isLost(folder *folders.Folder) bool {
	site := a.find(folder)
	return site.id == 0 || site.remark != nil && site.remark.Rule == trashed
}

func (a *atlas) siteOf(folder *folders.Folder) site {
	if folder == nil {
		return site{id: zimbraclient.RootFolder}
	}
	if _, known := a.sites[folder]; !known {
		a.sites[folder] = a.search(folder)
	}
	return a.sites[folder]
}

var driftRules = map[placement.Drift]finding.Rule{
	placement.ChangedAtSource:    folderBehind,
	placement.ChangedOnBothSides: folderChangedTwice,
	placement.RenamedInZimbra:    folderRenamed,
	placement.MovedInZimbra:      folderMoved,
}

func (a *atlas) search(folder *folders.Folder) site {
	id, live := a.folders.Live(folder)
	remark := func(rule finding.Rule) site {
		return site{id, new(rule.With("the folder is %s in Zimbra", a.tree.Path(id)))}
	}
	_, exists := a.tree[id]
	switch {
	case live:
		if rule, drifted := driftRules[a.folders.DriftOf(folder)]; drifted {
			return remark(rule)
		}
		return site{id: id}
	case exists:
		return remark(trashed)
	}
	if found, ok := a.folders.Locate(folder); ok {
		a.folders.Claim(folder, found)
		return site{id: found}
	}
	if id != 0 {
		return site{remark: new(removed.With("the whole folder"))}
	}
	return site{remark: new(folderMissing.With(""))}
}

// isTrashed tells an item that its user has thrown away from one that an override has put there.
func (a *atlas) isTrashed(one *held, home *folders.Folder, record *checkpoint.Item) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	var placed zimbraclient.ID
	if record != nil {
		placed = record.Folder
	}
	switch {
	case one.expunging:
		return true
	case one.folder == a.siteOf(home).id && (placement.IsMeantForTrash(home) || home.System == zimbraclient.JunkFolder):
		return false
	case one.folder == zimbraclient.JunkFolder:
		return placed != one.folder
	}
	return a.folders.IsTrashed(one.folder, placed)
}
