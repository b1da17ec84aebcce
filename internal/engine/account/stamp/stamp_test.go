package stamp

import (
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping"
	"e4l2zimbra/zimbraclient"
)

// Stamps stay in Zimbra for good, so every release must write and read these.
func TestFormatNeverChanges(t *testing.T) {
	const text = "e4l1.ugmq44zu4v4fjyz3x7hw3tod.uo7ymi4k.run1.bu4jdxynmzt6ja2r.sum"
	source := &mapi.Item{Props: mapi.Props{pid.SearchKey: mapi.BlobOf([]byte("key"))}}
	want := Stamp{
		Key: finding.NewKey("anna", "m0001"), Account: OfAccount("Anna@example.org"), Attempt: "run1", Digest: "sum",
		Identity: Identity(source, &mapping.Item{Kind: finding.Mail, Subject: "Hello", Message: &zimbraclient.Message{}}),
	}
	if got := want.String(); got != text {
		t.Errorf("written as %s", got)
	}
	if got, ok := Parse(" " + text); !ok || got != want {
		t.Errorf("read as %+v", got)
	}
}

func TestOtherTextIsNoStamp(t *testing.T) {
	for _, text := range []string{"", "urn:uuid:1234", "e4l1.short.a.b.c.d", "e4l2.ugmq44zu4v4fjyz3x7hw3tod.a.b.c.d", "e4l1.ugmq44zu4v4fjyz3x7hw3tod"} {
		if _, ok := Parse(text); ok {
			t.Errorf("%q passed", text)
		}
	}
}
