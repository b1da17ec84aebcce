package body

import (
	"bytes"
	"io"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/stream"
)

// maxKept is the largest converted body that stays in memory.
const maxKept = 256 << 10

// keeper measures a converted body, and keeps it if it is small.
type keeper struct {
	kept     bytes.Buffer
	size     int64
	hasText  bool // anything but white space
	doubtful bool // see codepage.Doubtful
}

func (k *keeper) Write(p []byte) (int, error) {
	k.hasText = k.hasText || len(bytes.TrimSpace(p)) > 0
	k.doubtful = k.doubtful || codepage.Doubtful(p)
	if k.size += int64(len(p)); k.size <= maxKept {
		return k.kept.Write(p)
	}
	return len(p), nil
}

// unless gives the keeper as a writer, or nil if that form is there already.
func (k *keeper) unless(present stream.Content) io.Writer {
	if present.Write != nil {
		return nil
	}
	return k
}

// content gives what was written. A large body is made anew by again each time.
func (k *keeper) content(again func(io.Writer) error) stream.Content {
	if k.size > maxKept {
		return stream.Content{Size: k.size, Write: again}
	}
	kept := k.kept.Bytes()
	return stream.Content{Size: k.size, Write: func(w io.Writer) error {
		_, err := w.Write(kept)
		return err
	}}
}

// converted runs a conversion once. A body of white space counts as absent.
func converted(convert func(io.Writer) error) stream.Content {
	return new(keeper).convert(convert)
}

func (k *keeper) convert(convert func(io.Writer) error) stream.Content {
	if err := convert(k); err != nil {
		return failing(err)
	}
	if !k.hasText {
		return stream.Content{}
	}
	return k.content(convert)
}

// failing stands for a body that the spool could not give back. The item then
// fails and is tried again, rather than arriving empty.
func failing(err error) stream.Content {
	return stream.Content{Write: func(io.Writer) error { return err }}
}
