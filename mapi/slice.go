package mapi

import "io"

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
