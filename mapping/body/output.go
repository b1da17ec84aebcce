package body

import (
	"bytes"
	"io"
	"regexp"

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

const (
	metaStart  = "<meta"
	maxMetaTag = 1024
)

var metaCharset = regexp.MustCompile(`(?i)(<meta\s(?:[^>]*?[\s;"'])?charset\s*=\s*["']?\s*)([\w.:-]+)`)

// charsetWriter passes HTML on, with every <meta> that names a charset made to
// say UTF-8. Nothing else changes.
type charsetWriter struct {
	w    io.Writer
	held []byte // what may be the start of a meta tag
}

func (c *charsetWriter) Write(p []byte) (int, error) {
	html := p
	if len(c.held) > 0 {
		html = append(c.held, p...) //nolint:gocritic // held is replaced below
	}
	written, ready := 0, len(html)
	for at := indexMeta(html, 0); at < len(html); at = indexMeta(html, at+1) {
		tag := html[at:min(at+maxMetaTag, len(html))]
		length := bytes.IndexAny(tag[1:], "<>") + 1
		if length == 0 && len(tag) < maxMetaTag {
			ready = at
			break
		}
		if match := findCharset(tag[:length]); match != nil {
			if _, err := c.w.Write(append(html[written:at+match[4]:at+match[4]], "utf-8"...)); err != nil {
				return 0, err
			}
			written = at + match[5]
		}
	}
	c.held = bytes.Clone(html[ready:])
	_, err := c.w.Write(html[written:ready])
	return len(p), err
}

// Close writes a tag that never ended.
func (c *charsetWriter) Close() error {
	_, err := c.w.Write(c.held)
	return err
}

// findCharset runs the slow pattern only on tags that may match.
func findCharset(tag []byte) []int {
	if !bytes.Contains(bytes.ToLower(tag), []byte("charset")) {
		return nil
	}
	return metaCharset.FindSubmatchIndex(tag)
}

// indexMeta finds the next meta tag, or as much of one as html ends in.
// It gives len(html) if there is none.
func indexMeta(html []byte, from int) int {
	for ; ; from++ {
		i := bytes.IndexByte(html[from:], '<')
		if i < 0 {
			return len(html)
		}
		from += i
		start := html[from:min(from+len(metaStart), len(html))]
		if bytes.EqualFold(start, []byte(metaStart[:len(start)])) {
			return from
		}
	}
}
