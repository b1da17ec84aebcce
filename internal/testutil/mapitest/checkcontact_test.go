package mapitest

import (
	"strings"
	"testing"
)

func TestContactFaults(t *testing.T) {
	contact, err := ParseVCard([]byte(strings.Join([]string{
		"BEGIN:VCARD", "VERSION:3.0", `N:Sample\; Jr;Ada;;;`, "TEL;TYPE=WORK;TYPE=VOICE:1", "TEL;TYPE=WORK;TYPE=VOICE:2",
		"ADR;TYPE=HOME:;;Main Street;Town;;12345;", "NOTE:likes tea", "X-ADDRESSBOOKSERVER-MEMBER;CN=Bob:mailto:bob@example.org",
		"END:VCARD", "",
	}, "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	bob := []Person{{Name: "Bob", Email: "BOB@example.org"}}
	if faults := ContactFaults(contact, Want{
		Contact: map[string]string{"surname": "Sample; Jr", "given": "Ada", "work_phone2": "2", "home_postal_code": "12345"},
		Members: bob, BodyPhrases: []string{"tea"}, Attachments: []Attachment{},
	}); faults != nil {
		t.Errorf("a true want has the faults %q", faults)
	}
	for _, wrong := range []Want{
		{},
		{Members: []Person{{Name: "Robert", Email: "bob@example.org"}}},
		{Members: bob, Contact: map[string]string{"work_phone": "2"}},
		{Members: bob, Contact: map[string]string{"work_city": "Town"}},
		{Members: bob, BodyPhrases: []string{"coffee"}},
		{Members: bob, Photo: &Digest{SHA256: "00"}},
		{Members: bob, Attachments: []Attachment{{Name: "a"}}},
		{Members: bob, ListName: "Team"},
	} {
		if ContactFaults(contact, wrong) == nil {
			t.Errorf("no fault for %+v", wrong)
		}
	}
}
