package placement

import (
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// ArchivesAmong gives the folders of the archives among an account's other stores,
// which hold their places even if their rows have left the list.
func ArchivesAmong(others map[string]*checkpoint.Account) (paths []folders.Path) {
	for _, other := range others {
		if len(other.Into) > 0 {
			paths = append(paths, other.Into)
		}
	}
	return paths
}

// AnyWithin reports whether one of a store's recorded folders is at or below a path in Zimbra.
func AnyWithin(tree account.Tree, records map[string]*checkpoint.Folder, path folders.Path) bool {
	for _, record := range records {
		if pathOf(tree, record.ID).Within(path) {
			return true
		}
	}
	return false
}

// Exists reports whether Zimbra has a folder at a path.
func Exists(tree account.Tree, path folders.Path) bool {
	for id := range tree {
		if pathOf(tree, id).Within(path) {
			return true
		}
	}
	return false
}

// isOfArchive reports whether a place is kept for another row's archive, which may not have begun yet.
func (f *Folders) isOfArchive(parent zimbraclient.ID, name string) bool {
	return f.plan != nil && f.plan.IsOfArchive(append(pathOf(f.Tree, parent), name))
}

func pathOf(tree account.Tree, id zimbraclient.ID) folders.Path {
	return strings.FieldsFunc(tree.Path(id), func(r rune) bool { return r == '/' })
}
