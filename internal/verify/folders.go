package verify

import (
	"fmt"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// atlas finds the Zimbra folder that stands for each planned one.
type atlas struct {
	tree    target.Tree
	named   map[string]zimbraclient.ID
	records map[string]*checkpoint.Folder

	mu    sync.Mutex
	sites map[*folders.Target]site
}

// site is where a planned folder is; its id is zero if it is nowhere.
type site struct {
	id     zimbraclient.ID
	remark *finding.Finding
}

func newAtlas(tree target.Tree, records map[string]*checkpoint.Folder) *atlas {
	a := &atlas{tree: tree, records: records, named: map[string]zimbraclient.ID{}, sites: map[*folders.Target]site{}}
	for id, folder := range tree {
		a.named[nameKey(folder.Parent, folder.Name)] = id
	}
	return a
}

func nameKey(parent zimbraclient.ID, name string) string {
	return fmt.Sprint(parent, "/", names.Fold(name))
}

func (a *atlas) find(folder *folders.Target) site {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.siteOf(folder)
}

func (a *atlas) siteOf(folder *folders.Target) site {
	switch {
	case folder == nil:
		return site{id: zimbraclient.RootFolder}
	case folder.System != 0:
		return site{id: folder.System}
	}
	if _, known := a.sites[folder]; !known {
		a.sites[folder] = a.search(folder, a.siteOf(folder.Parent).id)
	}
	return a.sites[folder]
}

func (a *atlas) search(folder *folders.Target, parent zimbraclient.ID) site {
	record := a.records[folder.ID()]
	if record == nil || record.ID == 0 {
		if id := a.byName(folder, parent); id != 0 {
			return site{id: id}
		}
		return site{remark: new(folderMissing.With(""))}
	}
	now, exists := a.tree[record.ID]
	if !exists {
		if id := a.byName(folder, parent); id != 0 {
			return site{id: id}
		}
		return site{remark: new(removed.With("the whole folder"))}
	}
	remark := func(rule finding.Rule) site {
		return site{now.ID, new(rule.With("it is %s in Zimbra", a.tree.Path(now.ID)))}
	}
	switch {
	case now.Parent == parent && now.Name == folder.Name:
	case record.Planned != folder.Name || record.ParentKey != folder.Parent.ID():
		return remark(folderBehind)
	case now.Parent != record.Parent:
		return remark(folderMoved)
	case now.Name != record.Name:
		return remark(folderRenamed)
	}
	return site{id: now.ID}
}

// byName takes a numbered name only where the plain one belongs to a folder that
// a migration does not fill: a link, one of another view, or one shared by its user.
func (a *atlas) byName(folder *folders.Target, parent zimbraclient.ID) (shared zimbraclient.ID) {
	for name, number := folder.Name, 2; parent != 0; number++ {
		there, exists := a.tree[a.named[nameKey(parent, name)]]
		if !exists {
			break
		}
		sameView := there.View == folder.View || there.View == "" && folder.View == zimbraclient.MessageView
		if sameView && !there.Link && !there.Search {
			if folder.Shared || len(a.tree.Grants(there.ID)) == 0 {
				return there.ID
			}
			if shared == 0 {
				shared = there.ID
			}
		}
		name = names.WithSuffix(folder.Name, fmt.Sprintf(" (%d)", number))
	}
	return shared
}

// plannedNames keeps the plan's numbering as the migration had it.
func (a *atlas) plannedNames() map[string]string {
	planned := make(map[string]string, len(a.records))
	for id, record := range a.records {
		planned[id] = record.Planned
	}
	return planned
}
