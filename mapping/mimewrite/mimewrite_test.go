package mimewrite

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/stream"
)

func written(t *testing.T, part *Part) (string, *mapitest.Mail) {
	t.Helper()
	var raw bytes.Buffer
	content := part.Content(finding.Key{})
	if err := content.Write(&raw); err != nil || content.Size < int64(raw.Len()) || content.Size > int64(raw.Len())+40 {
		t.Fatalf("%d bytes, Size %d: %v", raw.Len(), content.Size, err)
	}
	for line := range strings.SplitSeq(raw.String(), crlf) {
		if len(line) > maxLine || !isPrintable(strings.ReplaceAll(line, "\t", "")) {
			t.Fatalf("line %q is not 7bit", line)
		}
	}
	parsed, err := mapitest.ParseMail(raw.Bytes())
	if err != nil {
		t.Fatalf("%v in\n%s", err, &raw)
	}
	return raw.String(), parsed
}

func awkwardText(random *rand.Rand) string {
	pieces := []string{
		"a", "word", " ", "  ", "\t", "\r\n", "\n", "\r", "\r\n ", "\r\nBcc: x@example.org", "\x00", "\x7F", "ä", "語", "😀", `"`, `\`, ";", "%41",
		"=?utf-8?q?x?=", "\r\n--" + boundaryPrefix + finding.Key{}.String() + "_01_--\r\n", strings.Repeat("x", 995),
	}
	random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	pieces = pieces[:1+random.IntN(5)]
	var text strings.Builder
	for range random.IntN(30) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	// A longer text would not fit one field.
	return strings.ToValidUTF8(text.String()[:min(text.Len(), 8000)], "")
}

func inPieces(text string, size int) stream.Content {
	return stream.Content{Size: int64(len(text)), Write: func(w io.Writer) error {
		for piece := range slices.Chunk([]byte(text), size) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}}
}

func TestAnyTextSurvivesAndAddsNoField(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		text := awkwardText(random)
		name := "<" + text + ">"
		var header Header
		header.Text("Subject", text)
		header.Raw("X-Kept", name)
		header.Addresses("To", address.Mailbox{Name: name}, address.Mailbox{Address: "b@example.org"})
		content := inPieces(text, 1+random.IntN(200))
		raw, got := written(t, Message(header, Multipart("mixed",
			Text("text/plain", content), Binary("text/plain", content).Attach(name), Binary("message/rfc822", content).Attach("m"))))
		to, err := got.Header.AddressList("To")
		switch {
		case len(got.Header) != 4+min(len(text), 1), len(got.Files) != 2, err != nil, len(to) != 2:
			t.Fatalf("%q changes the structure (%v):\n%s", text, err, raw)
		case got.Field("Subject") != oneLine(text), to[0].Name != oneLine(name), got.Files[0].Name != oneLine(name):
			t.Fatalf("%q changes in a header:\n%s", text, raw)
		case got.Text != strings.ReplaceAll(strings.ReplaceAll(text, crlf, "\n"), "\n", crlf):
			t.Fatalf("body %q becomes %q", text, got.Text)
		case string(got.Files[0].Data) != text, string(got.Files[1].Data) != text:
			t.Fatalf("file %q changes:\n%s", text, raw)
		}
	}
}

func TestCleanTextIsNotEncoded(t *testing.T) {
	for _, lines := range []int{1, maxKept / 10} {
		raw, _ := written(t, Text("text/plain", String(strings.Repeat("one\ttwo three\n--\n", lines))))
		if want := "Content-Type: text/plain; charset=\"utf-8\"\r\n\r\n" + strings.Repeat("one\ttwo three\r\n--\r\n", lines); raw != want {
			t.Errorf("%d lines give %.200q", lines, raw)
		}
	}
}

func TestCompositeFilesAreNeverEncodedUnderTheirType(t *testing.T) {
	for _, test := range [][3]string{
		{"message/rfc822", "A: b\r\n\r\nc\r\n", "message/rfc822"},
		{"message/rfc822", "A: b\n\nc\n", OctetStream},
		{"multipart/mixed", "x", OctetStream},
		{"image/png\r\nBcc: x", "x", OctetStream},
	} {
		if _, got := written(t, Binary(test[0], String(test[1])).Attach("f")); got.Files[0].MediaType != test[2] {
			t.Errorf("%q becomes %s", test, got.Files[0].MediaType)
		}
	}
}

func TestShortBlobFailsTheWrite(t *testing.T) {
	short := Blob(mapi.NewBlob(strings.NewReader("abc"), 0, 9))
	for _, part := range []*Part{Text("text/plain", short), Binary(OctetStream, short), Verbatim(short)} {
		if err := part.Content(finding.Key{}).Write(io.Discard); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q: %v", part.mediaType, err)
		}
	}
}

func BenchmarkAttachment(b *testing.B) {
	const size = 16 << 20
	content := Binary(OctetStream, Blob(mapi.BlobOf(make([]byte, size)))).Content(finding.Key{})
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		if err := content.Write(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
