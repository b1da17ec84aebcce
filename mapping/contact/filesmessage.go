package contact

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

const whereFilesAre = `To open a file, look for this name in the mail folder "` + model.ContactFilesFolder + `".`

// Files gives the card's files but its photo.
func (c *Card) Files() []mail.File { return c.files }

// Photo gives nil if the card has none.
func (c *Card) Photo() *mail.File { return c.photo }

// FilesApart gives the files of FilesMessage.
func (c *Card) FilesApart() []mail.File {
	if c.photoMayBeRefused {
		return append(slices.Clip(c.files), *c.photo)
	}
	return c.files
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
