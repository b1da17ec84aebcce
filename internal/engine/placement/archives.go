package placement

import (
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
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

// ArchivedFolders gives the Zimbra folders that the account's archives have filled, wherever
// they are now. An archive needs none, since no other row lies within it.
func ArchivedFolders(file *checkpoint.File, row config.Mailbox, others map[string]*checkpoint.Account) (ids []zimbraclient.ID, _ error) {
	if row.IsArchive() {
		return nil, nil
	}
	for store := range others {
		records, err := file.Mailbox(store).Folders.Load()
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			if record.Mirror {
				ids = append(ids, record.ID)
			}
		}
	}
	return ids, nil
}

// holdsArchive also goes by the archives' paths, for those that another checkpoint has recorded.
func (f *Folders) holdsArchive(id zimbraclient.ID) bool {
	isBelow := func(inner zimbraclient.ID) bool {
		for above := range f.Tree.Upward(inner) {
			if above.Parent == id {
				return true
			}
		}
		return false
	}
	for _, folder := range f.Tree {
		if isBelow(folder.ID) && f.isOfArchive(folder.Parent, folder.Name) {
			return true
		}
	}
	return slices.ContainsFunc(f.Archived, isBelow)
}

// IsDeletedInPlace reports whether the source has discarded a folder that an archive keeps where it was.
func (f *Folders) IsDeletedInPlace(folder *folders.Folder) bool {
	for ; folder != nil && folder.Discarded; folder = folder.Parent {
		if _, live := f.LiveID(folder); live && f.DriftOf(folder) == HeldByArchive {
			return true
		}
	}
	return false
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
