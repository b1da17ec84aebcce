package contact

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	_ "image/gif"  // for isUsualPicture
	_ "image/jpeg" // likewise
	_ "image/png"  // likewise
	"net/http"
	"slices"
	"strings"
	"time"

	_ "golang.org/x/image/bmp" // likewise

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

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
		b.keep(file)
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
	start, _ := data.Head(512) // a failure shows when the file is written
	switch mediaType := http.DetectContentType(start); mediaType {
	case "image/jpeg", "image/png", "image/gif", "image/bmp":
		name := "photo." + strings.TrimPrefix(mediaType, "image/")
		b.Photo = &mail.File{Name: name, MediaType: mediaType, Content: mimewrite.Blob(data)}
		b.photoMayBeRefused = !isUsualPicture(data)
		return true
	default:
		b.found.Add(badPhoto, "%s", mediaType)
		return false
	}
}

// isUsualPicture is false for a photo that Zimbra may yet refuse: one that is
// damaged, or in the colours of print, which Java does not read.
func isUsualPicture(data mapi.Blob) bool {
	const mostPixels = 1 << 20 // beyond that only the header is read
	config, _, err := image.DecodeConfig(data.Open())
	if err == nil && config.Width*config.Height <= mostPixels {
		_, _, err = image.Decode(data.Open())
	}
	return err == nil && config.ColorModel != color.CMYKModel
}

func (b *builder) attach(name, mediaType string, content stream.Content) {
	b.keep(mail.File{Name: name, MediaType: mediaType, Content: content})
}

// keep names the file in the notes, which are all that the contact has of it.
func (b *builder) keep(file mail.File) {
	b.note("Attached file", clean(file.Name))
	b.Files = append(b.Files, file)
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

// keepOriginalNotes attaches the notes as they are stored, where the plain text is not all of them.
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
		b.keep(mail.RawFile("damaged-notes.bin", source.Damaged))
	}
}

const whereFilesAre = `To open a file, look for this name in the mail folder "` + model.ContactFilesFolder + `".`

// FilesApart gives the files of FilesMessage.
func (c *Card) FilesApart() []mail.File {
	if c.photoMayBeRefused {
		return append(slices.Clip(c.Files), *c.Photo)
	}
	return c.Files
}

// FilesMessage gives the message that holds the card's files in Zimbra. On the
// contact itself, the web client offers no way to open one, and deletes them all
// at the next edit. Zimbra also refuses some types of file there.
func (c *Card) FilesMessage(ctx *model.Context, date time.Time) zimbraclient.Message {
	name := cmp.Or(c.attr("fullName"), c.fileAs, strings.TrimSpace(c.attr("firstName")+" "+c.attr("lastName")))
	var header mimewrite.Header
	header.Addresses("From", address.Mailbox{Address: ctx.Owner})
	header.Text("Subject", name)
	header.Date("Date", date)
	header.Raw("Message-ID", mail.MadeUpMessageID(ctx.Key))
	parts := []*mimewrite.Part{mimewrite.Text("text/plain", mimewrite.String("These files belong to the contact "+name+".\n"))}
	for _, file := range c.FilesApart() {
		parts = append(parts, file.Part())
	}
	return zimbraclient.Message{Received: date, MIME: mimewrite.Message(header, mimewrite.Multipart("mixed", parts...)).Content(ctx.Key)}
}
