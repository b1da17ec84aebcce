package calendar

import (
	"cmp"
	"html"
	"io"
	"slices"
	"strings"

	"e4l2zimbra/mapping/contentline"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

const method = "PUBLISH"

// invite gives a component in the form that Zimbra stores exactly: as iCalendar
// where its texts survive that, and else in Zimbra's XML.
func (e *Entry) invite(c component, series *details, form form) zimbraclient.Invite {
	c = *cmp.Or(c.inZimbra, &c)
	invite := zimbraclient.Invite{PartStat: c.ownAnswer.zimbra, Component: c.zimbraForm(form.stamp)}
	if survivesICalendar(form.uid, invite.Component) {
		invite.Calendar = c.withFragmentAsBody(form)
	} else {
		invite.Component.Rule = withoutWeekStart(c.ruleForXML)
		if len(c.files) > 0 && !series.needsMessage() {
			c.details = c.withLongHTML()
		}
	}
	invite.MIME = e.message(c, form)
	return invite
}

// message holds a component's body and files, and like any invitation the component.
func (e *Entry) message(c component, form form) stream.Content {
	const bytesOfTimes, bytesPerLine = 1200, 100
	calendar := stream.Content{
		Size:  bytesOfTimes + bytesPerLine*int64(len(c.attendees)+len(c.deleted)) + c.text.Size + c.html.Size,
		Write: func(w io.Writer) error { return c.writeAlone(w, form) },
	}
	plain := c.text
	if plain.Write == nil {
		plain = mimewrite.String("")
	}
	text := mimewrite.Text("text/plain", plain)
	var formatted *mimewrite.Part
	if c.html.Write != nil {
		formatted = mimewrite.Text("text/html", c.html)
	}
	parts := []*mimewrite.Part{mimewrite.Multipart("alternative",
		text, formatted, mimewrite.Text("text/calendar", calendar, mimewrite.Param{Name: "method", Value: method}))}
	for _, i := range c.files {
		file := e.files[i]
		if formatted == nil && file.MediaType == "text/html" {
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
	return mimewrite.Message(header, mimewrite.Multipart("mixed", parts...)).Content(e.key)
}

func (c component) writeAlone(w io.Writer, form form) error {
	return writeCalendar(w, []component{c}, func(out *contentline.Writer) { c.write(out, form) })
}

// lookAlikes stand for what Zimbra's reader of iCalendar would alter.
var lookAlikes = strings.NewReplacer(`"`, "”", `\n`, "\\\u2060n", `\N`, "\\\u2060N")

// withFragmentAsBody writes the component as iCalendar. Zimbra makes its fragment
// of the description there, and then replaces that with the message's body.
func (c component) withFragmentAsBody(form form) string {
	c.details = new(*c.details)
	c.text, c.html = stream.Content{}, stream.Content{}
	if c.fragment != "" {
		c.text = mimewrite.String(lookAlikes.Replace(c.fragment))
	}
	var text strings.Builder
	_ = c.writeAlone(&text, form) // only a body from the source can fail to be read
	return text.String()
}

// withLongHTML adds blanks that no client shows. In the XML form, only a long
// body has Zimbra keep the message, and so the files, of a changed occurrence.
func (d *details) withLongHTML() *details {
	long := *d
	if long.html.Write == nil {
		long.html = asHTML(d.text)
	}
	long.html = followedBy(long.html, strings.Repeat(" \n", longestHTMLInDatabase/2))
	return &long
}

func asHTML(text stream.Content) stream.Content {
	escaped := stream.Content{Size: text.Size, Write: func(w io.Writer) error { return mimewrite.Concat(text).Write(htmlEscaper{w}) }}
	return mimewrite.Concat(mimewrite.String(`<div style="white-space:pre-wrap">`), escaped, mimewrite.String("</div>"))
}

type htmlEscaper struct{ io.Writer }

func (e htmlEscaper) Write(text []byte) (int, error) {
	_, err := io.WriteString(e.Writer, html.EscapeString(string(text)))
	return len(text), err
}

// largestFirst leads with the exceptions whose messages Zimbra has to keep.
// If the first needs none, it discards all (processNewInviteExceptions).
func largestFirst(exceptions []component) []component {
	return slices.SortedStableFunc(slices.Values(exceptions), func(a, b component) int {
		return cmp.Or(len(b.files)-len(a.files), b.storedLength-a.storedLength)
	})
}
