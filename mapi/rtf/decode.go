package rtf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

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
	switch codePage {
	case 0, codepage.UTF16LE, codepage.UTF16BE: // cannot describe RTF's bytes
	case 50220, 50221, 50222, 50225, 52936: // name the mail's 7-bit transfer form
		p.codePage = codepage.ANSI(codePage)
	default:
		p.codePage = codePage
	}
}

func (p *parser) literal(raw []byte) {
	skipped := min(p.toSkip, len(raw))
	p.toSkip -= skipped
	if p.pending = append(p.pending, raw[skipped:]...); len(p.pending) >= maxPending {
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
			p.decoded = utf8.AppendRune(p.decoded, font.symbol(b))
		}
		p.text(p.decoded)
	case isASCII(p.pending):
		p.text(p.pending)
	default:
		room := len(p.pending) * utf8.UTFMax
		p.decoded = slices.Grow(p.decoded[:0], room)[:room]
		// Decoders replace what is invalid, so the only error is half a character.
		var n int
		n, used, _ = p.encodingOf(font).NewDecoder().Transform(p.decoded, p.pending, complete)
		p.text(p.decoded[:n])
	}
	p.pending = p.pending[:copy(p.pending, p.pending[used:])]
}

func (p *parser) encodingOf(font *font) encoding.Encoding {
	codePage := p.codePage
	if font != nil {
		codePage = cmp.Or(font.codePage, codePage)
	}
	found, ok := codepage.Encoding(codePage)
	if !ok {
		p.damaged(Damage(fmt.Sprintf("its code page %d is unknown", codePage)))
		return charmap.Windows1252
	}
	return found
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
		char = font.symbol(byte(char))
	}
	p.decoded = utf8.AppendRune(p.decoded[:0], char)
	p.text(p.decoded)
}

// showsSymbols is false for wrapped HTML, which names its own fonts.
func (p *parser) showsSymbols(font *font) bool {
	return font != nil && font.symbolic && p.info.Origin == Native &&
		(p.destination == toBody || p.destination == toListMarker)
}

// The symbols that Outlook's bullets and automatic corrections use.
var (
	wingdings = map[byte]rune{
		'J': '☺', 'K': '😐', 'L': '☹', '(': '☎', '*': '✉', 'l': '●', 'n': '■', 'q': '❑', 'v': '❖',
		0xA7: '▪', 0xD8: '➢', 0xDF: '←', 0xE0: '→', 0xE7: '⬅', 0xE8: '➔', 0xF0: '⇨', 0xF3: '⇔', 0xFB: '✗', 0xFC: '✓',
	}
	symbols = map[byte]rune{
		0xA3: '≤', 0xA5: '∞', 0xA8: '♦', 0xAC: '←', 0xAE: '→', 0xB3: '≥', 0xB4: '×', 0xB7: '•', 0xB8: '÷',
		0xB9: '≠', 0xBB: '≈', 0xD2: '®', 0xD3: '©', 0xD4: '™', 0xDE: '⇒',
	}
	greek = []rune("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ") // from 'A' on
)

func (f *font) symbol(b byte) rune {
	switch name := strings.TrimSpace(f.name); {
	case name == "Wingdings":
		return cmp.Or(wingdings[b], rune(b))
	case name == "Symbol" && b >= 'A' && b <= 'z':
		return greek[b-'A']
	}
	return cmp.Or(symbols[b], rune(b))
}
