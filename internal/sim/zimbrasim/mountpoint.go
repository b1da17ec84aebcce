package zimbrasim

import "net/url"

// link is what makes a folder a mountpoint.
type link struct {
	owner      *account
	remoteID   int
	remoteUUID string
}

// linkedFolder gives nil if the folder is gone.
func (l *link) linkedFolder() *folder {
	if it := l.owner.box.find(l.remoteID, folderKind); it != nil {
		return it.folder
	}
	return nil
}

// inMailbox gives the same caller's view of another mailbox.
func (c call) inMailbox(box *mailbox) *call {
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
	there, remote := c.inMailbox(l.owner.box), l.linkedFolder()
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
	linked := &link{owner, remote.id, remote.uuid}
	var mount *folder
	if thrown := catch(func() { mount = c.addFolder(parent, name, described) }); thrown == nil {
		mount.link = linked
		if mount.view == "" {
			mount.view = remote.view
		}
	} else if thrown.Code != alreadyExists || !described.is("fie") || parent.descend(name).link == nil {
		throw(thrown)
	} else {
		mount = parent.descend(name)
	}
	response.add(c.traverse(c.encodeFolder(mount), linked))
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
	c.inMailbox(owner.box).needRights(remote, "r")
	return owner, remote
}
