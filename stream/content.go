// Package stream passes documents of any size from a writer to a reader without holding them.
package stream

import "io"

// Content is a document of any size that is written on demand.
type Content struct {
	// Size is close to the number of bytes, for choosing how to send them.
	Size int64
	// Write gives the same bytes each time.
	Write func(io.Writer) error
}

// Measure gives the exact size by writing the content once, and holds none of it.
func (c Content) Measure() (int64, error) {
	var size byteCount
	err := c.Write(&size)
	return int64(size), err
}

type byteCount int64

func (c *byteCount) Write(data []byte) (int, error) {
	*c += byteCount(len(data))
	return len(data), nil
}
