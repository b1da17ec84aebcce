package model

import (
	"testing"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func TestFormat(t *testing.T) {
	evening := time.Date(2006, 5, 1, 22, 0, 0, 0, time.UTC)
	for want, value := range map[string]any{
		"12500000": 1.25e7, "-3": int64(-3), "no": false, "Sample, Dee; Cy": []any{"Sample, Dee", " ", "Cy "},
		"2006-05-02": evening, "2006-05-02 00:30": evening.Add(30 * time.Minute), "": evening.AddDate(2495, 0, 0),
	} {
		if got := Format(value, time.FixedZone("", 2*60*60)); got != want {
			t.Errorf("%v gives %q, want %q", value, got, want)
		}
	}
}

func TestIsUserField(t *testing.T) {
	for name, want := range map[string]bool{
		"Cost": true, "km/h": true, "Contact:": true,
		"Keywords": false, "urn:schemas:x": false, "DAV:isfolder": false, "http://example.org/x": false,
	} {
		id := pid.ID{Set: pid.SetPublicStrings, Name: name}
		if IsUserField(id, "text") != want || IsUserField(id, mapi.BlobOf([]byte{1})) || IsUserField(id, []any{mapi.Blob{}}) {
			t.Errorf("%s: want %v for text, and false for binary values", name, want)
		}
	}
}
