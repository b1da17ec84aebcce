package rtf

import (
	"bytes"
	"cmp"
	"strings"

	"e4l2zimbra/mapi/codepage"
)

const (
	maxTableEntries = 4096
	maxFontName     = 64
	symbolCharset   = 2
)

type tables struct {
	fonts       map[int]*font
	defaultFont int
	newFont     *font // the entry being read
	colors      []color
	newColor    color
}

type font struct {
	name     string
	named    bool // the name has ended
	codePage int  // 0 for the document's
	symbolic bool
	symbols  symbolFont
}

// color is 0xRRGGBB with the bit colorSet, or 0 for the reader's own choice.
type color uint32

const (
	colorSet color = 1 << 24
	black          = colorSet
	white          = colorSet | 0xFFFFFF
)

func (p *parser) selectFont() {
	if p.destination != toFontTable {
		p.style.font = p.fonts[p.lexer.param]
		return
	}
	p.newFont = &font{}
	if len(p.fonts) < maxTableEntries {
		p.fonts[p.lexer.param] = p.newFont
	}
}

// currentFont is nil where the text has no known font.
func (p *parser) currentFont() *font {
	switch {
	case p.destination == toFontTable:
		return p.newFont
	case p.destination == toHTMLTag: // always in the document's code page
		return nil
	case p.style.font != nil:
		return p.style.font
	}
	return p.fonts[p.defaultFont]
}

func (p *parser) setFontCharset() {
	if f := p.newFont; f != nil && p.destination == toFontTable {
		f.symbolic = p.lexer.param == symbolCharset
		if f.codePage == 0 {
			f.codePage = codepage.ForCharset(p.lexer.param)
		}
	}
}

func (p *parser) setFontCodePage() {
	if _, known := codepage.Encoding(p.lexer.param); known && p.newFont != nil && p.destination == toFontTable {
		p.newFont.codePage = p.lexer.param
	}
}

func (t *tables) fontName(text []byte) {
	if f := t.newFont; f != nil && !f.named && len(f.name)+len(text) <= maxFontName {
		text, _, f.named = bytes.Cut(text, []byte(";"))
		f.name += string(text)
		f.symbols = symbolsOf(f.name)
		f.symbolic = f.symbolic || f.named && f.symbols != nil && f.codePage == 0
	}
}

func colorPart(shift int) action {
	return func(p *parser) { p.newColor |= colorSet | color(uint8(p.lexer.param))<<shift }
}

// endColors ends one entry of the colour table for each semicolon.
func (t *tables) endColors(text []byte) {
	for range min(bytes.Count(text, []byte(";")), maxTableEntries-len(t.colors)) {
		t.colors, t.newColor = append(t.colors, t.newColor), 0
	}
}

// colorOtherThan gives the colour that the control word names, unless that is the usual one.
func (p *parser) colorOtherThan(usual color) color {
	if i := p.lexer.param; i >= 0 && i < len(p.colors) && p.colors[i] != usual {
		return p.colors[i]
	}
	return 0
}

// symbolFont gives Unicode for the codes of a font that has no letters in their places.
type symbolFont map[byte]rune

// row enters characters from a code on. A blank leaves its code out.
func (f symbolFont) row(first byte, characters string) symbolFont {
	for i, character := range []rune(characters) {
		if character != ' ' {
			f[first+byte(i)] = character
		}
	}
	return f
}

// symbolFonts has all of Symbol and Wingdings, and of the others what mail uses.
var symbolFonts = map[string]symbolFont{
	"symbol": symbolFont{}.
		row(0x20, "  ∀ ∃  ∋  ∗  −").
		row(0x40, "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ ∴ ⊥ ").
		row(0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ   ∼").
		row(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵").
		row(0xC0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓").
		row(0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
	"wingdings": symbolFont{}.
		row(0x20, " ✏✂✁👓🔔📖🕯☎✆✉🖃📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲🖳🖴🖫🖬✇✍").
		row(0x40, "🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣☠🏳🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸♈♉").
		row(0x60, "♊♋♌♍♎♏♐♑♒♓🙰🙵●❍■□□❑❒⬧⧫◆❖⬥⌧⮹⌘❀✿❝❞").
		row(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿🙢🙠🙡🙣🙞🙜🙝🙟·•").
		row(0xA0, "▪○⭘⭘◉◎❍▪◻🟂✦★✶✴✹✵⯐⌖⟡⌑⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘").
		row(0xC0, "🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈⮊⮉⮋←").
		row(0xE0, "→↑↓↖↗↙↘⬅➔⬆⬇⬉⬈⬋⬊⇦⇨⇧⇩⇔⇳⬁⬀⬃⬂▭▫✗✓☒☑⊞"),
	"wingdings 2": symbolFont{}.row(0x4F, "✗✓☒☑☒☒").row(0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿").row(0x97, "●").row(0xA2, "■☐"),
	"wingdings 3": symbolFont{}.row(0x21, "←→↑↓").row(0x70, "▲▼△▽◀▶◁▷").row(0x7D, "▸"),
	"webdings":    symbolFont{}.row(0x33, "◀▶▲▼").row(0x61, "✔").row(0x63, "□").row(0x67, "■").row(0x6E, "●").row(0x72, "✖"),
}

func symbolsOf(fontName string) symbolFont {
	name := strings.TrimSpace(fontName)
	// Word lists hundreds of fonts, few of which start as these do.
	if name == "" || !strings.ContainsAny(name[:1], "SsWw") {
		return nil
	}
	return symbolFonts[strings.ToLower(name)]
}

// character leaves a code that has no entry as it is.
func (f symbolFont) character(code byte) rune { return cmp.Or(f[code], rune(code)) }

// isConverted reports whether all of the font's codes become Unicode, so that HTML need not name it.
func (f symbolFont) isConverted() bool { return len(f) > 128 }
