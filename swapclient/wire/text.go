package wire

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// textReader finds out how each string of one item is stored, and decodes it.
type textReader struct {
	mapi.TextDecoder
	siteCodePage int
	// seen has the widths of the item's other strings, which decide for those that
	// are too short to tell.
	seen widths
	// Large values have widths of their own: a server may convert only what is inline.
	seenLarge, stated widths
}

func newTextReader(fields []field, siteCodePage int) textReader {
	labels := codepage.Labels{Site: siteCodePage}
	hasRichBody := false
	for i := range fields {
		switch f := &fields[i]; f.key.ID {
		case pid.MessageCodePage:
			labels.Message = int(f.Value.Number())
		case pid.InternetCodePage:
			labels.Internet = int(f.Value.Number())
		case pid.MessageLocaleID:
			labels.Locale = int(f.Value.Number())
		case pid.HTML, pid.RTFCompressed:
			hasRichBody = true
		}
	}
	return textReader{TextDecoder: mapi.NewTextDecoder(labels, hasRichBody), siteCodePage: siteCodePage}
}

func (t *textReader) observe(fields []field) {
	for i := range fields {
		f := &fields[i]
		t.stated[wide] = t.stated[wide] || f.key.IsUnicode()
		t.stated[narrow] = t.stated[narrow] || f.key.Stated && f.key.Type == pid.String8
		if f.key.Type != pid.String {
			continue
		}
		if f.Large != nil {
			head, _ := readText(*f.Large, shortText) // a failure shows when the value is added
			t.seenLarge[widthOf(head)] = true
		} else if f.Value.Kind == Binary {
			t.seen[widthOf(f.Value.Text)] = true
		}
	}
}

// read gives an inline value as text.
func (t *textReader) read(key Key, raw Value) string {
	if raw.Kind == Binary {
		return t.readStored(key, raw.Text, false)
	}
	codePage := t.CodePage(key.ID)
	if key.IsUnicode() {
		codePage = t.siteCodePage
	}
	if codePage != codepage.Western && !utf8.ValidString(raw.Text) {
		return t.Decode(raw.Text, codePage)
	}
	return DecodeText(raw.Text, codePage)
}

// readStored gives text that came as its stored bytes.
func (t *textReader) readStored(key Key, data string, large bool) string {
	validUTF8 := utf8.ValidString(data)
	if t.isUTF16(key, data, large, validUTF8) {
		return mapi.DecodeUTF16(data)
	}
	return t.Decode(data, t.StoredCodePage(key.ID, key.Type, validUTF8))
}

// readLarge gives a large value as text. It is doubtful where neither its key,
// its bytes nor the item's other strings tell its width.
func (t *textReader) readLarge(key Key, data string) (text string, doubtful bool) {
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
		return mapi.DecodeUTF16(data), false
	case narrow:
		return t.Decode(data, t.StoredCodePage(key.ID, key.Type, utf8.ValidString(data))), false
	}
	return text, true
}

func (t *textReader) isUTF16(key Key, data string, large, validUTF8 bool) bool {
	const longEnough = 32 // 8-bit text this long does not pass for East Asian UTF-16
	width := widthOf(data)
	unicodeKey := key.IsUnicode()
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

// DecodeText reads text that stood in a response: UTF-8 where it is that, and
// otherwise raw bytes in the code page. Trailing NULs are dropped.
func DecodeText(text string, codePage int) string {
	switch {
	case utf8.ValidString(text):
		return strings.TrimRight(text, "\x00")
	case cmp.Or(codePage, codepage.Western) == codepage.Western:
		return strings.TrimRight(fromWesternMix(text), "\x00")
	}
	return mapi.Decode(text, codePage)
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

// Decode gives a value that belongs to no item, such as a folder's name, as text.
func (v Value) Decode(codePage int) string {
	reader := newTextReader(nil, codePage)
	return reader.read(Key{Type: pid.String}, v)
}

// width says whether stored text has 8 or 16 bits a character. A symbolic key does not tell.
type width int

const (
	either width = iota // could be UTF-16 in a script whose bytes are all like 8-bit text
	narrow
	wide
)

type widths [wide + 1]bool

// only gives the width that they agree on.
func (w widths) only() width {
	switch {
	case w[wide] == w[narrow]:
		return either
	case w[wide]:
		return wide
	}
	return narrow
}

const (
	shortText    = 256 // bytes, which may be too few to show their width
	utf16LineEnd = "\r\x00\n\x00"
	sniffSize    = 4096
)

// widthOf looks at the high bytes. For alphabets they are below 0x20 in UTF-16,
// where 8-bit text has only line ends, tabs and escapes.
func widthOf(data string) width {
	if len(data)%2 != 0 {
		return narrow
	}
	if strings.HasPrefix(data, mapi.UTF16Mark) {
		return wide
	}
	data = data[:min(len(data), sniffSize)]
	if strings.Contains(data, utf16LineEnd) {
		return wide
	}
	for strings.HasSuffix(data, "\x00\x00") {
		data = data[:len(data)-2]
	}
	var units, low, unclear, zeros int
	for ; len(data) >= 2; data = data[2:] {
		units++
		switch unit := rune(data[0]) | rune(data[1])<<8; {
		case unit < 0x100 && len(data) == 2 && units > 1 && low == 0:
			unclear++ // or the NUL that ends 8-bit text
		case unit < 0x2000 && !strings.ContainsRune("\t\n\r\x1B", unit>>8):
			low++
			if unit < 0x100 {
				zeros++
			}
		case isEastAsian(unit), isIndic(unit), isSymbol(unit):
			unclear++
		}
	}
	switch {
	case zeros*8 > units, low*2 > units, low > 0 && (low+unclear)*20 >= units*19 && (zeros > 0 || units > 16):
		return wide
	case unclear*20 >= units*19:
		return either
	}
	return narrow
}

// MayBeText reports whether bytes can be stored text of either width.
func MayBeText(data string) bool {
	return widthOf(data) != narrow || !strings.ContainsFunc(strings.TrimRight(data, "\x00"), func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1B", r)
	})
}

func isEastAsian(r rune) bool {
	return 0x2010 <= r && r <= 0x201F || r == 0x2026 || // dashes, quotes, ellipsis
		0x3000 <= r && r <= 0x30FF || // punctuation and kana
		0x4E00 <= r && r <= 0x9FFF || // ideographs
		0xAC00 <= r && r <= 0xDFFF || // Hangul, and surrogates
		0xFF00 <= r && r <= 0xFFEF // full-width forms
}

// isIndic covers the scripts whose high byte is a tab or a line end.
func isIndic(r rune) bool { return r < 0x0E00 && unicode.In(r, unicode.L, unicode.M) }

// isSymbol covers the euro, arrows and other signs, except those whose bytes are plain ASCII or hold a space.
func isSymbol(r rune) bool {
	return r == '€' || 0x2100 <= r && r < 0x2C00 && (byte(r) < ' ' || byte(r) > '~')
}
