package mapi

import (
	"io"
	"strings"
	"testing"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

func TestStoredTextOfAnyLengthBecomesUTF8(t *testing.T) {
	for _, c := range []struct {
		codePage     int
		dataType     pid.Type
		stored, want string
		mislabelled  bool
	}{
		{0, pid.String8, "\xe4", "ä", false},
		{1251, pid.String8, "\xe4", "д", false},
		{1251, pid.String, "\xe4\x00", "ä", false},
		{codepage.UTF8, pid.String8, "\xe4", "ä", true},
	} {
		for _, repeats := range []int{1, 300_000} {
			decoder := NewTextDecoder(codepage.Labels{Message: c.codePage, Site: codepage.Western}, false)
			value, err := decoder.Value(pid.Body, c.dataType, BlobOfString(strings.Repeat(c.stored, repeats)+"\x00\x00"), MemorySpool{})
			item := &Item{Props: Props{pid.Body: value}}
			decoder.Finish(item)
			blob, _ := item.Props.TextBlob(pid.Body)
			got, _ := io.ReadAll(blob.Open())
			_, isLong := value.(LongText)
			if err != nil || string(got) != strings.Repeat(c.want, repeats) || isLong != (repeats > 1) || item.Findings.Has(WrongCodePage) != c.mislabelled {
				t.Errorf("%d times %q in %d: %.8q, %v, %v", repeats, c.stored, c.codePage, got, item.Findings, err)
			}
		}
	}
}
