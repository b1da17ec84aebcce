package deliver_test

import (
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

// testdata/format1 is what commit e64f995 left of a migration. A first pass moved
// addFirstItems. A second was killed after Zimbra had stored addItemInDoubt's mail,
// and before the answer came. The files are never written again:
//
//	checkpoint.db.gz  the checkpoint at the kill
//	writes.xml        every request of both passes that wrote to Zimbra, in order
var recordedAccounts = []zimbrasim.Account{
	{Address: "anna@example.org", ID: "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa"},
	{Address: "bernd@example.org", ID: "bbbbbbbb-bbbb-4bbb-bbbb-bbbbbbbbbbbb"},
}

// withRecordedAccounts gives both accounts empty, and with the ids that the files name.
func withRecordedAccounts(t *testing.T) *scene.Scene {
	return scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{Users: recordedAccounts}, swapsim.NewMailbox("bernd", swapsim.English))
}

// fixedItem owes nothing to package company, whose items may change.
func fixedItem(class, subject string) *bag.Bag {
	const classTag, flagsTag, bodyTag, read = 0x001A001F, 0x0E070003, 0x1000001F, 1
	return bag.New().Set(classTag, class).Set(flagsTag, read).Set(scene.SubjectTag, subject).Set(bodyTag, "Grüße").
		Set(scene.DeliveredTag, time.Date(2006, time.May, 1, 10, 0, 0, 0, time.UTC))
}

func addFirstItems(store *swapsim.Store) int {
	const flagsTag, unsent, nameTag, startID, endID = 0x0E070003, 9, 0x3001001F, 0x820D, 0x820E
	start := time.Date(2006, time.May, 2, 9, 0, 0, 0, time.UTC)
	store.PutFolder(swapsim.Folder{ID: "team", Parent: swapsim.Top, Name: "Team", Class: "IPF.Note", ACL: map[string]uint32{"bernd": company.Reviewer}})
	store.Put("team", "mail", company.Categorize(fixedItem("IPM.Note", "mail"), "Red"))
	store.Put(swapsim.Drafts, "draft", fixedItem("IPM.Note", "draft").Set(flagsTag, unsent))
	store.Put(swapsim.Contacts, "contact", fixedItem("IPM.Contact", "Kim").Set(nameTag, "Kim"))
	store.Put(swapsim.Calendar, "appointment", fixedItem("IPM.Appointment", "appointment").
		SetNamed(bag.Appointment, startID, bag.Time, start).SetNamed(bag.Appointment, endID, bag.Time, start.Add(time.Hour)))
	store.Put(swapsim.Tasks, "task", fixedItem("IPM.Task", "task"))
	store.Put(swapsim.Notes, "note", fixedItem("IPM.StickyNote", "note"))
	return store.Len()
}

func addItemInDoubt(store *swapsim.Store) {
	store.Put(swapsim.Inbox, "in doubt", fixedItem("IPM.Note", "in doubt"))
}

// leaveAsFormat1 puts the source, Zimbra and the checkpoint in the recorded state, and gives the number of items.
func leaveAsFormat1(s *scene.Scene) int {
	items := addFirstItems(s.Store) + 1
	addItemInDoubt(s.Store)

	packed, err := os.Open("testdata/format1/checkpoint.db.gz")
	assert.NoError(s.T, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	assert.NoError(s.T, err)
	pages, err := io.ReadAll(unpacked)
	assert.NoError(s.T, err, os.Mkdir(s.State(), 0o700), os.WriteFile(s.CheckpointPath(), pages, 0o600))

	var recorded struct {
		Writes []struct {
			Account string `xml:"account,attr"`
			Request string `xml:",innerxml"`
		} `xml:"write"`
	}
	text, err := os.ReadFile("testdata/format1/writes.xml")
	assert.NoError(s.T, err, xml.Unmarshal(text, &recorded))
	const logIn = `<AuthRequest xmlns="urn:zimbraAccount"><account by="name">%s</account><password>%s</password></AuthRequest>`
	for _, write := range recorded.Writes {
		token := post(s, "", fmt.Sprintf(logIn, write.Account, zimbrasim.DefaultPassword))
		post(s, token, write.Request)
	}
	return items
}

// post sends a request as it is written, and gives the token of a login.
func post(s *scene.Scene, token, request string) (newToken string) {
	const envelope = `<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"><s:Header><context xmlns="urn:zimbra">` +
		`<authToken>%s</authToken></context></s:Header><s:Body>%s</s:Body></s:Envelope>`
	response, err := http.Post(s.TargetURL+"/service/soap", "application/soap+xml", strings.NewReader(fmt.Sprintf(envelope, token, request)))
	assert.NoError(s.T, err)
	defer response.Body.Close()
	var answer struct {
		Token string `xml:"Body>AuthResponse>authToken"`
	}
	assert.NoError(s.T, xml.NewDecoder(response.Body).Decode(&answer))
	assert.Equal(s.T, "status", response.StatusCode, http.StatusOK)
	return answer.Token
}

func TestMigrationOfTheFirstReleaseIsCarriedOnVerifiedAndUndone(t *testing.T) {
	s := withRecordedAccounts(t)
	fresh := slices.Concat(s.Contents("anna"), s.Contents("bernd"))
	items := leaveAsFormat1(s)
	s.AddMail(swapsim.Inbox, "not sent yet")

	// The source has another port in each test.
	result := s.Run(migrate.Options{SourceMoved: true})
	scene.ExpectCounts(t, result, report.Counts{Migrated: 1, AlreadyMigrated: items})
	assert.Equal(t, "rebuilds", testrig.Findings(result, "checkpoint-rebuilt"), 0)
	clean := testrig.Of(t, s.Store, swapsim.NewMailbox("bernd", swapsim.English))
	clean.Migrate()
	for _, store := range []string{"anna", "bernd"} {
		assert.Equal(t, "the mailbox of "+store, s.Contents(store), clean.Contents(store))
	}
	s.ExpectVerified()

	s.Undo()
	assert.Equal(t, "after undo", slices.Concat(s.Contents("anna"), s.Contents("bernd")), fresh)
}

func TestMigrationOfTheFirstReleaseIsUndoneAsItWasLeft(t *testing.T) {
	s := withRecordedAccounts(t)
	fresh := slices.Concat(s.Contents("anna"), s.Contents("bernd"))
	items := leaveAsFormat1(s)
	assert.Equal(t, "items removed", s.Undo().Items, items)
	assert.Equal(t, "after undo", slices.Concat(s.Contents("anna"), s.Contents("bernd")), fresh)
}

func TestStampsOfTheFirstReleaseOutliveItsCheckpoint(t *testing.T) {
	s := withRecordedAccounts(t)
	items := leaveAsFormat1(s)
	before := s.Contents("anna")
	s.LoseCheckpoint()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: items})
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
	s.ExpectVerified()
}
