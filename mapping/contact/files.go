package contact

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/zimbraclient"
)

// fileAttr, with a number, is the attribute of any file but the photo.
const fileAttr = "attachment"

func (b *builder) mapContent() error {
	rest := *b.item
	if i := slices.IndexFunc(rest.Attachments, b.isPhoto); i >= 0 && b.mapPhoto(rest.Attachments[i]) {
		rest.Attachments = slices.Delete(slices.Clone(rest.Attachments), i, i+1)
	}
	notes, files, err := mail.Content(&rest, b.ctx, b.found, nil)
	if err != nil {
		return err
	}
	for _, file := range files {
		b.attach(file.Name, file.MediaType, file.Content)
	}
	return b.mapNotes(notes)
}

func (b *builder) isPhoto(a mapi.Attachment) bool {
	name := cmp.Or(a.Props.Text(pid.AttachLongFilename), a.Props.Text(pid.DisplayName))
	return a.Props.Bool(pid.AttachmentContactPhoto) || b.props.Bool(pid.HasPicture) && name == "ContactPicture.jpg"
}

// mapPhoto goes by the bytes, since Zimbra does, and refuses the whole contact
// if they are no picture (ParsedContact.validateImageAttachments).
func (b *builder) mapPhoto(photo mapi.Attachment) bool {
	data, _ := photo.Props.Blob(pid.AttachData)
	start, _ := io.ReadAll(io.LimitReader(data.Open(), 512)) // a failure shows when the file is written
	switch mediaType := http.DetectContentType(start); mediaType {
	case "image/jpeg", "image/png", "image/gif", "image/bmp":
		name := "photo." + strings.TrimPrefix(mediaType, "image/")
		b.files = append(b.files, zimbraclient.ContactFile{Attr: photoAttr, Filename: name, MediaType: mediaType, Content: mimewrite.Blob(data)})
		return true
	default:
		b.found.Add(badPhoto, "%s", mediaType)
		return false
	}
}

// attach names the file in the notes too, as not every client lists a contact's files.
func (b *builder) attach(name, mediaType string, content zimbraclient.Content) {
	if content.Size == 0 { // Zimbra takes no empty upload
		b.note("Empty file", clean(name))
		return
	}
	b.note("Attached file", clean(name))
	attr := fmt.Sprint(fileAttr, len(b.files)+1)
	b.files = append(b.files, zimbraclient.ContactFile{Attr: attr, Filename: name, MediaType: mediaType, Content: content})
}

// mapNotes puts the labelled details below what the user wrote.
func (b *builder) mapNotes(source body.Body) error {
	text, cut, err := source.PlainText(maxText)
	if err != nil {
		return fmt.Errorf("reading the notes: %w", err)
	}
	b.keepOriginalNotes(source, cut)
	details := strings.Join(b.details, "\n")
	if len(details) > maxText {
		b.found.Add(longNotes, "")
		b.attach("details.txt", "text/plain", mimewrite.String(details))
		details = strings.ToValidUTF8(details[:maxText], "")
	}
	b.notes = clean(text + "\n\n" + details)
	return nil
}

// keepOriginalNotes attaches whatever the plain text does not do justice to.
func (b *builder) keepOriginalNotes(source body.Body, cut bool) {
	if cut {
		b.found.Add(longNotes, "")
		if source.Text.Write != nil {
			b.attach("notes.txt", "text/plain", source.Text)
		} else {
			b.attach("notes.html", "text/html", source.HTML)
		}
	}
	if source.RTF.Write != nil {
		b.found.Add(formattedNotes, "")
		b.attach("notes.rtf", "application/rtf", source.RTF)
	}
	if source.Damaged.Size() > 0 {
		b.attach("damaged-notes.bin", mimewrite.OctetStream, mimewrite.Blob(source.Damaged))
	}
}
