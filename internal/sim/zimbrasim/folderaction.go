package zimbrasim

import (
	"cmp"
	"slices"
)

func (c *call) folderAction(request, response *element) {
	action := request.needChild("action")
	op := action.need("op")
	result := response.addNew("action", "op", op, "id", c.echoIDs(action))
	for _, it := range c.itemsOfAction(action, folderKind, op == "delete") {
		f := it.folder
		switch op {
		case "grant":
			c.grant(f, action.needChild("grant"), result)
		case "!grant":
			c.revoke(f, action.need("zid"))
		case "empty":
			c.emptyFolder(f, action.boolean("recursive", true))
		case "check", "!check":
			c.setFolderFlags(f, f.flags.with('#', op == "check"))
		case "fb":
			c.setFolderFlags(f, f.flags.with('b', action.is("excludeFreeBusy")))
		default:
			c.actOnFolder(f, op, action)
		}
	}
}

// actOnFolder has the operations that ItemAction knows too.
func (c *call) actOnFolder(f *folder, op string, action *element) {
	switch op {
	case "delete":
		c.deleteFolder(f)
	case "trash":
		c.placeFolder(f, c.box.folder(trashID), f.name)
	case "move":
		c.placeFolder(f, c.box.folder(c.parseID(action.need("l"))), f.name)
	case "rename":
		c.placeFolder(f, c.newParent(f, action), action.need("name"))
	case "update", "color":
		c.updateFolder(f, action)
	case "read":
		c.needRights(f, "w")
		for _, it := range c.box.content(f) {
			c.box.setFlags(it, it.flags.with('u', false))
		}
	default:
		throw(invalid("unknown operation: %s", op))
	}
}

func (c *call) newParent(f *folder, action *element) *folder {
	if action.has("l") {
		return c.box.folder(c.parseID(action.get("l")))
	}
	return f.parent
}

// updateFolder makes each change in a transaction of its own, in Zimbra's order.
func (c *call) updateFolder(f *folder, action *element) {
	c.needRights(f, "w")
	step := func(wanted bool, change func()) {
		if wanted {
			change()
			c.box.commit()
		}
	}
	acl := action.child("acl")
	step(action.has("color"), func() {
		c.guard.check(f.item)
		if color := action.count("color", 0); color != f.color {
			f.color = color
			c.box.touch(f.item)
		}
	})
	step(acl != nil, func() { c.setGrants(f, readACL(acl)) })
	step(action.has("f"), func() { c.setFolderFlags(f, parseFlags(action.get("f"))) })
	step(action.has("view"), func() { checkMutable(f); f.view = action.get("view"); c.box.touch(f.item) })
	step(action.has("name") || action.has("l"), func() {
		c.placeFolder(f, c.newParent(f, action), cmp.Or(action.get("name"), f.name))
	})
}

// setFolderFlags copies the inherited grants when i is set, and drops the folder's own when it is cleared.
func (c *call) setFolderFlags(f *folder, wanted flags) {
	c.needRights(f, "w")
	c.guard.checkModified(f.item)
	wanted &= folderFlags
	if wanted == f.flags {
		return
	}
	if wanted.has('i') {
		f.grants = slices.Clone(f.effectiveGrants())
	} else {
		f.grants = nil
	}
	f.flags = wanted
	c.box.touch(f.item)
}

func checkMutable(f *folder) {
	if f.id < firstUserID {
		throw(immutable(f.id))
	}
}

func (c *call) placeFolder(f, parent *folder, name string) {
	name = validFolderName(name)
	if name == f.name && parent == f.parent {
		return
	}
	checkMutable(f)
	c.needRights(f, "w")
	c.guard.checkModified(f.item)
	checkPlace(parent, name, f.id)
	if parent.within(trashID) && !f.within(trashID) {
		for _, it := range c.box.content(f.tree()...) {
			c.box.setFlags(it, it.flags.with('u', false))
		}
	}
	delete(f.parent.children, collationKey(f.name))
	f.parent, f.name = parent, name
	parent.children[collationKey(name)] = f
	c.box.touch(f.item)
}

func (b *mailbox) content(folders ...*folder) (items []*item) {
	filled := map[*folder]bool{}
	for _, f := range folders {
		if f.count > 0 {
			filled[f] = true
		}
	}
	if len(filled) == 0 {
		return nil
	}
	for it := range b.all(leafKinds) {
		if filled[it.parent] {
			items = append(items, it)
		}
	}
	return items
}

// emptyFolder obeys a guard only after deleting the items that the guard allows.
func (c *call) emptyFolder(f *folder, subfoldersToo bool) {
	c.needRights(f, "d")
	folders := []*folder{f}
	if subfoldersToo {
		folders = f.tree()
	}
	var newer []*item
	for _, it := range c.box.content(folders...) {
		if c.guard.allows(it) {
			c.box.remove(it)
		} else {
			newer = append(newer, it)
		}
	}
	c.box.commit()
	c.guard.check(newer...)
	for _, below := range slices.Backward(folders[1:]) {
		c.guard.check(below.item)
		c.box.remove(below.item)
		c.box.commit()
	}
}

func (c *call) deleteFolder(f *folder) {
	checkMutable(f)
	c.emptyFolder(f, true)
	c.guard.check(f.item)
	c.box.remove(f.item)
}
