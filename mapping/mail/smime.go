package mail

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/rawheader"
)

// smimeContent gives the content of a signed or encrypted message, which Outlook keeps
// whole as its only attachment ([MS-OXOSMIME] 3.1.4). It is nil for other mail.
func (m *message) smimeContent() (*mimewrite.Part, error) {
	files := m.item.Attachments
	isClearSigned := strings.HasSuffix(strings.ToLower(m.class), ".multipartsigned")
	if m.kind != finding.Mail || len(files) != 1 || !isClearSigned && !m.mayBeSMIME(files[0].Props) {
		if isClearSigned && len(files) > 1 {
			m.found.Add(DamagedSignedMail, "")
		}
		return nil, nil
	}
	data, _ := files[0].Props.Blob(pid.AttachData)
	const maxHeader = 64 << 10
	start, err := data.Head(maxHeader)
	if err != nil {
		return nil, fmt.Errorf("read the signed or encrypted content: %w", err)
	}
	if smimeType := smimeType(start); smimeType != "" {
		part := mimewrite.Binary("application/pkcs7-mime", mimewrite.Blob(data), mimewrite.Param{Name: "smime-type", Value: smimeType})
		return part.Attach("smime.p7m"), nil
	}
	part := verbatimEntity(data, start)
	if part == nil && isClearSigned {
		m.found.Add(DamagedSignedMail, "")
	}
	return part, nil
}

// mayBeSMIME tells a message's own S/MIME content from a signed file that was sent
// with a covering text, which must not take that text's place.
func (m *message) mayBeSMIME(file mapi.Props) bool {
	class := strings.ToLower(m.class) + "."
	if strings.Contains(class, ".smime.") {
		return true
	}
	if !strings.Contains(class, ".secure.") && mimewrite.MediaType(file.Text(pid.AttachMIMETag)) != "multipart/signed" {
		return false
	}
	own := body.Read(m.item, body.Figures{}, new(finding.List))
	return own.Text.Write == nil && own.HTML.Write == nil && own.Damaged.Size() == 0
}

// smimeType reads the content type that opens a CMS structure (RFC 5652, 3).
func smimeType(start []byte) string {
	const sequence, pkcs7, pkcs9 = 0x30, "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07", "\x06\x0B\x2A\x86\x48\x86\xF7\x0D\x01\x09\x10\x01"
	if len(start) == 0 || start[0] != sequence {
		return ""
	}
	start = start[:min(len(start), 20)]
	switch {
	case bytes.Contains(start, []byte(pkcs7+"\x02")):
		return "signed-data"
	case bytes.Contains(start, []byte(pkcs7+"\x03")):
		return "enveloped-data"
	case bytes.Contains(start, []byte(pkcs9+"\x17")):
		return "authEnveloped-data"
	}
	return ""
}

var headerEnd = regexp.MustCompile(`\r?\n\r?\n`)

// verbatimEntity passes on a MIME entity's Content fields, and its body untouched.
func verbatimEntity(data mapi.Blob, start []byte) *mimewrite.Part {
	end := headerEnd.FindIndex(start)
	if end == nil {
		return nil
	}
	fields := rawheader.Parse(string(start[:end[0]]))
	switch mimewrite.MediaType(fields.Get("Content-Type")) {
	case "multipart/signed", "multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime":
	default:
		return nil
	}
	part := mimewrite.Verbatim(mimewrite.Blob(data.From(int64(end[1]))))
	for _, field := range fields {
		if strings.HasPrefix(strings.ToLower(field.Name), "content-") {
			part.Header.Raw(field.Name, field.Value)
		}
	}
	return part
}
