package xmlscan

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

const (
	cdataStart   = "<![CDATA["
	cdataEnd     = "]]>"
	commentStart = "<!--"
)

func (s *Scanner) plainText() Token {
	const window = 8 << 10 // keeps text that is dense with references linear
	text := s.buf[s.pos:min(s.end, s.pos+window)]
	for i, c := range text[:min(len(text), 16)] {
		if c == '<' || c == '&' {
			return s.take(i)
		}
	}
	if i := bytes.IndexByte(text, '<'); i >= 0 {
		text = text[:i]
	}
	if i := bytes.IndexByte(text, '&'); i >= 0 {
		text = text[:i]
	}
	return s.take(len(text))
}

// reference reads a character reference. An ampersand that starts none is text.
func (s *Scanner) reference() Token {
	const longest = len("&#x0010FFFF;")
	rest := s.peek(longest)
	if end := bytes.IndexByte(rest[:min(len(rest), longest)], ';'); end > 0 {
		if char, ok := character(rest[1:end]); ok {
			s.pos += end + 1
			s.Text = utf8.AppendRune(s.char[:0], char)
			return Text
		}
	}
	return s.take(1)
}

func character(name []byte) (rune, bool) {
	switch string(name) {
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "amp":
		return '&', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	digits, ok := bytes.CutPrefix(name, []byte("#"))
	if !ok || len(digits) == 0 {
		return 0, false
	}
	base := 10
	if digits[0] == 'x' || digits[0] == 'X' {
		digits, base = digits[1:], 16
	}
	number, err := strconv.ParseUint(string(digits), base, 21)
	return rune(number), err == nil
}

func (s *Scanner) openSection() {
	switch rest := s.peek(len(cdataStart)); {
	case bytes.HasPrefix(rest, []byte(cdataStart)):
		s.section, s.pos = cdataEnd, s.pos+len(cdataStart)
	case bytes.HasPrefix(rest, []byte(commentStart)):
		s.section, s.pos = "-->", s.pos+len(commentStart)
	default:
		s.section = ">" // a declaration; the entities that it may define are never expanded
	}
}

// sectionText gives a piece of a CDATA section, and skips one of any other.
func (s *Scanner) sectionText() (Token, error) {
	mark := s.section
	rest := s.peek(len(mark))
	if len(rest) < len(mark) {
		return 0, s.endError()
	}
	if length := bytes.Index(rest, []byte(mark)); length >= 0 {
		s.take(length)
		s.section, s.pos = "", s.pos+len(mark)
	} else {
		s.take(len(rest) - len(mark) + 1)
	}
	if mark != cdataEnd {
		return 0, nil
	}
	return Text, nil
}
