package mapi

import (
	"bytes"
	"io"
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

// Size gives the number of bytes.
func (b Blob) Size() int64 { return b.size }

// Open starts a new reading.
func (b Blob) Open() *io.SectionReader { return io.NewSectionReader(b.data, b.offset, b.size) }

// Spool keeps the large values of one item until the item has been delivered.
type Spool interface {
	// Keep stores what write produces. Calls do not overlap.
	Keep(write func(io.Writer) error) (Blob, error)
}
