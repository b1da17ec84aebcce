package mail_test

import (
	"bytes"
	"maps"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

var noon = time.Date(2006, 5, 1, 12, 0, 0, 0, time.UTC)

func contextOf(item *mapi.Item) *model.Context {
	return &model.Context{
		Key:       finding.NewKey("ann", item.ID),
		Owner:     "ann@example.org",
		Zone:      time.FixedZone("", 2*60*60),
		Cut:       time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		Directory: address.NewDirectory([]address.Person{{Source: "bob", Target: "bob@example.org"}}, nil),
	}
}

type converted struct {
	zimbraclient.Message
	*mapitest.Mail
	raw   []byte
	found finding.List
}

// convert maps an item, and checks what must hold for every message.
func convert(t *testing.T, item *mapi.Item) (got converted) {
	t.Helper()
	got.Message, got.raw = render(t, item, &got.found)
	if _, again := render(t, item, new(finding.List)); !bytes.Equal(got.raw, again) {
		t.Error("a second mapping gives other bytes")
	}
	if size := int64(len(got.raw)); got.MIME.Size < size || got.MIME.Size > size+size/20+100 {
		t.Errorf("Size is %d for %d bytes", got.MIME.Size, size)
	}
	var err error
	got.Mail, err = mapitest.ParseMail(got.raw)
	if err != nil {
		t.Fatalf("%v in\n%s", err, got.raw)
	}
	if !bytes.Contains(got.raw, []byte("multipart/signed")) {
		for line := range strings.SplitSeq(string(got.raw), "\r\n") {
			if len(line) >= 998 || strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
				t.Fatalf("line %q is not 7bit", line)
			}
		}
	}
	return got
}

func render(t *testing.T, item *mapi.Item, found *finding.List) (zimbraclient.Message, []byte) {
	t.Helper()
	message, err := mail.Map(item, contextOf(item), found)
	if err != nil {
		t.Fatal(err)
	}
	var raw bytes.Buffer
	if err := message.MIME.Write(&raw); err != nil {
		t.Fatal(err)
	}
	return message, raw.Bytes()
}

// itemWith gives a read mail from Cy. A nil value takes a property away.
func itemWith(props mapi.Props, attachments ...mapi.Attachment) *mapi.Item {
	all := mapi.Props{
		pid.MessageClass: "IPM.Note", pid.Subject: "Minutes", pid.Body: "See below.",
		pid.Sender.Name: "Cy Sample", pid.Sender.Address: "cy@example.org",
		pid.MessageFlags: int64(mapi.FlagRead), pid.MessageDeliveryTime: noon,
	}
	maps.Copy(all, props)
	return &mapi.Item{ID: "1", Props: all, Attachments: attachments, CodePage: 1252}
}

func blob(text string) mapi.Blob { return mapi.BlobOf([]byte(text)) }

func file(name, data string, more mapi.Props) mapi.Attachment {
	props := mapi.Props{pid.AttachMethod: int64(mapi.AttachByValue), pid.AttachLongFilename: name, pid.AttachData: blob(data)}
	maps.Copy(props, more)
	return mapi.Attachment{Props: props}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in %q", phrase, text)
		}
	}
}
