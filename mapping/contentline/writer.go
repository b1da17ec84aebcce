// Package contentline writes the lines of iCalendar (RFC 5545, 3.1) and vCard
// (RFC 2426). No value or parameter can add a line or a parameter.
package contentline

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"io"
	"strings"
	"unicode/utf8"
)

// maxLine is the longest line in octets, without its line break.
const maxLine = 75

// Param is a parameter of a line. One with an empty value is left out.
type Param struct{ Name, Value string }

// Writer writes content lines. Names are the caller's constants and are
// written as they are. The first error ends all writing; Flush returns it.
type Writer struct {
	out    *bufio.Writer
	column int
	err    error
}

// NewWriter buffers its output: call Flush at the end.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(w, 1024)} }

func (w *Writer) Flush() error {
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

func (w *Writer) Begin(component string) { w.Raw("BEGIN", component) }

func (w *Writer) End(component string) { w.Raw("END", component) }

// Raw writes a value that is not text, such as a date, a rule or a URI.
// Nothing is escaped, and control characters are dropped.
func (w *Writer) Raw(name, value string, params ...Param) {
	w.line(name, params, func() { w.escaped(value, rawEscapes) })
}

func (w *Writer) Text(name, text string, params ...Param) { w.joined(name, params, "", text) }

// List writes texts with commas between them, as in CATEGORIES.
func (w *Writer) List(name string, texts []string) { w.joined(name, nil, ",", texts...) }

// Structured writes texts with semicolons between them, as in N and ADR.
func (w *Writer) Structured(name string, parts []string, params ...Param) {
	w.joined(name, params, ";", parts...)
}

// StreamText writes a text value of any length, which write produces in UTF-8.
func (w *Writer) StreamText(name string, write func(io.Writer) error, params ...Param) {
	w.line(name, params, func() {
		stream := &valueStream{w: w, escapes: textEscapes}
		w.fail(write(stream))
		w.escaped(stream.held, textEscapes)
	})
}

// StreamBase64 writes what write produces in base64. The caller names the
// encoding in params, since the two formats spell it differently.
func (w *Writer) StreamBase64(name string, write func(io.Writer) error, params ...Param) {
	w.line(name, params, func() {
		encoder := base64.NewEncoder(base64.StdEncoding, &valueStream{w: w, escapes: rawEscapes})
		w.fail(write(encoder))
		w.fail(encoder.Close())
	})
}

func (w *Writer) joined(name string, params []Param, separator string, texts ...string) {
	w.line(name, params, func() {
		for i, text := range texts {
			if i > 0 {
				w.fold(separator)
			}
			w.escaped(text, textEscapes)
		}
	})
}

func (w *Writer) line(name string, params []Param, value func()) {
	if w.err != nil {
		return
	}
	w.fold(name)
	for _, param := range params {
		w.param(param)
	}
	w.fold(":")
	value()
	w.write("\r\n")
	w.column = 0
}

func (w *Writer) param(param Param) {
	if param.Value == "" {
		return
	}
	quote := ""
	if strings.ContainsAny(param.Value, ";:,") {
		quote = `"`
	}
	w.fold(";" + param.Name + "=" + quote)
	w.escaped(param.Value, paramEscapes)
	w.fold(quote)
}

// fold writes valid UTF-8, and breaks lines only between characters.
func (w *Writer) fold(text string) {
	for w.column+len(text) > maxLine {
		cut := maxLine - w.column
		for cut > 0 && !utf8.RuneStart(text[cut]) {
			cut--
		}
		w.write(text[:cut])
		w.write("\r\n ")
		w.column = 1
		text = text[cut:]
	}
	w.write(text)
	w.column += len(text)
}

func (w *Writer) write(text string) {
	_, err := w.out.WriteString(text)
	w.fail(err)
}

func (w *Writer) fail(err error) { w.err = cmp.Or(w.err, err) }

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
