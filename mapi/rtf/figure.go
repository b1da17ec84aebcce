package rtf

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"unicode/utf8"
)

// Figure is a file as the text shows it: a picture, or else its name.
type Figure struct {
	Name string
	URL  string // of a picture
	// IsIcon is set for an object that Outlook showed as no more than its name.
	IsIcon bool
	// Position counts the characters before an attachment, and each line end as one.
	Position int64
}

// Nowhere is the position of an attachment that has none.
const Nowhere = math.MaxUint32

// Markup gives the picture as HTML. A width of 0 leaves it its own.
func (f Figure) Markup(width int) string {
	size := ""
	if width > 0 {
		size = fmt.Sprintf(` width="%d"`, width)
	}
	return `<img src="` + html.EscapeString(f.URL) + `" alt="` + html.EscapeString(f.Name) + `"` + size + `>`
}

// showFigure adds nothing to the plain text, which in Outlook too has at most a blank there.
func (p *parser) showFigure(figure Figure, width int) {
	switch {
	case figure.URL != "":
		p.info.Pictures++
		p.html.markup(figure.Markup(width), run{link: p.link}, p.paragraph)
	case figure.Name != "":
		p.render([]byte("[" + figure.Name + "]"))
	}
}

func (p *parser) showAttachment() {
	p.showFigure(p.unplaced[0], 0)
	p.unplaced = p.unplaced[1:]
}

func (p *parser) placeholder() {
	p.info.Placeholders++
	if p.info.Origin != FromHTML && len(p.unplaced) > 0 {
		p.showAttachment()
	}
}

// renderAtPositions renders text, with the attachments whose positions lie within it.
func (p *parser) renderAtPositions(text []byte) {
	start := 0
	for i, b := range text {
		if !utf8.RuneStart(b) {
			continue
		}
		if p.isAttachmentDue() {
			p.render(text[start:i])
			start = i
		}
		p.passPosition()
	}
	p.render(text[start:])
}

func (p *parser) isAttachmentDue() bool {
	return p.options.ByPosition && len(p.unplaced) > 0 && p.unplaced[0].Position <= p.position
}

// passPosition comes before each character and line end.
func (p *parser) passPosition() {
	for p.isAttachmentDue() {
		p.showAttachment()
	}
	p.position++
}

// showLastPictures puts below the text the pictures for which it had no place.
func (p *parser) showLastPictures() {
	p.state = state{}
	for _, figure := range p.unplaced {
		if figure.URL != "" && p.info.Origin != FromHTML {
			p.html.closeParagraph()
			p.showFigure(figure, 0)
		}
	}
}

// RenderText makes HTML of the plain text that write gives, with attachments at their positions.
func RenderText(w io.Writer, write func(io.Writer) error, attachments []Figure) error {
	p := newParser(nil, Options{HTML: w, Attachments: attachments, ByPosition: true})
	if err := write(textRenderer{p}); err != nil {
		return err
	}
	p.showLastPictures()
	p.html.end()
	return p.html.out.flush()
}

type textRenderer struct{ *parser }

func (r textRenderer) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		r.text(bytes.TrimRight(line, "\r\n"))
		if line[len(line)-1] == '\n' {
			r.boundary(paragraphEnd)
		}
	}
	return len(text), r.html.out.err
}
