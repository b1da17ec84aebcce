package zimbrasim

import (
	"crypto/sha256"
	"io"
	"maps"
	"slices"
	"time"
)

// Mailbox lets a test look into a mailbox, and act in it as its user.
type Mailbox struct {
	server *Server
	box    *mailbox
}

// Mailbox panics if there is no such account.
func (s *Server) Mailbox(address string) *Mailbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Mailbox{s, s.mustAccount(address).box}
}

// AccountID is the account's zimbraId.
func (m *Mailbox) AccountID() string { return m.box.owner.id }

// Snapshot is a mailbox at one moment. Folders come parents first, and everything else by id.
type Snapshot struct {
	Folders       []Folder
	Tags          []Tag
	Messages      []Message
	Contacts      []Contact
	CalendarItems []CalendarItem
	Change        int   // the mailbox's change number
	Used          int64 // bytes
	// MailsSent counts the mails that a real server would have sent, or will send for an alarm.
	MailsSent int
	Requests  map[string]int // like Server.Requests, for this mailbox
}

// Item is what folders, messages, contacts and calendar items have in common.
type Item struct {
	ID            int
	Folder        string // the path of the folder that holds it, such as "/Inbox"
	Flags         string // in Zimbra's order, which is "sarwfdxnu!?+*b#iv"
	Tags          []string
	Date          time.Time
	Size          int64
	Rev, Modified int
	Metadata      map[string]map[string]string // by section
}

// Folder is a folder or a mountpoint.
type Folder struct {
	Item
	Path, View string
	Count      int
	Grants     []Grant // its own
	Effective  []Grant // its own, or those that it inherits
	Link       *Link
}

// Grant is an entry of a folder's ACL.
type Grant struct {
	Type    string // usr, grp, dom, cos, all, pub, guest or key
	Grantee string // an address or a domain; "" for all and pub, or for an id that nobody has
	Rights  string
}

// Link is where a mountpoint leads.
type Link struct {
	Owner string
	Path  string // "" if the folder is gone
}

// Tag is not Listed if only an item brought it about.
type Tag struct {
	ID     int
	Name   string
	Color  int
	Listed bool
}

// Message can be read until the server is closed. With DigestOnly, its bytes end after the header.
type Message struct {
	Item
	stored message
}

// Open reads the stored bytes.
func (m Message) Open() io.Reader { return m.stored.content.open() }

// Bytes gives the stored bytes.
func (m Message) Bytes() []byte { return m.stored.content.bytes() }

// Header gives the first value of a field, with its encoded words decoded.
func (m Message) Header(name string) string {
	h, _ := readHeader(m.stored.content)
	return h.decoded(name)
}

// Digest is the SHA-256 of the whole message.
func (m Message) Digest() [sha256.Size]byte {
	if m.stored.digest != nil {
		return *m.stored.digest
	}
	return *digestOf(m.stored.content)
}

// Contact is a person or a group.
type Contact struct {
	Item
	Attrs   map[string]string // hidden ones too; the values of a repeated name are joined by "\n"
	Files   map[string]File   // by attribute, such as "image"
	Members []Member
}

// File is a contact's photo, or an attachment of a calendar item.
type File struct {
	Name, MediaType string
	open            func() io.Reader
}

// Bytes gives the content, decoded.
func (f File) Bytes() []byte { return readAll(f.open()) }

// CalendarItem is an appointment or a task. Invite is its series or its one event.
type CalendarItem struct {
	Item
	Invite
	UID        string
	Task       bool
	Exceptions []Invite
	Replies    []Reply
	NextAlarm  time.Time // zero if no alarm is pending
	stored     calendarItem
}

// Invite is one component, with Zimbra's codes. Times are on the clocks of
// their own zone; an all-day time is midnight, and End is exclusive for events.
type Invite struct {
	Name, Location, Description, HTML string
	Status, Class, FreeBusy, PartStat string
	Priority, PercentComplete         string
	Start, End, RecurrenceID          time.Time
	AllDay                            bool
	Rule                              string
	Organizer                         Attendee
	Attendees                         []Attendee
	Alarms                            int
	XProps                            map[string]string
	Attachments                       []File
}

// Instance is one occurrence of a calendar item.
type Instance struct {
	Start, End        time.Time
	Name              string
	AllDay, Exception bool
}

// Instances gives what a search for this window shows after the item has left
// the cache, so nothing once Zimbra has cut the series.
func (c CalendarItem) Instances(from, to time.Time) (instances []Instance) {
	w := window{from.UnixMilli(), to.UnixMilli()}
	if !c.stored.recordedIn(w) {
		return nil
	}
	for _, in := range c.stored.fromDatabase().instances(w) {
		instances = append(instances, Instance{in.start.time(), in.end.time(), in.name, in.allDay, in.recurrenceID.exists()})
	}
	return instances
}

// Folder finds a folder by its path, such as "/Inbox/Projects".
func (s Snapshot) Folder(path string) (Folder, bool) {
	at := slices.IndexFunc(s.Folders, func(f Folder) bool { return f.Path == path })
	if at < 0 {
		return Folder{}, false
	}
	return s.Folders[at], true
}

// Snapshot copies the mailbox's state. The bytes of messages are read on demand.
func (m *Mailbox) Snapshot() Snapshot {
	m.server.mu.Lock()
	defer m.server.mu.Unlock()
	box := m.box
	s := Snapshot{Change: box.change, Used: box.used, MailsSent: box.sent, Requests: maps.Clone(box.requests)}
	paths := map[*folder]string{}
	for _, f := range box.folder(rootID).tree() {
		paths[f] = f.path()
		s.Folders = append(s.Folders, m.viewFolder(f, viewItem(f.item, paths)))
	}
	for _, t := range box.sortedTags() {
		s.Tags = append(s.Tags, Tag{t.id, t.name, t.color, t.listed})
	}
	for it := range box.all(leafKinds) {
		common := viewItem(it, paths)
		switch it.kind {
		case messageKind:
			s.Messages = append(s.Messages, Message{common, *it.message})
		case contactKind:
			s.Contacts = append(s.Contacts, viewContact(it.contact, common))
		default:
			s.CalendarItems = append(s.CalendarItems, viewCalendarItem(it, common))
		}
	}
	return s
}
