package folders

import (
	"cmp"
	"slices"

	"e4l2zimbra/mapi"
)

// maxDepth is far beyond real trees. It keeps the cost of paths linear.
const maxDepth = 100

var englishNames = map[mapi.Role]string{
	mapi.RoleInbox: "Inbox", mapi.RoleOutbox: "Outbox", mapi.RoleSent: "Sent Items", mapi.RoleDrafts: "Drafts",
	mapi.RoleDeleted: "Deleted Items", mapi.RoleJunk: "Junk E-mail", mapi.RoleCalendar: "Calendar", mapi.RoleContacts: "Contacts",
	mapi.RoleTasks: "Tasks", mapi.RoleNotes: "Notes", mapi.RoleJournal: "Journal",
}

type node struct {
	*Folder
	parent   *node
	children []*node
	// override is where the administrator sends it.
	override Path
	// detached is set if it does not follow its parent.
	detached bool
}

// sourceTree links the folders, and lists them parents first in an order that
// depends only on their ids. Each is in it once, whatever the links say.
func sourceTree(folders []mapi.Folder, topID string) []*node {
	folders = slices.SortedFunc(slices.Values(folders), func(a, b mapi.Folder) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.ParentID, b.ParentID), cmp.Compare(a.Name, b.Name))
	})
	nodes := make([]*node, 0, len(folders))
	byID := make(map[string]*node, len(folders))
	for _, folder := range folders {
		if byID[folder.ID] == nil && (topID == "" || folder.ID != topID) {
			byID[folder.ID] = &node{Folder: &Folder{Source: folder, id: folder.ID}}
			nodes = append(nodes, byID[folder.ID])
		}
	}
	for _, n := range nodes {
		if id := n.Source.ParentID; id != "" && id != topID {
			if n.parent = byID[id]; n.parent == nil {
				n.Findings.Add(moved, "the source does not list its parent")
			}
		}
	}
	breakCycles(nodes)
	return parentsFirst(nodes)
}

func breakCycles(nodes []*node) {
	walkedFrom := make(map[*node]*node, len(nodes))
	for _, start := range nodes {
		n := start
		for ; n != nil && walkedFrom[n] == nil; n = n.parent {
			walkedFrom[n] = start
		}
		if n != nil && walkedFrom[n] == start {
			n.parent = nil
			n.Findings.Add(moved, "the source lists it below itself")
		}
	}
}

func parentsFirst(nodes []*node) []*node {
	ordered := make([]*node, 0, len(nodes))
	children := map[*node][]*node{}
	for _, n := range nodes {
		children[n.parent] = append(children[n.parent], n)
	}
	ordered = append(ordered, children[nil]...)
	for i := 0; i < len(ordered); i++ {
		ordered[i].inherit()
		ordered = append(ordered, children[ordered[i]]...)
	}
	return ordered
}

func (n *node) inherit() {
	role := n.Source.Role
	n.Sent, n.Discarded = role == mapi.RoleSent, role == mapi.RoleDeleted || role == mapi.RoleJunk
	if n.parent == nil {
		n.SourcePath, n.EnglishPath = Path{n.Source.Name}, Path{cmp.Or(englishNames[role], n.Source.Name)}
		return
	}
	n.Sent, n.Discarded = n.Sent || n.parent.Sent, n.Discarded || n.parent.Discarded
	if len(n.parent.SourcePath) == maxDepth {
		n.parent = n.parent.parent
		n.Findings.Add(moved, "it is more than %d levels deep", maxDepth)
	}
	n.SourcePath = slices.Concat(n.parent.SourcePath, Path{n.Source.Name})
	n.EnglishPath = slices.Concat(n.parent.EnglishPath, Path{n.Source.Name})
	if name, special := englishNames[role]; special {
		n.EnglishPath = Path{name}
	}
	n.parent.children = append(n.parent.children, n)
}
