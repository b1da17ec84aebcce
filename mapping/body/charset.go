package body

import (
	"bytes"
	"io"
	"regexp"
)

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
