package body

import (
	"bytes"
	"encoding/binary"
	"html"
	"io"
	"unicode"
	"unicode/utf8"

	"e4l2zimbra/stream"
)

// repairText replaces a stored text that has ? or look-alikes where a richer body
// has the true characters, as an 8-bit PR_BODY does. A stored text that also has
// other words stays, and then the richer body says more and must be shown too.
func (b *Body) repairText(rich stream.Content) (saysMore bool) {
	if b.Text.Write == nil {
		b.Text = rich
		return false
	}
	if !b.mayLackCharacters(rich, false) {
		return false
	}
	var inText, inRich charCount
	if b.Text.Write(&inText) != nil || rich.Write(&inRich) != nil {
		return false // it comes again when the body is written
	}
	lost := inRich.lostIn(&inText)
	// A character may have become two, as "ss" or as half a pair of bytes each.
	isCopy := inText.surplusOver(&inRich) <= 2*lost && !inText.hasOwnLetters(&inRich)
	if lost > 0 && isCopy {
		b.Text = rich
	}
	return lost > 0 && !isCopy
}

func (b *Body) repairTextFromHTML() {
	if page := b.HTML; page.Write != nil && b.Text.Write != nil && b.mayLackCharacters(page, true) {
		if text := converted(func(w io.Writer) error { return writePageText(w, page) }); text.Write != nil {
			b.repairText(text)
		}
	}
}

// mayLackCharacters is the quick test that the usual body stops at. It looks only at characters outside ASCII.
func (b *Body) mayLackCharacters(rich stream.Content, isHTML bool) bool {
	inRich := charCount{skipsASCII: true, isHTML: isHTML}
	if rich.Write(&inRich) != nil || len(inRich.counts) == 0 {
		return false
	}
	inText := charCount{skipsASCII: true}
	return b.Text.Write(&inText) == nil && inRich.lostIn(&inText) > 0
}

// charCount counts the characters of the UTF-8 that is written to it. One that two writes split is left out.
type charCount struct {
	skipsASCII, isHTML bool
	inTag, pastHead    bool
	counts             map[rune]int
	questionMarks      int
}

func (c *charCount) Write(text []byte) (int, error) {
	if c.isHTML {
		c.countPage(text)
	} else {
		c.countText(text)
	}
	return len(text), nil
}

func (c *charCount) countText(text []byte) {
	const highBits = 0x8080808080808080
	c.questionMarks += bytes.Count(text, []byte("?"))
	for len(text) > 0 {
		switch {
		case c.skipsASCII && len(text) >= 8 && binary.LittleEndian.Uint64(text)&highBits == 0:
			text = text[8:]
		case c.skipsASCII && text[0] < utf8.RuneSelf:
			text = text[1:]
		default:
			r, size := utf8.DecodeRune(text)
			c.count(r)
			text = text[size:]
		}
	}
}

// countPage leaves out the tags and the head, where Word names fonts and styles in any script.
func (c *charCount) countPage(markup []byte) {
	for len(markup) > 0 {
		var piece []byte
		if c.inTag {
			var closed bool
			piece, markup, closed = bytes.Cut(markup, []byte(">"))
			c.inTag = !closed
			if !c.pastHead && bytes.EqualFold(piece, []byte("/head")) {
				c.counts, c.pastHead = nil, true
			}
			continue
		}
		piece, markup, c.inTag = bytes.Cut(markup, []byte("<"))
		c.countText(piece)
		c.countEntities(piece)
	}
}

func (c *charCount) count(r rune) {
	if r < utf8.RuneSelf && c.skipsASCII || r == utf8.RuneError || r == '\u00A0' {
		return
	}
	if c.counts == nil {
		c.counts = map[rune]int{}
	}
	c.counts[r]++
}

func (c *charCount) countEntities(markup []byte) {
	const maxEntity = 10
	_, markup, _ = bytes.Cut(markup, []byte("&"))
	for piece := range bytes.SplitSeq(markup, []byte("&")) {
		name, _, ended := bytes.Cut(piece[:min(len(piece), maxEntity)], []byte(";"))
		switch string(name) {
		case "nbsp", "amp", "lt", "gt", "quot":
		default:
			if ended {
				r, _ := utf8.DecodeRuneInString(html.UnescapeString("&" + string(name) + ";"))
				c.count(r)
			}
		}
	}
}

// lostIn counts the characters that a copy lacks altogether. A bullet, a dash
// or a smiley may have a fair stand-in, and is lost only if that is a question mark.
func (c *charCount) lostIn(other *charCount) (lost int) {
	hasMarks := other.questionMarks > c.questionMarks || c.isHTML && other.questionMarks > 0
	for r, count := range c.counts {
		if r >= utf8.RuneSelf && other.counts[r] == 0 &&
			(hasMarks && !unicode.IsSpace(r) || unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Sm, unicode.Sc)) {
			lost += count
		}
	}
	return lost
}

// hasOwnLetters finds letters outside ASCII that the other text lacks. One of
// the two was then read in the wrong code page, and it may be the other.
func (c *charCount) hasOwnLetters(other *charCount) bool {
	for r := range c.counts {
		if r >= utf8.RuneSelf && unicode.IsLetter(r) && other.counts[r] == 0 {
			return true
		}
	}
	return false
}

// surplusOver counts the letters and digits that the other text does not account for.
func (c *charCount) surplusOver(other *charCount) (surplus int) {
	for r, count := range c.counts {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			surplus += max(count-other.counts[r], 0)
		}
	}
	return surplus
}
