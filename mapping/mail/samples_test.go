package mail_test

import (
	"bytes"
	"slices"
	"testing"

	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/zimbraclient"
)

func TestFaults(t *testing.T) {
	for _, sample := range mapitest.Faults(t) {
		t.Run(sample.Name, func(t *testing.T) { mapitest.CheckMail(t, convert(t, mapitest.Load(t, sample.Path)).raw, sample.Want) })
	}
}

func TestSamples(t *testing.T) {
	mapitest.Each(t, func(t *testing.T, item *mapi.Item, want mapitest.Want) {
		got := convert(t, item)
		mapitest.CheckMail(t, got.raw, want)
		if want.Draft != nil && got.Flags.Has(zimbraclient.FlagDraft) != *want.Draft {
			t.Errorf("flags are %q, want draft: %v", got.Flags, *want.Draft)
		}
		if want.Categories != nil && !slices.Equal(slices.Sorted(slices.Values(got.Tags)), slices.Sorted(slices.Values(want.Categories))) {
			t.Errorf("tags are %q, want %q", got.Tags, want.Categories)
		}
		if want.SMIME != nil && want.SMIME.ContentType == "multipart/signed" {
			_, signed, _ := bytes.Cut(item.Attachments[0].Props.Bytes(pid.AttachData), []byte("\r\n\r\n"))
			if !bytes.HasSuffix(got.raw, signed) {
				t.Error("the signed content has changed")
			}
		}
		for _, form := range want.BodyForms {
			t.Run(form, func(t *testing.T) {
				mapitest.CheckMail(t, convert(t, mapitest.WithBodyForm(item, form)).raw, want)
			})
		}
	}, "mail", "post", "meeting", "note", "journal")
}
