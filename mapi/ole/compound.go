package ole

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/picture"
)

const compoundSignature = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"

// compound is an open compound file ([MS-CFB]).
type compound struct {
	reader *checkedReader
	size   int64
	spool  mapi.Spool
	// entries are those of the root, in lower case and without a leading control character.
	entries map[string]*mscfb.File
}

const previewPrefix = "olepres"

// bookkeeping names the streams that hold no content.
var bookkeeping = []string{"ole", "compobj", "objinfo", "mailstream", "print", "eprint", "ole10itemname", "ole10fmtprogid"}

func (r Reader) readCompound(stored mapi.Blob) (Object, error) {
	c := &compound{reader: &checkedReader{source: stored.Open(), bytesLeft: maxDirectory}, size: stored.Size(), spool: r.Spool}
	file, err := mscfb.New(c.reader)
	if err != nil {
		return Object{}, c.reader.cause(err)
	}
	c.reader.bytesLeft = math.MaxInt64
	c.entries = map[string]*mscfb.File{}
	for _, entry := range file.File[1:] {
		if len(entry.Path) == 0 {
			c.entries[strings.ToLower(entry.Name)] = entry
		}
	}
	object, err := r.readContent(c, stored)
	if err != nil || object.Kind == File || object.Kind == Link {
		return object, err
	}
	object.Preview, err = c.preview()
	if err != nil && !IsDamage(err) {
		return Object{}, err
	}
	if object.Kind == Opaque && object.Preview.Size() > 0 && c.isStatic() {
		return Object{Kind: Picture, Data: object.Preview}, nil
	}
	return object, nil
}

func (r Reader) readContent(c *compound, stored mapi.Blob) (Object, error) {
	for _, document := range compoundDocuments {
		if c.entries[document.entry] != nil {
			return Object{Kind: Document, Extension: document.extension, Data: stored}, nil
		}
	}
	for _, name := range []string{"ole10native", "package", "package_stream", "embeddedodf", "contents"} {
		if c.entries[name] == nil {
			continue
		}
		stream, err := c.read(c.entries[name])
		switch {
		case err != nil:
			return Object{}, err
		case name == "ole10native":
			return r.readNative(stream.From(4)) // past its size, which the content has again
		}
		return identifyContents(stream)
	}
	return Object{Kind: Opaque}, nil
}

// identifyContents also finds an enhanced metafile, which OLE stores behind a copy of its header.
func identifyContents(stream mapi.Blob) (Object, error) {
	object, err := identify(stream)
	if err != nil || object.Kind != Opaque {
		return object, err
	}
	in := &fields{rest: stream}
	in.counted()
	for _, data := range []mapi.Blob{in.rest, stream.From(4)} {
		if picture.Detect(in.head(data)) == picture.EMF {
			return Object{Kind: Picture, Data: data}, nil
		}
	}
	if IsDamage(in.err) {
		return object, nil
	}
	return object, in.err
}

// isStatic reports whether the object is nothing but its preview.
func (c *compound) isStatic() bool {
	for name := range c.entries {
		if !strings.HasPrefix(name, previewPrefix) && !slices.Contains(bookkeeping, name) {
			return false
		}
	}
	return true
}

// preview reads the first presentation, unless that is an icon ([MS-OLEDS] 2.3.4).
func (c *compound) preview() (mapi.Blob, error) {
	const aspectIcon = 4
	entry := c.entries[previewPrefix+"000"]
	if entry == nil {
		return mapi.Blob{}, nil
	}
	stream, err := c.read(entry)
	in := &fields{rest: stream, err: err}
	if nameSize := in.number(4); nameSize < math.MaxUint32-1 {
		in.take(nameSize)
	} else {
		in.number(4) // a standard format, which the bytes tell as well
	}
	in.take(max(in.number(4)-4, 0)) // the device
	aspect := in.number(4)
	in.take(5 * 4) // up to the width and the height
	data := in.counted()
	if aspect == aspectIcon || picture.Detect(in.head(data)) == picture.Unknown || in.err != nil {
		return mapi.Blob{}, in.err
	}
	return data, nil
}

// read copies a stream, whose sectors lie anywhere, into the spool.
func (c *compound) read(entry *mscfb.File) (mapi.Blob, error) {
	if entry.Size > c.size {
		return mapi.Blob{}, cutShort
	}
	return c.spool.Keep(func(w io.Writer) error {
		c.reader.seen = make([]byte, c.size/smallestSector/8+1)
		buffer := make([]byte, 32<<10)
		for left := entry.Size; left > 0; {
			chunk := buffer[:min(left, int64(len(buffer)))]
			if _, err := io.ReadFull(entry, chunk); err != nil {
				return c.reader.cause(err)
			}
			if _, err := w.Write(chunk); err != nil {
				return err
			}
			left -= int64(len(chunk))
		}
		return nil
	})
}

// maxDirectory bounds what a library may read, and so keep in memory, to list a container.
const maxDirectory = 2 << 20

// checkedReader checks the reads of the library that opens a container, which trusts
// the container's numbers and does not tell its damage from a failing disk.
type checkedReader struct {
	source    io.ReaderAt
	bytesLeft int64
	seen      []byte // a bit for each of the smallest sectors, to find a loop
	failure   error  // of the source
}

const smallestSector = 64

func (r *checkedReader) ReadAt(p []byte, offset int64) (int, error) {
	const tableEntrySize = 4
	r.bytesLeft -= int64(len(p))
	if r.bytesLeft < 0 || offset < 0 {
		return 0, Damage("its directory has no end")
	}
	n, err := r.source.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	for at := offset; r.seen != nil && len(p) != tableEntrySize && at < offset+int64(n); at += smallestSector {
		sector := at / smallestSector
		if r.seen[sector/8]&(1<<(sector%8)) != 0 {
			return 0, Damage("a stream runs in a loop")
		}
		r.seen[sector/8] |= 1 << (sector % 8)
	}
	return n, err
}

// cause gives the true cause of the library's error.
func (r *checkedReader) cause(err error) error { return cmp.Or[error](r.failure, Damage(err.Error())) }
