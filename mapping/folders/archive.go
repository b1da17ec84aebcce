package folders

import (
	"fmt"
	"slices"

	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// Within reports whether the path is that of the other folder or of one below it,
// as Zimbra compares names.
func (p Path) Within(other Path) bool {
	return len(p) >= len(other) && slices.EqualFunc(p[:len(other)], other, func(a, b string) bool { return names.Fold(a) == names.Fold(b) })
}

func (p Path) is(other Path) bool { return len(p) == len(other) && p.Within(other) }

// CheckInto says why an archive cannot go into a folder. Its errors follow the folder's name, and do not repeat it.
func CheckInto(into Path) error {
	for _, name := range into {
		if _, repairs := names.Folder(name); repairs != nil {
			return fmt.Errorf("holds a name that Zimbra cannot keep, because %s", repairs[0])
		}
	}
	for _, system := range systemFolders {
		switch {
		case !into.Within(Path{system.name}):
		case InTrashOrJunk(system.name):
			return fmt.Errorf("must not be or lie in %s, which Zimbra empties after 30 days", system.name)
		case system.id == 0:
			return fmt.Errorf("must not be or lie in %s, which Zimbra keeps for itself", system.name)
		case len(into) == 1:
			return fmt.Errorf("must not be Zimbra's own %[1]s: name a folder below it, such as %[1]s/Old", system.name)
		}
	}
	return nil
}

// planRoot adds an archive's folder and those on the way to it.
func (p *Plan) planRoot(into Path) {
	for i, name := range into {
		folder := &Folder{
			id: addedParentID(name, p.root), Parent: p.root, Name: name, View: zimbraclient.MessageView,
			AboveArchive: i < len(into)-1,
		}
		if system := systemByName[names.Fold(name)]; i == 0 && system != nil {
			folder.Name, folder.System, folder.View = system.name, system.id, system.view
		}
		p.folders = append(p.folders, folder)
		p.root = folder
	}
}

// IsOfArchive reports whether a path in Zimbra is that of another row's archive.
func (p *Plan) IsOfArchive(path Path) bool { return slices.ContainsFunc(p.archives, path.is) }

// archivesIn gives the names that other rows' archives take right below a folder.
// A name that an earlier run has given out is not among them: nothing that has
// moved is renamed for an archive.
func (p *Plan) archivesIn(parent *Folder) (taken []string) {
	for _, archive := range p.archives {
		above, name := archive[:len(archive)-1], archive[len(archive)-1]
		if parent.Path().is(above) && !p.previousNames[names.Fold(name)] {
			taken = append(taken, name)
		}
	}
	return taken
}
