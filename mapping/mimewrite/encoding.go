package mimewrite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/segmentio/asm/base64"

	"e4l2zimbra/stream"
)

// maxKept bounds the text that a part keeps in memory, so that a usual body is
// not converted twice.
const maxKept = 128 << 10

// check7Bit reads content, and tells whether it can be sent as it is. The content
// that it gives back has its exact size.
func check7Bit(content stream.Content) (_ stream.Content, is7Bit bool) {
	s := &checker{}
	if content.Size <= maxKept {
		s.kept = make([]byte, 0, max(content.Size+content.Size/16, 0))
	}
	if err := content.Write(s); err != nil {
		return Failing(err), true
	}
	if s.kept != nil {
		content = Bytes(s.kept)
	}
	content.Size = s.size
	return content, !s.not7Bit && !s.afterCR
}

// checker looks for all that 7bit forbids (RFC 2045, 2.7), for what XML
// cannot carry, and for lines that could pass for a boundary.
type checker struct {
	size    int64
	kept    []byte
	not7Bit bool
	column  int
	matched int // bytes of boundaryLine with which this line starts
	afterCR bool
}

const boundaryLine = "--" + boundaryPrefix

func (s *checker) Write(data []byte) (int, error) {
	s.size += int64(len(data))
	if s.size > maxKept {
		s.kept = nil
	} else if s.kept != nil {
		s.kept = append(s.kept, data...)
	}
	for rest := data; len(rest) > 0 && !s.not7Bit; rest = rest[1:] {
		if s.column > s.matched && !s.afterCR {
			run := printableRun(rest[:len(rest)-1])
			s.column, rest = s.column+run, rest[run:]
		}
		s.checkByte(rest[0])
	}
	return len(data), nil
}

func (s *checker) checkByte(c byte) {
	switch {
	case s.column > maxLine, s.afterCR != (c == '\n'):
		s.not7Bit = true
	case c == '\n':
		s.column, s.matched, s.afterCR = 0, 0, false
	case c == '\r':
		s.afterCR = true
	default:
		if s.matched == s.column && c == boundaryLine[s.matched] {
			s.matched++
		}
		s.column++
		s.not7Bit = c > '~' || c < ' ' && c != '\t' || s.matched == len(boundaryLine) || s.column > maxLine
	}
}

// printableRun counts the leading bytes from blank to tilde, eight at a time.
func printableRun(data []byte) (run int) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; len(data)-run >= 8; run += 8 {
		word := binary.LittleEndian.Uint64(data[run:])
		if (word|(word+ones)|(word-ones*' '))&highBits != 0 {
			break
		}
	}
	for run < len(data) && data[run] >= ' ' && data[run] <= '~' {
		run++
	}
	return run
}

// withCRLF turns each bare line feed of the content into CRLF.
func withCRLF(content stream.Content) stream.Content {
	return stream.Content{Size: content.Size, Write: func(w io.Writer) error {
		return content.Write(&crlfWriter{out: w})
	}}
}

type crlfWriter struct {
	out     io.Writer
	afterCR bool
}

var carriageReturn = []byte{'\r'}

func (w *crlfWriter) Write(data []byte) (int, error) {
	written := 0
	for at := 0; ; at++ {
		next := bytes.IndexByte(data[at:], '\n')
		if next < 0 {
			break
		}
		at += next
		if at > 0 && data[at-1] == '\r' || at == 0 && w.afterCR {
			continue
		}
		for _, piece := range [][]byte{data[written:at], carriageReturn} {
			if _, err := w.out.Write(piece); err != nil {
				return written, err
			}
		}
		written = at
	}
	if len(data) > 0 {
		w.afterCR = data[len(data)-1] == '\r'
	}
	n, err := w.out.Write(data[written:])
	return written + n, err
}

const (
	lineBytes   = 57 // give lineLength characters
	lineLength  = 76 // the most that RFC 2045 allows
	linesAtOnce = 32
)

func base64Size(size int64) int64 {
	return (size+2)/3*4 + (size+lineBytes-1)/lineBytes*int64(len(crlf))
}

func writeBase64(out *bufio.Writer, content stream.Content) error {
	encoder := &base64Writer{out: out, pending: make([]byte, 0, lineBytes)}
	if err := content.Write(encoder); err != nil {
		return err
	}
	return encoder.encode(encoder.pending)
}

// base64Writer encodes many lines at once, which suits the library's vector code.
type base64Writer struct {
	out     *bufio.Writer
	pending []byte // less than a line
	encoded [linesAtOnce * lineLength]byte
}

func (e *base64Writer) Write(data []byte) (int, error) {
	size := len(data)
	if len(e.pending) > 0 {
		taken := min(lineBytes-len(e.pending), size)
		e.pending, data = append(e.pending, data[:taken]...), data[taken:]
		if len(e.pending) < lineBytes {
			return size, nil
		}
		if err := e.encode(e.pending); err != nil {
			return 0, err
		}
	}
	whole := len(data) / lineBytes * lineBytes
	e.pending = append(e.pending[:0], data[whole:]...)
	return size, e.encode(data[:whole])
}

func (e *base64Writer) encode(data []byte) error {
	for chunk := range slices.Chunk(data, linesAtOnce*lineBytes) {
		encoded := e.encoded[:base64.StdEncoding.EncodedLen(len(chunk))]
		base64.StdEncoding.Encode(encoded, chunk)
		if e.out.Available() < linesAtOnce*(lineLength+len(crlf)) {
			if err := e.out.Flush(); err != nil {
				return err
			}
		}
		lines := e.out.AvailableBuffer()
		for line := range slices.Chunk(encoded, lineLength) {
			lines = append(append(lines, line...), crlf...)
		}
		if _, err := e.out.Write(lines); err != nil {
			return err
		}
	}
	return nil
}
