package calendar

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/stream"
)

// Zimbra keeps a longer body only in the item's message (Invite.setDescription).
const longestHTMLInDatabase = 3 * 4096

// bodyStats is what Zimbra will make of a component's body.
type bodyStats struct {
	fragment string
	// storedLength is the length of the HTML, or three times that of the text.
	storedLength int
	// alteredAsICalendar says that Zimbra would not read it right from there.
	alteredAsICalendar bool
}

func (m *mapper) measureBody(d *details) {
	text, html := m.measure(d.text), m.measure(d.html)
	d.bodyStats = bodyStats{fragmentOf(text.start), max(3*text.length, html.length), text.altered || html.altered}
}

// needsMessage reports whether a series has Zimbra keep its message.
func (d *details) needsMessage() bool {
	return len(d.files) > 0 || d.storedLength > longestHTMLInDatabase
}

// fragmentBytes covers Zimbra's 150 characters in most scripts.
const fragmentBytes = 450

func fragmentOf(start []byte) string {
	const length = 150
	runes := []rune(strings.Join(strings.Fields(Storable(strings.ToValidUTF8(string(start), ""))), " "))
	return string(runes[:min(len(runes), length)])
}

// measurement is of a text as Zimbra holds it.
type measurement struct {
	start   []byte
	length  int // in UTF-16 units, with CRLF for each line break
	altered bool
	last    byte
}

func (m *mapper) measure(text stream.Content) (result measurement) {
	if text.Write != nil {
		m.err = cmp.Or(m.err, text.Write(&result))
	}
	return result
}

func (m *measurement) Write(text []byte) (int, error) {
	const startOfFourBytes, startOfLatin1 = 0xF0, 0xC2
	m.start = append(m.start, text[:min(len(text), fragmentBytes-len(m.start))]...)
	m.altered = m.altered || bytes.ContainsAny(text, "\"\t")
	for _, b := range text {
		switch {
		case b == '\n' || b >= startOfFourBytes:
			m.length += 2
		case b != '\r' && utf8.RuneStart(b):
			m.length++
		}
		m.altered = m.altered || m.last == '\\' && (b == 'n' || b == 'N') || m.last == startOfLatin1 && isAlteredByReader(rune(b))
		m.last = b
	}
	return len(text), nil
}
