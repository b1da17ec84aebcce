package mapitest

import (
	"testing"
	"time"
)

func TestMailFaultsFindsEachDifference(t *testing.T) {
	message, err := ParseMail([]byte("From: Cy <cy@example.org>\r\nSubject: S\r\nDate: Mon, 1 May 2006 12:00:00 +0000\r\n" +
		"Content-Type: multipart/mixed; boundary=b\r\n\r\n" +
		"--b\r\nContent-Type: text/html\r\n\r\n<style>hidden</style>one<br>two\r\n" +
		"--b\r\nContent-Type: text/plain\r\nContent-Disposition: attachment; filename=a\r\n\r\nx\r\n--b--\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	right := Want{
		Subject: "S", From: &Person{Name: "Cy", Email: "CY@example.org"}, BodyPhrases: []string{"one two"},
		Attachments: []Attachment{{Name: "a", Digest: Digest{Size: 1, SHA256: digestOf([]byte("x"))}}},
	}
	if faults := MailFaults(message, right); faults != nil {
		t.Errorf("a matching message has the faults %q", faults)
	}
	for _, wrong := range []Want{
		{Subject: "T"}, {MessageID: "<a@example.org>"}, {Sent: time.Unix(0, 0)}, {Importance: "high"}, {Categories: []string{"Red"}},
		{From: &Person{Email: "dee@example.org"}}, {To: []Person{{Name: "Dee"}}}, {BodyPhrases: []string{"hidden"}},
		{SMIME: &Digest{ContentType: "multipart/signed"}}, {Attachments: []Attachment{}}, {Attachments: []Attachment{{}, {}}},
		{Attachments: []Attachment{{Digest: Digest{SHA256: digestOf(nil)}}}}, {Attachments: []Attachment{{Embedded: &Want{}}}},
	} {
		if MailFaults(message, wrong) == nil {
			t.Errorf("no fault for %+v", wrong)
		}
	}
}
