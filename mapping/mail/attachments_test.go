package mail_test

import (
	"strings"
	"testing"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mail"
)

func TestSignedFileDoesNotReplaceItsCoveringText(t *testing.T) {
	const signed = "Content-Type: multipart/signed; boundary=s\r\n\r\n--s\r\nContent-Type: text/plain\r\n\r\nSigned.\r\n--s--\r\n"
	attached := file("smime.p7m", signed, mapi.Props{pid.AttachMIMETag: "multipart/signed"})
	for _, class := range []string{"IPM.Note", "IPM.Note.Secure", "IPM.Note.SMIMEGateway"} {
		got := convert(t, itemWith(mapi.Props{pid.MessageClass: class}, attached))
		wantEqual(t, class+": text", got.Text, "See below.")
		wantEqual(t, class+": file", string(got.Files[0].Data), signed)

		got = convert(t, itemWith(mapi.Props{pid.MessageClass: class, pid.Body: nil}, attached))
		wantIn(t, got.Field("Content-Type"), "multipart/signed")
	}
	got := convert(t, itemWith(mapi.Props{pid.MessageClass: "IPM.Note.SMIME.MultipartSigned"}, attached, file("a", "a", nil)))
	wantEqual(t, "a second file is reported", got.found.Has(mail.DamagedSignedMail), true)
}

func TestSecondFileWithAnIDIsListed(t *testing.T) {
	got := convert(t, itemWith(mapi.Props{pid.HTML: blob(`<img src="cid:a"><img src="b.png">`)},
		file("1.png", "1", mapi.Props{pid.AttachContentID: "a"}), file("2.png", "2", mapi.Props{pid.AttachContentLocation: "b.png"}),
		file("3.png", "3", mapi.Props{pid.AttachContentID: "A"}), file("4.png", "4", mapi.Props{pid.AttachContentLocation: "b.png"})))
	wantEqual(t, "files", names(got.Files), "1.png|2.png|3.png|4.png")
	for i, file := range got.Files {
		wantEqual(t, file.Name+" is inline", file.Related, i < 2)
	}
}

func TestStructuralTypeGivesWayToTheName(t *testing.T) {
	for _, tag := range []string{"message/partial", "Message/External-Body; a=b", "multipart/appledouble"} {
		wantIn(t, string(convert(t, itemWith(nil, file("a.pdf", "text", mapi.Props{pid.AttachMIMETag: tag}))).raw), "Content-Type: application/pdf")
	}
}

func TestOnlyAMessageIsTypedAsOne(t *testing.T) {
	for data, want := range map[string]bool{"Subject: a\r\n\r\nb": true, "just text\r\n": false, "": false} {
		got := convert(t, itemWith(nil, file("a.eml", data, nil)))
		wantEqual(t, data, strings.Contains(string(got.raw), "message/rfc822"), want)
	}
}

func TestShortNameGivesWayToTheShownOne(t *testing.T) {
	for shown, want := range map[string]string{"Quarterly.xls": "Quarterly.xls", "Figures": "QUARTE~1.XLS"} {
		got := convert(t, itemWith(nil, file("", "a", mapi.Props{pid.AttachFilename: "QUARTE~1.XLS", pid.DisplayName: shown})))
		wantEqual(t, "name", names(got.Files), want)
	}
}

func TestMacFiles(t *testing.T) {
	wrapped := func(resourceSize byte) string {
		header := make([]byte, 128)
		header[1], header[2], header[86], header[90] = 1, 'a', 4, resourceSize
		return string(header) + "%PDF" + strings.Repeat("\x00", 124+int(resourceSize))
	}
	mac := mapi.Props{pid.AttachEncoding: blob("\x2A\x86\x48\x86\xF7\x14\x03\x0B\x01")}
	cut := wrapped(0)[:130]
	got := convert(t, itemWith(nil,
		file("a.pdf", wrapped(0), mac), file("b.pdf", wrapped(9), mac), file("cut", cut, mac), file("unmarked", wrapped(0), nil)))
	if names(got.Files) != "a.pdf|b.pdf|b.pdf.bin|cut|unmarked" || !got.found.Has(mail.MacFile) {
		t.Fatalf("files are %s, findings %v", names(got.Files), got.found)
	}
	for i, want := range []string{"%PDF", "%PDF", wrapped(9), cut, wrapped(0)} {
		wantEqual(t, got.Files[i].Name, string(got.Files[i].Data), want)
	}
}
