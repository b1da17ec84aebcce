package share_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

func mimeOf(lines ...string) stream.Content {
	text := strings.Join(lines, "\r\n") + "\r\n"
	return stream.Content{Size: int64(len(text)), Write: func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return err
	}}
}

func receiveNewMail(s *scene.Scene) {
	_, err := s.Anna.Receive("Date: " + time.Now().Format(time.RFC1123Z) + "\r\nSubject: new\r\n\r\ntext\r\n")
	assert.NoError(s.T, err)
}

// importOldMail adds a mail with its old date, as imapsync does.
func importOldMail(s *scene.Scene, path string) int {
	old := zimbraclient.Message{Received: time.Now().AddDate(0, 0, -3), MIME: mimeOf("Subject: old", "", "text")}
	return int(asUser(s, "anna", zimbraclient.AddMessage{Folder: zimbraID(s, path), Message: old}))
}

func makeContact(s *scene.Scene, store string) {
	asUser(s, store, zimbraclient.CreateContact{Folder: zimbraclient.ContactsFolder, Contact: zimbraclient.Contact{Attrs: []zimbraclient.Attr{{Name: "lastName", Value: "Own"}}}})
}

func makeCalendarItem(s *scene.Scene, folder zimbraclient.ID, organizer string) {
	invite := zimbraclient.Invite{MIME: mimeOf("Subject: Own", "", "text"), Component: zimbraclient.Component{
		Summary: "Own", Organizer: zimbraclient.Person{Address: organizer},
		Start: zimbraclient.DateTime{Text: "20300101T090000Z"}, End: zimbraclient.DateTime{Text: "20300101T100000Z"},
	}}
	asUser(s, "anna", zimbraclient.SetCalendarItem{Folder: folder,
		CalendarItem: zimbraclient.CalendarItem{Task: folder == zimbraclient.TasksFolder, UID: "own", Default: invite}})
}

func sharingWithTwo(t *testing.T) *scene.Scene {
	return scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{PreauthKey: preauthKey},
		swapsim.NewMailbox("bernd", swapsim.English), swapsim.NewMailbox("clara", swapsim.English))
}

func sortedRightsOn(s *scene.Scene, path string) []string {
	return slices.Sorted(slices.Values(s.RightsOn(path)))
}

// shareAsFormat1Did makes a grant with the record and the short signature of the first release.
func shareAsFormat1Did(s *scene.Scene, folder zimbraclient.ID, store string, signed bool) {
	address := testrig.Address(store)
	id := s.Mailbox(store).AccountID()
	grantee := zimbraclient.Grantee{Type: zimbraclient.UserGrantee, ID: id}
	asUser(s, "anna", zimbraclient.SetACL{Folder: folder, Grants: []zimbraclient.Grant{{Grantee: grantee, Rights: "r"}}})
	if signed {
		asUser(s, "anna", zimbraclient.SetMetadata{Item: folder, Section: "e4l2zimbra-grants", Values: []zimbraclient.Attr{{Name: id, Value: "r " + address}}})
	}
	link := asUser(s, store, zimbraclient.CreateMountpoint{Parent: zimbraclient.RootFolder, Name: "anna - Inbox", Owner: s.Anna.AccountID(), Remote: folder})
	file, err := checkpoint.Open(s.State(), "test")
	assert.NoError(s.T, err)
	records := file.Mailbox("anna")
	assert.NoError(s.T, records.Commit(
		records.Shares.Put(fmt.Sprint(folder, " ", id), &checkpoint.Share{Folder: folder, Grantee: address, GranteeID: id, Rights: "r"}),
		records.Mounts.Put(fmt.Sprint(folder, " ", address), &checkpoint.Mount{Folder: folder, Account: address, ID: link})))
	assert.NoError(s.T, file.Close())
}

const (
	noRights    = 0x400
	contributor = 0x402
	preauthKey  = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

var berndReads = []string{"bernd@example.org r"}

// sharedFolder adds a mail folder that Bernd may read.
func sharedFolder(s *scene.Scene, name string) string {
	folder := s.Store.AddFolder(swapsim.Top, name, "")
	s.Store.SetACL(folder, map[string]uint32{"bernd": company.Reviewer})
	return folder
}

func withoutAdministrator(cfg *config.Config) {
	cfg.Target.Username, cfg.Target.Password, cfg.Target.PreauthKey = "", "", preauthKey
}

// asUser runs a request in a user's mailbox, as their own mail program would.
func asUser(s *scene.Scene, store string, request zimbraclient.Request) zimbraclient.ID {
	s.T.Helper()
	client, err := zimbraclient.New(zimbraclient.Options{URL: s.TargetURL})
	assert.NoError(s.T, err)
	account, err := client.Account(s.T.Context(), testrig.Address(store), zimbrasim.DefaultPassword)
	assert.NoError(s.T, err)
	result, err := account.Do(s.T.Context(), request)
	assert.NoError(s.T, err)
	return result.ID
}

func zimbraID(s *scene.Scene, path string) zimbraclient.ID {
	folder, _ := s.Anna.Snapshot().Folder(path)
	return zimbraclient.ID(folder.ID)
}
