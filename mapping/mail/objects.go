package mail

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"path"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/ole"
	"e4l2zimbra/mapi/picture"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/mapping/mimewrite"
)

// maxEmbedded bounds the pictures and objects that are taken out of one body. Any more stay in its RTF.
const maxEmbedded = 1000

// unpacker turns an item's OLE objects and pictures into files.
type unpacker struct {
	ole.Reader
	found    *finding.List
	pictures int
	embedded []File // from within the RTF
	taken    int
	err      error // the first failure of the spool
}

func newUnpacker(item *mapi.Item, found *finding.List) *unpacker {
	return &unpacker{Reader: ole.Reader{CodePage: item.CodePage, Spool: cmp.Or[mapi.Spool](item.Spool, mapi.MemorySpool{})}, found: found}
}

func (u *unpacker) failed(from origin, err error) bool {
	if err != nil && u.err == nil {
		u.err = fmt.Errorf("unpack %s: %w", from.where, err)
	}
	return err != nil
}

type origin struct {
	stored File   // as it arrives if it cannot be read
	where  string // for a finding
}

func (u *unpacker) object(data mapi.Blob, from origin) []File {
	object, err := u.Read(data)
	if ole.IsDamage(err) {
		u.found.Add(DamagedObject, "%s: %v", from.where, err)
		return []File{from.stored}
	}
	if u.failed(from, err) {
		return nil
	}
	file := from.stored
	switch object.Kind {
	case ole.Picture:
		return u.picture(object.Data, picture.Extract, from)
	case ole.Link:
		u.found.Add(LinkedFile, "%s", from.where)
		file = linkFile(cmp.Or(baseName(object.Name), file.Name), object.Name)
	case ole.File:
		file = file.withContent(cmp.Or(object.Name, file.Name), object.Data)
		file.isIcon = true
	case ole.Document:
		file = file.withContent(withExtension(file.Name, object.Extension), object.Data)
	case ole.Opaque:
		u.found.Add(OLEObject, "%s", from.where)
	}
	return append(u.preview(object.Preview, picture.Extract, from), file)
}

type extractor func(mapi.Blob, mapi.Spool) (picture.Picture, error)

// picture gives a bitmap for the body to show, and keeps the original as a file, unless the bitmap is all of it.
func (u *unpacker) picture(data mapi.Blob, extract extractor, from origin) []File {
	var files []File
	bitmap, err := extract(data, u.Spool)
	if !errors.Is(err, picture.ErrNoBitmap) && !u.failed(from, err) {
		files = u.shownFile(bitmap, from)
		if !bitmap.Partial {
			return files
		}
	}
	u.found.Add(PictureAsFile, "%s", from.where)
	head, err := data.Head(picture.HeadSize)
	u.failed(from, err)
	name := withExtension(from.stored.Name, cmp.Or(string(picture.Detect(head)), ".bin"))
	return append(files, File{}.withContent(name, data))
}

// preview gives the picture that stood for an object, if that is a plain bitmap.
func (u *unpacker) preview(data mapi.Blob, extract extractor, from origin) []File {
	bitmap, err := extract(data, u.Spool)
	if errors.Is(err, picture.ErrNoBitmap) || bitmap.Partial || u.failed(from, err) {
		return nil
	}
	from.stored = File{Name: from.stored.Name}
	return u.shownFile(bitmap, from)
}

// shownFile makes up an id that no other picture has, also where the bodies of a series meet.
func (u *unpacker) shownFile(bitmap picture.Picture, from origin) []File {
	file := from.stored.withContent(withExtension(from.stored.Name, string(bitmap.Format)), bitmap.Data)
	sum := crc32.NewIEEE()
	u.failed(from, file.Content.Write(sum))
	u.pictures++
	file.ContentID = cmp.Or(file.ContentID, fmt.Sprintf("picture-%d-%08x@e4l2zimbra.invalid", u.pictures, sum.Sum32()))
	file.isPicture = true
	return []File{file}
}

func (f File) withContent(name string, data mapi.Blob) File {
	f.Name = name
	f.Content = mimewrite.Blob(data)
	f.MediaType = mediaType(unpackedTypes[strings.ToLower(path.Ext(name))], data, name)
	return f
}

// withExtension replaces an extension that a picture had before it was converted.
func withExtension(name, extension string) string {
	switch old := strings.ToLower(path.Ext(name)); {
	case old == extension, mediaTypes[old] != "" && mediaTypes[old] == mediaTypes[extension]:
		return name
	case strings.HasPrefix(cmp.Or(mediaTypes[old], unpackedTypes[old]), "image/"):
		return name[:len(name)-len(old)] + extension
	}
	return name + extension
}

// embed takes a picture or an object out of the RTF.
func (u *unpacker) embed(embedded rtf.Embedded) rtf.Figure {
	u.taken++
	if u.taken > maxEmbedded {
		u.found.Add(ManyPictures, "")
		return rtf.Figure{}
	}
	files := u.embeddedFiles(embedded)
	for i := range files {
		files[i].InBody = true
	}
	u.embedded = append(u.embedded, files...)
	return figureOf(files)
}

func (u *unpacker) embeddedFiles(embedded rtf.Embedded) []File {
	data, err := u.Spool.Keep(func(w io.Writer) error {
		_, err := io.Copy(w, embedded.Data)
		return err
	})
	kind := "picture"
	extract := picture.Extract
	if embedded.IsObject {
		kind = "object"
	} else if embedded.Rows != nil {
		extract = embedded.Rows.Extract
	}
	stored := RawFile(fmt.Sprintf("%s-%d", kind, u.taken), data)
	from := origin{stored, fmt.Sprintf("%s %d in the text", kind, u.taken)}
	switch {
	case u.failed(from, err), data.Size() == 0:
		return nil
	case embedded.IsObject:
		return u.object(data, from)
	case embedded.IsPreview:
		return u.preview(data, extract, from)
	}
	return u.picture(data, extract, from)
}

// figureOf says how the text shows the files that one object or attachment has become.
func figureOf(files []File) rtf.Figure {
	if len(files) == 0 {
		return rtf.Figure{}
	}
	figure := rtf.Figure{Name: files[0].Name, IsIcon: files[0].isIcon}
	if files[0].isPicture {
		figure.URL = "cid:" + (&url.URL{Path: files[0].ContentID}).EscapedPath()
	}
	return figure
}

// placedFigure reports whether an attachment has a place in the text ([MS-OXRTFEX] 2.2.3.4).
func placedFigure(props mapi.Props, files []File) (figure rtf.Figure, isPlaced bool) {
	figure = figureOf(files)
	figure.Position = rtf.Nowhere
	if props.Has(pid.RenderingPosition) {
		figure.Position = int64(uint32(props.Int(pid.RenderingPosition)))
	}
	isObject := props.Int(pid.AttachMethod) == mapi.AttachOLE
	if !isObject {
		figure.Name = cmp.Or(props.Text(pid.AttachLongFilename), props.Text(pid.DisplayName), props.Text(pid.AttachFilename))
	}
	// Outlook has no other way to show an object than in the text.
	return figure, !props.Bool(pid.AttachmentHidden) && (figure.Position != rtf.Nowhere || isObject)
}
