package body

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/stream"
)

func contents(t testing.TB, content stream.Content) string {
	t.Helper()
	if content.Write == nil {
		return ""
	}
	var out strings.Builder
	if err := content.Write(&out); err != nil {
		t.Fatal(err)
	}
	if int64(out.Len()) != content.Size {
		t.Errorf("%d bytes, but Size is %d", out.Len(), content.Size)
	}
	return out.String()
}

func blob(data string) mapi.Blob { return mapi.BlobOf([]byte(data)) }

// stored gives RTF in the uncompressed form of PR_RTF_COMPRESSED.
func stored(document string) mapi.Blob {
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(document)+12))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(document)))
	return blob(string(header) + "MELA\x00\x00\x00\x00" + document)
}

func read(props mapi.Props) (Body, finding.List) {
	var found finding.List
	return Read(&mapi.Item{Props: props, CodePage: 1250, SiteCodePage: 1252}, Figures{}, &found), found
}

func TestChoice(t *testing.T) {
	const (
		wrapped  = `{\rtf1\fromhtml1{\*\htmltag <p>}wrapped}`
		bold     = `{\rtf1\b bold}`
		rendered = "<html><head><meta charset=\"utf-8\"></head><body>\r\n<div><b>bold</b></div>\r\n</body></html>\r\n"
	)
	for name, c := range map[string]struct {
		props           mapi.Props
		text, html, rtf string
		damaged         bool
	}{
		"nothing":        {props: mapi.Props{pid.Body: "\r\n", pid.RTFCompressed: stored(`{\rtf1\b \par}`)}},
		"blank page":     {props: mapi.Props{pid.Body: "t", pid.HTML: "<title>x</title><p>&nbsp;<br></p>"}, text: "t"},
		"only a picture": {props: mapi.Props{pid.Body: "t", pid.HTML: "<img src=a>"}, text: "t", html: "<img src=a>"},
		"text as bytes":  {props: mapi.Props{pid.Body: blob("\xe8\x00")}, text: "č"},
		"HTML in RTF":    {props: mapi.Props{pid.Body: "t", pid.RTFCompressed: stored(wrapped)}, text: "t", html: "<p>wrapped"},
		"text in RTF":    {props: mapi.Props{pid.Body: " ", pid.RTFCompressed: stored(`{\rtf1\fromtext\b t}`)}, text: "t"},
		"plain RTF":      {props: mapi.Props{pid.RTFCompressed: stored(`{\rtf1\fs20 \'e8}`)}, text: "č"},
		"formatted RTF":  {props: mapi.Props{pid.RTFCompressed: stored(bold)}, text: "bold", html: rendered, rtf: bold},
		"stale RTF":      {props: mapi.Props{pid.HTML: "h", pid.RTFCompressed: stored(bold)}, html: "h"},
		"RTF in sync":    {props: mapi.Props{pid.HTML: "h", pid.RTFCompressed: stored(bold), pid.RTFInSync: true}, text: "bold", html: "h", rtf: bold},
		"HTML twice":     {props: mapi.Props{pid.HTML: "h", pid.RTFCompressed: stored(wrapped), pid.RTFInSync: true}, html: "h"},
		"native text":    {props: mapi.Props{pid.Body: "t", pid.HTML: "h", pid.NativeBody: int64(nativeText)}, text: "t"},
		"cut RTF":        {props: mapi.Props{pid.RTFCompressed: stored(bold[:len(bold)-1])}, text: "bold", html: rendered, damaged: true},
		"cut RTF, text":  {props: mapi.Props{pid.Body: "t", pid.RTFCompressed: stored(wrapped[:35])}, text: "t", damaged: true},
		"no RTF at all":  {props: mapi.Props{pid.RTFCompressed: blob("junk")}, damaged: true},
		"stated charset": {props: mapi.Props{pid.HTML: blob("<meta charset=latin1>\xc4"), pid.InternetCodePage: int64(1251)}, html: "<meta charset=utf-8>Д"},
		"own charset":    {props: mapi.Props{pid.HTML: blob("<META CHARSET='koi8-r'>\xe4"), pid.InternetCodePage: int64(20127)}, html: "<META CHARSET='utf-8'>Д"},
		"false UTF-16":   {props: mapi.Props{pid.HTML: blob("<meta charset=unicode>\xe8")}, html: "<meta charset=utf-8>č"},
		"byte order":     {props: mapi.Props{pid.HTML: blob("\xff\xfe\x14\x04"), pid.InternetCodePage: int64(1252)}, html: "Д"},
	} {
		b, found := read(c.props)
		if text, html, rtf := contents(t, b.Text), contents(t, b.HTML), contents(t, b.RTF); text != c.text || html != c.html || rtf != c.rtf {
			t.Errorf("%s: text %q, HTML %q, RTF %q", name, text, html, rtf)
		}
		if found.Has(damagedRTF) != c.damaged || (b.Damaged.Size() > 0) != c.damaged {
			t.Errorf("%s: findings %v, %d damaged bytes", name, found, b.Damaged.Size())
		}
	}
}

func TestHTMLInAnUnknownCodePageIsReported(t *testing.T) {
	for codePage, want := range map[int64]bool{1361: true, 57002: true, 65000: false, 65001: false, 20127: false, 0: false} {
		if _, found := read(mapi.Props{pid.HTML: blob("Gr+APwA3w-e"), pid.InternetCodePage: codePage}); found.Has(unknownCodePage) != want {
			t.Errorf("code page %d: %v", codePage, found)
		}
	}
}

func TestLargeDamagedBodyIsWrittenAgain(t *testing.T) {
	long := strings.Repeat("word ", maxKept)
	b, found := read(mapi.Props{pid.RTFCompressed: stored(`{\rtf1\b ` + long)})
	for range 2 {
		if contents(t, b.Text) != long || !strings.Contains(contents(t, b.HTML), long) || !found.Has(damagedRTF) {
			t.Fatalf("the text differs; findings %v", found)
		}
	}
}

type brokenDisk struct{}

func (brokenDisk) ReadAt([]byte, int64) (int, error) { return 0, io.ErrClosedPipe }

func TestSpoolFailureIsNotAnEmptyBody(t *testing.T) {
	for _, id := range []pid.ID{pid.Body, pid.HTML, pid.RTFCompressed} {
		b, found := read(mapi.Props{id: mapi.NewBlob(brokenDisk{}, 0, 100)})
		if _, _, err := b.PlainText(10); !errors.Is(err, io.ErrClosedPipe) || len(found) > 0 {
			t.Errorf("%s: error %v, findings %v", id, err, found)
		}
	}
}

func TestCharsetIsRelabelledInPiecesOfAnySize(t *testing.T) {
	const form = `<<m><meta name=x><Meta http-equiv=Content-Type content="text/html; charset=?">charset=x<meta charset="?"/><me`
	html, want := strings.ReplaceAll(form, "?", "iso-8859-1"), strings.ReplaceAll(form, "?", "utf-8")
	for size := 1; size <= len(html); size++ {
		var out strings.Builder
		w := &charsetWriter{w: &out}
		_, err := io.CopyBuffer(w, io.LimitReader(strings.NewReader(html), int64(len(html))), make([]byte, size))
		if err := errors.Join(err, w.Close()); err != nil || out.String() != want {
			t.Fatalf("pieces of %d: %q (%v)", size, out.String(), err)
		}
	}
}

func TestPlainTextOfHTML(t *testing.T) {
	huge := strings.Repeat("A", 3*maxToken)
	for html, want := range map[string]string{
		"<title>t</title><style>p{}</style><p> a\r\n b<b>c</b>&amp;</p><p>d<br><br>e": "a bc&\nd\n\ne",
		"<table><tr><td>a</td> <td>b</td><tr><td>c</table>":                           "a\tb\nc",
		"<ol><li>a<li>b</ol><ul><li>c</ul><pre>d\n  e</pre>":                          "1. a\n2. b\n- c\nd\n  e",
		`see <a href="https://example.org/a">this</a> now`:                            "see this now <https://example.org/a>",
		`<a href="mailto:ann@example.org">ann@example.org</a>`:                        "ann@example.org",
		`a<img src="data:` + huge + `">b`:                                             "ab",
		"<p>" + huge + "<p>b":                                                         huge + "\nb",
	} {
		b, _ := read(mapi.Props{pid.HTML: html})
		if got, cut, err := b.PlainText(4 * maxToken); got != want || cut || err != nil {
			t.Errorf("%.60q gave %.60q of %d bytes, cut %t (%v)", html, got, len(got), cut, err)
		}
	}
}

func TestPlainTextLimit(t *testing.T) {
	for _, id := range []pid.ID{pid.Body, pid.HTML} {
		b, _ := read(mapi.Props{id: "aéb\r\n"})
		for limit, want := range []string{"", "a", "a", "aé", "aéb"} {
			if got, cut, err := b.PlainText(limit); got != want || cut != (limit < 4) || err != nil {
				t.Errorf("%s, limit %d: %q, cut %t (%v)", id, limit, got, cut, err)
			}
		}
	}
}

func TestReferences(t *testing.T) {
	b, _ := read(mapi.Props{pid.HTML: `<body background="back%20ground.gif"><IMG alt=x SRC="CID:One%40x"><img src="cid:two words">
		<!--[if vml]><v:imagedata src="cid:three"/><![endif]--><p style="background:url(cid:four)"><a href="page.html">`})
	references, err := b.References()
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"<one@x>": true, "two words": true, "three": true, "four": true, "one": false, "": false} {
		if references.HasContentID(id) != want {
			t.Errorf("content id %q: want %t", id, want)
		}
	}
	for location, want := range map[string]bool{"back ground.gif": true, "page.html": false, "": false} {
		if references.HasLocation(location) != want {
			t.Errorf("location %q: want %t", location, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{\rtf1\fromhtml1{\*\htmltag <meta charset=x><a href="a:b">}a}`, "")
	f.Add(`{\rtf1\b a\cell\row}`, "<meta charset=shift_jis><pre>\x82\xa0")
	f.Fuzz(func(t *testing.T, document, html string) {
		b, _ := read(mapi.Props{pid.RTFCompressed: stored(document), pid.HTML: blob(html), pid.RTFInSync: true})
		contents(t, b.RTF)
		contents(t, b.HTML)
		if text, _, err := b.PlainText(100); err != nil || len(text) > 100 {
			t.Fatalf("%q (%v)", text, err)
		}
	})
}
