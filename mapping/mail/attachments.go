package mail

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"mime"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
)

// File is an attachment of any kind of item.
type File struct {
	Name      string // from the source: not safe as a path
	MediaType string
	ContentID string // without angle brackets
	Content   stream.Content
	// InBody is set for a file that lay within the RTF, and was no attachment.
	InBody bool

	location  string // the URL under which HTML may show the file
	shortName string
	charset   string
	message   *mimewrite.Part // of an embedded item
	isShown   bool            // by the HTML, and not listed below it
	isPicture bool            // that stood in rich text
	isIcon    bool            // in rich text
}

// Content gives an item's body, and its files in order: the attachments that keep
// accepts, or with a nil keep all, and then what lay within rich text. An embedded
// item becomes a message, a link a text file, and an OLE object what it holds.
func Content(item *mapi.Item, ctx *model.Context, found *finding.List, keep func(mapi.Attachment) bool) (body.Body, []File, error) {
	var files []File
	var placed []rtf.Figure
	objects := newUnpacker(item, found)
	for i, attachment := range item.Attachments {
		if keep != nil && !keep(attachment) {
			continue
		}
		made, err := filesOf(attachment, i+1, objects, ctx, found)
		if err != nil {
			return body.Body{}, nil, err
		}
		files = append(files, made...)
		if figure, ok := placedFigure(attachment.Props, made); ok {
			placed = append(placed, figure)
		}
	}
	slices.SortStableFunc(placed, func(a, b rtf.Figure) int { return cmp.Compare(a.Position, b.Position) })
	content := body.Read(item, body.Figures{Attached: placed, Embed: objects.embed}, found)
	files = append(files, objects.embedded...)
	return content, files, cmp.Or(objects.err, linkFiles(content, files))
}

func filesOf(attachment mapi.Attachment, number int, objects *unpacker, ctx *model.Context, found *finding.List) ([]File, error) {
	if attachment.Embedded != nil {
		file, err := embeddedFile(attachment, number, ctx, found)
		return []File{file}, err
	}
	props := attachment.Props
	data, _ := props.Blob(pid.AttachData)
	if props.Int(pid.AttachMethod) != mapi.AttachOLE || data.Size() == 0 {
		return unwrapMacFile(plainFile(props, number, found), props, found), nil
	}
	stored := RawFile(fileName(props, number, ""), data)
	stored.ContentID = contentID(props)
	return objects.object(data, origin{stored, fmt.Sprintf("attachment %d", number)}), nil
}

// RawFile gives stored bytes of which nothing is known.
func RawFile(name string, data mapi.Blob) File {
	return File{Name: name, MediaType: mimewrite.OctetStream, Content: mimewrite.Blob(data)}
}

// OriginalRTF gives the RTF of a body as a file, if it has formatting or is damaged.
func OriginalRTF(content body.Body) []File {
	switch {
	case content.Damaged.Size() > 0:
		return []File{RawFile("damaged-body.bin", content.Damaged)}
	case content.RTF.Write != nil:
		return []File{{Name: "body.rtf", MediaType: "application/rtf", Content: content.RTF}}
	}
	return nil
}

func (f File) Part() *mimewrite.Part { return f.part().Attach(f.Name) }

func (f File) part() *mimewrite.Part {
	if f.message != nil {
		return mimewrite.Enclose(f.message)
	}
	part := mimewrite.Binary(f.MediaType, f.Content, mimewrite.Param{Name: "charset", Value: f.charset})
	part.Header.Raw("Content-ID", bracketed(f.ContentID))
	part.Header.Raw("Content-Location", f.location)
	return part
}

func embeddedFile(attachment mapi.Attachment, number int, ctx *model.Context, found *finding.List) (File, error) {
	item := attachment.Embedded
	inner := *ctx
	inner.Key = finding.NewKey(ctx.Key.String(), strconv.Itoa(number))
	inner.Sent = false
	found.Merge(item.Findings...)
	message := newMessage(item, &inner, found)
	message.embedded = true
	part, err := message.compose()
	if err != nil {
		return File{}, err
	}
	name := cmp.Or(firstText(attachment.Props, pid.DisplayName, pid.AttachLongFilename), message.subject(), "message")
	if !strings.EqualFold(path.Ext(name), ".eml") {
		name += ".eml"
	}
	return File{Name: name, MediaType: "message/rfc822", Content: part.Content(inner.Key), message: part}, nil
}

func plainFile(props mapi.Props, number int, found *finding.List) File {
	data, hasData := props.Blob(pid.AttachData)
	stated := props.Text(pid.AttachMIMETag)
	file := File{
		ContentID: contentID(props),
		Content:   mimewrite.Blob(data),
		location:  props.Text(pid.AttachContentLocation),
		shortName: props.Text(pid.AttachFilename),
		charset:   props.Text(pid.TextAttachmentCharset),
	}
	file.MediaType = mediaType(stated, data, fileName(props, number, ""))
	file.Name = fileName(props, number, file.MediaType)
	if file.charset == "" && strings.Contains(stated, ";") {
		_, params, _ := mime.ParseMediaType(stated) // a damaged one has none
		file.charset = params["charset"]
	}
	if file.MediaType == "message/rfc822" && !startsWithHeader(data) {
		file.MediaType = mimewrite.OctetStream // a client would show a broken message, and no file
	}
	switch link := firstText(props, pid.AttachLongPathname, pid.AttachPathname); {
	case data.Size() == 0 && link != "" && props.Int(pid.AttachMethod) != mapi.AttachByValue:
		found.Add(LinkedFile, "attachment %d", number)
		return linkFile(file.Name, link)
	case !hasData:
		found.Add(EmptyAttachment, "attachment %d", number)
	}
	return file
}

func linkFile(name, location string) File {
	text := "This attachment was a link to:\r\n" + location + "\r\n"
	return File{Name: name + ".txt", MediaType: "text/plain", Content: mimewrite.String(text), charset: "utf-8"}
}

var firstField = regexp.MustCompile(`^[!-9;-~]+:`)

func startsWithHeader(data mapi.Blob) bool {
	start, _ := data.Head(128) // a failure shows when the file is written
	return firstField.Match(start)
}

func firstText(props mapi.Props, ids ...pid.ID) string {
	for _, id := range ids {
		if text := props.Text(id); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// macBinary is the pid.AttachEncoding of a file from a Macintosh ([MS-OXCMSG] 2.2.2.20).
const macBinary = "\x2A\x86\x48\x86\xF7\x14\x03\x0B\x01"

// unwrapMacFile takes a document out of its MacBinary wrapper, in which no
// program would open it. The wrapper follows where it also holds a resource fork.
func unwrapMacFile(file File, props mapi.Props, found *finding.List) []File {
	const headerSize, dataSizeAt, resourceSizeAt = 128, 83, 87
	if string(props.Bytes(pid.AttachEncoding)) != macBinary {
		return []File{file}
	}
	stored, _ := props.Blob(pid.AttachData)
	var header [headerSize]byte
	_, err := stored.Open().ReadAt(header[:], 0)
	size := int64(binary.BigEndian.Uint32(header[dataSizeAt:]))
	// Every version has these three zeros, and a name.
	if err != nil || header[0]|header[74]|header[82] != 0 || header[1] == 0 || size == 0 || headerSize+size > stored.Size() {
		return []File{file}
	}
	found.Add(MacFile, "")
	wrapper := File{Name: file.Name + ".bin", MediaType: "application/macbinary", Content: file.Content}
	document := stored.From(headerSize).To(size)
	file.Content = mimewrite.Blob(document)
	if file.MediaType == "application/applefile" || file.MediaType == "application/mac-binhex40" {
		file.MediaType = mediaType("", document, file.Name)
	}
	if binary.BigEndian.Uint32(header[resourceSizeAt:]) == 0 {
		return []File{file}
	}
	return []File{file, wrapper}
}
