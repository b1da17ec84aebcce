package codepage

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/transform"
)

// The 7-bit encodings of mail that x/text lacks, in whole or in part.
var (
	utf7      = decodeOnly(newUTF7)
	iso2022KR = decodeOnly(newISO2022KR)
	iso2022JP = decodeOnly(newISO2022JP)
)

const (
	shiftOut   = 0x0E
	shiftIn    = 0x0F
	impossible = 0xFF // in ISO-2022-JP and in EUC-KR
)

// Stateful reports whether a code page writes all its letters in 7 bits, by shifts.
func Stateful(codePage int) bool {
	return slices.Contains([]int{50220, 50221, 50222, 50225, 52936, UTF7}, codePage)
}

// newISO2022JP also reads the shifts with which Windows writes half-width katakana.
func newISO2022JP() transform.Transformer {
	return transform.Chain(&stepper{step: func(out, in []byte) ([]byte, int) {
		switch in[0] {
		case shiftOut:
			return append(out, "\x1B(I"...), 1
		case shiftIn:
			return append(out, "\x1B(B"...), 1
		}
		return append(out, in[0]), 1
	}}, japanese.ISO2022JP.NewDecoder())
}

// newISO2022KR reads RFC 1557, which is EUC-KR with shifts for the high bit.
func newISO2022KR() transform.Transformer {
	const designation = "\x1B$)C"
	shifted := false
	return transform.Chain(&stepper{reset: func() { shifted = false }, step: func(out, in []byte) ([]byte, int) {
		switch b := in[0]; {
		case bytes.HasPrefix(in, []byte(designation)):
			return out, len(designation)
		case b == shiftOut || b == shiftIn:
			shifted = b == shiftOut
			return out, 1
		case b >= utf8.RuneSelf:
			return append(out, impossible), 1
		case shifted && b > ' ':
			return append(out, b|0x80), 1
		default:
			shifted = shifted && b != '\n'
			return append(out, b), 1
		}
	}}, korean.EUCKR.NewDecoder())
}

// utf7Run is the state within a run of base64 (RFC 2152).
type utf7Run struct {
	open  bool
	bits  uint32
	count int  // of bits
	high  rune // a surrogate that waits for its other half
}

func newUTF7() transform.Transformer {
	run := new(utf7Run)
	return &stepper{step: run.step, reset: func() { *run = utf7Run{} }}
}

func base64Digit(b byte) int {
	return strings.IndexByte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", b)
}

func (r *utf7Run) step(out, in []byte) ([]byte, int) {
	switch {
	case r.open:
		return r.digit(out, in)
	case in[0] == '+' && len(in) > 1 && base64Digit(in[1]) >= 0:
		r.open = true
		return out, 1
	case bytes.HasPrefix(in, []byte("+-")):
		return append(out, '+'), 2
	case in[0] == '+' || in[0] >= utf8.RuneSelf:
		return utf8.AppendRune(out, utf8.RuneError), 1
	}
	return append(out, in[0]), 1
}

func (r *utf7Run) digit(out, in []byte) (_ []byte, used int) {
	r.bits, r.count = r.bits<<6|uint32(base64Digit(in[0])), r.count+6
	if r.count >= 16 {
		r.count -= 16
		out = r.unit(out, rune(r.bits>>r.count))
		r.bits &= 1<<r.count - 1
	}
	if len(in) > 1 && base64Digit(in[1]) >= 0 {
		return out, 1
	}
	if r.count >= 6 || r.bits != 0 || r.high != 0 {
		out = utf8.AppendRune(out, utf8.RuneError)
	}
	*r = utf7Run{}
	if len(in) > 1 && in[1] == '-' {
		return out, 2
	}
	return out, 1
}

func (r *utf7Run) unit(out []byte, unit rune) []byte {
	switch {
	case r.high != 0:
		unit, r.high = utf16.DecodeRune(r.high, unit), 0
	case utf16.IsSurrogate(unit):
		r.high = unit
		return out
	}
	return utf8.AppendRune(out, unit)
}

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

type decoding struct {
	encoding.Encoding
	decoder func() transform.Transformer
}

func decodeOnly(decoder func() transform.Transformer) encoding.Encoding {
	return &decoding{encoding.Replacement, decoder}
}

func (d *decoding) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: d.decoder()} }
