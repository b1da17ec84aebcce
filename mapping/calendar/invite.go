package calendar

import (
	"cmp"
	"io"
	"slices"
	"strings"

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
		Size:  bytesOfTimes + bytesPerLine*int64(len(c.attendees)+len(c.deleted)) + c.text.Size + c.html.Size,
		Write: func(w io.Writer) error { return c.writeAlone(w, form) },
	}
	text := mimewrite.Text("text/plain", followedBy(c.text, ""))
	var html *mimewrite.Part
	if c.html.Write != nil {
		html = mimewrite.Text("text/html", c.html)
	}
	parts := []*mimewrite.Part{mimewrite.Multipart("alternative",
		text, html, mimewrite.Text("text/calendar", calendar, mimewrite.Param{Name: "method", Value: method}))}
	for _, i := range c.files {
		file := e.files[i]
		if html == nil && file.MediaType == "text/html" {
			// Zimbra would take it for the body (Invite.getDescription).
			file.MediaType = mimewrite.OctetStream
		}
		parts = append(parts, file.Part())
	}

	var header mimewrite.Header
	if c.organizer.Address != "" {
		header.Addresses("From", c.organizer)
	}
	header.Text("Subject", c.subject)
	header.Date("Date", c.modified)
	message := mimewrite.Message(header, mimewrite.Multipart("mixed", parts...))
	invite := zimbraclient.Invite{PartStat: c.ownAnswer.zimbra, MIME: message.Content(e.key)}
	if c.hasBackslashN {
		invite.Calendar = c.withoutBody(form)
	}
	return invite
}

func (c component) writeAlone(w io.Writer, form form) error {
	return writeCalendar(w, []component{c}, func(out *contentline.Writer) { c.write(out, form) })
}

func (c component) withoutBody(form form) string {
	c.details = new(*c.details)
	c.text, c.html = zimbraclient.Content{}, zimbraclient.Content{}
	var text strings.Builder
	_ = c.writeAlone(&text, form) // only a body can fail to be read
	return text.String()
}

// bulkiestFirst leads with the exceptions whose messages Zimbra has to keep.
// If the first needs none, it discards all (processNewInviteExceptions).
func bulkiestFirst(exceptions []component) []component {
	return slices.SortedStableFunc(slices.Values(exceptions), func(a, b component) int {
		return cmp.Or(len(b.files)-len(a.files), b.bulk-a.bulk)
	})
}
