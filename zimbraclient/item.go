package zimbraclient

import (
	"io"
	"time"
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

// Content is a document of any size that is written on demand.
type Content struct {
	// Size is close to the number of bytes, for choosing how to send them.
	Size int64
	// Write gives the same bytes each time.
	Write func(io.Writer) error
}

// Measure gives the exact size by writing the content once, and holds none of it.
func (c Content) Measure() (int64, error) {
	var size byteCount
	err := c.Write(&size)
	return int64(size), err
}

type byteCount int64

func (c *byteCount) Write(data []byte) (int, error) {
	*c += byteCount(len(data))
	return len(data), nil
}

// Message is a mail as Zimbra stores it.
type Message struct {
	// Flags has Zimbra's letters in this order: u unread, f flagged, r replied,
	// w forwarded, s sent by me, d draft.
	Flags    string
	Tags     []string
	Received time.Time
	MIME     Content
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
	Content   Content
}

// Member of a group is a contact of the same mailbox or, with no ID, an address.
type Member struct {
	Contact ID
	Address string
}
