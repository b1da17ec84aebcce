package mapi

import (
	"encoding/base64"
	"maps"
	"strings"
	"testing"

	"e4l2zimbra/mapi/pid"
)

func declared(text string) Raw { return Raw{Kind: RawString, Text: text} }

func encoded(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

func TestTheClassShowsHowStringsAreStored(t *testing.T) {
	for name, write := range map[string]func(string) Raw{
		"untyped base64":   func(text string) Raw { return plain(encoded(strings.ReplaceAll(text, "ü", "\xfc"))) },
		"base64 in lines":  func(text string) Raw { return declared(encoded(text+"\x00") + "\n") },
		"base64 of UTF-16": func(text string) Raw { return declared(encoded(utf16Of(text))) },
		"raw UTF-16":       func(text string) Raw { return declared(utf16Of(text)) },
	} {
		for _, classKey := range []string{"PR_MESSAGE_CLASS", "Class"} {
			var builder Builder
			item, _ := builder.Item("m", []Entry{entry("PR_SUBJECT", write("Müller")), entry("PR_BODY", write("")), entry(classKey, write("IPM.Contact"))})
			recipient, _ := builder.Part([]Entry{entry("PR_DISPLAY_NAME", write("Jürgen"))})
			want := Props{pid.Subject: "Müller", pid.Body: "", pid.MessageClass: "IPM.Contact"}
			if !maps.Equal(item.Props, want) || recipient.Text(pid.DisplayName) != "Jürgen" || len(item.Findings) > 0 {
				t.Errorf("%s, %s: %q, %q, %v", name, classKey, item.Props, recipient, item.Findings)
			}
		}
	}
}

func TestAStringThatLooksLikeBase64(t *testing.T) {
	note, encodedNote := entry("Class", declared("IPM.Note")), entry("PR_0x001A001E", plain(encoded("IPM.Note")))
	for _, c := range []struct {
		entries  []Entry
		want     string
		doubtful bool
	}{
		{[]Entry{note, entry("PR_SUBJECT", plain("Test"))}, "Test", false},
		{[]Entry{note, entry("PR_SUBJECT", plain("LastName"))}, "LastName", false},
		{[]Entry{note, entry("PR_SUBJECT", declared("\nTest\n"))}, "\nTest\n", false},
		{[]Entry{note, entry("PR_SUBJECT", plain("\nTest\n"))}, "\nTest\n", true},
		{[]Entry{note, entry("PR_SUBJECT", plain("\nTfxsbGVy\n"))}, "Müller", false},
		{[]Entry{note, entry("PR_SUBJECT", plain("TfxsbGVy"))}, "TfxsbGVy", true},
		{[]Entry{note, entry("PR_SUBJECT", declared("R3L832U="))}, "R3L832U=", true},
		{[]Entry{note, entry("PR_0x6000001E", declared("R3L832U="))}, "", false},
		{[]Entry{encodedNote, entry("PR_0x0037001E", plain("TfxsbGVy")), entry("PR_0x1000001F", plain("a b"))}, "Müller", false},
		{[]Entry{encodedNote, entry("PR_0x0037001F", plain("Test")), entry("PR_0x1000001F", plain("a b"))}, "Test", true},
		{[]Entry{encodedNote, entry("PR_SUBJECT", plain("Test")), entry("PR_BODY", plain("a b"))}, "Test", true},
	} {
		if item := build(t, c.entries...); item.Props.Text(pid.Subject) != c.want || item.Findings.Has(MaybeEncoded) != c.doubtful {
			t.Errorf("%v: got %q, %v", c.entries, item.Props, item.Findings)
		}
	}
}

func TestAFileThatLooksLikeBase64(t *testing.T) {
	long := strings.Repeat(encoded("A line of a file that nobody decoded.")[:48]+"\r\n", 50)
	longBlob, plainBlob := blobOfText(long), blobOfText(strings.Repeat("x", 3000))
	for _, c := range []struct {
		searchKey string
		data      Entry
		want      string
		doubtful  bool
	}{
		{"AAEC/w==\n", Entry{Value: declared("/9j/4A==\n")}, "\xff\xd8\xff\xe0", false},
		{"m0000001", Entry{Value: declared("Test")}, "Test", true},
		{"", Entry{Value: plain("\n")}, "", false},
		{"", Entry{Value: declared("\n")}, "\n", false},
		{"", Entry{Large: &longBlob}, long, true},
		{"", Entry{Large: &plainBlob}, strings.Repeat("x", 3000), false},
	} {
		var builder Builder
		c.data.Key = "PR_ATTACH_DATA_BIN"
		item, _ := builder.Item("m", []Entry{entry("PR_SEARCH_KEY", declared(c.searchKey))})
		props, _ := builder.Part([]Entry{c.data})
		if got := string(props.Bytes(pid.AttachData)); got != c.want || item.Findings.Has(MaybeEncoded) != c.doubtful {
			t.Errorf("%+v: got %.20q, %v", c.data, got, item.Findings)
		}
	}
}
