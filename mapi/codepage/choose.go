package codepage

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Choose gives the encoding in which to read a text: its label's, or else the
// first of the others under which its bytes are possible. It never asks which is
// likelier. A failure to read shows when the caller reads the text.
func Choose(open func() io.Reader, label encoding.Encoding, others ...encoding.Encoding) (_ encoding.Encoding, asLabelled bool) {
	// A few bad bytes among this many times more good ones are damage, and do not disprove a label.
	const damageRatio = 20
	own := count(open(), label)
	if own.impossible == 0 {
		return label, true
	}
	for _, other := range others {
		if other == nil || other == label {
			continue
		}
		// A gateway has added its footer to UTF-8.
		if table, ok := other.(*charmap.Charmap); ok && label == unicode.UTF8 && own.possible >= own.impossible {
			return utf8Or(table), false
		}
		if own.possible < damageRatio*own.impossible && count(open(), other).impossible == 0 {
			return other, false
		}
	}
	return label, false
}

// counts counts the characters outside ASCII that a decoder gives.
type counts struct{ possible, impossible int }

func count(text io.Reader, e encoding.Encoding) (c counts) {
	decoder := e.NewDecoder().Transformer
	if e == unicode.UTF8 { // the only one in which U+FFFD is common as itself
		decoder = &stepper{step: func(out, in []byte) ([]byte, int) {
			r, size := utf8.DecodeRune(in)
			if r == utf8.RuneError && size > 1 {
				return out, size
			}
			return utf8.AppendRune(out, r), size
		}}
	}
	_, _ = transform.NewReader(text, transform.Chain(decoder, &stepper{step: c.step})).Read(make([]byte, 1))
	return c
}

// step gives no output, so that one Read takes in the whole text.
func (c *counts) step(out, in []byte) ([]byte, int) {
	r, size := utf8.DecodeRune(in)
	if r == utf8.RuneError {
		c.impossible++
	} else if size > 1 {
		c.possible++
	}
	return out, size
}

// Doubtful reports whether decoded text may have had impossible bytes, so that Choose is worth its time.
func Doubtful(decoded []byte) bool { return bytes.Contains(decoded, []byte(string(utf8.RuneError))) }

// utf8Or reads UTF-8, and each byte that is not UTF-8 by the table.
func utf8Or(table *charmap.Charmap) encoding.Encoding {
	return decodeOnly(func() transform.Transformer {
		return &stepper{step: func(out, in []byte) ([]byte, int) {
			r, size := utf8.DecodeRune(in)
			if size == 1 {
				r = table.DecodeByte(in[0])
			}
			return utf8.AppendRune(out, r), size
		}}
	})
}
