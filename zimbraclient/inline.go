package zimbraclient

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"

	"e4l2zimbra/stream"
)

const (
	// LargestInline is the size above which content is always uploaded.
	LargestInline = 2 << 20
	// inlineBudget bounds a request of many contents, such as a long series, so
	// that its batch stays below zimbraSoapRequestMaxSize.
	inlineBudget = 6 << 20
)

// requestWriter encodes one member of a batch. After its first error it
// renders and uploads nothing more.
type requestWriter struct {
	*xmlWriter
	ctx     context.Context
	account *Account
	index   int
	start   int // of this member in the buffer
	name    string
	err     error
}

// begin opens the request's element.
func (w *requestWriter) begin(name string, attrs ...attr) {
	w.name = name
	w.open(name+"Request", append([]attr{mailNamespace, number("requestId", w.index)}, attrs...)...)
}

// message opens an <m> element that holds a MIME message or names its upload.
func (w *requestWriter) message(mime stream.Content, attrs ...attr) {
	room := min(LargestInline, int64(inlineBudget-(w.buf.Len()-w.start)))
	if limit := w.account.opened.MessageLimit; limit > 0 {
		room = min(room, limit)
	}
	mark := w.buf.Len()
	if w.err == nil && mime.Size <= room {
		w.open("m", attrs...)
		w.buf.WriteString("<content><![CDATA[")
		rendered, fits := w.render(mime, room)
		if fits && survivesInline(rendered) {
			w.buf.WriteString("]]></content>")
			return
		}
		w.unclosed = w.unclosed[:len(w.unclosed)-1]
		if fits {
			mime = stream.Content{Size: int64(len(rendered)), Write: func(to io.Writer) error {
				_, err := to.Write(rendered)
				return err
			}}
		}
	}
	upload := w.upload(mime, "message.eml", "message/rfc822")
	w.buf.Truncate(mark)
	w.open("m", append(attrs, attr{"aid", upload})...)
}

// render writes content straight into the buffer, unless it outgrows room.
func (w *requestWriter) render(content stream.Content, room int64) (rendered []byte, fits bool) {
	const slack = 4 << 10
	w.buf.Grow(int(max(content.Size, 0)) + slack)
	start := w.buf.Len()
	to := &boundedWriter{&w.buf, room}
	if err := content.Write(to); err != nil && to.room >= 0 {
		w.err = contentError(err)
	}
	return w.buf.Bytes()[start:], to.room >= 0 && w.err == nil
}

func (w *requestWriter) upload(content stream.Content, filename, mediaType string) (id string) {
	if w.err == nil {
		id, w.err = w.account.upload(w.ctx, content, filename, mediaType)
	}
	return id
}

type boundedWriter struct {
	buf  *bytes.Buffer
	room int64
}

var errNoRoom = errors.New("too large to go inline")

func (w *boundedWriter) Write(p []byte) (int, error) {
	w.room -= int64(len(p))
	if w.room < 0 {
		return 0, errNoRoom
	}
	return w.buf.Write(p)
}

// survivesInline reports whether Zimbra would store exactly these bytes from a
// CDATA section. Its XML parser turns each line end into LF, drops text that is
// all blank, and ParseMimeMessage then writes CRLF and UTF-8.
func survivesInline(text []byte) bool {
	if len(bytes.TrimLeft(text, " \t\r\n")) == 0 || bytes.Contains(text, []byte("]]>")) {
		return false
	}
	for len(text) > 0 {
		for len(text) >= 8 && allPrintable(binary.LittleEndian.Uint64(text)) {
			text = text[8:]
		}
		for len(text) > 0 && text[0]-' ' < utf8.RuneSelf-' ' {
			text = text[1:]
		}
		if len(text) == 0 {
			break
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\r' && len(text) > 1 && text[1] == '\n':
			size = 2
		case r < ' ' && r != '\t', r == 0xFFFE, r == 0xFFFF, r == utf8.RuneError && size == 1:
			return false
		}
		text = text[size:]
	}
	return true
}

// allPrintable reports whether eight bytes all lie in 0x20..0x7F.
func allPrintable(word uint64) bool {
	return (word|(word-0x2020202020202020))&0x8080808080808080 == 0
}

// LargestAccepted is the size of the largest item that an account with this upload
// limit takes, since a small item goes inline.
func LargestAccepted(uploadLimit int64) int64 { return max(uploadLimit, LargestInline) }
