package calendar

import (
	"bytes"
	"cmp"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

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
		file := e.Files[i]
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
		escaped := stream.Content{Size: d.text.Size, Write: func(w io.Writer) error { return mimewrite.Concat(d.text).Write(htmlEscaper{w}) }}
		long.html = mimewrite.Concat(mimewrite.String(`<div style="white-space:pre-wrap">`), escaped, mimewrite.String("</div>"))
	}
	long.html = followedBy(long.html, strings.Repeat(" \n", longestHTMLInDatabase/2))
	return &long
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

// Zimbra keeps a longer body only in the item's message (Invite.setDescription).
const longestHTMLInDatabase = 3 * 4096

// bodyStats is what Zimbra will make of a component's body.
type bodyStats struct {
	fragment string
	// storedLength is the length of the HTML, or three times that of the text.
	storedLength int
	// alteredAsICalendar says that Zimbra would not read it right from there.
	alteredAsICalendar bool
}

func (m *mapper) measureBody(d *details) {
	text, html := m.measure(d.text), m.measure(d.html)
	start := []rune(strings.Join(strings.Fields(Storable(strings.ToValidUTF8(string(text.start), ""))), " "))
	d.bodyStats = bodyStats{string(start[:min(len(start), fragmentLength)]), max(3*text.length, html.length), text.altered || html.altered}
}

// needsMessage reports whether a series has Zimbra keep its message.
func (d *details) needsMessage() bool {
	return len(d.files) > 0 || d.storedLength > longestHTMLInDatabase
}

// Zimbra's fragment has 150 characters, of at most three bytes in most scripts.
const fragmentLength, fragmentBytes = 150, 450

// measurement is of a text as Zimbra holds it.
type measurement struct {
	start   []byte
	length  int // in UTF-16 units, with CRLF for each line break
	altered bool
	last    byte
}

func (m *mapper) measure(text stream.Content) (result measurement) {
	if text.Write != nil {
		m.err = cmp.Or(m.err, text.Write(&result))
	}
	return result
}

func (m *measurement) Write(text []byte) (int, error) {
	const startOfFourBytes, startOfLatin1 = 0xF0, 0xC2
	m.start = append(m.start, text[:min(len(text), fragmentBytes-len(m.start))]...)
	m.altered = m.altered || bytes.ContainsAny(text, "\"\t")
	for _, b := range text {
		switch {
		case b == '\n' || b >= startOfFourBytes:
			m.length += 2
		case b != '\r' && utf8.RuneStart(b):
			m.length++
		}
		m.altered = m.altered || m.last == '\\' && (b == 'n' || b == 'N') || m.last == startOfLatin1 && isAlteredByReader(rune(b))
		m.last = b
	}
	return len(text), nil
}
