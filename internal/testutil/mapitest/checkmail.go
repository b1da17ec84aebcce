package mapitest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
)

// CheckMail reports each way in which a message falls short of a want. It checks
// what MIME can hold; the caller checks Zimbra's flags and tags.
func CheckMail(t testing.TB, raw []byte, want Want) {
	t.Helper()
	message, err := ParseMail(raw)
	if err != nil {
		t.Errorf("the message cannot be read: %v", err)
		return
	}
	for _, fault := range MailFaults(message, want) {
		t.Error(fault)
	}
}

// MailFaults lists each way in which a message falls short of a want.
func MailFaults(message *Mail, want Want) []string {
	c := &mailCheck{Mail: message}
	c.header(want)
	c.people(want)
	c.bodies(want)
	if want.SMIME != nil {
		c.smime(*want.SMIME)
	}
	if want.SMIME != nil && len(want.Attachments) > 0 {
		c.fault("the files of sealed content cannot be read")
	} else if want.SMIME == nil && want.Attachments != nil {
		c.attachments(want.Attachments)
	}
	return c.faults
}

type mailCheck struct {
	*Mail
	faults []string
}

func (c *mailCheck) fault(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

// equal takes an empty want as "not checked".
func (c *mailCheck) equal(what, got, want string) {
	if want != "" && got != want {
		c.fault("%s is %q, want %q", what, got, want)
	}
}

func (c *mailCheck) date(name string, want time.Time) {
	if got, err := mail.ParseDate(c.Header.Get(name)); !want.IsZero() && (err != nil || !got.Equal(want)) {
		c.fault("%s is %q, want %v", name, c.Header.Get(name), want)
	}
}

func (c *mailCheck) header(want Want) {
	c.equal("Subject", collapse(c.Field("Subject")), collapse(want.Subject))
	c.equal("Message-ID", c.Field("Message-ID"), want.MessageID)
	c.date("Date", want.Sent)
	if want.Importance != "normal" || c.Field("Importance") != "" {
		c.equal("Importance", c.Field("Importance"), want.Importance)
	}
	for _, category := range want.Categories {
		if !strings.Contains(c.Field("Keywords"), category) {
			c.fault("Keywords is %q, want %q in it", c.Field("Keywords"), category)
		}
	}
	c.kind(cmp.Or(c.Field("X-Outlook-Message-Class"), "IPM.Note"), want)
	c.equal("color", c.Field("X-Outlook-Note-Color"), want.Color)
	switch want.Kind {
	case "journal":
		if types := c.Header["X-Outlook-Journal-Type"]; want.EntryType != "" && !slices.Contains(types, want.EntryType) {
			c.fault("the entry's type is %q, want %q", types, want.EntryType)
		}
		c.date("X-Outlook-Journal-Start", want.Start)
		c.date("X-Outlook-Journal-End", want.End)
	case "meeting":
		c.meeting(want)
	}
}

func (c *mailCheck) meeting(want Want) {
	c.equal("the meeting's place", c.Field("X-Outlook-Where"), want.Location)
	c.equal("the meeting's busy status", c.Field("X-Outlook-Busy-Status"), want.Busy)
	c.equal("the meeting's zone", c.Field("X-Outlook-Time-Zone"), want.TimeZone)
	when, allDay := strings.CutSuffix(c.Field("X-Outlook-When"), ", all day")
	if want.AllDay != nil && allDay != *want.AllDay {
		c.fault("all day is %v", allDay)
	}
	start, end, _ := strings.Cut(when, " to ")
	if allDay {
		first, _ := time.Parse("Mon 2006-01-02", start) // a bad one differs below
		last, _ := time.Parse("Mon 2006-01-02", cmp.Or(end, start))
		c.equal("the meeting's first day", first.Format(time.DateOnly), want.StartDate)
		c.equal("the day after the meeting", last.AddDate(0, 0, 1).Format(time.DateOnly), want.EndDate)
		return
	}
	for i, wanted := range []time.Time{want.Start, want.End} {
		if got, err := time.Parse("Mon 2006-01-02 15:04 -0700", []string{start, end}[i]); !wanted.IsZero() && (err != nil || !got.Equal(wanted)) {
			c.fault("the meeting is %q, want %v to %v", when, want.Start, want.End)
		}
	}
}

// classes gives the start of each kind's classes. All others are mail.
var classes = map[string]string{
	"appointment": "IPM.Appointment", "contact": "IPM.Contact", "distlist": "IPM.DistList", "journal": "IPM.Activity",
	"meeting": "IPM.Schedule.Meeting", "note": "IPM.StickyNote", "post": "IPM.Post", "task": "IPM.Task",
}

func kindOf(class string) string {
	for kind, base := range classes {
		if strings.HasPrefix(strings.ToLower(class+"."), strings.ToLower(base+".")) {
			return kind
		}
	}
	return "mail"
}

// kind takes the class that the output stands for. Only a message keeps a subclass.
func (c *mailCheck) kind(class string, want Want) {
	c.equal("the kind", kindOf(class), want.Kind)
	if want.Class != "" && kindOf(want.Class) != kindOf(class) {
		c.fault("the class is %q, want %q", class, want.Class)
	}
}

func (c *mailCheck) digest(what string, data []byte, want Digest) {
	if !want.Matches(data) {
		c.fault("%s has %d bytes and the digest %s, want %v", what, len(data), digestOf(data), want)
	}
}

func (c *mailCheck) people(want Want) {
	if want.From != nil {
		c.addresses("From", []Person{*want.From})
	}
	c.addresses("To", want.To)
	c.addresses("Cc", want.Cc)
	c.addresses("Bcc", want.Bcc)
}

func (c *mailCheck) addresses(name string, want []Person) {
	if len(want) == 0 {
		return
	}
	got, err := c.Header.AddressList(name)
	if err != nil || len(got) != len(want) {
		c.fault("%s is %q (%v), want %v", name, c.Header.Get(name), err, want)
		return
	}
	for i, person := range want {
		c.equal(name+" name", got[i].Name, strings.Trim(person.Name, `'" `))
		c.equal(name+" address", strings.ToLower(got[i].Address), strings.ToLower(person.Email))
		if strings.Contains(strings.ToLower(got[i].Address), "/o=") {
			c.fault("%s has the X.500 name %q", name, got[i].Address)
		}
	}
}

func (c *mailCheck) bodies(want Want) {
	forms := map[string]string{"text": c.Text, "HTML": visibleText(c.HTML)}
	for _, phrase := range want.BodyPhrases {
		for form, text := range forms {
			if (strings.TrimSpace(text) != "" || c.Text+c.HTML == "") && !HasPhrase(text, phrase) {
				c.fault("the %s body lacks %q", form, phrase)
			}
		}
	}
	if len(want.BodyPhrases) > 0 && c.Text+c.HTML != "" && strings.TrimSpace(forms["text"]+forms["HTML"]) == "" {
		c.fault("the body is blank")
	}
}

func (c *mailCheck) smime(want Digest) {
	mediaType, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	c.equal("Content-Type", mediaType, want.ContentType)
	// The digest of a clear-signed message includes header fields that do not travel.
	if mediaType != "multipart/signed" && len(c.Files) == 1 {
		c.digest("the sealed content", c.Files[0].Data, want)
	} else if mediaType != "multipart/signed" {
		c.fault("%d parts, want the sealed content alone", len(c.Files))
	}
}

// attachments checks the order within the inline images and within the other
// files, since MIME keeps the two apart.
func (c *mailCheck) attachments(wants []Attachment) {
	queues := map[bool][]MailFile{}
	for _, file := range c.Files {
		queues[file.Related] = append(queues[file.Related], file)
	}
	for _, want := range wants {
		inline := queues[true]
		related := len(inline) > 0 && (want.ContentID != "" || inline[0].Name == want.Name)
		if len(queues[related]) == 0 {
			c.fault("attachment %q is missing", want.Name)
			continue
		}
		c.file(queues[related][0], want)
		queues[related] = queues[related][1:]
	}
	for _, file := range append(queues[true], queues[false]...) {
		if file.Name != "body.rtf" {
			c.fault("attachment %q is not wanted", file.Name)
		}
	}
}

// heldByObject names the file in each recorded OLE object, whose want has only the object's label.
var heldByObject = map[string]string{"OLE Package": "Attach.txt"}

func (c *mailCheck) file(got MailFile, want Attachment) {
	if want.Embedded == nil {
		if want.OLE != nil && *want.OLE {
			want.Name = cmp.Or(heldByObject[want.Name], "what "+want.Name+" holds")
		}
		c.equal("attachment name", got.Name, want.Name)
		c.digest(got.Name, got.Data, want.Digest)
		c.equal("the type of "+got.Name, got.MediaType, want.ContentType)
		c.equal("content id of "+got.Name, got.ContentID, want.ContentID)
		return
	}
	embedded, err := ParseMail(got.Data)
	if err != nil || got.MediaType != "message/rfc822" {
		c.fault("%q is %s (%v), want a message", got.Name, got.MediaType, err)
		return
	}
	for _, fault := range MailFaults(embedded, *want.Embedded) {
		c.fault("in %q: %s", got.Name, fault)
	}
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

var breakingTags = strings.Fields("br p div tr td th li h1 h2 h3 h4 h5 h6 hr pre table blockquote")

func visibleText(markup string) string {
	var text bytes.Buffer
	tokens := html.NewTokenizer(strings.NewReader(markup))
	hidden := false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			if !hidden {
				text.Write(tokens.Text())
			}
			continue
		}
		name, _ := tokens.TagName()
		hidden = kind == html.StartTagToken && (string(name) == "style" || string(name) == "script")
		if slices.Contains(breakingTags, string(name)) {
			text.WriteByte(' ')
		}
	}
	return text.String()
}
