package rtf

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"e4l2zimbra/mapi/codepage"
)

const maxPending = 4096

// decoder turns the document's bytes into UTF-8. Bytes gather until something
// changes, so a double-byte character may be escaped whole, in part or not at all.
type decoder struct {
	codePage      int
	pending       []byte
	decoded       []byte
	toSkip        int  // what is left of a \u's fallback
	highSurrogate rune // waits for the next \u
}

func (p *parser) setCodePage(codePage int) {
	switch {
	case codePage == 0, codePage == codepage.UTF16LE, codePage == codepage.UTF16BE: // cannot describe RTF's bytes
	case codepage.Stateful(codePage): // names the mail's 7-bit transfer form
		p.codePage = cmp.Or(codepage.ANSI(codePage), p.codePage)
	default:
		p.codePage = codePage
	}
}

func (p *parser) literal(raw []byte) {
	skipped := min(p.toSkip, len(raw))
	p.toSkip -= skipped
	p.pending = append(p.pending, raw[skipped:]...)
	if len(p.pending) >= maxPending {
		p.decodePending(false)
	}
}

func (p *parser) flushText() {
	if len(p.pending) > 0 {
		p.decodePending(true)
	}
}

// decodePending keeps half a character for later, unless the text is complete.
func (p *parser) decodePending(complete bool) {
	used := len(p.pending)
	switch font := p.currentFont(); {
	case p.showsSymbols(font):
		p.decoded = p.decoded[:0]
		for _, b := range p.pending {
			p.decoded = utf8.AppendRune(p.decoded, font.symbols.character(b))
		}
		p.text(p.decoded)
	case isASCII(p.pending):
		p.text(p.pending)
	default:
		used = p.decodeIn(font, complete)
		p.text(p.decoded)
	}
	p.pending = p.pending[:copy(p.pending, p.pending[used:])]
}

// decodeIn reads the pending bytes in the first code page under which they are possible.
func (p *parser) decodeIn(font *font, complete bool) (used int) {
	labels := []int{p.codePage, p.options.CodePage, p.options.SiteCodePage}
	var own int
	if font != nil {
		own = font.codePage
	}
	// Exchange writes UTF-8 whatever a font says, and other writers only name it.
	label := cmp.Or(own, p.codePage)
	if p.codePage == codepage.UTF8 {
		label = codepage.UTF8
		labels[0] = own
	}
	if _, known := codepage.Encoding(label); !known {
		p.damaged(Damage(fmt.Sprintf("its code page %d is unknown", label)))
	}
	charset := codepage.EncodingOrWestern(label)
	used = p.transform(charset, complete)
	if !codepage.Doubtful(p.decoded) {
		return used
	}
	var others []encoding.Encoding
	for _, codePage := range labels {
		other, _ := codepage.Encoding(codePage)
		others = append(others, other)
	}
	charset, asLabelled := codepage.Choose(func() io.Reader { return bytes.NewReader(p.pending[:used]) }, charset, others...)
	byFont := own != 0 && own != label && charset == others[0]
	p.info.Mislabelled = p.info.Mislabelled || !asLabelled && !byFont && p.destination != toFontTable
	return p.transform(charset, complete)
}

func (p *parser) transform(charset encoding.Encoding, complete bool) (used int) {
	room := (len(p.pending) + 2) * utf8.UTFMax
	p.decoded = slices.Grow(p.decoded[:0], room)[:room]
	// Decoders replace what is invalid, so the only error is half a character.
	n, used, _ := charset.NewDecoder().Transform(p.decoded, p.pending, complete)
	p.decoded = p.decoded[:n]
	return used
}

func isASCII(text []byte) bool {
	var all byte
	for _, b := range text {
		all |= b
	}
	return all < utf8.RuneSelf
}

// unicode reads \u, a UTF-16 unit that is written as a signed number.
func (p *parser) unicode() {
	char := rune(p.lexer.param)
	if char < 0 {
		char += 1 << 16
	}
	p.toSkip = max(p.fallback, 0)
	high := p.highSurrogate
	p.highSurrogate = 0
	switch font := p.currentFont(); {
	case char >= 0xD800 && char < 0xDC00:
		p.highSurrogate = char
		return
	case utf16.IsSurrogate(char):
		char = utf16.DecodeRune(high, char)
	case char>>8 == 0xF0 && p.showsSymbols(font): // where Windows puts a symbol font
		char = font.symbols.character(byte(char))
	}
	p.decoded = utf8.AppendRune(p.decoded[:0], char)
	p.text(p.decoded)
}

// showsSymbols is false for wrapped HTML, which names its own fonts.
func (p *parser) showsSymbols(font *font) bool {
	return font != nil && font.symbolic && p.info.Origin != FromHTML &&
		(p.destination == toBody || p.destination == toListMarker)
}
