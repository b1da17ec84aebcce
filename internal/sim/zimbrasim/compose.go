package zimbrasim

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"time"
)

// mimeOf gives the message that <m> names, holds or describes, and the uploads in it.
func (c *call) mimeOf(m *element, calendar string) (blob, []*upload) {
	if aid, uploaded := m.lookup("aid"); uploaded {
		u := c.upload(aid)
		return u.blob(), []*upload{u}
	}
	if content := m.child("content"); content != nil {
		return c.inlineMIME(content), nil
	}
	return c.compose(m, calendar)
}

var addressFields = []attribute{{"From", "f"}, {"Sender", "s"}, {"Reply-To", "r"}, {"To", "t"}, {"Cc", "c"}, {"Bcc", "b"}}

// compose builds a message as the web client has Zimbra do, with the iCalendar text if there is one.
func (c *call) compose(m *element, calendar string) (blob, []*upload) {
	var out strings.Builder
	fmt.Fprintf(&out, "Date: %s\r\nMessage-ID: <%s@%s>\r\n", c.now().Format(time.RFC1123Z), newUUID(), domainOf(c.box.owner.Address))
	for _, field := range addressFields {
		var addresses []string
		for _, e := range m.all("e") {
			if e.get("t") == field.value {
				addresses = append(addresses, (&mail.Address{Name: e.get("p"), Address: e.need("a")}).String())
			}
		}
		if len(addresses) > 0 {
			fmt.Fprintf(&out, "%s: %s\r\n", field.name, strings.Join(addresses, ", "))
		}
	}
	fmt.Fprintf(&out, "Subject: %s\r\nMIME-Version: 1.0\r\n", mime.BEncoding.Encode("utf-8", m.get("su")))

	body := composePart(m.child("mp"))
	if calendar != "" {
		body = multipartOf("multipart/alternative", body, textPart("text/calendar; method=PUBLISH", calendar))
	}
	parts := []string{body}
	var used []*upload
	for _, aid := range splitEscaped(m.child("attach").get("aid")) {
		used = append(used, c.upload(aid))
		parts = append(parts, filePart(c.upload(aid)))
	}
	if len(parts) > 1 {
		body = multipartOf("multipart/mixed", parts...)
	}
	return blobOf([]byte(out.String() + body)), used
}

func composePart(mp *element) string {
	mediaType := cmp.Or(mp.get("ct"), "text/plain")
	if !strings.HasPrefix(mediaType, "multipart/") {
		return textPart(mediaType, mp.get("content"))
	}
	var parts []string
	for _, child := range mp.all("mp") {
		parts = append(parts, composePart(child))
	}
	return multipartOf(mediaType, parts...)
}

var toCRLF = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")

func textPart(mediaType, text string) string {
	return "Content-Type: " + mediaType + "; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n" + toCRLF.Replace(text)
}

func filePart(u *upload) string {
	encoded := []byte(base64.StdEncoding.EncodeToString(u.blob().bytes()))
	return fmt.Sprintf("Content-Type: %s\r\nContent-Disposition: %s\r\nContent-Transfer-Encoding: base64\r\n\r\n%s",
		u.MediaType, mime.FormatMediaType("attachment", map[string]string{"filename": u.Filename}),
		bytes.Join(slices.Collect(slices.Chunk(encoded, 76)), []byte("\r\n")))
}

func multipartOf(mediaType string, parts ...string) string {
	boundary := "=_" + newUUID()
	return fmt.Sprintf("Content-Type: %s; boundary=\"%s\"\r\n\r\n--%[2]s\r\n%s\r\n--%[2]s--\r\n",
		mediaType, boundary, strings.Join(parts, "\r\n--"+boundary+"\r\n"))
}
