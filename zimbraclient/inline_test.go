package zimbraclient

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"e4l2zimbra/stream"
)

// The oracle does what Zimbra does: parse the XML, then write each LF as CRLF.
func TestExactlyWhatSurvivesGoesInline(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	usual := []string{"abcdefghi", "x", "\r\n", " ", "\t", "ü", "😀", "<&>", "]", "\x7f", "\u0085", "\uFFFD"}
	odd := []string{"\r", "\n", "\x00", "\x1f", "\xff", "\xc3", "\uFFFE", "\uFFFF", "\xed\xa0\x80", "]]>"}
	for range 20000 {
		var content string
		for range random.IntN(10) {
			pieces := usual
			if random.IntN(8) == 0 {
				pieces = odd
			}
			content += pieces[random.IntN(len(pieces))]
		}
		var parsed string
		err := xml.Unmarshal([]byte("<c><![CDATA["+content+"]]></c>"), &parsed)
		want := err == nil && strings.Trim(parsed, " \t\n") != "" && strings.ReplaceAll(parsed, "\n", "\r\n") == content
		if survivesInline([]byte(content)) != want {
			t.Fatalf("%q: want %v", content, want)
		}
	}
}

func TestContentIsRenderedOnceUnlessItsSizeMisleads(t *testing.T) {
	for name, c := range map[string]struct {
		content          stream.Content
		renders, uploads int
	}{
		"clean":    {smallMail.MIME, 1, 0},
		"Latin-1":  {text("Subject: \xfc\r\n\r\n"), 1, 1},
		"large":    {filler(3<<20, 3<<20), 1, 1},
		"misleads": {filler(3<<20, 10), 2, 1},
	} {
		var want, uploaded bytes.Buffer
		_ = c.content.Write(&want)
		f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
			r.Body = io.NopCloser(io.TeeReader(r.Body, &uploaded))
			acceptUpload(w, r)
		})
		renders, batch := 0, f.NewBatch()
		err := batch.Add(t.Context(), mail(stream.Content{Size: c.content.Size, Write: func(w io.Writer) error { renders++; return c.content.Write(w) }}))
		if err != nil || renders != c.renders || int(f.requests.Load()) != c.uploads || c.uploads == 0 && batch.xml.buf.Len() < want.Len() {
			t.Errorf("%s: %v, %d renders, %d uploads, %d bytes", name, err, renders, f.requests.Load(), batch.xml.buf.Len())
		}
		if c.uploads > 0 && (!bytes.Equal(uploaded.Bytes(), want.Bytes()) || batch.xml.buf.Len() > 200) {
			t.Errorf("%s: uploaded %d of %d bytes", name, uploaded.Len(), want.Len())
		}
	}
}

func TestAFailedAddLeavesTheBatchAsItWas(t *testing.T) {
	broken := errors.New("the spool is gone")
	breaks := func(size int64) stream.Content {
		return stream.Content{Size: size, Write: func(w io.Writer) error { return errors.Join(filler(size, size).Write(w), broken) }}
	}
	is := func(want error) func(error) bool {
		return func(err error) bool {
			return errors.Is(err, want) && errors.Is(err, ErrUnreachable) == errors.Is(want, ErrUnreachable) && !errors.Is(err, ErrOutcomeUnknown)
		}
	}
	tooLarge := func(err error) bool {
		refusal, ok := errors.AsType[*TooLargeError](err)
		return ok && refusal.Setting == "zimbraFileUploadMaxSize"
	}
	large, overLimit := filler(3<<20, 3<<20), filler(40<<20, 40<<20)
	for name, c := range map[string]struct {
		content stream.Content
		handler http.HandlerFunc
		matches func(error) bool
	}{
		"inline content": {breaks(100), acceptUpload, is(broken)},
		"large content":  {breaks(3 << 20), acceptUpload, is(broken)},
		"panic":          {stream.Content{Size: 3 << 20, Write: func(io.Writer) error { panic("bug") }}, acceptUpload, func(err error) bool { return err != nil }},
		"cut":            {large, hangUp, is(ErrUnreachable)},
		"lost answer":    {large, respond(504, ""), is(ErrUnreachable)},
		"page":           {large, respond(200, "<html>"), is(ErrUnreachable)},
		"stored short":   {large, respond(200, `200,'null',[{"aid":"a","s":5}]`), is(ErrUnreachable)},
		"stored empty":   {large, respond(200, `200,'null',[{"aid":"a","s":0}]`), tooLarge},
		"413":            {large, respond(200, "413,'null'\n"), tooLarge},
		"early 413":      {overLimit, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) }, tooLarge},
		"reset at the limit": {overLimit, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.CopyN(io.Discard, r.Body, testUploadLimit+1)
			hangUp(w, r)
		}, tooLarge},
		"far too large": {stream.Content{Size: 1 << 30}, hangUp, tooLarge},
		"blocked":       {large, respond(200, "403,'null'"), func(err error) bool { return IsFault(err, CodeBlockedFileType) }},
	} {
		batch := newFake(t, c.handler).NewBatch()
		if err := batch.Add(t.Context(), smallMail); err != nil {
			t.Fatal(err)
		}
		before := batch.xml.buf.String()
		if err := batch.Add(t.Context(), mail(c.content)); !c.matches(err) {
			t.Errorf("%s: %v", name, err)
		}
		if batch.Len() != 1 || batch.xml.buf.String() != before {
			t.Errorf("%s: the batch has changed", name)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const odd = "\"'/><x/>]]>&amp;\r\n\t\x00\xff\uFFFE"
	const arrives = "\"'/><x/>]]>&amp;\r\n\t\uFFFD\uFFFD\uFFFD"
	batch := newFake(t, hangUp).NewBatch()
	if err := batch.Add(t.Context(), SetMetadata{RootFolder, odd, []Attr{{odd, odd}}}); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Meta struct {
			Section string    `xml:"section,attr"`
			Values  wirePairs `xml:",any"`
		} `xml:"meta"`
	}
	err := xml.Unmarshal(batch.xml.buf.Bytes(), &got)
	if err != nil || got.Meta.Section != arrives || len(got.Meta.Values) != 1 || got.Meta.Values.value(arrives) != arrives {
		t.Errorf("got %q, %v", got, err)
	}
	header := uploadHeader("a\r\nCookie: b", "multipart/form-data; boundary=x")
	if strings.ContainsAny(header.Get("Content-Disposition"), "\r\n") || header.Get("Content-Type") != "application/octet-stream" {
		t.Errorf("got %q", header)
	}
}

func TestGrantsThatWouldBeTooWideAreRefused(t *testing.T) {
	f := newFake(t, hangUp)
	for name, request := range map[string]SetACL{
		"root":  {Folder: RootFolder},
		"no id": {InboxFolder, []Grant{{Grantee: Grantee{UserGrantee, "", "ann@example.org"}, Rights: "r"}}},
		"guest": {InboxFolder, []Grant{{Grantee: Grantee{"guest", "ann@example.org", "ann@example.org"}, Rights: "r"}}},
	} {
		if err := f.NewBatch().Add(t.Context(), request); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

func BenchmarkBatchOfUsualMail(b *testing.B) {
	const members, size = 50, 78 * 800
	var added strings.Builder
	for i := range members {
		added.WriteString(addedElement(i))
	}
	f, request := newFake(b, respond(200, batchBody(added.String()))), mail(filler(size, size))
	b.SetBytes(members * size)
	b.ReportAllocs()
	for b.Loop() {
		batch := f.NewBatch()
		for range members {
			_ = batch.Add(b.Context(), request)
		}
		if _, err := batch.Send(b.Context()); err != nil {
			b.Fatal(err)
		}
		batch.Truncate(0)
	}
}

func BenchmarkUpload(b *testing.B) {
	f := newFake(b, acceptUpload)
	b.SetBytes(testUploadLimit)
	b.ReportAllocs()
	for b.Loop() {
		if err := f.NewBatch().Add(b.Context(), mail(filler(testUploadLimit, testUploadLimit))); err != nil {
			b.Fatal(err)
		}
	}
}
