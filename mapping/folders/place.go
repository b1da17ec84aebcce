package folders

import (
	"slices"

	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// besideJunk takes what would go below Junk, where Zimbra allows no folder.
const besideJunk = "Junk subfolders"

// claim is a folder on its way to its place.
type claim struct {
	*node
	through Path // the ancestors that it has yet to pass
}

// wayFromRoot gives the ancestors of a folder that does not follow its parent.
// It must be asked parents first, once the system folders are handed out.
func (n *node) wayFromRoot() (through Path, fromRoot bool) {
	switch {
	case n.override != nil:
		through = slices.Clone(n.override[:len(n.override)-1])
	case n.parent == nil || n.System != 0:
	case n.parent.System == zimbraclient.JunkFolder:
		through = Path{n.parent.Name}
	default:
		return nil, false
	}
	var first *systemFolder
	if len(through) > 0 {
		first = systemByName[names.Fold(through[0])]
	}
	if first != nil && first.id == zimbraclient.JunkFolder {
		through[0] = besideJunk
		n.Findings.Add(moved, "Zimbra's Junk takes no subfolders")
	}
	if n.System == zimbraclient.TrashFolder || n.System == zimbraclient.JunkFolder || first != nil && first.id == zimbraclient.TrashFolder {
		n.Findings.Add(purgedByZimbra, "")
	}
	n.detached = true
	return through, true
}

// placeAll builds the tree from the root down, so no override can close a cycle.
func (p *Plan) placeAll(claims []claim) {
	waiting := map[*Folder][]claim{nil: claims}
	p.place(nil, waiting)
	for i := 0; i < len(p.targets); i++ {
		p.place(p.targets[i], waiting)
	}
}

// place names the folders that belong right below a parent, and hands the
// others on to the child that they go through.
func (p *Plan) place(parent *Folder, waiting map[*Folder][]claim) {
	claims := waiting[parent]
	if len(claims) == 0 {
		return
	}
	delete(waiting, parent)
	listed := map[*Folder]bool{}
	list := func(target *Folder) {
		if !listed[target] {
			listed[target], target.Parent = true, parent
			p.targets = append(p.targets, target)
		}
	}
	var unnamed []*node
	for _, c := range claims {
		if len(c.through) > 0 {
			continue
		}
		if list(c.Folder); c.System == 0 {
			unnamed = append(unnamed, c.node)
		}
		for _, child := range c.children {
			if !child.detached {
				waiting[c.Folder] = append(waiting[c.Folder], claim{node: child})
			}
		}
	}
	p.name(unnamed, p.below(parent.ID()))
	ways := map[string]*Folder{}
	for _, c := range claims {
		if len(c.through) > 0 {
			way := p.wayThrough(parent, c.through[0], c.View, ways)
			list(way)
			waiting[way] = append(waiting[way], claim{c.node, c.through[1:]})
		}
	}
}

// wayThrough finds the child of that name, or makes one up.
func (p *Plan) wayThrough(parent *Folder, name string, view zimbraclient.View, made map[string]*Folder) *Folder {
	name, _ = names.Folder(name)
	key, used := names.Fold(name), p.below(parent.ID())
	if used[key] != nil {
		return used[key]
	}
	if made[key] == nil {
		made[key] = &Folder{id: madeUp + "parent/" + key + "/" + parent.ID(), Name: used.free(name, map[string]int{}), View: view}
		used[names.Fold(made[key].Name)] = made[key]
	}
	return made[key]
}
