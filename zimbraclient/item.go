package zimbraclient

import (
	"time"

	"e4l2zimbra/stream"
)

// ID is an item's number within its mailbox. Later items have higher ones.
type ID int32

// The system folders.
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

// The views.
const (
	MessageView     View = "message"
	ContactView     View = "contact"
	AppointmentView View = "appointment"
	TaskView        View = "task"
)

// Message is a mail as Zimbra stores it.
type Message struct {
	Flags    Flags
	Tags     []string
	Received time.Time
	MIME     stream.Content
}

// Contact is a person or a group.
type Contact struct {
	Attrs   []Attr
	Files   []ContactFile
	Members []Member
	Tags    []string
}

// Attr is a named text value.
type Attr struct{ Name, Value string }

// ContactFile is a contact's photo (the attribute "image") or another file.
type ContactFile struct {
	Attr      string
	Filename  string
	MediaType string
	Content   stream.Content
}

// Member of a group is a contact of the same mailbox or, with no ID, an address.
type Member struct {
	Contact ID
	Address string
}
