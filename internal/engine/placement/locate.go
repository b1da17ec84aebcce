package placement

import (
	"iter"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Locate gives the Zimbra folder that stands for a planned one: the live one, or
// else the one of that name which a migration would take over. It claims nothing.
func (f *Folders) Locate(folder *folders.Folder) (_ zimbraclient.ID, found bool) {
	if id, live := f.LiveID(folder); live {
		return id, true
	}
	parent, found := f.Locate(folder.Parent)
	if !found {
		return 0, false
	}
	// Each pass records the source folders that it includes. Any other may have lost
	// its record, so a folder that its owner has shared since may still be ours.
	mayBeOurs := len(f.Records) == 0 || folder.Excluded || folder.IsAdded()
	_, id := f.Recover(folder, parent, func(zimbraclient.ID) bool { return mayBeOurs })
	return id, id != 0
}

// Unexplained gives the Zimbra folders outside the Trash that stand for no planned
// folder and hold no listed item. Where records have been lost, a migrated item in
// one of these is the only sign of a folder that the source has failed to list.
// The sequence gives each migrated item with its Zimbra folder.
func (f *Folders) Unexplained(plan *folders.Plan, migrated iter.Seq2[finding.Key, zimbraclient.ID], listed func(finding.Key) bool) map[zimbraclient.ID]bool {
	unexplained := map[zimbraclient.ID]bool{}
	for id := range f.Tree {
		unexplained[id] = !f.Tree.InTrash(id)
	}
	planned := slices.Concat(plan.Folders(), plan.Holdings())
	for folder := range plan.Sources() {
		planned = append(planned, plan.Homes(folder)...)
	}
	for _, folder := range planned {
		id, _ := f.Locate(folder)
		delete(unexplained, id)
	}
	for key, id := range migrated {
		if unexplained[id] && listed(key) {
			delete(unexplained, id)
		}
	}
	return unexplained
}
