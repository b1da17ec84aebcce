package zimbrasim

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// The system folders that behave in a way of their own.
const (
	rootID        = 1
	inboxID       = 2
	trashID       = 3
	junkID        = 4
	sentID        = 5
	draftsID      = 6
	contactsID    = 7
	calendarID    = 10
	hiddenRootID  = 11
	tasksID       = 15
	sharedFilesID = 20
)

type folder struct {
	*item
	totals
	name     string
	uuid     string
	view     string
	color    int
	children map[string]*folder // by collation key
	grants   []grant
	link     *link

	lastChange, nextUID int // IMAP's i4ms and i4next
}

var systemFolders = []struct {
	id                int
	name, view, flags string
}{
	{inboxID, "Inbox", "message", ""},
	{trashID, "Trash", "", ""},
	{junkID, "Junk", "message", ""},
	{sentID, "Sent", "message", ""},
	{draftsID, "Drafts", "message", ""},
	{contactsID, "Contacts", "contact", ""},
	{calendarID, "Calendar", "appointment", "#"},
	{13, "Emailed Contacts", "contact", ""},
	{14, "Chats", "message", ""},
	{tasksID, "Tasks", "task", "#"},
	{16, "Briefcase", "document", ""},
	{sharedFilesID, "Files shared with me", "document", ""},
}

func newFolder(id int, parent *folder, name, view string, f flags) *folder {
	created := &folder{
		item: &item{id: id, kind: folderKind, parent: parent, flags: f & folderFlags},
		name: name, uuid: newUUID(), view: view, children: map[string]*folder{}, nextUID: id + 1,
	}
	created.folder = created
	return created
}

func (b *mailbox) attach(f *folder) {
	b.insert(f.item)
	f.lastChange = b.change
	f.parent.children[collationKey(f.name)] = f
}

func (b *mailbox) addSystemFolders() {
	hidden := newFolder(hiddenRootID, nil, "ROOT", "", 0)
	b.insert(hidden.item)
	hidden.lastChange = b.change
	b.attach(newFolder(8, hidden, "Tags", "tag", 0))
	b.attach(newFolder(9, hidden, "Conversations", "conversation", 0))
	b.attach(newFolder(17, hidden, "Comments", "comment", 0))
	root := newFolder(rootID, hidden, "USER_ROOT", "", 0)
	b.attach(root)
	for _, f := range systemFolders {
		b.attach(newFolder(f.id, root, f.name, f.view, parseFlags(f.flags)))
	}
}

func (b *mailbox) folder(id int) *folder { return b.need(id, folderKind).folder }

func (f *folder) path() string {
	if f.id == rootID || f.id == hiddenRootID {
		return "/"
	}
	return path.Join(f.parent.path(), f.name)
}

func (f *folder) within(id int) bool { return f != nil && (f.id == id || f.parent.within(id)) }

func (f *folder) childNamed(name string) *folder {
	if child := f.children[collationKey(name)]; child != nil && sameInJava(child.name, name) {
		return child
	}
	return nil
}

func (f *folder) subfolders() []*folder {
	return slices.SortedFunc(maps.Values(f.children), func(a, b *folder) int {
		return strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name))
	})
}

// tree lists the folder and all below it, parents first.
func (f *folder) tree() []*folder {
	folders := []*folder{f}
	for _, child := range f.subfolders() {
		folders = append(folders, child.tree()...)
	}
	return folders
}

func segments(folderPath string) []string {
	return strings.FieldsFunc(folderPath, func(r rune) bool { return r == '/' })
}

func (f *folder) descend(folderPath string) *folder {
	for _, name := range segments(folderPath) {
		f = f.childNamed(name)
		if f == nil {
			throw(noSuchPath(folderPath))
		}
	}
	return f
}

// checkPlace throws unless a folder of this name and id may go below parent.
func checkPlace(parent *folder, name string, id int) {
	sibling := parent.children[collationKey(name)]
	switch {
	case parent.id == junkID || parent.link != nil || parent.within(id):
		throw(cannotContain())
	case !fitsColumn(name, maxNameLength):
		throw(systemFailure("Failed to create id=%d,type=1", id))
	case sibling == nil || sibling.id == id:
	case sameInJava(sibling.name, name):
		throw(nameTaken(name))
	default:
		throw(rowRefused(id))
	}
}

func (c *call) addFolder(parent *folder, name string, described *element) *folder {
	c.needRights(parent, "ri")
	name = validFolderName(name)
	checkPlace(parent, name, len(c.box.items))
	color := described.count("color", 0)
	f := newFolder(c.box.nextID(), parent, name, described.get("view"), parseFlags(described.get("f")))
	f.color = color
	c.box.attach(f)
	return f
}

func (c *call) createFolder(request, response *element) {
	described := request.needChild("folder")
	name := described.need("name")
	parent := c.box.folder(rootID)
	if described.has("l") {
		parent = c.box.folder(c.parseID(described.get("l")))
	} else if names := segments(name); len(names) > 0 {
		name = names[len(names)-1]
		parent = c.addParents(parent, names[:len(names)-1])
	}
	grants := readACL(described.child("acl"))
	var f *folder
	thrown := catch(func() { f = c.addFolder(parent, name, described) })
	switch {
	case thrown == nil && described.child("acl") != nil:
		c.setGrants(f, grants)
	case thrown == nil:
	case thrown.Code == alreadyExists && described.is("fie"):
		f = parent.descend(name)
	default:
		throw(thrown)
	}
	response.add(c.encodeFolder(f))
}

func (c *call) addParents(parent *folder, names []string) *folder {
	for _, name := range names {
		child := parent.childNamed(name)
		if child == nil {
			child = c.addFolder(parent, name, nil)
		}
		parent = child
	}
	return parent
}

func (c *call) getFolder(request, response *element) {
	base, wanted := c.box.folder(rootID), request.child("folder")
	if wanted.has("l") {
		base = c.box.folder(c.parseID(wanted.get("l")))
	}
	base = base.descend(wanted.get("path"))
	c.needRights(base, "r")
	response.add(c.encodeTree(base, treeView{request.count("depth", -1), request.get("view"), request.is("tr")}))
}

type treeView struct {
	depth    int // negative for all
	view     string
	traverse bool
}

// encodeTree leaves out what the caller may not read, and branches with nothing of the view.
func (c *call) encodeTree(f *folder, v treeView) *element {
	e := c.encodeFolder(f)
	if f.link != nil && v.traverse {
		return c.traverse(e, f.link)
	}
	if v.depth == 0 {
		return e
	}
	v.depth--
	for _, child := range f.subfolders() {
		suits := v.view == "" || slices.ContainsFunc(child.tree(), func(f *folder) bool { return f.view == v.view })
		if suits && c.may(child, "r") {
			e.add(c.encodeTree(child, v))
		}
	}
	return e
}

func (c *call) encodeFolder(f *folder) *element {
	offlineDays := 0
	if slices.Contains([]int{inboxID, trashID, sentID, draftsID}, f.id) {
		offlineDays = 30
	}
	e := newElement("folder", "id", c.formatID(f.id), "uuid", f.uuid, "rev", f.rev, "ms", f.modified,
		"deletable", f.id >= firstUserID, "activesyncdisabled", false, "webOfflineSyncDays", offlineDays)
	if f.parent != nil {
		e.set("name", f.name).set("absFolderPath", f.path()).set("l", c.formatID(f.parent.id)).set("luuid", f.parent.uuid)
	}
	e.setSome("view", f.view).setSome("color", f.color).setSome("f", f.flags.with('u', f.unread > 0).String())
	addSections(e, f.item, false)
	if f.link != nil {
		return c.encodeLink(e, f.link)
	}
	e.set("n", f.count-f.deleted).set("s", f.bytes).setSome("u", f.unread).set("i4ms", f.lastChange).set("i4next", f.nextUID)
	if f.deleted > 0 {
		e.set("i4n", f.count)
	}
	if f.id == sharedFilesID {
		e.set("perm", "r").set("zid", "0")
	}
	if !c.isOwner() {
		e.set("perm", c.rights(f))
	}
	if f.flags.has('i') && c.may(f, "a") {
		e.add(c.encodeACL(f.grants))
	}
	return c.withRetention(e, f.id)
}
