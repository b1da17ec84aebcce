package folders

import (
	"slices"

	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// Within reports whether the path is that of the other folder or of one below it,
// as Zimbra compares names.
func (p Path) Within(other Path) bool {
	return len(p) >= len(other) && slices.EqualFunc(p[:len(other)], other, func(a, b string) bool { return names.Fold(a) == names.Fold(b) })
}

// Root gives the folder that an archive's whole tree lies below. For the account's
// own store it is nil, which is Zimbra's root.
func (p *Plan) Root() *Folder { return p.root }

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

// archivesIn gives the names that other rows' archives take right below a folder.
// A name that an earlier run has given out is not among them: nothing that has
// moved is renamed for an archive.
func (p *Plan) archivesIn(parent *Folder) (taken []string) {
	for _, archive := range p.archives {
		above, name := archive[:len(archive)-1], archive[len(archive)-1]
		if path := parent.Path(); len(path) == len(above) && path.Within(above) && !p.previousNames[names.Fold(name)] {
			taken = append(taken, name)
		}
	}
	return taken
}
