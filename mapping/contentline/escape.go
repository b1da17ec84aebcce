package contentline

import (
	"strings"
	"unicode/utf8"
)

var (
	rawEscapes   = newEscapes("")
	textEscapes  = newEscapes(`\n`, `\`, `\\`, ";", `\;`, ",", `\,`)
	paramEscapes = newEscapes("^n", "^", "^^", `"`, "^'") // RFC 6868
)

// newEscapes adds what all values share: one form for every line break, and no
// control character but the tab.
func newEscapes(lineBreak string, pairs ...string) *strings.Replacer {
	pairs = append(pairs, "\r\n", lineBreak, "\r", lineBreak, "\n", lineBreak, "\x7f", "")
	for control := range ' ' {
		if control != '\t' {
			pairs = append(pairs, string(control), "")
		}
	}
	return strings.NewReplacer(pairs...)
}

func (w *Writer) escaped(text string, escapes *strings.Replacer) {
	w.fold(escapes.Replace(strings.ToValidUTF8(text, "\uFFFD")))
}

// valueStream escapes a value that arrives in pieces.
type valueStream struct {
	w       *Writer
	escapes *strings.Replacer
	held    string // the start of a character or of a CRLF
}

func (s *valueStream) Write(piece []byte) (int, error) {
	text := s.held + string(piece)
	whole := wholeLength(text)
	s.w.escaped(text[:whole], s.escapes)
	s.held = text[whole:]
	return len(piece), s.w.err
}

// wholeLength tells how much of text the next piece cannot change.
func wholeLength(text string) int {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRuneInString(text[i:]) {
			return i
		}
	}
	return len(strings.TrimSuffix(text, "\r"))
}
