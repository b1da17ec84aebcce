package folders

import (
	"cmp"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// The folders that are made only when an item needs them. Their names all
// differ, so each depends on the plan alone and not on which is needed first.
const (
	topName     = "Top of mailbox"
	privateName = "Private"
	holdingName = "Deleted at source"
	sidePrefix  = madeUp + "side/"
)

var (
	strayNames = map[zimbraclient.View]string{
		zimbraclient.MessageView:     "Messages",
		zimbraclient.ContactView:     "Contacts",
		zimbraclient.AppointmentView: "Appointments",
		zimbraclient.TaskView:        "Tasks",
	}
	// The holding folder for messages is below the root.
	holdingParents = map[zimbraclient.View]zimbraclient.ID{
		zimbraclient.ContactView:     zimbraclient.ContactsFolder,
		zimbraclient.AppointmentView: zimbraclient.CalendarFolder,
		zimbraclient.TaskView:        zimbraclient.TasksFolder,
	}
)

// Home gives the folder for an item: its source folder's target, or an unshared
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

func (p *Plan) home(folder *Folder, kind finding.Kind, toHide bool) *Folder {
	if kind == finding.ContactFiles {
		folder = cmp.Or(folder.files, folder)
	}
	view := cmp.Or(kindViews[kind], zimbraclient.MessageView)
	hidesPrivate := view == zimbraclient.AppointmentView || view == zimbraclient.TaskView
	var name, reason string
	switch {
	case view != folder.View:
		name, reason = strayNames[view], "Zimbra shows only one kind of item in a folder"
	case toHide && !hidesPrivate:
		name, reason = privateName, "Zimbra cannot hide private items in a shared folder"
	default:
		return folder
	}
	parent := folder
	if folder.System == zimbraclient.JunkFolder {
		parent, name = nil, folder.Name+" - "+name
	}
	return p.side(parent, name, func(side *Folder) {
		side.SourcePath, side.EnglishPath = folder.SourcePath, folder.EnglishPath
		side.View, side.Sent, side.Discarded = view, folder.Sent, folder.Discarded
		side.Findings.Add(added, "%s", reason)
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
	return p.side(p.systems[holdingParents[view]], holdingName, func(side *Folder) {
		side.View, side.Discarded = view, true
	})
}

// Holdings lists those folders, one for each view.
func (p *Plan) Holdings() (holdings []*Folder) {
	for _, view := range []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView, zimbraclient.AppointmentView, zimbraclient.TaskView} {
		holdings = append(holdings, p.Holding(view))
	}
	return holdings
}

func (p *Plan) side(parent *Folder, name string, describe func(*Folder)) *Folder {
	id := sidePrefix + name + "/" + parent.ID()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sides[id] == nil {
		side := &Folder{id: id, Parent: parent, Name: p.sideName(id, parent, name)}
		describe(side)
		p.applyFilter(side)
		side.Flags = flags(side.View, side.Discarded)
		p.sides[id] = side
	}
	return p.sides[id]
}

func (p *Plan) sideName(id string, parent *Folder, name string) string {
	return cmp.Or(p.previous[id], p.used[parent.ID()].free(name, map[string]int{}))
}

// sideParent reads the parent's id from that of a side folder.
func sideParent(id string) (parentID string, isSide bool) {
	rest, isSide := strings.CutPrefix(id, sidePrefix)
	if !isSide {
		return "", false
	}
	_, parentID, _ = strings.Cut(rest, "/")
	return parentID, true
}

// topTarget takes the items of the top folder, which Zimbra's root would not show.
func (p *Plan) topTarget(top mapi.Folder, shared bool) *Folder {
	target := &Folder{Source: top, id: top.ID, Name: p.sideName(top.ID, nil, topName), View: zimbraclient.MessageView, Shared: shared}
	target.Flags = flags(target.View, false)
	target.Findings.Add(added, "Zimbra shows no items above the folders")
	return target
}
