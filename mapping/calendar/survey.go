package calendar

import (
	"strings"
	"unicode/utf8"

	"e4l2zimbra/zimbraclient"
)

// survey learns what Zimbra will make of a component's texts.
func (m *mapper) survey(d *details) error {
	if strings.Contains(strings.ToLower(d.subject+" "+d.location), `\n`) {
		m.found.Add(backslashBreak, "")
	}
	text, err := measure(d.text)
	if err != nil {
		return err
	}
	html, err := measure(d.html)
	d.hasBackslashN = text.hasBackslashN || html.hasBackslashN
	// Zimbra allows HTML three times the room (Invite.setDescription).
	d.bulk = max(3*text.length, html.length)
	return err
}

// measurement is of a text as Zimbra reads it from iCalendar.
type measurement struct {
	length int // in UTF-16 units, with CRLF for each line break
	// Zimbra undoes the escapes in two passes (ZCalendar.unescape), so that no
	// spelling keeps it from reading the \n of C:\new as a line break.
	hasBackslashN bool
	last          byte
}

func measure(text zimbraclient.Content) (m measurement, err error) {
	if text.Write != nil {
		err = text.Write(&m)
	}
	return m, err
}

func (m *measurement) Write(text []byte) (int, error) {
	const startOfFourBytes = 0xF0
	for _, b := range text {
		switch {
		case b == '\n' || b >= startOfFourBytes:
			m.length += 2
		case b != '\r' && utf8.RuneStart(b):
			m.length++
		}
		m.hasBackslashN = m.hasBackslashN || m.last == '\\' && (b == 'n' || b == 'N')
		m.last = b
	}
	return len(text), nil
}
