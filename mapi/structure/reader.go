// Package structure reads the little-endian fields of Outlook's binary structures.
package structure

import (
	"encoding/binary"
	"errors"
	"unicode/utf16"
)

var ErrTruncated = errors.New("the structure ends too early")

// Reader takes fields off the start of Rest. Past the end every field is zero
// and Err is ErrTruncated, so one check after the last field is enough.
type Reader struct {
	Rest []byte
	Err  error
}

func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.Rest) {
		*r = Reader{Err: ErrTruncated}
		return nil
	}
	taken := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return taken
}

// Counted reads a 32-bit size and as many bytes.
func (r *Reader) Counted() []byte { return r.Bytes(r.Uint32()) }

func (r *Reader) Uint8() int { return r.number(1) }

func (r *Reader) Uint16() int { return r.number(2) }

func (r *Reader) Uint32() int { return r.number(4) }

func (r *Reader) number(size int) int {
	var padded [4]byte
	copy(padded[:], r.Bytes(size))
	return int(binary.LittleEndian.Uint32(padded[:]))
}

// UTF16 reads as many 16-bit units, as text.
func (r *Reader) UTF16(count int) string {
	raw := r.Bytes(2 * count)
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}
