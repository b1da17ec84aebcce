package rtf

import (
	"cmp"
	"strings"
)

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
