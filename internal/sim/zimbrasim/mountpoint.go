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
	e.set("zid", l.owner.id).set("rid", l.remoteID).set("ruuid", l.remoteUUID).set("owner", l.owner.Address).set("reminder", false)
	if remote := l.target(); remote == nil || !c.visiting(l.owner.box).may(remote, "r") {
		e.set("broken", true)
	}
	return e
}

// createMountpoint with fie describes an existing mountpoint as if it led to the new target.
func (c *call) createMountpoint(request, response *element) {
	described := request.needChild("link")
	name, parent := described.need("name"), c.box.folder(c.parseID(described.need("l")))
	there, remote := c.remoteFolder(described)
	var mount *folder
	if thrown := catch(func() { mount = c.addFolder(parent, name, described) }); thrown == nil {
		mount.link = &link{there.box.owner, remote.id, remote.uuid}
		if mount.view == "" {
			mount.view = remote.view
		}
	} else if thrown.Code != alreadyExists || !described.is("fie") || parent.descend(name).link == nil {
		throw(thrown)
	} else {
		mount = parent.descend(name)
	}
	tree := there.encodeTree(remote, -1, "")
	home := &url.URL{Path: "/home/" + there.box.owner.Address + remote.path()}
	e := c.encodeFolder(mount).set("oname", remote.name).set("rest", c.baseURL+home.EscapedPath())
	for _, name := range []string{"n", "s", "u", "perm"} {
		e.setSome(name, tree.get(name))
	}
	response.add(e.add(tree.all("folder")...))
}

func (c *call) remoteFolder(described *element) (*call, *folder) {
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
	there := c.visiting(owner.box)
	remote := owner.box.folder(described.count("rid", rootID)).descend(described.get("path"))
	there.needRights(remote, "r")
	return there, remote
}
