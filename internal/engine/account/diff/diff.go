// Package diff compares what was sent with what Zimbra gives back, which it may have written out anew.
package diff

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"io"
	"strings"

	"e4l2zimbra/internal/engine/triage"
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

var errEnough = errors.New("the reader has had enough")

// Stream lets read take what write gives, as far as it likes.
func Stream(write func(io.Writer) error, read func(*bufio.Reader)) (err error) {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			to.CloseWithError(err)
			written <- err
		}()
		defer triage.Contain(&err)
		err = write(to)
	}()
	defer func() {
		from.CloseWithError(errEnough)
		if err = <-written; errors.Is(err, errEnough) {
			err = nil
		}
	}()
	read(bufio.NewReaderSize(from, 16<<10))
	return nil
}

// Digest gives a hash of what write gives.
func Digest(write func(io.Writer) error) (string, error) {
	sum := sha256.New()
	err := write(sum)
	return string(sum.Sum(nil)), err
}
