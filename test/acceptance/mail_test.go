package acceptance_test

import (
	"bytes"
	"cmp"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scene"
)

const (
	tagMessageFlags = 0x0E070003
	tagFlagStatus   = 0x10900003
	tagLastVerb     = 0x10810003
	tagAttachData   = 0x37010102
)

// checkMIME checks a message's bytes, from Zimbra or from an export.
func checkMIME(t testing.TB, raw []byte, s sample) {
	t.Helper()
	mapitest.CheckMail(t, raw, s.want)
	message, err := mapitest.ParseMail(raw)
	assert.NoError(t, err)
	if class := cmp.Or(message.Field("X-Outlook-Message-Class"), "IPM.Note"); !strings.EqualFold(class, s.want.Class) {
		t.Errorf("the class is %q, want %q", class, s.want.Class)
	}
	if s.want.SMIME != nil && s.want.SMIME.ContentType == "multipart/signed" {
		stored := s.bag.Attachments[0].Get(tagAttachData).([]byte)
		_, signed, _ := bytes.Cut(stored, []byte("\r\n\r\n"))
		if !s.want.SMIME.Matches(stored) || len(signed) == 0 || !bytes.HasSuffix(raw, signed) {
			t.Error("the signed content has changed")
		}
	}
}

func checkMessage(t testing.TB, stored message, s sample) {
	checkPlace(t, stored.item, s.want)
	checkMIME(t, stored.raw, s)
	for letter, set := range wantedFlags(s) {
		if strings.ContainsRune(stored.flags, letter) != set {
			t.Errorf("the flags are %q, want %c: %v", stored.flags, letter, set)
		}
	}
	delivered, _ := s.bag.Get(scene.DeliveredTag).(time.Time)
	if s.want.Kind == "journal" {
		checkDate(t, stored.date, s.want.Start)
	} else {
		checkDate(t, stored.date, cmp.Or(delivered, s.want.Sent))
	}
}

// checkDate wants of a message with no known date only that it is not the day of the import.
func checkDate(t testing.TB, got, want time.Time) {
	t.Helper()
	if !want.IsZero() && got.Unix() != want.Unix() || time.Since(got) < 24*time.Hour {
		t.Errorf("it is listed under %v, want %v", got, want)
	}
}

// wantedFlags reads from the item what a want does not state, by [MS-OXCMSG] and [MS-OXOMSG].
func wantedFlags(s sample) map[rune]bool {
	const read, flagged, reply, replyAll, forward = 1, 2, 102, 103, 104
	flags := map[rune]bool{'f': s.bag.Int(tagFlagStatus) == flagged}
	if s.want.Kind == "note" || s.want.Kind == "journal" {
		flags['u'], flags['d'] = false, false
		return flags
	}
	if s.want.Draft != nil {
		flags['d'] = *s.want.Draft
	}
	if s.bag.Get(tagMessageFlags) != nil {
		flags['u'] = s.bag.Int(tagMessageFlags)&read == 0
	}
	if verb := s.bag.Int(tagLastVerb); verb != 0 {
		flags['r'], flags['w'] = verb == reply || verb == replyAll, verb == forward
	}
	if s.want.Importance != "" {
		flags['!'], flags['?'] = s.want.Importance == "high", s.want.Importance == "low"
	}
	return flags
}
