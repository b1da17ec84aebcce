package ole

import (
	"bytes"
	"cmp"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
)

// maxText bounds a name or a path, in bytes.
const maxText = 4096

// fields reads a structure from its start, and keeps the first error.
type fields struct {
	rest     mapi.Blob
	codePage int
	err      error
}

func (f *fields) take(size int64) mapi.Blob {
	if size < 0 || size > f.rest.Size() {
		f.err = cmp.Or[error](f.err, cutShort)
	}
	taken := f.rest.To(size)
	f.rest = f.rest.From(size)
	return taken
}

func (f *fields) head(data mapi.Blob) []byte {
	head, err := data.Head(maxText)
	f.err = cmp.Or(f.err, err)
	return head
}

// number reads two bytes or four.
func (f *fields) number(size int64) int64 {
	return int64(le.Uint32(append(f.head(f.take(size)), 0, 0, 0, 0)))
}

// counted reads a size and as many bytes.
func (f *fields) counted() mapi.Blob { return f.take(f.number(4)) }

// terminated reads 8-bit text up to a NUL.
func (f *fields) terminated() string {
	end := bytes.IndexByte(f.head(f.rest), 0)
	text := f.text(f.take(int64(end)))
	f.take(1)
	return text
}

func (f *fields) text(data mapi.Blob) string { return decode(f.head(data), f.codePage) }

// wide reads a count and as many units of UTF-16.
func (f *fields) wide() string { return decode(f.head(f.take(2*f.number(4))), codepage.UTF16LE) }

func decode(data []byte, codePage int) string {
	return strings.TrimRight(codepage.Decode(string(data), codePage), "\x00")
}
