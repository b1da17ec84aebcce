package checkpoint

import (
	"compress/gzip"
	"io"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/mapi"
)

type contents struct {
	Migration Migration
	Account   *Account
	Floor     ID
	Milestone int
	Items     map[finding.Key]*Item
	Attempts  map[string]*Attempt
	Folders   map[string]*Folder
	Tags      map[string]*Tag
	Shares    map[string]*Share
	Mounts    map[string]*Mount
	Findings  finding.List
}

// format1 is what testdata/format1.db.gz holds: every field of format 1.
func format1() contents {
	key, day := finding.NewKey("anna", "m2"), time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	item := Item{
		Object: "m2", Kind: finding.Appointment, Identity: "identity", StampedKey: finding.NewKey("anna", "m1"),
		Attempt: "run2", HandledAttempts: []string{"run1"}, Extra: []Copy{{ID: 301, Rev: 5}}, Obsolete: []Copy{{ID: 302, Rev: 6}},
		Copies:    []Copy{{ID: 303, Rev: 7, UID: "uid"}},
		Placement: Placement{Home: "f1", Folder: 257, Flags: "uf", Tags: []string{"Red"}},
		Private:   true, PrivateChecked: true, Digest: "digest", Unproven: true, Retired: true, Undoing: true,
		Date: 1136214245, Bytes: 1234, Remarks: []Remark{{Code: "some", Detail: "here"}},
	}
	return contents{
		Migration: Migration{Source: "e4l.example.org", Cut: day},
		Account:   &Account{Address: "anna@example.org", ID: "account-id", Roles: map[string]mapi.Role{"f1": mapi.RoleCalendar}, Rebuilt: true, Undone: true},
		Floor:     300,
		Milestone: 3,
		Items:     map[finding.Key]*Item{key: &item},
		Attempts: map[string]*Attempt{"run3": {
			ID: "run3", Slot: 2, Forwarded: true, Floor: 299, Active: day, Abandoned: true,
			Intents: map[finding.Key]*Intent{key: {Item: item, Supersedes: "run2", Fields: "fields"}},
		}},
		Folders:  map[string]*Folder{"f1": {ID: 257, Planned: "Team", ParentKey: "f0", Name: "Team (2)", Parent: 256, Flags: "i#", Mirror: true, InTrash: true, Created: true}},
		Tags:     map[string]*Tag{"red": {Name: "Red"}},
		Shares:   map[string]*Share{"257 id": {Folder: 257, Grantee: "bernd@example.org", GranteeID: "id", Rights: "r", Intended: "rwid"}},
		Mounts:   map[string]*Mount{"257 bernd@example.org": {Folder: 257, Account: "bernd@example.org", ID: 260}},
		Findings: finding.List{finding.Rule{Code: "some", Severity: finding.Changed, Summary: "It happened.", Remedy: "Mend it."}.With("here")},
	}
}

// The sample is released and is never written again.
func TestFormat1OpensWhole(t *testing.T) {
	packed, err := os.Open("testdata/format1.db.gz")
	assert.NoError(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	assert.NoError(t, err)
	data, err := io.ReadAll(unpacked)
	assert.NoError(t, err)

	file := open(t, withFile(t, data))
	mailbox, want := file.Mailbox("anna"), format1()
	got := contents{
		Migration: read(t, file.Migration), Account: read(t, mailbox.Account), Floor: read(t, mailbox.Floor),
		Items: read(t, mailbox.Items.Load), Attempts: read(t, mailbox.Attempts.Load), Folders: read(t, mailbox.Folders.Load),
		Tags: read(t, mailbox.Tags.Load), Shares: read(t, mailbox.Shares.Load), Mounts: read(t, mailbox.Mounts.Load),
		Milestone: read(t, mailbox.Milestone), Findings: mailbox.Findings([]Remark{{Code: "some", Detail: "here"}}),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func read[T any](t *testing.T, get func() (T, error)) T {
	t.Helper()
	value, err := get()
	assert.NoError(t, err)
	return value
}
