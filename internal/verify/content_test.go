package verify

import (
	"bufio"
	"strings"
	"testing"

	"e4l2zimbra/zimbraclient"
)

const sample = "Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe_aus?=\r\n Berlin\r\nTo: anna@example.org\r\nContent-Type: multipart/mixed; boundary=b1\r\n\r\n" +
	"--b1\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nHel=\r\nlo\r\nthere\r\n" +
	"--b1\r\nContent-Type: application/pdf; name=a.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\nAAEC\r\nDQoD\r\n--b1--\r\n"

func TestARewrittenMessageIsTheSameAndAChangedOneIsNot(t *testing.T) {
	read := func(text string) []fact {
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
		{"--b1\r\nContent-Type: app", "--b1--\r\n", attachment + " is missing"},
		{"--b1--", "--b1\r\n\r\nmore\r\n--b1--", "part 3 (body, text/plain) is only in Zimbra"},
	} {
		if got := firstDifference(read(sample), read(strings.ReplaceAll(sample, c.from, c.to))); got != c.want {
			t.Errorf("%q as %q: %q, want %q", c.from, c.to, got, c.want)
		}
	}
	if _, err := messageFacts(bufio.NewReader(strings.NewReader(strings.TrimSuffix(sample, "--b1--\r\n")))); err == nil {
		t.Error("a message that was cut short passes")
	}
}

func TestEachPartOfASeriesIsCompared(t *testing.T) {
	const calendar = "BEGIN:VCALENDAR\r\nBEGIN:VTIMEZONE\r\nTZID:Z\r\nBEGIN:STANDARD\r\nTZOFFSETTO:+0100\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\n" +
		"BEGIN:VEVENT\r\nDTSTART;TZID=Z:20200106T100000\r\nDTEND;TZID=Z:20200106T110000\r\nRRULE:FREQ=WEEKLY;BYDAY=MO\r\n" +
		"EXDATE;TZID=Z:20200113T100000\r\nSUMMARY:One\\, two\r\nLOCATION:Hall\r\nDESCRIPTION:Agenda\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
	read := func(text string) []fact {
		read, err := readCalendar(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return seriesFacts([]component{{Component: read}})
	}
	for _, c := range []struct{ from, to, want string }{
		{"FREQ=WEEKLY;BYDAY=MO", "BYDAY=MO;FREQ=WEEKLY", ""},
		{"+0100", "+0200", "start"}, {"T110000", "T113000", "end"}, {"=MO", "=TU", "rule"}, {"0113", "0120", "excluded dates"},
		{"two", "too", "summary"}, {"Hall", "Yard", "location"}, {"Agenda", "Minutes", "description"},
	} {
		if got := firstDifference(read(calendar), read(strings.ReplaceAll(calendar, c.from, c.to))); got != c.want {
			t.Errorf("%q as %q: %q, want %q", c.from, c.to, got, c.want)
		}
	}
	changed := component{Component: zimbraclient.Component{RecurrenceID: zimbraclient.DateTime{Text: "20200120"}}}
	if firstDifference(seriesFacts([]component{{}, changed}), seriesFacts([]component{{}})) == "" {
		t.Error("a lost exception passes")
	}
}
