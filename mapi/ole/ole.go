// Package ole takes files and pictures out of OLE objects ([MS-OLEDS]), in which
// Outlook keeps what was pasted or dropped into rich text.
package ole

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/picture"
)

type Kind int

const (
	Opaque   Kind = iota // only the program that made it can read it
	File                 // one that was dropped; it has a Name
	Link                 // to a file elsewhere; its Name is the path
	Document             // of a known program; it has an Extension
	Picture              // in a format of package picture
)

type Object struct {
	Kind      Kind
	Name      string // from the source: not safe as a path
	Extension string
	Data      mapi.Blob
	// Preview is the picture that stood for the object in the text. It may be empty.
	Preview mapi.Blob
}

type Damage string

func (d Damage) Error() string { return string(d) }

const cutShort = Damage("it is cut short")

var le = binary.LittleEndian

// Reader reads the objects of one item.
type Reader struct {
	CodePage int // of file names
	Spool    mapi.Spool
}

// Read reads a compound file, or the OLE 1 stream that RTF and old attachments
// have. An error is a Damage, or else comes from the spool.
func (r Reader) Read(stored mapi.Blob) (Object, error) {
	const interfaceIDSize = 16 // with which TNEF starts an object ([MS-OXTNEF] 2.1.3.4)
	head, err := stored.Head(picture.HeadSize)
	switch {
	case err != nil:
		return Object{}, err
	case bytes.HasPrefix(head, []byte(compoundSignature)):
		return r.readCompound(stored)
	case bytes.Index(head, []byte(compoundSignature)) == interfaceIDSize:
		return r.readCompound(stored.From(interfaceIDSize))
	case isOLE1(head):
		return r.readOLE1(stored)
	}
	object, err := identify(stored)
	if err == nil && object.Kind == Opaque {
		err = Damage("it has no known form")
	}
	return object, err
}

// Values of an OLE 1 object's FormatID ([MS-OLEDS] 2.2.4).
const (
	linkedObject   = 1
	embeddedObject = 2
)

func isOLE1(head []byte) bool {
	const maxClassName = 256
	return len(head) >= 12 && le.Uint32(head[8:]) < maxClassName && le.Uint32(head[8:]) > 0 &&
		(le.Uint32(head[4:]) == linkedObject || le.Uint32(head[4:]) == embeddedObject)
}

// readOLE1 leaves out the preview, which RTF repeats as the object's result.
func (r Reader) readOLE1(stored mapi.Blob) (Object, error) {
	in := &fields{rest: stored, codePage: r.CodePage}
	in.number(4) // the version
	format := in.number(4)
	in.counted() // the class
	topic := in.text(in.counted())
	in.counted() // the item
	if format == linkedObject {
		return Object{Kind: Link, Name: topic}, in.err
	}
	native := in.counted()
	head := in.head(native)
	switch {
	case in.err != nil:
		return Object{}, in.err
	case bytes.HasPrefix(head, []byte(compoundSignature)):
		return r.readCompound(native)
	}
	return r.readNative(native)
}

// readNative reads what an OLE 1 program has saved.
func (r Reader) readNative(native mapi.Blob) (Object, error) {
	head, err := native.Head(len(packageSignature))
	if err != nil {
		return Object{}, err
	}
	if string(head) == packageSignature {
		return r.readPackage(native)
	}
	return identify(native)
}

// identify tells a file by its first bytes.
func identify(data mapi.Blob) (Object, error) {
	head, err := data.Head(picture.HeadSize)
	object := Object{Kind: Document, Data: data}
	switch {
	case picture.Detect(head) != picture.Unknown:
		object.Kind = Picture
	case bytes.HasPrefix(head, []byte("%PDF-")):
		object.Extension = ".pdf"
	case bytes.HasPrefix(head, []byte(`{\rtf`)):
		object.Extension = ".rtf"
	case bytes.HasPrefix(head, []byte("RIFF")) && bytes.Index(head, []byte("WAVE")) == 8:
		object.Extension = ".wav"
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		object.Extension = zipExtension(data)
	default:
		object.Kind = Opaque
	}
	return object, err
}

// IsDamage tells a damaged object from a spool that has failed.
func IsDamage(err error) bool { return errors.As(err, new(Damage)) }

// documentKind is known by an entry that only it has.
type documentKind struct{ entry, extension string }

// An object of Office 97 to 2003 is a whole document as it stands.
var compoundDocuments = []documentKind{
	{"worddocument", ".doc"}, {"workbook", ".xls"}, {"book", ".xls"}, {"powerpoint document", ".ppt"},
	{"visiodocument", ".vsd"}, {"quill", ".pub"}, {"__properties_version1.0", ".msg"},
}

var zipDocuments = []documentKind{
	{"word/vbaProject.bin", ".docm"}, {"word/document.xml", ".docx"},
	{"xl/workbook.bin", ".xlsb"}, {"xl/vbaProject.bin", ".xlsm"}, {"xl/workbook.xml", ".xlsx"},
	{"ppt/vbaProject.bin", ".pptm"}, {"ppt/presentation.xml", ".pptx"}, {"visio/document.xml", ".vsdx"},
}

// openDocuments goes by the entry "mimetype".
var openDocuments = map[string]string{
	"application/vnd.oasis.opendocument.text":         ".odt",
	"application/vnd.oasis.opendocument.spreadsheet":  ".ods",
	"application/vnd.oasis.opendocument.presentation": ".odp",
	"application/vnd.oasis.opendocument.graphics":     ".odg",
}

// zipExtension tells what an archive is. One that cannot be read is just an archive.
func zipExtension(data mapi.Blob) string {
	const plain, maxType = ".zip", 64
	archive, err := zip.NewReader(&checkedReader{source: data.Open(), bytesLeft: maxDirectory}, data.Size())
	if err != nil {
		return plain
	}
	for _, document := range zipDocuments {
		if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == document.entry }) {
			return document.extension
		}
	}
	if entry, err := archive.Open("mimetype"); err == nil {
		defer entry.Close()
		if mediaType, _ := io.ReadAll(io.LimitReader(entry, maxType)); openDocuments[string(mediaType)] != "" {
			return openDocuments[string(mediaType)]
		}
	}
	return plain
}
