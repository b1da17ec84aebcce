package zimbrasim

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"mime"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"
)

const (
	maxHeaderSize = 64 << 20
	// maxFieldSize is what ZMimeParser keeps of one field. It drops the rest without a word.
	maxFieldSize = 64<<10 + 1
)

// header has the lines of each field, joined by CRLF.
type header []string

func (h header) all(name string) (values []string) {
	for _, field := range h {
		if len(field) > len(name) && field[len(name)] == ':' && strings.EqualFold(field[:len(name)], name) {
			values = append(values, strings.TrimLeft(field[len(name)+1:], " \t\r\n"))
		}
	}
	return values
}

// get gives the first value, unfolded.
func (h header) get(name string) string {
	if values := h.all(name); len(values) > 0 {
		return strings.TrimSpace(strings.ReplaceAll(values[0], "\r\n", ""))
	}
	return ""
}

func (h header) decoded(name string) string { return decodeWords(h.get(name)) }

var wordDecoder = &mime.WordDecoder{CharsetReader: func(charset string, r io.Reader) (io.Reader, error) {
	return decodeCharset(charset, r), nil
}}

func decodeWords(text string) string {
	decoded, _ := wordDecoder.DecodeHeader(text) // only CharsetReader could fail
	return decoded
}

// decodeCharset reads Latin-1 as Windows-1252, as Zimbra does, and an unknown charset as UTF-8.
func decodeCharset(charset string, r io.Reader) io.Reader {
	if encoding, err := htmlindex.Get(charset); err == nil {
		return encoding.NewDecoder().Reader(r)
	}
	return r
}

var lineReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 16<<10) }}

// scanLines visits each line with its end, and a very long one in pieces, until visit returns false.
func (b blob) scanLines(visit func(piece []byte, offset int64, startsLine bool) bool) {
	lines := lineReaders.Get().(*bufio.Reader)
	defer lineReaders.Put(lines)
	lines.Reset(b.open())
	for offset, startsLine := int64(0), true; offset < b.size; {
		piece, err := lines.ReadSlice('\n')
		if len(piece) == 0 {
			check(err)
		}
		if !visit(piece, offset, startsLine) {
			return
		}
		offset, startsLine = offset+int64(len(piece)), !errors.Is(err, bufio.ErrBufferFull)
	}
}

func readHeader(b blob) (h header, body blob) {
	var field []byte
	flush := func() {
		if len(field) > 0 {
			kept := bytes.TrimRight(field[:min(len(field), maxFieldSize)], "\r\n")
			h, field = append(h, string(kept)), field[:0]
		}
	}
	var end int64
	b.scanLines(func(piece []byte, offset int64, startsLine bool) bool {
		end = offset + int64(len(piece))
		text, ended := bytes.CutSuffix(piece, []byte("\n"))
		text = bytes.TrimSuffix(text, []byte("\r"))
		if startsLine && len(text) == 0 {
			return false
		}
		if startsLine && text[0] != ' ' && text[0] != '\t' {
			flush()
		}
		field = append(field, text...)
		if ended {
			field = append(field, "\r\n"...)
		}
		return end < maxHeaderSize
	})
	flush()
	return h, b.slice(end, b.size)
}
