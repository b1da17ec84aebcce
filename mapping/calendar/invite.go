package calendar

import (
	"io"

	"e4l2zimbra/mapping/contentline"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/zimbraclient"
)

const method = "PUBLISH"

// invite wraps one component in a message with its body and files. Zimbra
// reads the first component of the first calendar part that names a method.
func (e *Entry) invite(c component, form form) zimbraclient.Invite {
	const bytesOfTimes, bytesPerLine = 1200, 100
	calendar := zimbraclient.Content{
		Size: bytesOfTimes + bytesPerLine*int64(len(c.attendees)+len(c.deleted)) + c.text.Size + c.html.Size,
		Write: func(w io.Writer) error {
			return writeCalendar(w, []component{c}, func(out *contentline.Writer) { c.write(out, form) })
		},
	}
	text := mimewrite.Text("text/plain", followedBy(c.text, ""))
	var html *mimewrite.Part
	if c.html.Write != nil {
		html = mimewrite.Text("text/html", c.html)
	}
	parts := []*mimewrite.Part{mimewrite.Multipart("alternative",
		text, html, mimewrite.Text("text/calendar", calendar, mimewrite.Param{Name: "method", Value: method}))}
	for _, file := range c.files {
		parts = append(parts, e.files[file].Part())
	}

	var header mimewrite.Header
	if c.organizer.Address != "" {
		header.Addresses("From", c.organizer)
	}
	header.Text("Subject", c.subject)
	header.Date("Date", c.modified)
	message := mimewrite.Message(header, mimewrite.Multipart("mixed", parts...))
	return zimbraclient.Invite{PartStat: c.ownAnswer.zimbra, MIME: message.Content(e.key)}
}
