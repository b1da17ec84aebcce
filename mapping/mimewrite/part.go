// Package mimewrite writes MIME messages as a stream. Its output is 7-bit text
// with CRLF and short lines, and the same parts always give the same bytes.
package mimewrite

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/stream"
)

const (
	crlf = "\r\n"
	// boundaryPrefix cannot occur in base64, and text that holds it is encoded.
	boundaryPrefix = "=_e4l_"
	boundarySize   = len(boundaryPrefix) + 24 + len("_00_")
	// OctetStream is the media type of bytes of which nothing is known.
	OctetStream = "application/octet-stream"
)

// Part is a MIME entity: a leaf, a multipart or a message.
type Part struct {
	// Header takes further fields. The part adds its own type and encoding.
	Header Header

	mediaType string
	params    []Param
	body      stream.Content
	base64    bool
	children  []*Part // of a multipart
	enclosed  *Part   // of a message/rfc822
	encloses  bool    // it is or holds a message/rfc822
}

// Text makes a part of UTF-8 text, such as "text/plain", with CRLF line ends.
// It reads the content once to choose the encoding; a failure shows on writing.
func Text(mediaType string, content stream.Content, params ...Param) *Part {
	body, is7Bit := check7Bit(withCRLF(content))
	return &Part{mediaType: mediaType, params: append([]Param{{"charset", "utf-8"}}, params...), body: body, base64: !is7Bit}
}

// Binary makes a part that keeps the content byte for byte.
func Binary(mediaType string, content stream.Content, params ...Param) *Part {
	part := &Part{mediaType: MediaType(mediaType), params: params, body: content, base64: true}
	// Composite types may not be encoded (RFC 2045, 6.4).
	if strings.HasPrefix(part.mediaType, "message/") {
		body, is7Bit := check7Bit(content)
		part.body = body
		if is7Bit {
			part.base64 = false
			return part
		}
	}
	if strings.HasPrefix(part.mediaType, "message/") || strings.HasPrefix(part.mediaType, "multipart/") {
		part.mediaType = OctetStream
	}
	return part
}

// Verbatim makes a part of a body that is MIME already and must not change,
// even if it is not 7-bit. The caller gives it its Content fields.
func Verbatim(body stream.Content) *Part { return &Part{body: body} }

// Multipart joins parts under a subtype such as "mixed". Nil parts are left
// out, and a single part stands for itself.
func Multipart(subtype string, parts ...*Part) *Part {
	var children []*Part
	for _, part := range parts {
		if part != nil {
			children = append(children, part)
		}
	}
	switch len(children) {
	case 0:
		return nil
	case 1:
		return children[0]
	}
	multipart := &Part{mediaType: "multipart/" + subtype, children: children}
	multipart.encloses = slices.ContainsFunc(children, func(child *Part) bool { return child.encloses })
	if subtype == "related" {
		multipart.params = []Param{{"type", children[0].mediaType}} // RFC 2387, 3.1
	}
	return multipart
}

func Message(header Header, body *Part) *Part {
	message := *body
	message.Header = Header{data: append(slices.Clip(header.data), "MIME-Version: 1.0\r\n"+string(body.Header.data)...)}
	return &message
}

// Enclose makes a message/rfc822 part of a Message.
func Enclose(message *Part) *Part {
	return &Part{mediaType: "message/rfc822", enclosed: message, encloses: true}
}

// Attach marks the part as a file with a name, and returns it.
func (p *Part) Attach(filename string) *Part { return p.withDisposition("attachment", filename) }

// Inline marks the part as a file that the body shows, and returns it.
func (p *Part) Inline(filename string) *Part { return p.withDisposition("inline", filename) }

func (p *Part) withDisposition(disposition, filename string) *Part {
	p.params = append(slices.Clip(p.params), Param{"name", filename})
	p.Header.withParams("Content-Disposition", disposition, []Param{{"filename", filename}})
	return p
}

// Content gives the part as a document, with boundaries made from the key.
func (p *Part) Content(key finding.Key) stream.Content {
	p = p.limitDepth(1, key)
	return stream.Content{Size: p.size(), Write: func(w io.Writer) error {
		out := buffers.Get().(*bufio.Writer)
		defer buffers.Put(out)
		out.Reset(w)
		defer out.Reset(nil)
		if err := (&writer{out: out, key: key}).part(p); err != nil {
			return err
		}
		return out.Flush()
	}}
}

// maxEnclosedDepth leaves room for a message's own three levels of multipart.
// Past 20 levels Zimbra shows no further part at all (mime_max_recursion).
const maxEnclosedDepth = 20 - 3

// limitDepth gives the part with each message that lies too deep as a plain file.
func (p *Part) limitDepth(depth int, key finding.Key) *Part {
	if !p.encloses {
		return p
	}
	shallow := *p
	switch {
	case p.enclosed == nil:
		shallow.children = make([]*Part, len(p.children))
		for i, child := range p.children {
			shallow.children[i] = child.limitDepth(depth+1, key)
		}
	case depth > maxEnclosedDepth:
		return &Part{Header: p.Header, mediaType: OctetStream, params: p.params, body: p.enclosed.Content(key), base64: true}
	default:
		shallow.enclosed = p.enclosed.limitDepth(depth+1, key)
	}
	return &shallow
}

const bufferSize = 64 << 10

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferSize) }}

// fields gives the fields that describe the part's own structure.
func (p *Part) fields(boundary string) []byte {
	if p.mediaType == "" {
		return nil
	}
	header := Header{data: make([]byte, 0, 160)}
	header.withParams("Content-Type", p.mediaType, append([]Param{{"boundary", boundary}}, p.params...))
	if p.base64 {
		return append(header.data, "Content-Transfer-Encoding: base64\r\n"...)
	}
	return header.data
}

func (p *Part) size() int64 {
	const delimiterSize = len("\r\n----\r\n") + boundarySize + 4 // a little above
	size := int64(len(p.Header.data) + len(p.fields("")) + len(crlf))
	switch {
	case p.enclosed != nil:
		return size + p.enclosed.size()
	case p.children != nil:
		for _, child := range p.children {
			size += child.size()
		}
		return size + int64((len(p.children)+2)*delimiterSize) // one for the parameter
	case p.base64:
		return size + base64Size(p.body.Size)
	default:
		return size + p.body.Size
	}
}

// writer leaves write errors to its buffer, which keeps the first for Flush.
type writer struct {
	out        *bufio.Writer
	key        finding.Key
	multiparts int
}

func (w *writer) part(p *Part) error {
	boundary := ""
	if p.children != nil {
		w.multiparts++
		boundary = fmt.Sprintf("%s%s_%02d_", boundaryPrefix, w.key, w.multiparts)
	}
	w.text(string(p.Header.data), string(p.fields(boundary)), crlf)
	switch {
	case p.enclosed != nil:
		return w.part(p.enclosed)
	case p.children != nil:
		for _, child := range p.children {
			w.text("--", boundary, crlf)
			if err := w.part(child); err != nil {
				return err
			}
			w.text(crlf)
		}
		w.text("--", boundary, "--", crlf)
		return nil
	case p.base64:
		return writeBase64(w.out, p.body)
	default:
		return p.body.Write(w.out)
	}
}

func (w *writer) text(pieces ...string) {
	for _, piece := range pieces {
		_, _ = w.out.WriteString(piece)
	}
}

// MediaType gives the lower-case type/subtype that a text starts with, or else OctetStream.
func MediaType(text string) string {
	text, _, _ = strings.Cut(text, ";")
	text = strings.ToLower(strings.TrimSpace(text))
	major, minor, _ := strings.Cut(text, "/")
	for _, token := range []string{major, minor} {
		if token == "" || len(token) > 127 || !isPrintable(token) || strings.ContainsAny(token, ` ()<>@,:\"/[]?=`) {
			return OctetStream
		}
	}
	return text
}
