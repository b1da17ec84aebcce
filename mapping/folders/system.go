package folders

import (
	"cmp"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// systemFolder is a name that Zimbra keeps for itself below the root. One
// without an id takes no migrated items.
type systemFolder struct {
	name string
	id   zimbraclient.ID
	view zimbraclient.View
	role mapi.Role
}

// Trash and Junk have no role, since Zimbra empties them after 30 days.
var systemFolders = []systemFolder{
	{"Inbox", zimbraclient.InboxFolder, zimbraclient.MessageView, mapi.RoleInbox},
	{"Sent", zimbraclient.SentFolder, zimbraclient.MessageView, mapi.RoleSent},
	{"Drafts", zimbraclient.DraftsFolder, zimbraclient.MessageView, mapi.RoleDrafts},
	{"Calendar", zimbraclient.CalendarFolder, zimbraclient.AppointmentView, mapi.RoleCalendar},
	{"Contacts", zimbraclient.ContactsFolder, zimbraclient.ContactView, mapi.RoleContacts},
	{"Tasks", zimbraclient.TasksFolder, zimbraclient.TaskView, mapi.RoleTasks},
	{name: "Trash", id: zimbraclient.TrashFolder, view: zimbraclient.MessageView},
	{name: "Junk", id: zimbraclient.JunkFolder, view: zimbraclient.MessageView},
	{name: "Briefcase"}, {name: "Chats"}, {name: "Emailed Contacts"},
	{name: "Comments"}, {name: "Conversations"}, {name: "Tags"},
	{name: "Files shared with me"}, {name: "Unsubscribe"},
}

var systemByName, systemByRole = indexSystemFolders()

func indexSystemFolders() (map[string]*systemFolder, map[mapi.Role]*systemFolder) {
	byName, byRole := map[string]*systemFolder{}, map[mapi.Role]*systemFolder{}
	for _, system := range systemFolders {
		if system.id != 0 {
			byName[names.Fold(system.name)] = &system
		}
		if system.role != "" {
			byRole[system.role] = &system
		}
	}
	return byName, byRole
}

// InTrashOrJunk reports whether an override's path leads into one of the folders that Zimbra empties.
func InTrashOrJunk(path string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(path, "/ "), "/")
	id := systemID(strings.TrimSpace(first))
	return id == zimbraclient.TrashFolder || id == zimbraclient.JunkFolder
}

// systemID gives zero unless a system folder of that name takes migrated items.
func systemID(name string) zimbraclient.ID {
	return cmp.Or(systemByName[names.Fold(name)], &systemFolder{}).id
}

// IsTrashOrJunk reports whether an override has made it one of the folders that Zimbra empties.
func (f *Folder) IsTrashOrJunk() bool {
	return f.System == zimbraclient.TrashFolder || f.System == zimbraclient.JunkFolder
}
