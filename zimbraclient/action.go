package zimbraclient

// Move puts an item into another folder.
type Move struct{ ID, Folder ID }

func (r Move) encode(w *requestWriter) decoder {
	return w.action("ItemAction", "move", r.ID, number("l", r.Folder))
}

// Delete destroys an item, without Trash and without mail to attendees. An item
// that is not there counts as deleted.
type Delete struct{ ID ID }

func (r Delete) encode(w *requestWriter) decoder { return w.action("ItemAction", "delete", r.ID) }

// Retag replaces all of an item's flags, the unread flag too, and its tags.
type Retag struct {
	ID    ID
	Flags Flags
	Tags  []string
}

func (r Retag) encode(w *requestWriter) decoder {
	return w.action("ItemAction", "update", r.ID, attr{"f", string(r.Flags)}, attr{"tn", joinTags(r.Tags)})
}

// MarkRead marks a message as read or unread.
type MarkRead struct {
	ID   ID
	Read bool
}

func (r MarkRead) encode(w *requestWriter) decoder {
	if r.Read {
		return w.action("ItemAction", "read", r.ID)
	}
	return w.action("ItemAction", "!read", r.ID)
}

// action leaves its element open for children.
func (w *requestWriter) action(name, operation string, id ID, attrs ...attr) decoder {
	w.begin(name)
	w.open("action", append([]attr{{"op", operation}, number("id", id)}, attrs...)...)
	return emptyResult
}
