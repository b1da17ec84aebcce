package mail

import (
	"cmp"
	"errors"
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
		text = mimewrite.Text("text/plain", prefixed(details.text(), m.body.Text))
	}
	if m.body.HTML.Write != nil {
		html = m.htmlPart(details.html())
	}
	related, mixed := []*mimewrite.Part{html}, []*mimewrite.Part{nil}
	for _, file := range slices.Concat(files, importable, m.madeFiles()) {
		if file.isShown {
			related = append(related, file.part().Inline(file.Name))
		} else {
			mixed = append(mixed, file.Part())
		}
	}
	mixed[0] = mimewrite.Multipart("alternative", text, mimewrite.Multipart("related", related...))
	return mimewrite.Multipart("mixed", mixed...), nil
}

func (m *message) htmlPart(opening string) *mimewrite.Part {
	if m.body.Undecoded.Write == nil {
		return mimewrite.Text("text/html", withOpening(opening, m.body.HTML))
	}
	opening = nonASCII.ReplaceAllStringFunc(opening, func(letter string) string { return fmt.Sprintf("&#%d;", []rune(letter)[0]) })
	return mimewrite.Binary("text/html", withOpening(opening, m.body.Undecoded), mimewrite.Param{Name: "charset", Value: m.body.Charset})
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

// madeFiles gives the files that keep what MIME has no other place for.
func (m *message) madeFiles() []File {
	var files []File
	if m.body.RTF.Write != nil {
		files = append(files, File{Name: "body.rtf", MediaType: "application/rtf", Content: m.body.RTF})
	}
	if m.body.Damaged.Size() > 0 {
		files = append(files, File{Name: "damaged-body.bin", Content: mimewrite.Blob(m.body.Damaged)})
	}
	if AttachesProperties(m.kind) {
		files = append(files, propertiesFile(m.item))
	}
	return files
}

// opening gives the start of the body as plain text. A body that cannot be
// read gives none here, and fails when the message is written.
func (m *message) opening() string {
	const length = 1000
	text, _, _ := m.body.PlainText(length)
	return text
}

func measured(write func(io.Writer) error) stream.Content {
	content := stream.Content{Write: write}
	content.Size, _ = content.Measure() // a failure comes again when the message is written
	return content
}

var errFull = errors.New("buffer is full")

type limitedBuffer struct {
	data  []byte
	limit int
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	taken := min(len(data), b.limit-len(b.data))
	if b.data = append(b.data, data[:taken]...); taken < len(data) {
		return taken, errFull
	}
	return taken, nil
}

func prefixed(opening string, text stream.Content) stream.Content {
	if text.Write == nil {
		return mimewrite.String(opening)
	}
	if opening == "" {
		return text
	}
	return inserted(opening+"\r\n", 0, text)
}

var bodyTag = regexp.MustCompile(`(?i)<body(?:"[^"]*"|'[^']*'|[^"'>])*>`)

// withOpening puts markup at the top of an HTML document's body.
func withOpening(opening string, html stream.Content) stream.Content {
	if opening == "" {
		return html
	}
	const maxHead = 256 << 10
	start := &limitedBuffer{limit: maxHead}
	_ = html.Write(start) // a real failure comes again when the whole is written
	offset := 0
	if match := bodyTag.FindIndex(start.data); match != nil {
		offset = match[1]
	}
	return inserted(opening, offset, html)
}

func inserted(text string, offset int, content stream.Content) stream.Content {
	return stream.Content{Size: content.Size + int64(len(text)), Write: func(w io.Writer) error {
		out := &inserter{out: w, text: text, offset: offset}
		if err := content.Write(out); err != nil {
			return err
		}
		_, err := io.WriteString(w, out.text)
		return err
	}}
}

// inserter passes bytes on, and adds its text once offset of them have gone by.
type inserter struct {
	out    io.Writer
	text   string
	offset int
}

func (w *inserter) Write(data []byte) (int, error) {
	if w.text == "" || len(data) < w.offset {
		w.offset -= len(data)
		return w.out.Write(data)
	}
	for _, piece := range [][]byte{data[:w.offset], []byte(w.text), data[w.offset:]} {
		if _, err := w.out.Write(piece); err != nil {
			return 0, err
		}
	}
	w.text = ""
	return len(data), nil
}
