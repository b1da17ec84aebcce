package pst

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// Folders gives the user's tree, with its top first and parents before children.
// A folder that is damaged is in it too.
func (f *File) Folders(ctx context.Context, _ mapi.Lister) ([]mapi.Folder, error) {
	return f.read(ctx, func() ([]mapi.Folder, error) {
		inbox, err := f.receiveFolder()
		if err != nil && !isDamage(err) {
			return nil, err
		}
		top, err := f.topFolder(inbox)
		if err != nil {
			return nil, explainForFile(fmt.Errorf("the top of its folders: %w", err))
		}
		w := &treeWalk{File: f, seen: map[ndb.NodeID]bool{}}
		tree, err := w.below(ctx, top)
		if err != nil {
			return nil, err
		}
		outside, err := w.below(ctx, rootFolderNode)
		if err != nil {
			return nil, err
		}
		return f.arrange(tree, outside, inbox), nil
	})
}

// topFolder finds the top of the user's tree. An .ost does not name it, but there the Inbox lies in it.
func (f *File) topFolder(inbox ndb.NodeID) (ndb.NodeID, error) {
	if top, ok := ownNode(f.store.Bytes(pid.SubtreeEntryID)); ok {
		_, err := f.nodes.Node(top)
		return top, err
	}
	node, err := f.nodes.Node(inbox)
	if err != nil {
		return 0, err
	}
	return node.Parent, nil
}

// storedFolder is a folder as the walk finds it.
type storedFolder struct {
	id, parent ndb.NodeID
	props      mapi.Props
	// subfoldersErr is the damage that hides some of its subfolders.
	subfoldersErr error
}

// treeWalk visits each folder once, however often the file names it.
type treeWalk struct {
	*File
	seen map[ndb.NodeID]bool
}

// below gives a folder and all that is below it, parents first.
func (w *treeWalk) below(ctx context.Context, top ndb.NodeID) ([]storedFolder, error) {
	folders := []storedFolder{{id: top}}
	w.seen[top] = true
	for i := 0; i < len(folders); i++ {
		id := folders[i].id
		// If the folder's own properties are damaged, its row in the parent still names it.
		props, err := w.ownProperties(id)
		if err == nil {
			folders[i].props = props
		}
		children, childrenErr := w.subfolders(id)
		folders[i].subfoldersErr = childrenErr
		for _, err := range []error{err, childrenErr, ctx.Err()} {
			if err != nil && !isDamage(err) {
				return nil, err
			}
		}
		for _, child := range children {
			if !w.seen[child.id] {
				w.seen[child.id] = true
				folders = append(folders, child)
			}
		}
	}
	return folders, nil
}

// subfolders gives those before the damage, if there is any.
func (f *File) subfolders(parent ndb.NodeID) (children []storedFolder, _ error) {
	if parent.Type() != folderType {
		return nil, nil
	}
	values := f.newItemValueReader(mapi.MemorySpool{}).forItem(nil, f.codePage)
	err := f.eachRow(parent.As(subfoldersType), func(id ndb.NodeID, cells []ltp.Property) error {
		props, err := values.props(nil, slices.DeleteFunc(cells, func(p ltp.Property) bool {
			return p.Type == pid.Object || f.nameOf(p) != pid.DisplayName && f.nameOf(p) != pid.ContainerClass
		}))
		children = append(children, storedFolder{id: id, parent: parent, props: props})
		return err
	})
	return children, err
}

// arrange leaves out search folders, and says what lies outside the tree.
func (f *File) arrange(tree, outside []storedFolder, inbox ndb.NodeID) []mapi.Folder {
	var folders []mapi.Folder
	var leftOut finding.List
	for _, stored := range tree {
		name := cmp.Or(stored.props.Text(pid.DisplayName), idOf(stored.id))
		if stored.id.Type() == searchFolderType && len(folders) > 0 {
			leftOut.Add(SearchFolder, "%s", name)
			continue
		}
		folder := mapi.Folder{ID: idOf(stored.id), Name: name, Class: stored.props.Text(pid.ContainerClass), Comment: stored.props.Text(pid.Comment)}
		if stored.parent != tree[0].id && stored.parent != 0 {
			folder.ParentID = idOf(stored.parent)
		}
		if stored.subfoldersErr != nil {
			folder.LostSubfolders = mapi.DamagedInFile.With("the subfolders of %s: %v", name, stored.subfoldersErr)
		}
		folders = append(folders, folder)
	}
	for _, stored := range outside {
		if count := stored.props.Int(pid.ContentCount); count > 0 && stored.id.Type() == folderType && stored.id != tree[0].id {
			leftOut.Add(OutsideItems, "%s: %d", stored.props.Text(pid.DisplayName), count)
		}
	}
	folders[0].Role, folders[0].Findings = mapi.RoleTop, leftOut
	f.assignRoles(folders, tree, outside[0].props, inbox)
	return folders
}
