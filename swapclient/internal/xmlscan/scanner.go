// Package xmlscan reads the XML that ZSI writes, which conforming parsers
// reject: text may hold any bytes. It streams text of any length in pieces and
// does not allocate. Nesting is still checked, so a cut document is an error.
package xmlscan

import (
	"bytes"
	"errors"
	"io"
)

type Token int

const (
	Start Token = iota + 1
	End
	Text // one piece; more may follow
)

const MaxDepth = 64

const bufferSize = 64 << 10 // and so the longest tag

// The errors of a Scanner, beside those of its reader.
var (
	ErrTooDeep   = errors.New("elements are nested too deeply")
	ErrMalformed = errors.New("the tags do not match")
)

// Scanner splits a document into tokens. Name, Attrs and Text are valid until
// the next call of Next.
type Scanner struct {
	Name  []byte // with its prefix
	Attrs Attrs
	Text  []byte

	source   io.Reader
	err      error
	buf      []byte
	pos, end int
	consumed int64
	names    []byte // of the open elements, one after another
	starts   []int
	empty    bool   // the last Start closed itself
	section  string // the end mark of the CDATA section or comment that is open
	char     [4]byte
}

// Reset starts on a new document.
func (s *Scanner) Reset(source io.Reader) {
	if s.buf == nil {
		s.buf = make([]byte, bufferSize)
	}
	*s = Scanner{source: source, buf: s.buf, names: s.names[:0], starts: s.starts[:0]}
}

// Offset gives the number of bytes scanned.
func (s *Scanner) Offset() int64 { return s.consumed + int64(s.pos) }

func (s *Scanner) Depth() int { return len(s.starts) }

// Drain reads past all that is left, and gives the size of the whole input.
func (s *Scanner) Drain() (size int64, err error) {
	for s.pos = s.end; s.fill(); {
		s.pos = s.end
	}
	if errors.Is(s.err, io.EOF) {
		return s.Offset(), nil
	}
	return s.Offset(), s.err
}

func (s *Scanner) Local() []byte { return Local(s.Name) }

// Next reads a token. It returns io.EOF only where no element is open.
func (s *Scanner) Next() (Token, error) {
	if s.empty {
		s.empty = false
		return s.pop(s.Name)
	}
	for {
		if s.pos == s.end && !s.fill() {
			return 0, s.endError()
		}
		var token Token
		var err error
		switch {
		case s.section != "":
			token, err = s.sectionText()
		case s.buf[s.pos] == '<':
			token, err = s.markup()
		case s.buf[s.pos] == '&':
			token = s.reference()
		default:
			token = s.plainText()
		}
		if token != 0 || err != nil {
			return token, err
		}
	}
}

// fill reads more, and reports whether it got any.
func (s *Scanner) fill() bool {
	if s.pos > 0 {
		s.consumed += int64(s.pos)
		s.pos, s.end = 0, copy(s.buf, s.buf[s.pos:s.end])
	}
	if s.err != nil || s.end == len(s.buf) {
		return false
	}
	var n int
	n, s.err = io.ReadAtLeast(s.source, s.buf[s.end:], 1)
	s.end += n
	return n > 0
}

// peek gives the unread bytes: at least n, unless the input ends first.
func (s *Scanner) peek(n int) []byte {
	for s.end-s.pos < n {
		if !s.fill() {
			break
		}
	}
	return s.buf[s.pos:s.end]
}

func (s *Scanner) endError() error {
	switch {
	case s.err == nil:
		return ErrMalformed // a tag longer than the buffer
	case errors.Is(s.err, io.EOF) && (s.Depth() > 0 || s.pos < s.end):
		return io.ErrUnexpectedEOF
	}
	return s.err
}

func (s *Scanner) take(n int) Token {
	s.Text = s.buf[s.pos : s.pos+n]
	s.pos += n
	return Text
}

func (s *Scanner) markup() (Token, error) {
	rest := s.peek(2)
	switch {
	case len(rest) < 2:
		return 0, s.endError()
	case rest[1] == '!':
		s.openSection()
		return 0, nil
	case rest[1] == '?':
		s.section = "?>"
		return 0, nil
	case rest[1] <= ' ' || rest[1] == '=' || rest[1] == '<' || rest[1] == '>':
		return s.take(1), nil // a less-than sign that nobody escaped
	}
	length := bytes.IndexByte(rest, '>')
	for length < 0 {
		searched := s.end - s.pos
		if !s.fill() {
			return 0, s.endError()
		}
		rest = s.buf[s.pos:s.end]
		length = bytes.IndexByte(rest[searched:], '>')
		if length >= 0 {
			length += searched
		}
	}
	s.pos += length + 1
	if rest[1] == '/' {
		return s.pop(trimSpace(rest[2:length]))
	}
	return s.push(rest[1:length])
}

func (s *Scanner) push(tag []byte) (Token, error) {
	if s.Depth() == MaxDepth {
		return 0, ErrTooDeep
	}
	s.empty = tag[len(tag)-1] == '/'
	if s.empty {
		tag = tag[:len(tag)-1]
	}
	s.Name, s.Attrs = splitTag(tag)
	s.starts = append(s.starts, len(s.names))
	s.names = append(s.names, s.Name...)
	return Start, nil
}

func (s *Scanner) pop(name []byte) (Token, error) {
	last := s.Depth() - 1
	if last < 0 || string(s.names[s.starts[last]:]) != string(name) {
		return 0, ErrMalformed
	}
	s.Name, s.names, s.starts = name, s.names[:s.starts[last]], s.starts[:last]
	return End, nil
}

// Attrs is what follows the name in a start tag.
type Attrs []byte

// All gives the attributes. Their values are not unescaped.
func (a Attrs) All(yield func(name, value []byte) bool) {
	for equals := bytes.IndexByte(a, '='); equals >= 0; equals = bytes.IndexByte(a, '=') {
		name, value := trimSpace(a[:equals]), trimSpace(a[equals+1:])
		quote := byte(' ')
		if len(value) > 0 && (value[0] == '"' || value[0] == '\'') {
			quote, value = value[0], value[1:]
		}
		value, a, _ = bytes.Cut(value, []byte{quote})
		if !yield(name, value) {
			return
		}
	}
}

// Local gives a name without its prefix.
func Local(name []byte) []byte { return name[bytes.LastIndexByte(name, ':')+1:] }

// splitTag ends the name at the first attribute. ZSI names an element after a
// dictionary key, which may have spaces in it.
func splitTag(tag []byte) ([]byte, Attrs) {
	nameEnd := 0
	for i, c := range tag {
		switch {
		case c == '=':
			if nameEnd == 0 {
				nameEnd = bytes.IndexFunc(tag, func(r rune) bool { return r <= ' ' || r == '=' })
			}
			return trimSpace(tag[:nameEnd]), tag[nameEnd:]
		case c > ' ' && i > 0 && tag[i-1] <= ' ':
			nameEnd = i
		}
	}
	return trimSpace(tag), nil
}

func trimSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}
