// Package folders plans where each source folder, and each item in it, goes in
// Zimbra. The plan does not depend on the order of the source's listing, and
// never merges two source folders.
//
// NewPlan (plan.go) links the source's folders (tree.go), hands out Zimbra's system
// folders (system.go), gives each other folder a parent (place.go) and a name of its
// own (siblings.go). An added folder mirrors none of the source's: it is a parent
// that an override needs, or an on-demand folder, which is made only when an item
// needs it (ondemand.go). An archive is a source whose whole tree
// goes below one folder (archive.go).
package folders

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// Path is a folder's name after those of its ancestors.
type Path []string

func (p Path) String() string { return strings.Join(p, "/") }

// Folder is a planned folder in Zimbra.
type Folder struct {
	Source     mapi.Folder // zero for an added folder, except that a folder of files has that of its contacts
	SourcePath Path
	// EnglishPath is SourcePath as an English Outlook would show it.
	EnglishPath Path
	Parent      *Folder // nil below the root
	Name        string
	System      zimbraclient.ID // set for a folder that every mailbox has
	View        zimbraclient.View
	Flags       zimbraclient.Flags // for CreateFolder
	Sent        bool               // is, or is below, Sent Items
	Discarded   bool               // is, or is below, Deleted Items or Junk
	Shared      bool               // its ACL can give a grant
	Excluded    bool               // the run's filter leaves it out
	Archived    bool               // is part of an archive
	// AboveArchive is set on the way to an archive's folder, where any folder of that name will do.
	AboveArchive bool
	// Files is set for a folder of contacts, and takes their files.
	Files    *Folder
	Findings finding.List

	id string
}

const addedPrefix = "e4l2zimbra:"

// ID gives the source folder's id, or for an added folder one that is the same
// on every run. The root, which is nil, has the empty one.
func (f *Folder) ID() string {
	if f == nil {
		return ""
	}
	return f.id
}

// IsAdded reports whether the folder mirrors none of the source's.
func (f *Folder) IsAdded() bool { return f.id != f.Source.ID }

// Place is ID, but differs where the same source folder goes to another system
// folder, or no longer to one, so that its items have to move.
func (f *Folder) Place() string {
	if f == nil || f.System == 0 {
		return f.ID()
	}
	return fmt.Sprint(f.ID(), " in ", f.System)
}

// IsSystemByOverride reports whether the folder goes to a system folder whose role it lacks.
func (f *Folder) IsSystemByOverride() bool {
	own := systemByRole[f.Source.Role]
	return f.System != 0 && (own == nil || own.id != f.System)
}

func (f *Folder) Path() (path Path) {
	for ; f != nil; f = f.Parent {
		path = append(path, f.Name)
	}
	slices.Reverse(path)
	return path
}

// setFlags lets the folder inherit no grants, and has clients show it. A discarded
// or archived calendar is not ticked, and does not count for free/busy.
func (f *Folder) setFlags() {
	f.Flags = zimbraclient.FolderNoInherit
	switch {
	case f.View == zimbraclient.MessageView:
		f.Flags += zimbraclient.FolderSubscribed
	case f.View == zimbraclient.AppointmentView && (f.Discarded || f.Archived):
		f.Flags += zimbraclient.FolderNoFreeBusy
	case f.View == zimbraclient.AppointmentView:
		f.Flags += zimbraclient.FolderChecked
	}
}

var (
	// classViews also covers derived classes, such as IPF.Contact.MOC. Notes,
	// journals and all else become messages.
	classViews = map[string]zimbraclient.View{
		"ipf.appointment": zimbraclient.AppointmentView,
		"ipf.contact":     zimbraclient.ContactView,
		"ipf.task":        zimbraclient.TaskView,
	}
	kindViews = map[finding.Kind]zimbraclient.View{
		finding.Appointment: zimbraclient.AppointmentView,
		finding.Contact:     zimbraclient.ContactView,
		finding.DistList:    zimbraclient.ContactView,
		finding.Task:        zimbraclient.TaskView,
	}
)

func viewOfFolder(folder mapi.Folder) zimbraclient.View {
	if system := systemByRole[folder.Role]; system != nil {
		return system.view
	}
	family, rest, _ := strings.Cut(strings.ToLower(folder.Class), ".")
	class, _, _ := strings.Cut(rest, ".")
	return cmp.Or(classViews[family+"."+class], zimbraclient.MessageView)
}
