package rtf

import (
	"bytes"
	"io"

	"e4l2zimbra/mapi/picture"
)

const twipsPerPixel = 15

// Embedded is a picture or an OLE object within a Native document.
type Embedded struct {
	// IsObject is set where Data is an OLE 1 stream, and not a picture.
	IsObject bool
	// IsPreview is set for a picture that only stands for the object before it.
	IsPreview bool
	// Rows is set where Data is a device-dependent bitmap, which has no header.
	Rows *picture.Device
	// Data can be read only during the call.
	Data io.Reader
}

// extent is the size at which something is shown, in twips and per cent.
type extent struct{ width, scale int }

func (e extent) pixels() int {
	const maxPixels = 1 << 14
	if e.scale > 0 {
		e.width = e.width * min(e.scale, 10_000) / 100
	}
	return min(e.width/twipsPerPixel, maxPixels)
}

func (p *parser) embeds() bool {
	inPlace := p.destination == toBody || p.destination == toShapePicture
	return p.info.Origin == Native && inPlace && !p.style.hidden && !p.style.deleted && p.options.Embed != nil
}

// picture reads a \pict group, whose description comes before its data.
func (p *parser) picture() {
	defer p.lexer.skipGroup()
	if !p.embeds() {
		return
	}
	var size extent
	rows := picture.Device{BitsPerPixel: 1}
	numbers := map[string]*int{
		"picwgoal": &size.width, "picscalex": &size.scale,
		"picw": &rows.Width, "pich": &rows.Height, "wbmbitspixel": &rows.BitsPerPixel, "wbmwidthbytes": &rows.RowBytes, //nolint:misspell // a control word
	}
	data := &dataReader{lexer: &p.lexer}
	embedded := Embedded{IsPreview: p.inResult, Data: data}
	for data.atControl() {
		if number := numbers[string(p.lexer.data)]; number != nil {
			*number = p.lexer.param
		}
		if string(p.lexer.data) == "wbitmap" {
			embedded.Rows = &rows
		}
	}
	p.embed(embedded, size)
}

func (p *parser) objectData() {
	defer p.lexer.skipGroup()
	if p.embeds() {
		figure := p.embed(Embedded{IsObject: true, Data: &dataReader{lexer: &p.lexer}}, p.object.extent)
		p.object.shown = figure.URL != "" || figure.IsIcon
	}
}

type object struct {
	extent
	shown bool // so that its result would only repeat it
}

func (p *parser) objectResult() {
	p.inResult = true
	if p.object.shown {
		p.lexer.skipGroup()
	}
}

func (p *parser) embed(embedded Embedded, size extent) Figure {
	figure := p.options.Embed(embedded)
	if figure == (Figure{}) {
		p.formatted() // only the document itself shows it
		return figure
	}
	p.info.Embedded++
	p.showMarker()
	p.showFigure(figure, size.pixels())
	return figure
}

// shapeProperty passes over all of a drawing's properties but its picture.
func (p *parser) shapeProperty() {
	p.lexer.fill()
	name, _, _ := bytes.Cut(p.lexer.rest[:min(len(p.lexer.rest), lookahead)], []byte("}"))
	if bytes.HasSuffix(bytes.TrimSpace(name), []byte(`\sn pib`)) && p.destination == toShape {
		p.destination = toShapePicture
	} else {
		p.lexer.skipGroup()
	}
}

// dataReader gives the bytes that the rest of a group spells in hex or holds as \bin.
type dataReader struct {
	lexer *lexer
	digit byte // the first of a pair, with the bit 0x10
}

// atControl moves to the next control word, unless data or the group's end comes first.
func (d *dataReader) atControl() bool {
	for l := d.lexer; l.binary == 0 && l.fill(); {
		switch next := l.rest[0]; {
		case next == '\\':
			l.next()
			return true
		case next == '{':
			l.skipNextGroup()
		case next == '}' || hexDigits[next] != 0:
			return false
		default:
			l.take(1)
		}
	}
	return false
}

// hexDigits has each digit's value, with the bit 0x10.
var hexDigits = func() (digits [256]byte) {
	for value := range byte(16) {
		digits["0123456789abcdef"[value]], digits["0123456789ABCDEF"[value]] = 0x10|value, 0x10|value
	}
	return digits
}()

func (d *dataReader) Read(p []byte) (n int, _ error) {
	for l := d.lexer; n == 0 && len(p) > 0; {
		switch {
		case d.atControl():
		case !l.fill() || l.binary == 0 && l.rest[0] == '}':
			return 0, io.EOF
		case l.binary > 0:
			n = copy(p, l.take(min(l.binary, len(l.rest), len(p))))
			l.binary -= n
		default:
			n = d.decode(p)
		}
	}
	return n, nil
}

// decode reads digits and line ends as far as the lexer has them ready.
func (d *dataReader) decode(p []byte) (n int) {
	used := 0
	for _, char := range d.lexer.rest {
		digit := hexDigits[char]
		if n == len(p) || digit == 0 && char != '\r' && char != '\n' {
			break
		}
		used++
		switch {
		case digit == 0:
		case d.digit == 0:
			d.digit = digit
		default:
			p[n], d.digit = d.digit<<4|digit&0x0F, 0
			n++
		}
	}
	d.lexer.take(used)
	return n
}
