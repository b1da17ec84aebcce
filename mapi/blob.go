package mapi

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// Blob is a value that may be too large for memory. It can be read any number
// of times, also at once. The zero Blob is empty.
type Blob struct {
	data   io.ReaderAt
	offset int64
	size   int64
}

// NewBlob stands for size bytes of data, from offset on.
func NewBlob(data io.ReaderAt, offset, size int64) Blob { return Blob{data, offset, size} }

// BlobOf stands for bytes that are in memory already.
func BlobOf(data []byte) Blob { return NewBlob(bytes.NewReader(data), 0, int64(len(data))) }

// BlobOfString is BlobOf for bytes in a string.
func BlobOfString(data string) Blob { return NewBlob(strings.NewReader(data), 0, int64(len(data))) }

// Join stands for the parts, one after another.
func Join(parts []Blob) Blob {
	if len(parts) == 1 {
		return parts[0]
	}
	all := joined{parts, make([]int64, len(parts))}
	var size int64
	for i, part := range parts {
		size += part.size
		all.ends[i] = size
	}
	return NewBlob(all, 0, size)
}

type joined struct {
	parts []Blob
	ends  []int64
}

func (j joined) ReadAt(p []byte, offset int64) (n int, err error) {
	first, _ := slices.BinarySearch(j.ends, offset+1)
	for i := first; i < len(j.parts) && n < len(p); i++ {
		left := j.ends[i] - offset - int64(n)
		wanted := p[n:][:min(left, int64(len(p)-n))]
		read, err := j.parts[i].Open().ReadAt(wanted, j.parts[i].size-left)
		n += read
		if read < len(wanted) {
			return n, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Size gives the number of bytes.
func (b Blob) Size() int64 { return b.size }

// Open starts a new reading.
func (b Blob) Open() *io.SectionReader { return io.NewSectionReader(b.data, b.offset, b.size) }

// From gives what follows an offset, which may lie past the end.
func (b Blob) From(offset int64) Blob {
	offset = min(max(offset, 0), b.size)
	return Blob{b.data, b.offset + offset, b.size - offset}
}

// To gives the first bytes, or all if there are fewer.
func (b Blob) To(size int64) Blob { return Blob{b.data, b.offset, min(max(size, 0), b.size)} }

// Head reads the first bytes, or all if there are fewer.
func (b Blob) Head(size int) ([]byte, error) {
	head := make([]byte, min(int64(size), b.size))
	_, err := io.ReadFull(b.Open(), head)
	return head, err
}

// IsUTF8 reports whether all the bytes are valid UTF-8.
func (b Blob) IsUTF8() bool {
	_, err := io.Copy(io.Discard, transform.NewReader(b.Open(), encoding.UTF8Validator))
	return err == nil
}
