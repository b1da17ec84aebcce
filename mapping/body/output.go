package body

import (
	"bytes"
	"io"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/stream"
)

// maxKept is the largest converted body that stays in memory.
const maxKept = 256 << 10

// output measures a converted body, and keeps it if it is small.
type output struct {
	kept     bytes.Buffer
	size     int64
	hasText  bool // anything but white space
	doubtful bool // see codepage.Doubtful
}

func (o *output) Write(p []byte) (int, error) {
	o.hasText = o.hasText || len(bytes.TrimSpace(p)) > 0
	o.doubtful = o.doubtful || codepage.Doubtful(p)
	o.size += int64(len(p))
	if o.size <= maxKept {
		return o.kept.Write(p)
	}
	return len(p), nil
}

// content gives what was written. A large body is made anew by again each time.
func (o *output) content(again func(io.Writer) error) stream.Content {
	if o.size > maxKept {
		return stream.Content{Size: o.size, Write: again}
	}
	return mimewrite.Bytes(o.kept.Bytes())
}

// converted runs a conversion once. A body of white space counts as absent.
func converted(convert func(io.Writer) error) stream.Content {
	return new(output).convert(convert)
}

func (o *output) convert(convert func(io.Writer) error) stream.Content {
	if err := convert(o); err != nil {
		return mimewrite.Failing(err)
	}
	if !o.hasText {
		return stream.Content{}
	}
	return o.content(convert)
}
