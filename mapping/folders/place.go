package folders

import (
	"cmp"
	"slices"

	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// junkSubfolders takes what would go below Junk, where Zimbra allows no folder.
const junkSubfolders = "Junk subfolders"

// unplaced is a folder that has no parent in Zimbra yet.
type unplaced struct {
	*node
	ancestors Path // those that are still to be found or added
}

// detach marks a folder that does not follow its parent, and gives its ancestors.
// It must be called parents first, once the system folders are handed out.
func (n *node) detach() (ancestors Path) {
	switch {
	case n.override != nil:
		ancestors = slices.Clone(n.override[:len(n.override)-1])
	case n.parent == nil || n.System != 0:
	case n.parent.System == zimbraclient.JunkFolder:
		ancestors = Path{n.parent.Name}
	default:
		return nil
	}
	n.detached = true
	return ancestors
}

// heedTrashAndJunk deals with a detached folder that goes to or below one of these.
func (u unplaced) heedTrashAndJunk() {
	var top zimbraclient.ID
	if len(u.ancestors) > 0 {
		top = systemID(u.ancestors[0])
	}
	if top == zimbraclient.JunkFolder {
		u.ancestors[0] = junkSubfolders
		u.Findings.Add(moved, "Zimbra's Junk takes no subfolders")
	}
	if u.IsTrashOrJunk() || top == zimbraclient.TrashFolder {
		u.Findings.Add(purgedByZimbra, "")
	}
}

// placeAll builds the tree from the root down, so no override can close a cycle.
func (p *Plan) placeAll(nodes []*node) {
	waiting := map[*Folder][]unplaced{}
	for _, n := range nodes {
		u := unplaced{n, n.detach()}
		if !n.detached {
			continue
		}
		if p.root == nil {
			u.heedTrashAndJunk()
		}
		waiting[p.root] = append(waiting[p.root], u)
	}
	p.place(nil, waiting)
	for i := 0; i < len(p.folders); i++ {
		p.place(p.folders[i], waiting)
	}
}

// place names the folders that belong right below a parent, and hands those that
// belong further down on to the child that is their ancestor.
func (p *Plan) place(parent *Folder, waiting map[*Folder][]unplaced) {
	below := waiting[parent]
	if len(below) == 0 {
		return
	}
	delete(waiting, parent)
	listed := map[*Folder]bool{}
	list := func(child *Folder) {
		if !listed[child] {
			listed[child] = true
			child.Parent = parent
			p.folders = append(p.folders, child)
		}
	}
	var unnamed []*node
	for _, u := range below {
		if len(u.ancestors) > 0 {
			continue
		}
		list(u.Folder)
		if u.System == 0 {
			unnamed = append(unnamed, u.node)
		}
		for _, child := range u.children {
			if !child.detached {
				waiting[u.Folder] = append(waiting[u.Folder], unplaced{node: child})
			}
		}
	}
	p.name(unnamed, p.below(parent))
	addedHere := map[string]*Folder{}
	for _, u := range below {
		if len(u.ancestors) > 0 {
			child := p.findOrAdd(parent, u.ancestors[0], u.View, addedHere)
			list(child)
			waiting[child] = append(waiting[child], unplaced{u.node, u.ancestors[1:]})
		}
	}
}

// findOrAdd gives the child of that name. One that it adds may get a number, so
// addedHere has those by the name that was asked for.
func (p *Plan) findOrAdd(parent *Folder, name string, view zimbraclient.View, addedHere map[string]*Folder) *Folder {
	name, _ = names.Folder(name)
	key, used := names.Fold(name), p.below(parent)
	child := cmp.Or(used[key], addedHere[key])
	if child == nil {
		child = &Folder{id: addedParentID(name, parent), Name: used.free(name, map[string]int{}), View: view}
		addedHere[key] = child
		used.add(child.Name, child)
	}
	return child
}

func addedParentID(name string, parent *Folder) string {
	return addedPrefix + "parent/" + names.Fold(name) + "/" + parent.ID()
}
