package placement

import (
	"slices"

	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Explained gives the Zimbra folders that the plan accounts for, and those in the
// Trash. Where records have been lost, a migrated item outside these is the only
// sign of a folder that the source has failed to list.
func (f *Folders) Explained(plan *folders.Plan) map[zimbraclient.ID]bool {
	planned := slices.Concat(plan.Folders(), plan.Holdings())
	for folder := range plan.Sources() {
		planned = append(planned, plan.Homes(folder)...)
	}
	explained := map[zimbraclient.ID]bool{}
	for id := range f.Tree {
		explained[id] = f.Tree.InTrash(id)
	}
	for _, folder := range planned {
		explained[f.lookUp(folder)] = true
	}
	return explained
}

// lookUp gives 0 for a folder that Zimbra lacks.
func (f *Folders) lookUp(folder *folders.Folder) zimbraclient.ID {
	if id, live := f.Live(folder); live {
		return id
	}
	parent := f.lookUp(folder.Parent)
	if parent == 0 {
		return 0
	}
	return f.Find(folder, parent)
}
