package zimbrasim

import "net/url"

// link is what makes a folder a mountpoint.
type link struct {
	owner      *account
	remoteID   int
	remoteUUID string
}

// target gives nil if the folder is gone.
func (l *link) target() *folder {
	if it := l.owner.box.find(l.remoteID, folderKind); it != nil {
		return it.folder
	}
	return nil
}

// visiting gives the same caller's view of another mailbox.
func (c call) visiting(box *mailbox) *call {
	c.box = box
	return &c
}

func (c *call) encodeLink(e *element, l *link) *element {
	e.name = "link"
	e.set("zid", l.owner.id).set("rid", l.remoteID).set("ruuid", l.remoteUUID).set("owner", l.owner.Address)
	return e.set("reminder", false).set("activesyncdisabled", true)
}

// traverse describes what a mountpoint leads to. Only this shows that it is broken.
func (c *call) traverse(e *element, l *link) *element {
	there, remote := c.visiting(l.owner.box), l.target()
	if remote == nil || !there.may(remote, "r") {
		return e.set("broken", true)
	}
	tree := there.encodeTree(remote, treeView{depth: -1})
	home := &url.URL{Path: "/home/" + l.owner.Address + remote.path()}
	e.set("oname", remote.name).set("rest", c.baseURL+home.EscapedPath())
	for _, name := range []string{"n", "s", "u", "perm"} {
		e.setSome(name, tree.get(name))
	}
	return e.add(tree.all("folder")...)
}

// createMountpoint with fie describes an existing mountpoint as if it led to the new target.
func (c *call) createMountpoint(request, response *element) {
	described := request.needChild("link")
	name, parent := described.need("name"), c.box.folder(c.parseID(described.need("l")))
	owner, remote := c.remoteFolder(described)
	c.hop(owner) // Zimbra asks the owner's server, even if that is itself
	target := &link{owner, remote.id, remote.uuid}
	var mount *folder
	if thrown := catch(func() { mount = c.addFolder(parent, name, described) }); thrown == nil {
		mount.link = target
		if mount.view == "" {
			mount.view = remote.view
		}
	} else if thrown.Code != alreadyExists || !described.is("fie") || parent.descend(name).link == nil {
		throw(thrown)
	} else {
		mount = parent.descend(name)
	}
	response.add(c.traverse(c.encodeFolder(mount), target))
}

func (c *call) remoteFolder(described *element) (*account, *folder) {
	key, byID := described.lookup("zid")
	if !byID {
		key = described.need("owner")
	}
	owner := c.account(key)
	switch owner {
	case nil:
		throw(insufficientRights())
	case c.box.owner:
		throw(invalid("cannot mount your own folder"))
	}
	owner.checkAvailable()
	remote := owner.box.folder(described.count("rid", rootID)).descend(described.get("path"))
	c.visiting(owner.box).needRights(remote, "r")
	return owner, remote
}
