package mimewrite

import (
	"bufio"
	"encoding/base64"

	"e4l2zimbra/zimbraclient"
)

const (
	lineBytes   = 57 // give the 76 characters that RFC 2045 allows
	encodedLine = 76 + len(crlf)
)

func base64Size(size int64) int64 {
	return (size+2)/3*4 + (size+lineBytes-1)/lineBytes*int64(len(crlf))
}

func writeBase64(out *bufio.Writer, content zimbraclient.Content) error {
	encoder := &base64Writer{out: out, pending: make([]byte, 0, lineBytes)}
	if err := content.Write(encoder); err != nil {
		return err
	}
	return encoder.encode(encoder.pending)
}

// base64Writer encodes whole lines straight into its output's buffer.
type base64Writer struct {
	out     *bufio.Writer
	pending []byte // less than a line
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
	for len(data) > 0 {
		if e.out.Available() < encodedLine {
			if err := e.out.Flush(); err != nil {
				return err
			}
		}
		lines := e.out.AvailableBuffer()
		for len(data) > 0 && cap(lines)-len(lines) >= encodedLine {
			taken := min(lineBytes, len(data))
			lines, data = append(base64.StdEncoding.AppendEncode(lines, data[:taken]), crlf...), data[taken:]
		}
		if _, err := e.out.Write(lines); err != nil {
			return err
		}
	}
	return nil
}
