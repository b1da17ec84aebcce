package mapi

import (
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// textReader turns the strings of one item into UTF-8.
type textReader struct {
	codePage   int
	named      bool // the item names its code page
	internet   int  // the code page of its HTML, or 0
	configured int
	// bodyCodePage is that of PR_BODY.
	bodyCodePage int
	// mislabelled is set once a text has had bytes that its code page lacks.
	mislabelled bool
	// seen has the widths of the item's other strings, which settle those that
	// are too short to tell.
	seen widths
	// Large values have widths of their own: a server may convert only what is inline.
	seenLarge, stated widths
}

func newTextReader(fields []field, configured int) textReader {
	labels, onlyBody := codepage.Labels{Site: configured}, true
	number := func(f *field) int {
		value, _ := f.Value.Int()
		return int(value)
	}
	for i := range fields {
		switch f := &fields[i]; f.key.ID {
		case pid.MessageCodePage:
			labels.Message = number(f)
		case pid.InternetCodePage:
			labels.Internet = number(f)
		case pid.MessageLocaleID:
			labels.Locale = number(f)
		case pid.HTML, pid.RTFCompressed:
			onlyBody = false
		}
	}
	t := textReader{internet: codepage.EightBit(labels.Internet), configured: configured}
	t.codePage, t.named = labels.Text()
	t.named = t.named && (codepage.EightBit(labels.Message) != 0 || t.internet != codepage.UTF8)
	t.bodyCodePage = t.codePage
	if onlyBody {
		t.bodyCodePage = labels.OnlyBody()
	}
	if codepage.Stateful(t.internet) {
		t.internet = 0 // 7-bit text stays as it is, and the mapping undoes its shifts
	}
	return t
}

func (t *textReader) observe(fields []field) {
	for i := range fields {
		f := &fields[i]
		t.stated[wide] = t.stated[wide] || isUnicodeKey(f.key)
		t.stated[narrow] = t.stated[narrow] || f.key.Stated && f.key.Type == pid.String8
		if f.key.Type != pid.String {
			continue
		}
		if f.Large != nil {
			head, _ := readText(*f.Large, shortText) // a failure shows when the value is added
			t.seenLarge[widthOf(head)] = true
		} else if f.Value.Kind == RawBinary {
			t.seen[widthOf(f.Value.Text)] = true
		}
	}
}

func isUnicodeKey(key pid.Key) bool { return key.Stated && key.Type&^pid.Multi == pid.String }

// read gives an inline value as text.
func (t *textReader) read(key pid.Key, raw Raw) string {
	if raw.Kind == RawBinary {
		return t.readStored(key, raw.Text, false)
	}
	codePage := t.codePageOf(key.ID)
	if isUnicodeKey(key) {
		codePage = t.configured
	}
	if codePage != codepage.Western && !utf8.ValidString(raw.Text) {
		return t.decode(raw.Text, codePage)
	}
	return DecodeText(raw.Text, codePage)
}

// readStored gives text that came as its stored bytes (A4, A7).
func (t *textReader) readStored(key pid.Key, data string, large bool) string {
	validUTF8 := utf8.ValidString(data)
	if t.isUTF16(key, data, large, validUTF8) {
		return fromUTF16(data)
	}
	return t.decode(data, t.eightBit(key, validUTF8))
}

// readLarge gives a large value as text. It is doubtful where neither its key,
// its bytes nor the item's other strings tell its width.
func (t *textReader) readLarge(key pid.Key, data string) (text string, doubtful bool) {
	text = t.readStored(key, data, true)
	if key.Stated || text == "" || len(data) >= shortText || widthOf(data) != either {
		return text, false
	}
	settled := t.seenLarge.only()
	if settled == either && t.seen.only() == wide {
		settled = wide
	}
	// Under Unicode keys a server may send UTF-8 as well.
	if stated := t.stated.only(); settled == either && (stated == narrow || !utf8.ValidString(data)) {
		settled = stated
	}
	switch settled {
	case wide:
		return fromUTF16(data), false
	case narrow:
		return t.decode(data, t.eightBit(key, utf8.ValidString(data))), false
	}
	return text, true
}

func (t *textReader) isUTF16(key pid.Key, data string, large, validUTF8 bool) bool {
	const longEnough = 32 // 8-bit text this long does not pass for East Asian UTF-16
	width, unicodeKey := widthOf(data), isUnicodeKey(key)
	switch {
	case width == wide:
		return true
	case len(data)%2 != 0 || key.Type == pid.String8:
		return false
	case unicodeKey && (t.seen[wide] || large && (width == either || !validUTF8)):
		return true
	case width == narrow:
		return false
	case !large && t.seen.only() != either:
		return t.seen[wide]
	}
	return !validUTF8 && (unicodeKey || len(data) >= longEnough)
}

// eightBit gives the code page of stored bytes that are not UTF-16.
func (t *textReader) eightBit(key pid.Key, validUTF8 bool) int {
	switch {
	case key.ID == pid.HTML && key.Type == pid.String8 && t.internet != 0 && (validUTF8 || codepage.ANSI(t.internet) == t.internet):
		return t.internet
	case validUTF8 && (key.Type != pid.String8 || !t.named):
		return codepage.UTF8
	}
	return t.codePageOf(key.ID)
}

func (t *textReader) codePageOf(id pid.ID) int {
	if id == pid.Body {
		return cmp.Or(t.bodyCodePage, t.codePage)
	}
	return t.codePage
}

// decode reads 8-bit text, in another code page if its bytes are impossible in this one.
func (t *textReader) decode(data string, codePage int) string {
	text := decode(data, codePage)
	if strings.Contains(text, string(utf8.RuneError)) {
		text, _ = t.possible(func() io.Reader { return strings.NewReader(data) }, codePage).NewDecoder().String(data)
	}
	return strings.TrimRight(text, "\x00")
}

// possible gives the encoding of a text that is labelled with this code page.
func (t *textReader) possible(open func() io.Reader, codePage int) encoding.Encoding {
	of, sibling := codepage.EncodingOrWestern, cmp.Or(codepage.ANSI(codePage), codePage)
	if codepage.ANSI(t.internet) == codePage {
		sibling = t.internet
	}
	chosen, asLabelled := codepage.Choose(open, of(codePage), of(sibling), of(t.configured))
	t.mislabelled = t.mislabelled || !asLabelled
	return chosen
}

// DecodeText reads text that stood in a response: UTF-8 where it is that, and
// otherwise raw bytes in the code page. Trailing NULs are dropped.
func DecodeText(text string, codePage int) string {
	switch {
	case utf8.ValidString(text):
		return strings.TrimRight(text, "\x00")
	case cmp.Or(codePage, codepage.Western) == codepage.Western:
		return strings.TrimRight(fromWesternMix(text), "\x00")
	}
	return decode(text, codePage)
}

// fromWesternMix reads Windows-1252 that may have UTF-8 in it. Only the lead
// bytes of Western letters and signs count: ß before a closing quote is valid UTF-8 too.
func fromWesternMix(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if lead := text[0]; size == 1 || size == 2 && lead != 0xC2 && lead != 0xC3 || size == 3 && lead != 0xE2 {
			r, size = charmap.Windows1252.DecodeByte(lead), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

func decode(data string, codePage int) string {
	if codePage != codepage.UTF8 || !utf8.ValidString(data) {
		// Decoders replace what they cannot read.
		decoded, _, _ := transform.Append(codepage.EncodingOrWestern(codePage).NewDecoder(), make([]byte, 0, len(data)+len(data)/8), []byte(data))
		data = string(decoded)
	}
	return strings.TrimRight(data, "\x00")
}

func fromUTF16(data string) string {
	return decode(strings.TrimPrefix(data, utf16Mark), codepage.UTF16LE)
}

// Decode gives a value that belongs to no item, such as a folder's name, as text.
func (r Raw) Decode(codePage int) string {
	reader := textReader{codePage: codePage}
	return reader.read(pid.Key{Type: pid.String}, r)
}
