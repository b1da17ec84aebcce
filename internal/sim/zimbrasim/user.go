package zimbrasim

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The methods here act as the mailbox's user does in the web client. They run
// the same requests, but are neither counted nor intercepted. An error is a *Fault.

// do gives the id of the first element of the answer, or 0.
func (m *Mailbox) do(name string, build func(request *element)) (id int, err error) {
	c := call{Server: m.server, box: m.box, token: &token{account: m.box.owner}}
	request := &element{space: mailNS, name: name}
	thrown := catch(func() {
		c.locked(func() { build(request) })
		if response := c.dispatch(request); len(response.children) > 0 {
			id, _ = strconv.Atoi(response.children[0].get("id"))
		}
	})
	if thrown != nil {
		return 0, thrown
	}
	return id, nil
}

func (m *Mailbox) change(name string, build func(request *element)) error {
	_, err := m.do(name, build)
	return err
}

func (m *Mailbox) folderID(folderPath string) int { return m.box.folder(rootID).descend(folderPath).id }

func (m *Mailbox) act(op string, id int, attrs ...any) error {
	return m.change("ItemActionRequest", func(r *element) { r.addNew("action", attrs...).set("op", op).set("id", id) })
}

func (m *Mailbox) actInto(op string, id int, folderPath string) error {
	return m.change("ItemActionRequest", func(r *element) { r.addNew("action", "op", op, "id", id, "l", m.folderID(folderPath)) })
}

// Delete removes an item for good.
func (m *Mailbox) Delete(id int) error { return m.act("delete", id) }

// Trash moves an item to Trash.
func (m *Mailbox) Trash(id int) error { return m.act("trash", id) }

// Move puts an item, or a folder, into the folder with this path.
func (m *Mailbox) Move(id int, folderPath string) error { return m.actInto("move", id, folderPath) }

// Copy copies a message or a contact into the folder with this path.
func (m *Mailbox) Copy(id int, folderPath string) error { return m.actInto("copy", id, folderPath) }

// MarkRead sets or clears a message's read mark.
func (m *Mailbox) MarkRead(id int, read bool) error {
	if read {
		return m.act("read", id)
	}
	return m.act("!read", id)
}

// Flag flags an item.
func (m *Mailbox) Flag(id int) error { return m.act("flag", id) }

// Tag adds a tag to an item.
func (m *Mailbox) Tag(id int, name string) error { return m.act("tag", id, "tn", name) }

// EditContact sets these attributes and keeps the others. An empty value clears one.
func (m *Mailbox) EditContact(id int, attrs map[string]string) error {
	return m.modifyContact(id, attrs, false)
}

// ReplaceContact leaves the contact with only these attributes, as some phones do.
func (m *Mailbox) ReplaceContact(id int, attrs map[string]string) error {
	return m.modifyContact(id, attrs, true)
}

func (m *Mailbox) modifyContact(id int, attrs map[string]string, replace bool) error {
	return m.change("ModifyContactRequest", func(r *element) {
		cn := r.set("replace", replace).addNew("cn", "id", id)
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			cn.addNew("a", "n", name).setText(attrs[name])
		}
	})
}

// EditAppointment gives an appointment or a task another name. That drops its X- properties and attachments.
func (m *Mailbox) EditAppointment(id int, name string) error {
	return m.change("ModifyAppointmentRequest", func(r *element) {
		edited := *m.box.need(id, calendarKinds).calendar.main()
		edited.name, edited.xprops = name, nil
		r.set("id", id).addNew("m").addNew("inv").addText("content", formatICalendar(&edited))
	})
}

// DismissAlarm dismisses the alarms of a calendar item up to a time.
func (m *Mailbox) DismissAlarm(id int, at time.Time) error {
	return m.change("DismissCalendarItemAlarmRequest", func(r *element) { r.addNew("appt", "id", id, "dismissedAt", at.UnixMilli()) })
}

// SaveDraft writes over the draft with this id, or starts one if id is 0. It gives the draft's id.
func (m *Mailbox) SaveDraft(id int, subject, text string) (int, error) {
	return m.do("SaveDraftRequest", func(r *element) {
		r.addNew("m", "su", subject).setSome("id", id).addNew("mp", "ct", "text/plain").addText("content", text)
	})
}

// Receive delivers a message to the Inbox, unread, and gives its id.
func (m *Mailbox) Receive(message string) (int, error) {
	return m.do("AddMsgRequest", func(r *element) { r.addNew("m", "l", inboxID, "f", "u").addText("content", message) })
}

// CreateFolder creates a folder and its missing parents. The view is "message" if empty.
func (m *Mailbox) CreateFolder(folderPath, view string) (int, error) {
	return m.do("CreateFolderRequest", func(r *element) { r.addNew("folder", "name", folderPath, "view", cmp.Or(view, "message")) })
}

func (m *Mailbox) folderAction(op, folderPath string, describe func(action *element)) error {
	return m.change("FolderActionRequest", func(r *element) { describe(r.addNew("action", "op", op, "id", m.folderID(folderPath))) })
}

// RenameFolder gives a folder another name in the same parent.
func (m *Mailbox) RenameFolder(folderPath, name string) error {
	return m.folderAction("rename", folderPath, func(action *element) { action.set("name", name) })
}

// ShareFolder grants rights, such as "rwidx", to an account or a group. Any other address becomes a guest.
func (m *Mailbox) ShareFolder(folderPath, grantee, rights string) error {
	return m.folderAction("grant", folderPath, func(action *element) { action.addNew("grant", "gt", "usr", "d", grantee, "perm", rights) })
}

// UnshareFolder revokes the grant to an account or a group.
func (m *Mailbox) UnshareFolder(folderPath, grantee string) error {
	return m.folderAction("!grant", folderPath, func(action *element) {
		action.set("zid", (&call{Server: m.server}).resolveGrantee(grant{}, grantee).id)
	})
}

// DeleteFolder removes a folder with all that is in it.
func (m *Mailbox) DeleteFolder(folderPath string) error {
	return m.folderAction("delete", folderPath, func(*element) {})
}

// AddBrokenMountpoint adds a mountpoint to a folder that its owner has since deleted.
func (m *Mailbox) AddBrokenMountpoint(folderPath, owner string) error {
	parent, name := path.Split(strings.TrimSuffix(folderPath, "/"))
	id, err := m.do("CreateFolderRequest", func(r *element) {
		r.addNew("folder", "name", name, "l", m.folderID(parent), "view", "message")
	})
	if err == nil {
		m.server.locked(func() { m.box.folder(id).link = &link{m.server.mustAccount(owner), allIDs.high, newUUID()} })
	}
	return err
}
