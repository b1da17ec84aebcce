package folders

import (
	"cmp"
	"maps"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// The folders that are made only when an item needs them. Their names all
// differ, so each depends on the plan alone and not on which is needed first.
const (
	topName        = "Top of mailbox"
	privateName    = "Private"
	holdingName    = "Deleted at source"
	onDemandPrefix = addedPrefix + "side/"
)

var (
	// otherKindNames has the subfolder for items that their folder's view would not show.
	otherKindNames = map[zimbraclient.View]string{
		zimbraclient.MessageView:     "Messages",
		zimbraclient.ContactView:     "Contacts",
		zimbraclient.AppointmentView: "Appointments",
		zimbraclient.TaskView:        "Tasks",
	}
	// The holding folder for messages is below the root. An archive has the others below that one.
	holdingParents = map[zimbraclient.View]zimbraclient.ID{
		zimbraclient.ContactView:     zimbraclient.ContactsFolder,
		zimbraclient.AppointmentView: zimbraclient.CalendarFolder,
		zimbraclient.TaskView:        zimbraclient.TasksFolder,
	}
)

// Home gives the folder for an item: that of its source folder, or an unshared
// subfolder of it. That is for a kind which no client would show there, and for
// a private item which Zimbra could not hide. It is nil for an unknown folder.
func (p *Plan) Home(sourceFolderID string, kind finding.Kind, private bool) *Folder {
	folder := p.Of(sourceFolderID)
	if folder == nil {
		return nil
	}
	// Zimbra's grants on a folder of files are not looked at, so it counts as shared.
	return p.home(folder, kind, private && (folder.Shared || kind == finding.ContactFiles))
}

// PrivateHome gives the folder that a private item has while its source folder is shared.
func (p *Plan) PrivateHome(sourceFolderID string, kind finding.Kind) *Folder {
	return p.home(p.Of(sourceFolderID), kind, true)
}

func (p *Plan) home(folder *Folder, kind finding.Kind, keepApart bool) *Folder {
	if kind == finding.ContactFiles {
		folder = cmp.Or(folder.Files, folder)
	}
	view := cmp.Or(kindViews[kind], zimbraclient.MessageView)
	zimbraHides := view == zimbraclient.AppointmentView || view == zimbraclient.TaskView
	var name, reason string
	switch {
	case view != folder.View:
		name, reason = otherKindNames[view], "Zimbra shows only one kind of item in a folder"
	case keepApart && !zimbraHides:
		name, reason = privateName, "Zimbra cannot hide private items in a shared folder"
	default:
		return folder
	}
	parent := folder
	if folder.System == zimbraclient.JunkFolder {
		parent = nil // Junk takes no subfolders
		name = folder.Name + " - " + name
	}
	return p.onDemandFolder(name, Folder{
		Parent: parent, View: view, SourcePath: folder.SourcePath, EnglishPath: folder.EnglishPath,
		Sent: folder.Sent, Discarded: folder.Discarded, Findings: finding.List{added.With("%s", reason)},
	})
}

// Homes lists the folders that a source folder's items can go to.
func (p *Plan) Homes(folder *Folder) (homes []*Folder) {
	for _, kind := range []finding.Kind{finding.Mail, finding.Contact, finding.ContactFiles, finding.Appointment, finding.Task} {
		homes = append(homes, p.Home(folder.Source.ID, kind, false), p.PrivateHome(folder.Source.ID, kind))
	}
	return homes
}

// Holding gives the folder that keeps items which were deleted at the source.
func (p *Plan) Holding(view zimbraclient.View) *Folder {
	parent, name := cmp.Or(p.root, p.systems[holdingParents[view]]), holdingName
	if p.root != nil && view != zimbraclient.MessageView {
		parent, name = p.Holding(zimbraclient.MessageView), otherKindNames[view]
	}
	return p.onDemandFolder(name, Folder{Parent: parent, View: view, Discarded: true})
}

// Holdings lists those folders, one for each view.
func (p *Plan) Holdings() (holdings []*Folder) {
	for _, view := range slices.Sorted(maps.Keys(otherKindNames)) {
		holdings = append(holdings, p.Holding(view))
	}
	return holdings
}

// onDemandFolder gives the one folder of that name below like.Parent.
func (p *Plan) onDemandFolder(name string, like Folder) *Folder {
	id := onDemandPrefix + name + "/" + like.Parent.ID()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.onDemand[id] == nil {
		folder := like
		folder.id = id
		folder.Name = p.onDemandName(id, like.Parent, name)
		p.complete(&folder)
		p.onDemand[id] = &folder
	}
	return p.onDemand[id]
}

func (p *Plan) onDemandName(id string, parent *Folder, name string) string {
	return cmp.Or(p.previous[id], p.below(parent).free(name, map[string]int{}))
}

// topFolder takes the items of the top folder, which Zimbra's root would not show.
func (p *Plan) topFolder(top mapi.Folder, shared bool) *Folder {
	folder := &Folder{Source: top, id: top.ID, Parent: p.root, View: zimbraclient.MessageView, Shared: shared}
	folder.Name = p.onDemandName(top.ID, p.root, topName)
	folder.Findings.Add(added, "Zimbra shows no items above the folders")
	return folder
}

// planFileFolders gives each folder of contacts a mail folder for their files,
// with the same ACL. These lie below the root, where mail clients show them.
func (p *Plan) planFileFolders() {
	top := p.below(p.root)
	counters := map[string]int{}
	for _, contacts := range p.folders {
		if contacts.View != zimbraclient.ContactView || contacts.IsAdded() {
			continue
		}
		name := model.ContactFilesFolder
		if contacts.System == 0 && (p.root == nil || contacts.Source.Role != mapi.RoleContacts) {
			name, _ = names.Folder(name + " - " + contacts.Name)
		}
		files := &Folder{
			id: onDemandPrefix + "files " + finding.NewKey("", contacts.ID()).String() + "/" + p.root.ID(), Source: contacts.Source,
			SourcePath: contacts.SourcePath, EnglishPath: contacts.EnglishPath, Discarded: contacts.Discarded, Shared: contacts.Shared,
			Parent: p.root, View: zimbraclient.MessageView,
		}
		files.Name = name
		// A name that its folder gives up is free for another, as when two swap.
		if previous := p.previous[files.id]; previous != "" && keptName(previous, name, true) == "" && top[names.Fold(previous)] == nil {
			delete(top, names.Fold(previous))
		}
		contacts.Files = files
		p.fileFolders = append(p.fileFolders, files)
	}
	for _, files := range p.fileFolders {
		name := files.Name
		files.Name = keptName(p.previous[files.id], name, top.has(name))
		if files.Name == "" {
			files.Name = top.free(name, counters)
		}
		top.add(files.Name, files)
	}
}

// FileFolders lists the folders for contacts' files. They are made only when a
// contact needs one, and are shared as their contacts are.
func (p *Plan) FileFolders() []*Folder { return p.fileFolders }
