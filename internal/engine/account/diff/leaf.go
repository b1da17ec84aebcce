package diff

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/textproto"
	"strings"
)

// Leaf is a part that holds no others. An attached message counts as one.
type Leaf struct {
	MediaType string
	IsFile    bool
	// Exact is unset where the encoding lets a server change how lines end.
	Exact bool
	Body  io.Reader

	charset, filename string
	// By these the HTML finds a picture.
	contentID, location string
}

// maxDepth is far beyond any real message's nesting. Deeper parts are compared as bytes.
const maxDepth = 50

// EachLeaf visits the parts of a message in order.
func EachLeaf(header textproto.MIMEHeader, body io.Reader, visit func(Leaf) error) error {
	return eachLeaf(header, body, 0, visit)
}

func eachLeaf(header textproto.MIMEHeader, body io.Reader, depth int, visit func(Leaf) error) error {
	// A field that cannot be parsed gives the defaults, and does so on both sides.
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if strings.HasPrefix(mediaType, "multipart/") && depth < maxDepth {
		parts := multipart.NewReader(body, params["boundary"])
		for {
			part, err := parts.NextRawPart()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a message that was cut short
				return nil
			}
			if err == nil {
				err = eachLeaf(part.Header, part, depth+1, visit)
			}
			if err != nil {
				return err
			}
		}
	}
	disposition, dispositionParams, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	part := Leaf{
		MediaType: cmp.Or(mediaType, "text/plain"), charset: strings.ToLower(params["charset"]),
		filename: cmp.Or(dispositionParams["filename"], params["name"]), Body: body,
		contentID: Words(header.Get("Content-ID")), location: Words(header.Get("Content-Location")),
	}
	part.IsFile = part.filename != "" || disposition == "attachment"
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		part.Body, part.Exact = base64.NewDecoder(base64.StdEncoding, body), true
	case "quoted-printable":
		part.Body = quotedprintable.NewReader(body)
	case "binary":
		part.Exact = true
	}
	return visit(part)
}

// Write gives the decoded content.
func (l Leaf) Write(w io.Writer) error {
	if !l.Exact {
		w = withoutReturns{w}
	}
	_, err := io.CopyBuffer(w, l.Body, make([]byte, 4<<10))
	return err
}

// withoutReturns drops carriage returns.
type withoutReturns struct{ io.Writer }

func (w withoutReturns) Write(data []byte) (int, error) {
	for piece := range bytes.SplitSeq(data, []byte{'\r'}) {
		if _, err := w.Writer.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
