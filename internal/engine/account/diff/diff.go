// Package diff compares what was sent with what Zimbra gives back, which it may have written out anew.
package diff

import (
	"bufio"
	"crypto/sha256"
	"io"
	"strings"

	"e4l2zimbra/stream"
)

// Fact is one thing that both sides must agree on. Only its name is ever shown.
type Fact = struct{ Name, Value string }

// First names the first Fact that differs, or gives "".
func First(want, got []Fact) string {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return want[i].Name
		}
	}
	switch {
	case len(want) > len(got):
		return want[len(got)].Name + " is missing"
	case len(got) > len(want):
		return got[len(want)].Name + " is only in Zimbra"
	}
	return ""
}

// Words leaves out of a text how it is folded, and how its lines end.
func Words(text string) string { return strings.Join(strings.Fields(text), " ") }

// Stream lets read take what write gives, as far as it likes.
func Stream(write func(io.Writer) error, read func(*bufio.Reader)) (err error) {
	source := stream.Pipe(write)
	defer func() { err = source.Close() }()
	read(bufio.NewReaderSize(source, 16<<10))
	return nil
}

// Digest gives a hash of what write gives.
func Digest(write func(io.Writer) error) (string, error) {
	sum := sha256.New()
	err := write(sum)
	return string(sum.Sum(nil)), err
}
