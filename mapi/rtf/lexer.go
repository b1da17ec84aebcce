package rtf

import (
	"bytes"
	"encoding/hex"
	"io"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	groupStart
	groupEnd
	control // a control word, or a control symbol such as \~
	literal // bytes of text in the current code page
)

const (
	maxWordLetters = 32
	maxWordDigits  = 10
	// lookahead is room for the longest control word.
	lookahead = 64
)

// endsLiteral marks the bytes that are not text.
var endsLiteral = [256]bool{'\\': true, '{': true, '}': true, '\r': true, '\n': true, 0: true}

type lexer struct {
	source io.Reader
	rest   []byte // what is unread of buffer
	size   int64
	err    error

	// The current token. Its data is a literal's bytes or a control word's name.
	data     []byte
	param    int
	hasParam bool
	binary   int // how many raw bytes are left of a \bin

	hexByte [1]byte
	buffer  [8192]byte
}

// fill reports whether any input is left, and has lookahead bytes ready if it can.
func (l *lexer) fill() bool {
	if len(l.rest) < lookahead {
		l.refill()
	}
	return len(l.rest) > 0
}

func (l *lexer) refill() {
	for len(l.rest) < lookahead && l.err == nil {
		kept := copy(l.buffer[:], l.rest)
		n, err := l.source.Read(l.buffer[kept:])
		l.rest, l.err = l.buffer[:kept+n], err
		l.size += int64(n)
	}
}

func (l *lexer) take(n int) []byte {
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *lexer) next() tokenKind {
	l.discardBinary()
	for l.fill() {
		if n := literalLength(l.rest); n > 0 {
			l.data = l.take(n)
			return literal
		}
		switch l.take(1)[0] {
		case '{':
			return groupStart
		case '}':
			return groupEnd
		case '\\':
			return l.escape()
		}
	}
	return endOfInput
}

func literalLength(input []byte) int {
	for i, b := range input {
		if endsLiteral[b] {
			return i
		}
	}
	return len(input)
}

func (l *lexer) escape() tokenKind {
	if len(l.rest) == 0 {
		return endOfInput
	}
	l.param, l.hasParam = 0, false
	if isLetter(l.rest[0]) {
		l.word()
		return control
	}
	l.data = l.take(1)
	switch l.data[0] {
	case '\\', '{', '}':
		return literal
	case '\'':
		if n, _ := hex.Decode(l.hexByte[:], l.rest[:min(2, len(l.rest))]); n == 1 {
			l.take(2)
			l.data = l.hexByte[:]
			return literal
		}
	}
	return control
}

func (l *lexer) word() {
	n := 1
	for n < len(l.rest) && n < maxWordLetters && isLetter(l.rest[n]) {
		n++
	}
	l.data = l.take(n)
	l.number()
	if len(l.rest) > 0 && l.rest[0] == ' ' {
		l.take(1)
	}
	if string(l.data) == "bin" {
		l.binary = max(l.param, 0)
	}
}

func (l *lexer) number() {
	sign := 1
	if len(l.rest) > 1 && l.rest[0] == '-' && isDigit(l.rest[1]) {
		sign = -1
		l.take(1)
	}
	n := 0
	for ; n < len(l.rest) && n < maxWordDigits && isDigit(l.rest[n]); n++ {
		l.param = l.param*10 + int(l.rest[n]-'0')
	}
	l.take(n)
	l.param, l.hasParam = sign*l.param, n > 0
}

func (l *lexer) discardBinary() {
	for l.binary > 0 && l.fill() {
		l.binary -= len(l.take(min(l.binary, len(l.rest))))
	}
}

func (l *lexer) skipNextGroup() {
	for l.fill() && (l.rest[0] == '\r' || l.rest[0] == '\n') {
		l.take(1)
	}
	if l.fill() && l.rest[0] == '{' {
		l.take(1)
		l.skipGroup()
		l.take(min(1, len(l.rest)))
	}
}

// skipGroup passes over the rest of the current group, up to its closing brace.
// Most of what Word writes is skipped, so only braces and \bin are looked at.
func (l *lexer) skipGroup() {
	l.discardBinary()
	for depth := 0; l.fill(); {
		switch rest := l.rest; {
		case rest[0] == '}' && depth == 0:
			return
		case rest[0] == '}':
			depth--
			l.take(1)
		case rest[0] == '{':
			depth++
			l.take(1)
		case bytes.HasPrefix(rest, []byte(`\bin`)):
			l.next()
			l.discardBinary()
		case rest[0] == '\\':
			l.take(min(2, len(rest)))
		default:
			l.take(max(1, literalLength(rest)))
		}
	}
}

// atPadding reports whether only padding follows, and reads on to the end if so.
// Outlook ends a document with a NUL, after which anything may be left over.
func (l *lexer) atPadding() bool {
	for l.fill() && l.rest[0] != 0 {
		if l.rest[0] > ' ' && l.rest[0] != '}' {
			return false
		}
		l.take(1)
	}
	for l.fill() {
		l.rest = nil
	}
	return true
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
