package codepage

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// maxStep is the most bytes that one step reads or writes.
const maxStep = 8

// stepper makes a Transformer of a function that converts the start of its
// input, appends that to out, and tells how many bytes it has used.
type stepper struct {
	step  func(out, in []byte) ([]byte, int)
	reset func() // nil where there is no state
}

func (s *stepper) Reset() {
	if s.reset != nil {
		s.reset()
	}
}

func (s *stepper) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		switch {
		case !atEOF && len(src)-read < maxStep:
			return written, read, transform.ErrShortSrc
		case len(dst)-written < maxStep:
			return written, read, transform.ErrShortDst
		}
		out, used := s.step(dst[:written], src[read:])
		written, read = len(out), read+used
	}
	return written, read, nil
}

// decoding is an encoding that is only read.
type decoding struct {
	encoding.Encoding
	decoder func() transform.Transformer
}

func decodeOnly(decoder func() transform.Transformer) encoding.Encoding {
	return &decoding{encoding.Replacement, decoder}
}

func (d *decoding) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: d.decoder()} }
