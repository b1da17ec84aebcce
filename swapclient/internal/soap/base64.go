package soap

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/segmentio/asm/base64"
)

// base64Stream decodes text that comes in pieces, with white space anywhere and
// padding after any group.
type base64Stream struct {
	pending []byte // the characters of a group that is not complete
	out     []byte
}

// decode gives the bytes so far. They are valid until the next call.
func (s *base64Stream) decode(text []byte) ([]byte, error) {
	// The library is several times faster on text that has no line ends.
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		s.pending = append(s.pending, bytes.TrimSpace(line)...)
	}
	if p := s.pending; bytes.IndexByte(p, ' ') >= 0 || bytes.IndexByte(p, '\r') >= 0 || bytes.IndexByte(p, '\t') >= 0 {
		s.pending = slices.DeleteFunc(p, func(c byte) bool { return c == ' ' || c == '\r' || c == '\t' })
	}
	rest := s.pending
	s.out = slices.Grow(s.out[:0], len(rest))
	for len(rest) >= 4 {
		groups := rest[:len(rest)&^3]
		if padding := bytes.IndexByte(groups, '='); padding >= 0 {
			groups = groups[:padding&^3+4]
		}
		n, err := base64.StdEncoding.Decode(s.out[len(s.out):cap(s.out)], groups)
		if err != nil {
			return nil, errDamagedBase64
		}
		s.out = s.out[:len(s.out)+n]
		rest = rest[len(groups):]
	}
	s.pending = s.pending[:copy(s.pending, rest)]
	return s.out, nil
}

// DecodeBase64 reads text that has white space anywhere, and padding after any group.
func DecodeBase64(out io.Writer, text io.Reader) error {
	var stream base64Stream
	for block := make([]byte, 32<<10); ; {
		n, readErr := text.Read(block)
		data, err := stream.decode(block[:n])
		if err == nil {
			_, err = out.Write(data)
		}
		if err = cmp.Or(err, readErr); errors.Is(err, io.EOF) {
			return stream.end()
		} else if err != nil {
			return err
		}
	}
}

// end checks that the text stopped after a whole group.
func (s *base64Stream) end() error {
	left := len(s.pending)
	s.pending = s.pending[:0]
	if left > 0 {
		return errDamagedBase64
	}
	return nil
}
