package account

import (
	"iter"
	"slices"
	"strings"

	"e4l2zimbra/zimbraclient"
)

// Tree holds a mailbox's folders, links and saved searches.
type Tree map[zimbraclient.ID]zimbraclient.Folder

func treeOf(folders []zimbraclient.Folder) Tree {
	tree := make(Tree, len(folders))
	for _, folder := range folders {
		tree[folder.ID] = folder
	}
	return tree
}

// Upward goes from a folder through its ancestors to the root.
func (t Tree) Upward(id zimbraclient.ID) iter.Seq[zimbraclient.Folder] {
	return func(yield func(zimbraclient.Folder) bool) {
		for range len(t) {
			folder, ok := t[id]
			if !ok || !yield(folder) {
				return
			}
			id = folder.Parent
		}
	}
}

// Path gives a folder's name after those of its ancestors.
func (t Tree) Path(id zimbraclient.ID) string {
	var path []string
	for folder := range t.Upward(id) {
		if folder.ID == zimbraclient.RootFolder {
			break
		}
		path = append(path, folder.Name)
	}
	slices.Reverse(path)
	return strings.Join(path, "/")
}

// InTrash reports whether a folder is the Trash or lies in it.
func (t Tree) InTrash(id zimbraclient.ID) bool {
	for folder := range t.Upward(id) {
		if folder.ID == zimbraclient.TrashFolder {
			return true
		}
	}
	return false
}

// Inherits reports whether a folder takes its grants from its parent.
func (t Tree) Inherits(id zimbraclient.ID) bool {
	return len(t[id].Grants) == 0 && !t[id].Flags.Has(zimbraclient.FolderNoInherit)
}

// Grants gives the grants in force on a folder: its own, or else the inherited.
func (t Tree) Grants(id zimbraclient.ID) []zimbraclient.Grant {
	for folder := range t.Upward(id) {
		if !t.Inherits(folder.ID) {
			return folder.Grants
		}
	}
	return nil
}
