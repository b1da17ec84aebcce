package mail_test

import (
	"encoding/base64"
	netmail "net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/zimbraclient"
)

func TestX500NameIsNeverTheAddress(t *testing.T) {
	const stranger = "/O=ORG/CN=RECIPIENTS/CN=CY"
	for _, test := range [][3]string{
		{"/O=ORG/CN=RECIPIENTS/CN=BOB", "", "bob@example.org"},
		{stranger, "From: Someone <c@example.org>", "c@example.org"},
		{stranger, "", "cy.sample@unresolved.invalid"},
	} {
		got := convert(t, itemWith(mapi.Props{pid.Sender.AddressType: "EX", pid.Sender.Address: test[0], pid.TransportMessageHeaders: test[1]}))
		wantEqual(t, "From", got.Field("From"), `"Cy Sample" <`+test[2]+">")
		wantEqual(t, "Sender", got.Field("Sender"), "")
		wantEqual(t, "reported", got.found.Has(address.Unresolved), strings.HasSuffix(test[2], ".invalid"))
	}
}

func TestPeopleWithoutRows(t *testing.T) {
	got := convert(t, itemWith(mapi.Props{
		pid.SentRepresenting.Name: "Boss", pid.SentRepresenting.Address: "boss@example.org",
		pid.DisplayTo: "Sample, Dee; 'e@example.org'", pid.DisplayCc: "F", pid.TransportMessageHeaders: "CC: F <f@example.org>",
		pid.ReplyRecipientNames: "bob",
	}))
	for name, want := range map[string]string{
		"From": `"Boss" <boss@example.org>`, "Sender": `"Cy Sample" <cy@example.org>`, "Reply-To": `"bob" <bob@example.org>`,
		"To": `"Sample, Dee" <sample.dee@unresolved.invalid>, "e@example.org" <e@example.org>`, "Cc": `"F" <f@example.org>`,
	} {
		wantEqual(t, name, got.Field(name), want)
	}
}

func TestReceivedDateIsNeverTheImportDate(t *testing.T) {
	year := func(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }
	item := itemWith(mapi.Props{
		pid.MessageDeliveryTime: year(2001), pid.ClientSubmitTime: year(2002),
		pid.TransportMessageHeaders: "Date: Wed, 1 Jan 2003 01:00:00 +0100",
		pid.CreationTime:            year(2004), pid.LastModificationTime: year(2005),
	})
	for i, id := range []pid.ID{pid.MessageDeliveryTime, pid.ClientSubmitTime, pid.TransportMessageHeaders, pid.CreationTime, pid.LastModificationTime} {
		wantEqual(t, "date from "+id.String(), convert(t, item).Received, year(2001+i))
		delete(item.Props, id)
	}
	got := convert(t, item)
	wantEqual(t, "no date", got.Received.Unix(), 0)
	wantEqual(t, "no date reported", got.found.Has(mail.NoDate), true)
	for _, impossible := range []int{1969, 2030, 2100} {
		got := convert(t, itemWith(mapi.Props{pid.MessageDeliveryTime: year(impossible), pid.CreationTime: noon}))
		wantEqual(t, "date", got.Received, noon)
		wantEqual(t, "reported", got.found.Has(mail.DateOutOfRange), true)
	}
}

func TestTwinsWithoutHeadersGetTheirOwnIDs(t *testing.T) {
	first, second := convert(t, &mapi.Item{ID: "1"}), convert(t, &mapi.Item{ID: "2"})
	wantEqual(t, "first", first.Field("Message-ID"), "<"+finding.NewKey("ann", "1").String()+"@e4l2zimbra.invalid>")
	wantEqual(t, "second", second.Field("Message-ID"), "<"+finding.NewKey("ann", "2").String()+"@e4l2zimbra.invalid>")
}

func TestKeptHeaders(t *testing.T) {
	got := convert(t, itemWith(mapi.Props{
		pid.Importance: int64(2), pid.Sensitivity: int64(3), pid.InternetReferences: "<a@example.org>,<b@example.org>",
		pid.TransportMessageHeaders: strings.Join([]string{
			"Microsoft Mail Internet Headers Version 2.0", "Received: from a", "\tby b", "junk", "X-Note: größer",
			"x-e4l-key: forged", "X-E4L-Key : forged", "X-Old: a\rX-E4L-Key: forged", "X-Priority: 3", "In-Reply-To: <b@example.org>",
			"Content-Type: multipart/mixed; boundary=b", "Content-Transfer-Encoding: base64", "Subject: old",
			"Disposition-Notification-To: cy@example.org", "X-Zimbra-Calendar-Intended-For: bob@example.org",
			"", "--b", "X-Part: 1",
		}, "\r\n"),
	}))
	for name, want := range map[string]string{
		"Received": "from a by b", "X-Note": "größer", "Subject": "Minutes", "X-Priority": "1", "Importance": "high",
		"Sensitivity": "Company-Confidential", "In-Reply-To": "<b@example.org>", "References": "<a@example.org> <b@example.org>",
		"X-Original-Disposition-Notification-To": "cy@example.org",
		"X-E4L-Key":                              "", "Disposition-Notification-To": "", "X-Zimbra-Calendar-Intended-For": "", "X-Part": "",
	} {
		wantEqual(t, name, got.Field(name), want)
	}
	wantEqual(t, "body", got.Text, "See below.")
}

func TestNoPropertyAddsAHeader(t *testing.T) {
	for _, text := range []string{"a\r\nX-Added: 1", "a\nX-Added: 1\n\nb", "<a@b>\rX-Added: 1", strings.Repeat("long", 900)} {
		item := itemWith(mapi.Props{{Set: pid.SetPublicStrings, Name: "a\r\nX-Added"}: text, pid.Keywords: []any{text}}, file("f", "data", nil))
		item.Recipients = []mapi.Props{{}}
		for _, field := range mail.Fields {
			if field.Property.Type() == pid.String && field.Property != pid.Body && field.Property != pid.TransportMessageHeaders {
				item.Props[field.Property] = text
			}
		}
		item.Props[pid.MessageClass] = "IPM.Note." + text
		for _, field := range slices.Concat(mail.RecipientFields[1:], mail.AttachmentFields[1:]) {
			item.Recipients[0][field.Property], item.Attachments[0].Props[field.Property] = text, text
		}
		got := convert(t, item)
		wantEqual(t, "added header", got.Field("X-Added"), "")
		wantEqual(t, "file", string(got.Files[0].Data), "data")
		_, parts, _ := strings.Cut(string(got.raw), "See below.")
		wantEqual(t, "header added to a part", strings.Contains(parts, "\nX-Added"), false)
	}
}

func TestFlags(t *testing.T) {
	for want, props := range map[string]mapi.Props{
		"":   {pid.FlagStatus: int64(1)},
		"uf": {pid.MessageFlags: int64(0), pid.FlagStatus: int64(2)},
		"r":  {pid.LastVerbExecuted: int64(103)},
		"w":  {pid.IconIndex: int64(0x106)},
		"s":  {pid.MessageFlags: int64(mapi.FlagRead | mapi.FlagFromMe)},
		"d":  {pid.MessageFlags: int64(mapi.FlagRead | mapi.FlagUnsent)},
		"f":  {pid.MessageClass: "IPM.StickyNote", pid.MessageFlags: int64(mapi.FlagUnsent), pid.FlagStatus: int64(2)},
	} {
		wantEqual(t, "flags", convert(t, itemWith(props)).Flags, zimbraclient.Flags(want))
	}
}

// zimbraHeader reads a message, and fails where Zimbra would cut a field of any part.
func zimbraHeader(t *testing.T, raw []byte) *mapitest.Mail {
	t.Helper()
	size := 0
	for line := range strings.Lines(string(raw)) {
		if line[0] != ' ' && line[0] != '\t' {
			size = 0
		}
		size += len(line)
		if size > 64<<10 {
			t.Fatalf("a field is cut at %q", line)
		}
	}
	parsed, err := mapitest.ParseMail(raw)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestLongListsTakeSeveralFields(t *testing.T) {
	const count = 4000
	inner := itemWith(mapi.Props{pid.TransportMessageHeaders: "Reply-To: " + strings.Repeat("dee@example.org,\r\n ", count-1) + "dee@example.org"})
	for kind := range int64(3) {
		row := mapi.Props{pid.RecipientType: kind + 1, pid.DisplayName: "Dée, Sample", pid.EmailAddress: "dee@example.org"}
		inner.Recipients = append(inner.Recipients, slices.Repeat([]mapi.Props{row}, count)...)
	}
	got := convert(t, itemWith(nil, mapi.Attachment{Embedded: inner}))
	header := zimbraHeader(t, zimbraHeader(t, got.raw).Files[0].Data).Header
	for _, name := range []string{"To", "Cc", "Bcc", "Reply-To"} {
		people, _ := netmail.ParseAddressList(strings.Join(header[name], ","))
		wantEqual(t, name, len(people), count)
	}
	wantEqual(t, "findings", len(got.found), 0)
}

func TestOtherLongFieldsGoOnUnderAnotherName(t *testing.T) {
	count := scale.Count(40_000, 300_000)
	long := strings.TrimSpace(strings.Repeat("word ", count))
	got := convert(t, itemWith(mapi.Props{
		pid.Subject: long, pid.Sender.Name: long, pid.TransportMessageHeaders: "X-List: " + long + "\r\nX-Last: kept",
	}, file(long, "data", nil)))
	header := zimbraHeader(t, got.raw).Header
	for _, name := range []string{"Subject", "X-List"} {
		wantEqual(t, name, strings.Count(header.Get(name)+strings.Join(header["X-Continued-"+name], " "), "word"), count)
	}
	wantEqual(t, "the sender's name", strings.Count(strings.Join(header["X-Continued-From"], " "), "word"), count)
	wantIn(t, header.Get("From"), "<cy@example.org>")
	wantEqual(t, "the next field", header.Get("X-Last"), "kept")
	wantEqual(t, "file", string(got.Files[0].Data), "data")
	wantEqual(t, "reported", got.found.Has(mail.LongHeader), true)
}

func TestMessageDeeperThanZimbraReadsIsAFile(t *testing.T) {
	const levels, readByZimbra = 12, 8
	item := itemWith(mapi.Props{pid.Subject: "Innermost"})
	for range levels {
		item = itemWith(nil, mapi.Attachment{Embedded: item})
	}
	got := convert(t, item)
	wantEqual(t, "attached messages", strings.Count(string(got.raw), "message/rfc822"), readByZimbra)
	message := got.Mail
	for range levels {
		message = zimbraHeader(t, message.Files[0].Data)
	}
	wantEqual(t, "subject", message.Field("Subject"), "Innermost")
}

func TestLongNameIsSplitAfterABlank(t *testing.T) {
	word := func(text string) string { return "=?utf-8?b?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?=" }
	got := convert(t, itemWith(mapi.Props{pid.Sender.Name: "Примеров Пример Примерович"}))
	wantIn(t, string(got.raw), word("Примеров Пример "), word("Примерович"))
}
