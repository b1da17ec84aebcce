package mapitest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"
)

// Mail is a message as the standard library reads it, which shares no code with
// the writer under test.
type Mail struct {
	Header     mail.Header
	Text, HTML string
	Files      []MailFile // in the message's order
}

// MailFile is a part that is not a body.
type MailFile struct {
	Name, MediaType, ContentID string
	Related                    bool // in a multipart/related
	Data                       []byte
}

// Field gives a header's decoded text.
func (m *Mail) Field(name string) string {
	text, err := new(mime.WordDecoder).DecodeHeader(m.Header.Get(name))
	if err != nil {
		return m.Header.Get(name)
	}
	return text
}

// ParseMail reads a message strictly.
func ParseMail(raw []byte) (*Mail, error) {
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	parsed := &Mail{Header: message.Header}
	return parsed, parsed.read(textproto.MIMEHeader(message.Header), message.Body, "")
}

func (m *Mail) read(header textproto.MIMEHeader, body io.Reader, parentType string) error {
	mediaType, params, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return fmt.Errorf("content type %q: %w", header.Get("Content-Type"), err)
	}
	if strings.HasPrefix(mediaType, "multipart/") {
		return m.readParts(multipart.NewReader(body, params["boundary"]), mediaType)
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	switch disposition := header.Get("Content-Disposition"); {
	case disposition == "" && mediaType == "text/plain":
		m.Text += string(data)
	case disposition == "" && mediaType == "text/html":
		m.HTML += string(data)
	default:
		_, params, _ := mime.ParseMediaType(disposition)
		contentID := strings.Trim(header.Get("Content-ID"), "<>")
		m.Files = append(m.Files, MailFile{params["filename"], mediaType, contentID, parentType == "multipart/related", data})
	}
	return nil
}

func (m *Mail) readParts(parts *multipart.Reader, mediaType string) error {
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) && errors.Unwrap(err) == nil { // a wrapped EOF is a missing end
			return nil
		}
		if err != nil {
			return err
		}
		if err := m.read(part.Header, part, mediaType); err != nil {
			return err
		}
	}
}
