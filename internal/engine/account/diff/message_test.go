package diff

import (
	"bufio"
	"strings"
	"testing"
)

const sample = "Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe_aus?=\r\n Berlin\r\nTo: anna@example.org\r\nContent-Type: multipart/mixed; boundary=b1\r\n\r\n" +
	"--b1\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nHel=\r\nlo\r\nthere\r\n" +
	"--b1\r\nContent-Type: application/pdf; name=a.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\nAAEC\r\nDQoD\r\n--b1--\r\n"

func TestARewrittenMessageIsTheSameAndAChangedOneIsNot(t *testing.T) {
	read := func(text string) []Fact {
		facts, err := messageFacts(bufio.NewReader(strings.NewReader(text)))
		if err != nil {
			t.Fatal(err)
		}
		return facts
	}
	const attachment = "part 2 (attachment, application/pdf)"
	for _, c := range []struct{ from, to, want string }{
		{"b1", "other", ""},
		{"\r\n", "\n", ""},
		{"To:", "Received: by zimbra\r\nTO:", ""},
		{"=?utf-8?q?Gr=C3=BC=C3=9Fe_aus?=\r\n", "Grüße aus", ""},
		{"quoted-printable\r\n\r\nHel=\r\nlo", "7bit\r\n\r\nHello", ""},
		{"AAEC\r\nDQoD", "AAECDQoD", ""},
		{"Berlin", "Bonn", "header Subject"},
		{"anna@", "bernd@", "header To"},
		{"there", "their", "part 1 (body, text/plain)"},
		{"charset=utf-8", "charset=latin1", "part 1 (body, text/plain)"},
		{"AAEC", "AAED", attachment},
		{"DQoD", "CgM=", attachment}, // only a carriage return is lost
		{"a.pdf", "b.pdf", attachment},
		{"a.pdf", "a.pdf\r\nContent-ID: <a>", attachment},
		{"a.pdf", "a.pdf\r\nContent-Location: a", attachment},
		{"--b1\r\nContent-Type: app", "--b1--\r\n", attachment + " is missing"},
		{"--b1--", "--b1\r\n\r\nmore\r\n--b1--", "part 3 (body, text/plain) is only in Zimbra"},
	} {
		if got := First(read(sample), read(strings.ReplaceAll(sample, c.from, c.to))); got != c.want {
			t.Errorf("%q as %q: %q, want %q", c.from, c.to, got, c.want)
		}
	}
	if _, err := messageFacts(bufio.NewReader(strings.NewReader(strings.TrimSuffix(sample, "--b1--\r\n")))); err == nil {
		t.Error("a message that was cut short passes")
	}
}
