package mail

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"

	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/stream"
)

// content builds mixed(alternative(text, related(HTML, images)), files), less
// each level that would have only one part.
func (m *message) content(details details, files []File) (*mimewrite.Part, error) {
	importable, err := m.importableFile()
	if err != nil {
		return nil, err
	}
	var text, html *mimewrite.Part
	if m.body.Text.Write != nil || m.body.HTML.Write == nil {
		text = mimewrite.Text("text/plain", textWithDetails(details.text(), m.body.Text))
	}
	if m.body.HTML.Write != nil {
		html = m.htmlPart(details.html())
	}
	files = slices.Concat(files, importable, OriginalRTF(m.body))
	if AttachesProperties(m.kind) {
		files = append(files, propertiesFile(m.item))
	}
	related := []*mimewrite.Part{html}
	mixed := []*mimewrite.Part{nil} // the body takes the first place
	for _, file := range files {
		if file.isShown {
			related = append(related, file.part().Inline(file.Name))
		} else {
			mixed = append(mixed, file.Part())
		}
	}
	mixed[0] = mimewrite.Multipart("alternative", text, mimewrite.Multipart("related", related...))
	return mimewrite.Multipart("mixed", mixed...), nil
}

func (m *message) htmlPart(details string) *mimewrite.Part {
	if m.body.Undecoded.Write == nil {
		return mimewrite.Text("text/html", htmlWithDetails(details, m.body.HTML))
	}
	details = nonASCII.ReplaceAllStringFunc(details, func(letter string) string { return fmt.Sprintf("&#%d;", []rune(letter)[0]) })
	return mimewrite.Binary("text/html", htmlWithDetails(details, m.body.Undecoded), mimewrite.Param{Name: "charset", Value: m.body.Charset})
}

var nonASCII = regexp.MustCompile(`[^[:ascii:]]`)

// importableFile gives an embedded contact, list, appointment or task in its own format.
func (m *message) importableFile() ([]File, error) {
	if !m.embedded || m.ctx.Importable == nil {
		return nil, nil
	}
	extension, write, err := m.ctx.Importable(m.item, m.ctx, m.found)
	if write == nil {
		return nil, err
	}
	name := cmp.Or(m.subject(), string(m.kind)) + extension
	return []File{{Name: name, MediaType: mediaTypes[extension], Content: measured(write), charset: "utf-8"}}, nil
}

// bodyStart gives the start of the body as plain text. A body that cannot be
// read gives none here, and fails when the message is written.
func (m *message) bodyStart() string {
	const length = 1000
	text, _, _ := m.body.PlainText(length)
	return text
}

func measured(write func(io.Writer) error) stream.Content {
	content := stream.Content{Write: write}
	content.Size, _ = content.Measure() // a failure comes again when the message is written
	return content
}

func textWithDetails(details string, text stream.Content) stream.Content {
	if text.Write == nil {
		return mimewrite.String(details)
	}
	if details == "" {
		return text
	}
	return mimewrite.Concat(mimewrite.String(details+"\r\n"), text)
}

var bodyTag = regexp.MustCompile(`(?i)<body(?:"[^"]*"|'[^']*'|[^"'>])*>`)

// htmlWithDetails puts markup at the top of an HTML document's body.
func htmlWithDetails(details string, html stream.Content) stream.Content {
	if details == "" {
		return html
	}
	const maxHead = 256 << 10
	return stream.Content{Size: html.Size + int64(len(details)), Write: func(w io.Writer) error {
		source := stream.Pipe(html.Write)
		defer source.Close()
		start, _ := io.ReadAll(io.LimitReader(source, maxHead)) // the copy meets a failure again
		offset := 0
		if match := bodyTag.FindIndex(start); match != nil {
			offset = match[1]
		}
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(slices.Insert(start, offset, []byte(details)...)), source))
		return err
	}}
}
