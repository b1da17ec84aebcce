package swapsim

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// PublicStore is the name of the store of public folders.
const PublicStore = "PUB::"

// Ids of the top folder and the standard folders. Only the first two are fixed on a real server.
const (
	Top      = "SEID::IPMSubtreeFolder"
	Inbox    = "SEID::InboxFolder"
	Outbox   = "f9001"
	Sent     = "f9002"
	Deleted  = "f9003"
	Drafts   = "f9004"
	Junk     = "f9005"
	Calendar = "f9006"
	Contacts = "f9007"
	Tasks    = "f9008"
	Notes    = "f9009"
	Journal  = "f9010"

	storeID = "SEID::MsgStore"
	rootID  = "SEID::RootFolder"
)

// Language is that of the standard folders' names.
type Language int

// The languages.
const (
	English Language = iota
	German
)

var standardFolders = []struct {
	id, class string
	names     [2]string
}{
	{Inbox, "IPF.Note", [2]string{"Inbox", "Posteingang"}},
	{Outbox, "IPM.", [2]string{"Outbox", "Postausgang"}},
	{Sent, "IPF.Note", [2]string{"Sent Items", "Gesendete Objekte"}},
	{Deleted, "", [2]string{"Deleted Items", "Gelöschte Objekte"}},
	{Drafts, "IPF.Note", [2]string{"Drafts", "Entwürfe"}},
	{Junk, "IPF.Note", [2]string{"Junk E-mail", "Junk-E-Mail"}},
	{Calendar, "IPF.Appointment", [2]string{"Calendar", "Kalender"}},
	{Contacts, "IPF.Contact", [2]string{"Contacts", "Kontakte"}},
	{Tasks, "IPF.Task", [2]string{"Tasks", "Aufgaben"}},
	{Notes, "IPF.StickyNote", [2]string{"Notes", "Notizen"}},
	{Journal, "IPF.Journal", [2]string{"Journal", "Journal"}},
}

// Store is one user's folders and items. It may be changed while it is served.
// A change that names an unknown folder or item panics.
type Store struct {
	Name     string
	Password string // the owner's own; empty if the owner cannot log in

	mu            sync.RWMutex
	folders       map[string]*folder
	order         []*folder
	items         map[string]*item // by id, and by handle
	series        []*series
	replaced      map[string]bool // generated items that were edited, moved or deleted
	serial        int
	moveChangesID bool
}

// Folder describes a folder.
type Folder struct {
	ID, Parent           string
	Name, Class, Comment string
	ACL                  map[string]uint32 // user name to rights, [MS-OXCPERM] 2.2.7
}

type folder struct {
	Folder
	items  []string
	series []*series
}

// NewStore gives a store whose user's tree is only the top folder.
func NewStore(name string) *Store {
	s := &Store{Name: name, folders: map[string]*folder{}, items: map[string]*item{}, replaced: map[string]bool{}}
	s.folders[rootID] = &folder{Folder: Folder{ID: rootID, Parent: storeID, Name: "Root"}}
	s.folders[Top] = &folder{Folder: Folder{ID: Top, Parent: rootID, Name: "Top of Information Store"}}
	return s
}

// NewMailbox gives a store with the standard folders.
func NewMailbox(name string, language Language) *Store {
	s := NewStore(name)
	for _, f := range standardFolders {
		s.PutFolder(Folder{ID: f.id, Parent: Top, Name: f.names[language], Class: f.class})
	}
	s.PutFolder(Folder{ID: "SEID::TempFolder", Parent: rootID, Name: "Temp"})
	s.PutFolder(Folder{ID: "SEID::NetFolderInbox", Parent: rootID, Name: "Net Folder Inbox"})
	return s
}

func (s *Store) newID(prefix string) string {
	s.serial++
	return prefix + strconv.Itoa(100000+s.serial)
}

func (s *Store) mustFolder(id string) *folder {
	f := s.folders[id]
	if f == nil {
		panic("swapsim: store " + s.Name + " has no folder " + id)
	}
	return f
}

// AddFolder adds a folder of a class such as "IPF.Note" and gives its id.
func (s *Store) AddFolder(parent, name, class string) string {
	return s.PutFolder(Folder{Parent: parent, Name: name, Class: class})
}

// PutFolder adds a folder, or describes one anew, and gives its id, which it
// makes up if f has none. The parent need not exist, so tests can build orphans.
func (s *Store) PutFolder(f Folder) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.ID == "" {
		f.ID = s.newID("f")
	}
	if s.folders[f.ID] == nil {
		s.folders[f.ID] = &folder{}
		s.order = append(s.order, s.folders[f.ID])
	}
	f.ACL = maps.Clone(f.ACL)
	s.folders[f.ID].Folder = f
	return f.ID
}

func (s *Store) changeFolder(id string, change func(*folder)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.mustFolder(id))
}

// RenameFolder renames a folder.
func (s *Store) RenameFolder(id, name string) { s.changeFolder(id, func(f *folder) { f.Name = name }) }

// MoveFolder moves a folder. Moving it below itself builds a cycle.
func (s *Store) MoveFolder(id, parent string) {
	s.changeFolder(id, func(f *folder) { f.Parent = parent })
}

// SetACL replaces a folder's ACL.
func (s *Store) SetACL(id string, acl map[string]uint32) {
	s.changeFolder(id, func(f *folder) { f.ACL = maps.Clone(acl) })
}

// DeleteFolder deletes a folder with all that it holds.
func (s *Store) DeleteFolder(id string) { s.changeFolder(id, s.deleteFolder) }

func (s *Store) deleteFolder(f *folder) {
	delete(s.folders, f.ID)
	s.order = slices.DeleteFunc(s.order, func(other *folder) bool { return other == f })
	for _, id := range f.items {
		s.forget(s.items[id])
	}
	for _, child := range slices.Clone(s.order) {
		if child.Parent == f.ID {
			s.deleteFolder(child)
		}
	}
}

// Folders gives all folders but the top one, in the order in which they were added.
func (s *Store) Folders() []Folder {
	s.mu.RLock()
	defer s.mu.RUnlock()
	list := make([]Folder, len(s.order))
	for i, f := range s.order {
		list[i] = f.Folder
	}
	return list
}

// FolderID gives the id of the folder at a path of names below the top folder.
func (s *Store) FolderID(path ...string) string {
	folders, id := s.Folders(), Top
	for _, name := range path {
		i := slices.IndexFunc(folders, func(f Folder) bool { return f.Parent == id && f.Name == name })
		if i < 0 {
			panic("swapsim: store " + s.Name + " has no folder " + strings.Join(path, "/"))
		}
		id = folders[i].ID
	}
	return id
}

func (s *Store) folder(id string) (Folder, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if f := s.folders[id]; f != nil {
		return f.Folder, true
	}
	return Folder{}, false
}
