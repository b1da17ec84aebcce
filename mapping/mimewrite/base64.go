package mimewrite

import (
	"bufio"
	"slices"

	"e4l2zimbra/stream"

	"github.com/segmentio/asm/base64"
)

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
	if err := e.encode(data[:whole]); err != nil {
		return 0, err
	}
	return size, nil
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
