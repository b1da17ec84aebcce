package rtf

import "bytes"

// boundary is the end of a piece of the layout.
type boundary uint8

const (
	lineEnd boundary = iota
	paragraphEnd
	cellEnd
	rowEnd
)

const maxMarker = 64

// text sends UTF-8 to the current destination.
func (p *parser) text(text []byte) {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	p.field.hasResult = p.field.hasResult || p.destination == p.field.destination && len(text) > 0
	switch p.destination {
	case toFontTable:
		p.fontName(text)
	case toColorTable:
		p.endColors(text)
	case toFieldInstruction:
		p.field.instruction = appendUpTo(p.field.instruction, text, maxInstruction)
	case toListMarker:
		p.marker = appendUpTo(p.marker, text, maxMarker)
	case toFormChoice:
		p.field.chosen = appendUpTo(p.field.chosen, text, maxInstruction)
	case toBody, toHTMLTag:
		if len(text) > 0 && p.visible() {
			p.show(text)
		}
	}
}

func appendUpTo(kept, more []byte, limit int) []byte {
	if len(kept)+len(more) > limit {
		return kept
	}
	return append(kept, more...)
}

func (p *parser) visible() bool {
	if p.info.Origin == FromHTML {
		return p.destination == toHTMLTag || p.destination == toBody && !p.rtfOnly
	}
	return p.destination == toBody && !p.style.hidden && !p.style.deleted
}

func (p *parser) show(text []byte) {
	p.bodyBegun = true
	blank := len(bytes.TrimSpace(text)) == 0
	p.info.HasContent = p.info.HasContent || !blank
	if p.info.Origin == FromHTML {
		p.html.out.putBytes(text)
		return
	}
	p.showMarker()
	if !blank {
		p.noteFormatting()
	}
	if p.link != "" {
		p.field.shown = appendUpTo(p.field.shown, text, maxInstruction)
	}
	p.plain.text(text)
	if p.options.ByPosition {
		p.renderAtPositions(text)
	} else {
		p.render(text)
	}
}

func (p *parser) render(text []byte) {
	if len(text) == 0 {
		return
	}
	format := p.style
	format.font = p.currentFont()
	p.html.text(text, run{format, p.link}, p.paragraph)
}

// showMarker writes a list item's bullet or number. It comes before the item's
// own indents in the document, so it has waited for them.
func (p *parser) showMarker() {
	if len(p.marker) == 0 {
		return
	}
	p.formatted()
	p.plain.text(p.marker)
	p.html.text(p.marker, run{style: style{halfPoints: p.style.halfPoints}}, p.paragraph)
	p.marker = p.marker[:0]
}

// noteFormatting disregards fonts and one size throughout, which every document has.
func (p *parser) noteFormatting() {
	if p.firstSize == 0 {
		p.firstSize = p.style.halfPoints
	}
	font := p.currentFont()
	needsItsFont := font != nil && font.symbolic && !font.symbols.isConverted()
	if p.style != (style{font: p.style.font, halfPoints: p.firstSize}) || p.link != "" || p.paragraph.align != "" || needsItsFont {
		p.formatted()
	}
}

func (p *parser) formatted() { p.info.Formatted = p.info.Origin == Native }

func (p *parser) boundary(end boundary) {
	switch {
	case !p.visible():
	case p.info.Origin == FromHTML:
		p.html.out.put("\r\n")
	default:
		if end == cellEnd {
			p.formatted()
		}
		p.showMarker()
		p.passPosition()
		p.plain.boundary(end)
		p.html.boundary(end, p.paragraph)
	}
}

func (p *parser) htmlTag() {
	if p.info.Origin == FromHTML {
		p.destination = toHTMLTag
	} else {
		p.lexer.skipGroup()
	}
}

// plainWriter lays a document out as text, with tabs between a row's cells.
type plainWriter struct {
	out       output
	cellEnded bool
}

func (w *plainWriter) text(text []byte) {
	w.separateCell()
	w.out.putBytes(text)
}

func (w *plainWriter) boundary(end boundary) {
	if end != rowEnd {
		w.separateCell()
	}
	w.cellEnded = end == cellEnd
	if !w.cellEnded {
		w.out.put("\r\n")
	}
}

func (w *plainWriter) separateCell() {
	if w.cellEnded {
		w.out.put("\t")
		w.cellEnded = false
	}
}
