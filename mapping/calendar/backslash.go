package calendar

import (
	"bytes"
	"io"
)

// reportBackslashes looks for text such as C:\new. Zimbra undoes the escapes
// of iCalendar in two passes (ZCalendar.unescape), so that no spelling keeps
// it from reading a backslash before an n as a line break.
func (m *mapper) reportBackslashes(d *details) error {
	var finder backslashFinder
	_, err := io.WriteString(&finder, d.subject+" "+d.location+" ")
	if err == nil && d.text.Write != nil {
		err = d.text.Write(&finder)
	}
	if finder.found {
		m.found.Add(backslashBreak, "")
	}
	return err
}

type backslashFinder struct{ afterBackslash, found bool }

func (f *backslashFinder) Write(text []byte) (int, error) {
	if len(text) > 0 {
		f.found = f.found || f.afterBackslash && (text[0] == 'n' || text[0] == 'N') ||
			bytes.Contains(text, []byte(`\n`)) || bytes.Contains(text, []byte(`\N`))
		f.afterBackslash = text[len(text)-1] == '\\'
	}
	return len(text), nil
}
