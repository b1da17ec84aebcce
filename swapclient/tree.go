package swapclient

import (
	"cmp"
	"slices"

	"e4l2zimbra/mapi"
)

// arrange puts the listed folders in order under the top folder. It leaves out
// only what lies outside the user's tree; any other folder finds a place.
func arrange(listed []mapi.Folder) []mapi.Folder {
	t := tree{byID: map[string]mapi.Folder{}, children: map[string][]mapi.Folder{}, placed: map[string]bool{}}
	for _, folder := range listed {
		t.byID[folder.ID] = folder
		t.children[folder.ParentID] = append(t.children[folder.ParentID], folder)
	}
	id := t.findTop(listed)
	top := t.byID[id]
	top.ID, top.ParentID, top.Role = id, "", mapi.RoleTop
	t.ordered = []mapi.Folder{top}
	isAbove := func(id string) bool { return id == rootID || id == storeID }
	isTop := func(id string) bool { return id == top.ID || id == "" || isTopID(id) }
	for _, folder := range listed {
		t.placed[folder.ID] = isTop(folder.ID) || isAbove(folder.ID)
	}
	t.leaveOut(tempID)
	t.leaveOut(netInboxID)
	for _, folder := range listed {
		if isTop(folder.ParentID) || folder.ID == inboxID && isAbove(folder.ParentID) {
			t.place(folder)
		}
	}
	for _, folder := range listed {
		if isAbove(folder.ParentID) && !t.placed[folder.ID] {
			t.ordered[0].Findings = append(t.ordered[0].Findings, OutsideTree.With("%s", printable(folder.Name)))
			t.leaveOut(folder.ID)
		}
	}
	for _, folder := range listed {
		if !t.placed[folder.ID] {
			detached := t.highestAbove(folder)
			detached.Findings.Add(mapi.DetachedFolder, "its parent is given as %s", printable(detached.ParentID))
			t.place(detached)
		}
	}
	return t.ordered
}

type tree struct {
	byID     map[string]mapi.Folder
	children map[string][]mapi.Folder
	placed   map[string]bool // or left out
	ordered  []mapi.Folder
}

// findTop gives the id that the list uses for the top folder. Where that is not
// a fixed one, it is the Inbox's parent, or the unlisted parent with the most children.
func (t *tree) findTop(listed []mapi.Folder) string {
	if i := slices.IndexFunc(listed, func(f mapi.Folder) bool { return isTopID(f.ParentID) }); i >= 0 {
		return listed[i].ParentID
	}
	best := ""
	for _, folder := range listed {
		parent := folder.ParentID
		if _, isListed := t.byID[parent]; isListed && parent != rootID || parent == tempID || parent == netInboxID ||
			folder.ID == tempID || folder.ID == netInboxID || isTopID(folder.ID) {
			continue
		}
		if folder.ID == inboxID {
			return cmp.Or(parent, topID)
		}
		if best == "" || len(t.children[parent]) > len(t.children[best]) {
			best = parent
		}
	}
	return cmp.Or(best, topID)
}

// place puts a folder at the top, followed by all that is below it.
func (t *tree) place(folder mapi.Folder) {
	folder.ParentID = ""
	t.descend(folder, func(f mapi.Folder) { t.ordered = append(t.ordered, f) })
}

func (t *tree) leaveOut(id string) { t.descend(mapi.Folder{ID: id}, func(mapi.Folder) {}) }

func (t *tree) descend(folder mapi.Folder, visit func(mapi.Folder)) {
	for stack := []mapi.Folder{folder}; len(stack) > 0; {
		folder, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if t.placed[folder.ID] {
			continue
		}
		t.placed[folder.ID] = true
		visit(folder)
		for _, child := range slices.Backward(t.children[folder.ID]) {
			stack = append(stack, child)
		}
	}
}

// highestAbove climbs to the folder whose parent is missing. Of a cycle it gives
// the folder with the least id, so that every run breaks it at the same place.
func (t *tree) highestAbove(folder mapi.Folder) mapi.Folder {
	for seen := map[string]bool{}; !seen[folder.ID]; folder = t.byID[folder.ParentID] {
		if _, isListed := t.byID[folder.ParentID]; !isListed {
			return folder
		}
		seen[folder.ID] = true
	}
	least := folder
	for next := t.byID[folder.ParentID]; next.ID != folder.ID; next = t.byID[next.ParentID] {
		if next.ID < least.ID {
			least = next
		}
	}
	return least
}
