package zimbraclient

import (
	"strings"
)

// ID is an item's number within its mailbox. Later items have higher ones.
type ID int32

const (
	RootFolder     ID = 1
	InboxFolder    ID = 2
	TrashFolder    ID = 3
	JunkFolder     ID = 4
	SentFolder     ID = 5
	DraftsFolder   ID = 6
	ContactsFolder ID = 7
	CalendarFolder ID = 10
	HiddenFolder   ID = 11 // the parent of RootFolder; no client shows its other children
	TasksFolder    ID = 15
	// LastSystemID is below the id of everything that is ever added.
	LastSystemID ID = 255
)

// View is the kind of item that clients show in a folder.
type View string

const (
	MessageView     View = "message"
	ContactView     View = "contact"
	AppointmentView View = "appointment"
	TaskView        View = "task"
)

type Attr struct{ Name, Value string }

// Flags is a set of an item's or a folder's flags, as Zimbra's letters. Sets are
// joined with +. Every method keeps the letters' order, which digests depend on.
type Flags string

// The flags of an item. A Message has the first six, in this order.
const (
	FlagUnread    Flags = "u"
	FlagFlagged   Flags = "f"
	FlagReplied   Flags = "r"
	FlagForwarded Flags = "w"
	FlagSentByMe  Flags = "s"
	FlagDraft     Flags = "d"
	FlagDeleted   Flags = "x" // IMAP's \Deleted, until the folder is expunged
)

// The flags of a folder.
const (
	FolderNoInherit  Flags = "i" // it does not inherit its parent's grants
	FolderSubscribed Flags = "*" // IMAP clients show it
	FolderChecked    Flags = "#" // the calendar shows it
	FolderNoFreeBusy Flags = "b" // its appointments do not count as busy time
)

// Has reports whether f has any of these flags.
func (f Flags) Has(flags Flags) bool { return strings.ContainsAny(string(f), string(flags)) }

func (f Flags) Only(flags Flags) Flags { return f.Without(f.Without(flags)) }

func (f Flags) Without(flags Flags) Flags {
	var rest Flags
	for i := range len(f) {
		if flag := f[i : i+1]; !flags.Has(flag) {
			rest += flag
		}
	}
	return rest
}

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

// SetMetadata replaces a section of an item's custom metadata, or with no
// values removes it. A section's name has at most 36 characters, and all
// sections of an item share 10,000.
type SetMetadata struct {
	Item    ID
	Section string
	Values  []Attr
}

func (r SetMetadata) encode(w *requestWriter) decoder {
	w.begin("SetCustomMetadata", number("id", r.Item))
	w.open("meta", attr{"section", r.Section})
	for _, value := range r.Values {
		w.text("a", value.Value, attr{"n", value.Name})
	}
	return emptyResult
}

// GetMetadata reads a section into Result.Metadata. An absent one is empty.
type GetMetadata struct {
	Item    ID
	Section string
}

func (r GetMetadata) encode(w *requestWriter) decoder {
	w.begin("GetCustomMetadata", number("id", r.Item))
	w.leaf("meta", attr{"section", r.Section})
	return func(response *memberResponse) (Result, bool) {
		return Result{Metadata: response.Metadata.toMap()}, true
	}
}
