package scene

import (
	"slices"
	"strings"
	"sync/atomic"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/testrig"
)

// FilesOf gives the folder of a contact's message, and then its files.
func (s *Scene) FilesOf(name string) []string {
	s.T.Helper()
	stored := s.Message(name)
	message, err := mapitest.ParseMail(stored.Bytes())
	assert.NoError(s.T, err)
	found := []string{stored.Folder}
	for _, file := range message.Files {
		found = append(found, string(file.Data))
	}
	return found
}

func (s *Scene) Receive(message string) int {
	s.T.Helper()
	id, err := s.Anna.Receive(message)
	assert.NoError(s.T, err)
	return id
}

// Connect logs in to a store's account with the product's client.
func (s *Scene) Connect(store string) *account.Account {
	setup := s.Setup()
	server, err := account.Connect(s.T.Context(), setup.Config, setup.Patience)
	assert.NoError(s.T, err)
	zimbra, err := server.Mailbox(s.T.Context(), config.Mailbox{Target: testrig.Address(store)})
	assert.NoError(s.T, err)
	return zimbra
}

func (s *Scene) CreateFolder(path, view string) {
	s.T.Helper()
	_, err := s.Anna.CreateFolder(path, view)
	assert.NoError(s.T, err)
}

func (s *Scene) Messages(subject string) []zimbrasim.Message {
	return slices.DeleteFunc(s.Anna.Snapshot().Messages, func(m zimbrasim.Message) bool { return m.Header("Subject") != subject })
}

func (s *Scene) Message(subject string) zimbrasim.Message {
	s.T.Helper()
	return assert.One(s.T, s.Messages(subject))
}

func (s *Scene) CalendarItems(name string) []zimbrasim.CalendarItem {
	return slices.DeleteFunc(s.Anna.Snapshot().CalendarItems, func(item zimbrasim.CalendarItem) bool { return item.Name != name })
}

func (s *Scene) Contact() zimbrasim.Contact {
	s.T.Helper()
	return assert.One(s.T, s.Anna.Snapshot().Contacts)
}

func (s *Scene) HasFolder(path string) bool {
	_, exists := s.Anna.Snapshot().Folder(path)
	return exists
}

// OnMember injects a fault into the first batch that has the request n times. The fault is told the place of the nth.
func (s *Scene) OnMember(request string, n int, fault func(at int) zimbrasim.Failure) {
	var injected atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Failure) {
		if at := call.Index(request, n); at >= 0 && injected.CompareAndSwap(false, true) {
			return fault(at)
		}
		return none
	})
}

// OnRequest injects a fault into the first call that holds a request of this name.
func (s *Scene) OnRequest(request string, fault func() zimbrasim.Failure) {
	s.OnMember(request, 1, func(int) zimbrasim.Failure { return fault() })
}

// RightsOn gives each grant that applies to a folder, as "grantee rights".
func (s *Scene) RightsOn(path string) (rights []string) {
	s.T.Helper()
	folder, exists := s.Anna.Snapshot().Folder(path)
	if !exists {
		s.T.Fatalf("no folder %s", path)
	}
	for _, grant := range folder.Effective {
		rights = append(rights, grant.Grantee+" "+grant.Rights)
	}
	return rights
}

// Mountpoints gives the paths that a user's mountpoints lead to.
func (s *Scene) Mountpoints(store string) (paths []string) {
	for _, folder := range s.Mailbox(store).Snapshot().Folders {
		if folder.Link != nil {
			paths = append(paths, folder.Link.Path)
		}
	}
	return paths
}

// Shares gives Anna's grants and Bernd's mountpoints.
func (s *Scene) Shares() []string {
	return slices.DeleteFunc(slices.Concat(s.Contents("anna"), s.Contents("bernd")), func(line string) bool {
		return !strings.HasPrefix(line, "link ") && (!strings.HasPrefix(line, "folder ") || !strings.Contains(line, "bernd@"))
	})
}
