package mail

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/class"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// File is an attachment of any kind of item.
type File struct {
	Name      string // from the source: not safe as a path
	MediaType string
	ContentID string // without angle brackets
	Content   zimbraclient.Content

	location string // the URL under which HTML may show the file
	charset  string
	message  *mimewrite.Part // of an embedded item
}

// Attachments gives an item's files in order: those that keep accepts, or with
// a nil keep all. An embedded item becomes a message, and a link a text file.
func Attachments(item *mapi.Item, ctx *model.Context, found *finding.List, keep func(mapi.Attachment) bool) ([]File, error) {
	var files []File
	for i, attachment := range item.Attachments {
		if keep != nil && !keep(attachment) {
			continue
		}
		if attachment.Embedded == nil {
			files = append(files, unwrapMacFile(plainFile(attachment.Props, i+1, found), attachment.Props, found)...)
			continue
		}
		file, err := embeddedFile(attachment, i+1, ctx, found)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// Part gives the file as a MIME attachment.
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
	inner.Key, inner.Sent = finding.NewKey(ctx.Key.String(), strconv.Itoa(number)), false
	for _, unread := range item.Findings {
		found.Add(unread.Rule, "%s", unread.Detail)
	}
	message := newMessage(item, class.Kind(item.Props.Text(pid.MessageClass)), &inner, found)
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
	file := File{
		Name:      fileName(props, number),
		ContentID: strings.Trim(props.Text(pid.AttachContentID), "<> \t\r\n"),
		Content:   mimewrite.Blob(data),
		location:  props.Text(pid.AttachContentLocation),
		charset:   props.Text(pid.TextAttachmentCharset),
	}
	file.MediaType = mediaType(props.Text(pid.AttachMIMETag), file.Name)
	if file.MediaType == "message/rfc822" && !startsWithHeader(data) {
		file.MediaType = mimewrite.OctetStream // a client would show a broken message, and no file
	}
	switch link := firstText(props, pid.AttachLongPathname, pid.AttachPathname); {
	case props.Int(pid.AttachMethod) == mapi.AttachOLE && hasData:
		found.Add(OLEObject, "attachment %d", number)
		file.MediaType = mimewrite.OctetStream
	case data.Size() == 0 && link != "" && props.Int(pid.AttachMethod) != mapi.AttachByValue:
		found.Add(LinkedFile, "attachment %d", number)
		text := "This attachment was a link to:\r\n" + link + "\r\n"
		return File{Name: file.Name + ".txt", MediaType: "text/plain", Content: mimewrite.String(text), charset: "utf-8"}
	case !hasData:
		found.Add(EmptyAttachment, "attachment %d", number)
	}
	return file
}

var firstField = regexp.MustCompile(`^[!-9;-~]+:`)

func startsWithHeader(data mapi.Blob) bool {
	var start [128]byte
	n, _ := data.Open().ReadAt(start[:], 0) // a failure shows when the file is written
	return firstField.Match(start[:n])
}

func fileName(props mapi.Props, number int) string {
	short, shown := props.Text(pid.AttachFilename), props.Text(pid.DisplayName)
	if strings.Contains(short, "~") && strings.EqualFold(path.Ext(short), path.Ext(shown)) {
		return cmp.Or(firstText(props, pid.AttachLongFilename, pid.DisplayName), short) // rather than "REPORT~1.XLS"
	}
	if name := firstText(props, pid.AttachLongFilename, pid.AttachFilename, pid.DisplayName); name != "" {
		return name
	}
	link := firstText(props, pid.AttachLongPathname, pid.AttachPathname)
	if name := link[strings.LastIndexAny(link, `/\`)+1:]; name != "" {
		return name
	}
	return fmt.Sprintf("attachment-%d%s", number, props.Text(pid.AttachExtension))
}

func firstText(props mapi.Props, ids ...pid.ID) string {
	for _, id := range ids {
		if text := props.Text(id); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

func mediaType(stated, name string) string {
	switch stated = mimewrite.MediaType(stated); {
	case stated == mimewrite.OctetStream:
	// These describe a MIME structure that a stored file no longer has.
	case strings.HasPrefix(stated, "multipart/"), stated == "message/partial", stated == "message/external-body":
	default:
		return stated
	}
	return cmp.Or(mediaTypes[strings.ToLower(path.Ext(name))], mimewrite.OctetStream)
}

// mediaTypes stands in for package mime's table, which differs between machines.
var mediaTypes = map[string]string{
	".bmp":  "image/bmp",
	".csv":  "text/csv",
	".doc":  "application/msword",
	".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	".eml":  "message/rfc822",
	".gif":  "image/gif",
	".htm":  "text/html",
	".html": "text/html",
	".ics":  "text/calendar",
	".jpeg": "image/jpeg",
	".jpg":  "image/jpeg",
	".mp3":  "audio/mpeg",
	".msg":  "application/vnd.ms-outlook",
	".ods":  "application/vnd.oasis.opendocument.spreadsheet",
	".odt":  "application/vnd.oasis.opendocument.text",
	".pdf":  "application/pdf",
	".png":  "image/png",
	".ppt":  "application/vnd.ms-powerpoint",
	".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
	".rtf":  "application/rtf",
	".tif":  "image/tiff",
	".tiff": "image/tiff",
	".txt":  "text/plain",
	".vcf":  "text/vcard",
	".wav":  "audio/wav",
	".xls":  "application/vnd.ms-excel",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".xml":  "application/xml",
	".zip":  "application/zip",
}
