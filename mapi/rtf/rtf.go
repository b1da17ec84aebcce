// Package rtf reads Outlook's rich text: it decompresses it ([MS-OXRTFCP]),
// recovers HTML or plain text that was wrapped in it ([MS-OXRTFEX]), and turns
// true RTF into text and simple HTML. Everything streams.
//
// The lexer hands tokens to the parser, which looks each control word up in the
// table in controls.go. Text is decoded in decode.go and goes to its group's
// destination in content.go, from where html.go renders it.
//
//	decompress.go   the compressed form
//	tables.go       fonts and colours
//	field.go        fields, such as links
//	embedded.go     pictures and objects inside the RTF
//	figure.go       where these and the attachments show in the text
package rtf

import (
	"cmp"
	"errors"
	"io"
)

const signature = `{\rtf`

// Damage says what is wrong with a document. All that could be read of it has
// been written by the time it is returned.
type Damage string

func (d Damage) Error() string { return string(d) }

// Origin is the format that a document was written in.
type Origin int

const (
	Native Origin = iota
	FromText
	FromHTML
)

// Options says where a document's content goes, in UTF-8 with CRLF line ends.
type Options struct {
	// Text, unless nil, gets the text of a Native or FromText document.
	Text io.Writer
	// HTML, unless nil, gets the original of a FromHTML document, or a rendering
	// of a Native one, or of a FromText one with a picture.
	// If it is nil, only the start of a FromHTML one is read.
	HTML io.Writer
	// CodePage serves a document that names none, and with SiteCodePage text
	// whose bytes are impossible in the one that it names.
	CodePage, SiteCodePage int
	// Attachments are the files that the document's placeholders stand for, in order.
	Attachments []Figure
	// ByPosition places them by their positions, in a document that has no placeholders.
	ByPosition bool
	// Embed, unless nil, takes each picture and object, and says how it is shown.
	Embed func(Embedded) Figure
}

type Info struct {
	Origin Origin
	Size   int64 // of the RTF that was read
	// HasContent is false where there is nothing but white space.
	HasContent bool
	// Formatted is set where a Native document shows more than its text and figures do.
	Formatted bool
	// Pictures counts the pictures in the rendering, and Embedded the figures that Embed gave.
	Pictures, Embedded int
	// Placeholders counts the marks where attachments stood.
	Placeholders int
	// Mislabelled is set where some text had bytes that its code page lacks.
	Mislabelled bool
}

// Convert reads an uncompressed document. An error is a Damage, or else comes
// from the reader or a writer.
func Convert(document io.Reader, options Options) (Info, error) {
	p := newParser(document, options)
	p.parse()
	p.info.Size = p.lexer.size
	if err := cmp.Or(p.plain.out.flush(), p.html.out.flush()); err != nil {
		return p.info, err
	}
	if p.lexer.err != nil && !errors.Is(p.lexer.err, io.EOF) {
		return p.info, p.lexer.err
	}
	return p.info, p.damage
}

// output buffers output and remembers the first error. With no writer it discards.
type output struct {
	w      io.Writer
	buffer []byte
	err    error
}

const outputSize = 4096

func (s *output) put(text string) { s.putBytes([]byte(text)) }

func (s *output) putBytes(text []byte) {
	if s.w == nil {
		return
	}
	s.buffer = append(s.buffer, text...)
	if len(s.buffer) >= outputSize {
		s.err = s.flush()
	}
}

func (s *output) flush() error {
	if s.err == nil && len(s.buffer) > 0 {
		_, s.err = s.w.Write(s.buffer)
	}
	s.buffer = s.buffer[:0]
	return s.err
}
