package mail_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
	"e4l2zimbra/mapping/mail"
)

// storedRTF wraps RTF in the uncompressed form of [MS-OXRTFCP].
func storedRTF(rtf string) mapi.Blob {
	data := binary.LittleEndian.AppendUint32(nil, uint32(len(rtf)+12))
	data = binary.LittleEndian.AppendUint32(data, uint32(len(rtf)))
	return mapi.BlobOf(append(data, "MELA\x00\x00\x00\x00"+rtf...))
}

func names(files []mapitest.MailFile) string {
	var list []string
	for _, file := range files {
		list = append(list, file.Name)
	}
	return strings.Join(list, "|")
}

func TestRTFBodies(t *testing.T) {
	withRTF := func(rtf mapi.Blob) converted {
		return convert(t, itemWith(mapi.Props{pid.Body: nil, pid.RTFCompressed: rtf}, file("a.txt", "a", nil)))
	}
	got := withRTF(storedRTF(`{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}Hello{\*\htmltag72 </p>}}`))
	wantIn(t, got.HTML, "<p>Hello</p>")
	wantEqual(t, "files beside HTML in RTF", names(got.Files), "a.txt")

	got = withRTF(storedRTF(`{\rtf1\ansi\ansicpg932 {\b \'93\'fa\'96\'7b} plain}`))
	wantIn(t, got.Text+got.HTML, "日本")
	wantEqual(t, "files beside formatted RTF", names(got.Files), "a.txt|body.rtf")

	got = withRTF(blob("not RTF at all, but long enough"))
	wantEqual(t, "files beside damaged RTF", names(got.Files), "a.txt|damaged-body.bin")
}

func TestAttachments(t *testing.T) {
	longName := strings.Repeat("Übersicht 語", 60) + ".txt"
	inner := itemWith(mapi.Props{pid.Subject: "Inner"}, file("deep.bin", "\x00", nil))
	got := convert(t, itemWith(mapi.Props{pid.HTML: blob(`<img src="cid:logo@example.org">`)},
		file("logo.png", "png", mapi.Props{pid.AttachContentID: "<logo@example.org>"}),
		file(longName, "a\nb\r", mapi.Props{pid.AttachContentID: "unused"}),
		file("empty.pdf", "", nil),
		file("old.eml", "A: b\n\nc", mapi.Props{pid.AttachMIMETag: "message/rfc822"}),
		file("", "", mapi.Props{pid.AttachMethod: int64(mapi.AttachByReference), pid.AttachLongPathname: `\\files\plan.xls`}),
		file("", "ole", mapi.Props{pid.AttachMethod: int64(mapi.AttachOLE), pid.DisplayName: "Chart"}),
		mapi.Attachment{Embedded: inner},
	))
	if want := "logo.png|" + longName + "|empty.pdf|old.eml|plan.xls.txt|Chart|Inner.eml"; names(got.Files) != want {
		t.Fatalf("files are %s", names(got.Files))
	}
	for i, want := range []string{"png", "a\nb\r", "", "A: b\n\nc", "This attachment was a link to:\r\n\\\\files\\plan.xls\r\n", "ole"} {
		wantEqual(t, "content", string(got.Files[i].Data), want)
		wantEqual(t, "inline", got.Files[i].Related, i == 0)
	}
	wantEqual(t, "reported", got.found.Has(mail.LinkedFile) && got.found.Has(mail.DamagedObject), true)
	mapitest.CheckMail(t, got.Files[6].Data, mapitest.Want{Subject: "Inner", Attachments: []mapitest.Attachment{{Name: "deep.bin"}}})
}

func TestSignedMailIsUntouched(t *testing.T) {
	const signed = "--s\r\nContent-Type: text/plain\r\n\r\nK\xE4se  \r\n--s\r\nContent-Type: application/pkcs7-signature\r\n\r\nc2ln\r\n--s--\r\n"
	props := mapi.Props{pid.MessageClass: "IPM.Note.SMIME.MultipartSigned", pid.FlagRequest: "Call"}
	got := convert(t, itemWith(props, file("smime.p7m", "X-E4L-Key: forged\r\nContent-Type: multipart/signed;\r\n\tboundary=s\r\n\r\n"+signed, nil)))
	_, body, _ := strings.Cut(string(got.raw), "\r\n\r\n")
	wantEqual(t, "body", body, signed)
	wantEqual(t, "key", got.Field("X-E4L-Key"), "")
	wantEqual(t, "flag", got.Field("X-Message-Flag"), "Call")
	wantEqual(t, "reported", got.found.Has(mail.NotesInHeaders), true)

	got = convert(t, itemWith(props, file("smime.p7m", "cut", nil)))
	wantEqual(t, "damaged content", string(got.Files[0].Data), "cut")
	wantEqual(t, "reported", got.found.Has(mail.DamagedSignedMail), true)
}

func TestDetailsAreShown(t *testing.T) {
	verb := func(verbType, name string) string {
		return verbType + "\x00\x00\x00" + string(rune(len(name))) + name + "\x08IPM.Note\x00\x00" + strings.Repeat("\x00", 29)
	}
	midnight := noon.Add(-14 * time.Hour)
	for want, props := range map[string]mapi.Props{
		"When: Mon 2006-05-01 14:00 +0200 to Mon 2006-05-01 15:00 +0200\r\nWhere: A & B": {
			pid.MessageClass: "IPM.Schedule.Meeting.Request", pid.Location: "A & B", pid.Where: "A & B",
			pid.AppointmentStartWhole: noon, pid.AppointmentEndWhole: noon.Add(time.Hour),
		},
		"When: Mon 2006-05-01, all day": {
			pid.AppointmentSubType: true, pid.AppointmentStartWhole: midnight, pid.AppointmentEndWhole: midnight.AddDate(0, 0, 1),
		},
		"Follow up: Call <her>\r\nVoting buttons: Ja; Später\r\nVote: Ja": {
			pid.FlagRequest: "Call <her>", pid.VerbResponse: "Ja",
			pid.VerbStream: blob("\x02\x01\x03\x00\x00\x00" + verb("\x00", "Reply") + verb("\x04", "Ja") + verb("\x04", "Sp\xE4ter")),
		},
		"When: Mon 2006-05-01 to Tue 2006-05-02, all day\r\nRepeats: every 2 weeks on Monday": {
			pid.AppointmentSubType: true, pid.AppointmentStartWhole: midnight, pid.AppointmentEndWhole: midnight.AddDate(0, 0, 2),
			pid.AppointmentRecur: mapi.BlobOf(rt.Blob{
				Frequency: rt.Weekly, Type: rt.Week, Period: 2, Days: 1 << time.Monday, Start: noon.Truncate(24 * time.Hour),
			}.Appointment()),
		},
		"Voting buttons: Да": {
			pid.VerbStream: blob("\x02\x01\x02\x00\x00\x00" + verb("\x00", "R") + verb("\x04", "??") +
				"\x04\x01" + strings.Repeat("\x01R\x00", 2) + strings.Repeat("\x02\x14\x04\x30\x04", 2)),
		},
		"Meeting: declined\r\nWhen: Mon 2006-05-01 14:00 +0200 to Mon 2006-05-01 15:00 +0200": {
			pid.MessageClass: "IPM.Schedule.Meeting.Resp.Neg", pid.StartDate: noon, pid.EndDate: noon.Add(time.Hour),
		},
		"Meeting: canceled\r\nWhen: Mon 2006-05-01 14:00 +0200": {
			pid.MessageClass: "IPM.Schedule.Meeting.Canceled", pid.AppointmentStartWhole: noon, pid.StartDate: midnight,
		},
		"Flag color: blue\r\nTo do: Ring Dee": {pid.FollowUpIcon: int64(5), pid.ToDoTitle: "Ring Dee"},
		"Follow up: Read":                     {pid.FlagRequest: "Read", pid.FollowUpIcon: int64(6), pid.ToDoTitle: "Minutes", pid.StartDate: noon},
		"Color: pink":                         {pid.MessageClass: "IPM.StickyNote", pid.NoteColor: int64(2)},
		"Type: Phone call\r\nStart: Mon 2006-05-01 14:00 +0200\r\nDuration: 10 min": {
			pid.MessageClass: "IPM.Activity", pid.LogType: "Phone call", pid.LogStart: noon, pid.LogDuration: int64(10),
		},
		"EUR/year: 12500000": {pid.MessageClass: "IPM.Note.Claim", {Set: pid.SetPublicStrings, Name: "EUR/year"}: 1.25e7},
	} {
		props[pid.HTML] = blob(`<html><BODY title="a>b">See below.</body></html>`)
		got := convert(t, itemWith(props))
		wantEqual(t, "text", got.Text, want+"\r\n\r\nSee below.")
		wantIn(t, got.HTML, `<BODY title="a>b"><div>`, "</div><hr>\r\nSee below.")
		mapitest.CheckMail(t, got.raw, mapitest.Want{BodyPhrases: []string{want}})
	}
}

func TestMeetingThatSaysWhenIsLeftAlone(t *testing.T) {
	const text = "When: Monday\r\n\r\n*~*~*~*~*~*~*~*~*~*\r\n\r\nBring cake."
	wantEqual(t, "text", convert(t, itemWith(mapi.Props{pid.Body: text, pid.AppointmentStartWhole: noon})).Text, text)
}

func TestAllDayMeetingKeepsItsDayInEveryZone(t *testing.T) {
	inSydney := time.Date(2006, 5, 1, 0, 0, 0, 0, time.FixedZone("", 10*60*60))
	item := itemWith(mapi.Props{pid.AppointmentSubType: true, pid.AppointmentStartWhole: inSydney, pid.AppointmentEndWhole: inSydney.AddDate(0, 0, 1)})
	ctx := contextOf(item)
	ctx.Zone = time.FixedZone("", -7*60*60)
	message, err := mail.Map(item, ctx, new(finding.List))
	var raw strings.Builder
	if err != nil || message.MIME.Write(&raw) != nil {
		t.Fatal(err)
	}
	wantIn(t, raw.String(), "X-Outlook-When: Mon 2006-05-01, all day")
}

func TestReport(t *testing.T) {
	item := itemWith(mapi.Props{pid.MessageClass: "REPORT.IPM.Note.NDR", pid.Body: nil, pid.OriginalSubject: "Offer"})
	item.Recipients = []mapi.Props{{
		pid.DisplayName: "Dee", pid.EmailAddress: "dee@example.org",
		pid.NonDeliveryDiagnostic: int64(0), pid.NonDeliveryStatus: int64(511), pid.SupplementaryInfo: "550 no such user",
	}}
	wantEqual(t, "text", convert(t, item).Text, "Report: Your message could not be delivered.\r\nOriginal subject: Offer\r\n"+
		"Recipient: Dee <dee@example.org>\r\nDiagnosis: the address is unknown\r\nStatus: 5.1.1\r\nServer's answer: 550 no such user\r\n")
}

func TestReportOfSuccessShowsNoFailure(t *testing.T) {
	item := itemWith(mapi.Props{pid.MessageClass: "Report.IPM.Note.DR", pid.Body: nil})
	item.Recipients = []mapi.Props{{
		pid.EmailAddress: "dee@example.org", pid.DeliverTime: noon,
		pid.NonDeliveryReason: int64(0), pid.NonDeliveryDiagnostic: int64(0), pid.NonDeliveryStatus: int64(0),
	}}
	wantEqual(t, "text", convert(t, item).Text,
		"Report: Your message was delivered.\r\nRecipient: dee@example.org\r\nDelivered: Mon 2006-05-01 14:00 +0200\r\n")
}

func TestOnlyDeliveredMailIsCalledDelivered(t *testing.T) {
	for class, want := range map[string]string{
		"REPORT.IPM.Note.Delayed.DR":              "has not been delivered yet.",
		"REPORT.IPM.Note.Relayed.DR":              "was passed on to a system that sends no reports.",
		"REPORT.IPM.Note.Expanded.DR":             "was delivered to a list.",
		"REPORT.IPM.Schedule.Meeting.Request.NDR": "could not be delivered.",
	} {
		wantEqual(t, class, convert(t, itemWith(mapi.Props{pid.MessageClass: class, pid.Body: nil})).Text, "Report: Your message "+want+"\r\n")
	}
}

func TestTaskRequest(t *testing.T) {
	task := itemWith(mapi.Props{
		pid.MessageClass: "IPM.Task", pid.Body: "Count the stock.",
		pid.TaskDueDate: noon.Truncate(24 * time.Hour), pid.TaskStatus: int64(1), pid.PercentComplete: 0.25,
	})
	for class, purpose := range map[string]string{"IPM.TaskRequest": "requested", "IPM.TaskRequest.Decline": "declined"} {
		got := convert(t, itemWith(mapi.Props{pid.MessageClass: class}, mapi.Attachment{Embedded: task}))
		wantEqual(t, "text", got.Text, "Task: "+purpose+"\r\nDue date: Mon 2006-05-01\r\nStatus: in progress\r\nComplete: 25%\r\n\r\nSee below.")
		wantIn(t, string(got.Files[0].Data), "Count the stock.")
	}
}

func TestUnknownClassKeepsItsProperties(t *testing.T) {
	got := convert(t, itemWith(mapi.Props{pid.MessageClass: "IPM.Invoice", {Number: 0x6801}: int64(42)}, file("a", "content", nil)))
	wantEqual(t, "files", names(got.Files), "a|properties.json")
	wantIn(t, string(got.Files[1].Data), `{"name": "PR_0x6801", "type": "integer", "value": 42}`)
	wantEqual(t, "reported", got.found.Has(mail.UnknownClass), true)
}

func TestWriteProperties(t *testing.T) {
	long := strings.Repeat("a語\"😀\n", 5000)
	item := &mapi.Item{
		Props:       mapi.Props{pid.Body: mapi.LongText{Blob: blob(long)}, pid.Keywords: []any{"a", "b"}, {Number: 0x6801}: math.NaN()},
		Recipients:  []mapi.Props{{pid.ReportTime: noon}},
		Attachments: []mapi.Attachment{{Embedded: &mapi.Item{Props: mapi.Props{pid.HTML: blob("\xFF")}}}},
	}
	var raw bytes.Buffer
	if err := mail.WriteProperties(&raw, item); err != nil {
		t.Fatal(err)
	}
	type object struct {
		Properties []struct {
			Name, Type string
			Value      any
		}
		Recipients, Attachments []object
		Embedded                *object
	}
	var got object
	if err := json.Unmarshal(raw.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "long text intact", got.Properties[0].Value == long, true)
	wantEqual(t, "NaN", got.Properties[1].Value, "NaN")
	wantEqual(t, "list", got.Properties[2].Type, "string[]")
	wantEqual(t, "time", got.Recipients[0].Properties[0].Value, "2006-05-01T12:00:00Z")
	wantEqual(t, "binary", got.Attachments[0].Embedded.Properties[0].Value, "/w==")
}

func BenchmarkUsualMail(b *testing.B) {
	text := strings.Repeat("Here are the figures that you asked for on Monday, with the notes.\r\n", 60)
	item := itemWith(mapi.Props{
		pid.Body: text, pid.HTML: blob("<html><body><p>" + text + "</p></body></html>"), pid.ClientSubmitTime: noon,
		pid.TransportMessageHeaders: strings.Repeat("Received: from a.example.org\r\n\tby b.example.org; Mon, 1 May 2006 12:00:00 +0000\r\n", 12) +
			"Date: Mon, 1 May 2006 12:00:00 +0000\r\nFrom: cy@example.org\r\nTo: dee@example.org\r\n",
	}, file("figures.pdf", strings.Repeat("\xFF", 52<<10), nil))
	row := mapi.Props{pid.DisplayName: "Dee Sample", pid.AddressType: "SMTP", pid.EmailAddress: "dee@example.org"}
	item.Recipients = []mapi.Props{row, row}
	ctx := contextOf(item)
	b.ReportAllocs()
	for b.Loop() {
		message, err := mail.Map(item, ctx, new(finding.List))
		if err != nil {
			b.Fatal(err)
		}
		if err := message.MIME.Write(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

type endlessMarkup struct{}

func (endlessMarkup) ReadAt(data []byte, offset int64) (int, error) {
	const paragraph = "<p>The same words come again and again, far beyond any buffer.\r\n"
	for i := range data {
		data[i] = paragraph[(int(offset)+i)%len(paragraph)]
	}
	return len(data), nil
}

func TestMemoryIsFlat(t *testing.T) {
	large := mapi.NewBlob(endlessMarkup{}, 0, int64(scale.Count(10, 24))<<20)
	item := itemWith(mapi.Props{pid.Body: mapi.LongText{Blob: large}, pid.HTML: large, pid.FlagRequest: "Call"},
		file("a.png", "", mapi.Props{pid.AttachData: large, pid.AttachContentID: "a"}),
		file("a.eml", "", mapi.Props{pid.AttachData: large}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	message, err := mail.Map(item, contextOf(item), new(finding.List))
	if err == nil {
		err = message.MIME.Write(io.Discard)
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 8<<20 {
		t.Errorf("%d bytes allocated for %d of MIME: %v", allocated, message.MIME.Size, err)
	}
}

type brokenDisk struct{}

func (brokenDisk) ReadAt([]byte, int64) (int, error) { return 0, io.ErrClosedPipe }

func TestDetailsDoNotHideUnreadableHTML(t *testing.T) {
	item := itemWith(mapi.Props{pid.HTML: mapi.NewBlob(brokenDisk{}, 0, 9), pid.FlagRequest: "Call"})
	message, err := mail.Map(item, contextOf(item), new(finding.List))
	if err == nil {
		err = message.MIME.Write(io.Discard)
	}
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
