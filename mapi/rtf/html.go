package rtf

import (
	"fmt"
	"html"
	"strings"
	"unicode"
)

const (
	twipsPerPoint = 20
	maxIndent     = 400 * twipsPerPoint
	maxHalfPoints = 400
	maxKnownTags  = 64
)

// run is how a stretch of text looks, and where it leads.
type run struct {
	style
	link string
}

// htmlWriter renders true RTF. The document supplies only escaped text, numbers
// and checked links. List items keep their own markers, so numbers never change.
type htmlWriter struct {
	out                           output
	begun, inTable, inRow, inCell bool
	inParagraph                   bool
	lineHasText, afterSpace       bool
	run                           run
	runTags                       tags
	knownTags                     map[run]tags // a document keeps returning to a few formats
}

func (w *htmlWriter) text(text []byte, format run, layout paragraph) {
	if w.out.w == nil {
		return
	}
	w.openParagraph(layout)
	if format != w.run {
		w.setRun(format)
	}
	start := 0
	for i, b := range text {
		if entity := w.entity(b); entity != "" {
			w.out.putBytes(text[start:i])
			w.out.put(entity)
			start = i + 1
		}
		w.lineHasText, w.afterSpace = true, b == ' '
	}
	w.out.putBytes(text[start:])
}

func (w *htmlWriter) markup(element string, format run, layout paragraph) {
	w.text(nil, format, layout)
	w.out.put(element)
	w.lineHasText, w.afterSpace = true, false
}

var entities = [256]string{'<': "&lt;", '>': "&gt;", '&': "&amp;", '\t': "&emsp;", '\n': "<br>"}

func (w *htmlWriter) entity(b byte) string {
	if b == ' ' && (w.afterSpace || !w.lineHasText) {
		return "&nbsp;"
	}
	return entities[b]
}

func (w *htmlWriter) boundary(end boundary, layout paragraph) {
	if w.out.w == nil {
		return
	}
	switch end {
	case lineEnd:
		w.openParagraph(layout)
		w.out.put("<br>\r\n")
		w.lineHasText = false
	case paragraphEnd:
		w.openParagraph(layout)
		w.closeParagraph()
	case cellEnd:
		layout.inTable = true
		w.openParagraph(layout)
		w.closeCell()
	case rowEnd:
		w.closeRow()
	}
}

func (w *htmlWriter) end() {
	w.closeTable()
	w.close(&w.begun, "</body></html>\r\n")
}

func (w *htmlWriter) openParagraph(layout paragraph) {
	if w.inParagraph {
		return
	}
	w.open(&w.begun, `<html><head><meta charset="utf-8"></head><body>`+"\r\n")
	if layout.inTable {
		w.open(&w.inTable, `<table border="1" cellpadding="4" style="border-collapse:collapse">`)
		w.open(&w.inRow, "<tr>")
		w.open(&w.inCell, `<td valign="top">`)
	} else {
		w.closeTable()
	}
	w.open(&w.inParagraph, "<div"+styleAttribute(layout.css())+">")
	w.lineHasText = false
}

func (w *htmlWriter) closeParagraph() {
	w.setRun(run{})
	if w.inParagraph && !w.lineHasText {
		w.out.put("<br>")
	}
	w.close(&w.inParagraph, "</div>\r\n")
}

func (w *htmlWriter) closeCell() {
	w.closeParagraph()
	w.close(&w.inCell, "</td>")
}

func (w *htmlWriter) closeRow() {
	w.closeCell()
	w.close(&w.inRow, "</tr>\r\n")
}

func (w *htmlWriter) closeTable() {
	w.closeRow()
	w.close(&w.inTable, "</table>\r\n")
}

func (w *htmlWriter) open(isOpen *bool, tag string) {
	if !*isOpen {
		w.out.put(tag)
		*isOpen = true
	}
}

func (w *htmlWriter) close(isOpen *bool, tag string) {
	if *isOpen {
		w.out.put(tag)
		*isOpen = false
	}
}

func (w *htmlWriter) setRun(format run) {
	w.out.put(w.runTags.close)
	found, ok := w.knownTags[format]
	if !ok {
		found = format.tags()
		if len(w.knownTags) < maxKnownTags {
			w.knownTags[format] = found
		}
	}
	w.run, w.runTags = format, found
	w.out.put(found.open)
}

// tags is the markup round a run.
type tags struct{ open, close string }

func (r run) tags() (t tags) {
	element := func(wanted bool, name, attribute string) {
		if wanted {
			t.open, t.close = t.open+"<"+name+attribute+">", "</"+name+">"+t.close
		}
	}
	element(safeLink.MatchString(r.link), "a", ` href="`+html.EscapeString(r.link)+`"`)
	attribute := styleAttribute(r.css())
	element(attribute != "", "span", attribute)
	element(r.bold, "b", "")
	element(r.italic, "i", "")
	element(r.underline, "u", "")
	element(r.strike, "s", "")
	element(r.superscript, "sup", "")
	element(r.subscript, "sub", "")
	return t
}

func styleAttribute(rules []string) string {
	if len(rules) == 0 {
		return ""
	}
	return ` style="` + strings.Join(rules, ";") + `"`
}

func (s style) css() (rules []string) {
	if s.font != nil && !s.font.symbols.isConverted() && isPlainName(s.font.name) {
		rules = append(rules, "font-family:'"+s.font.name+"'")
	}
	if s.halfPoints > 0 {
		rules = append(rules, fmt.Sprintf("font-size:%gpt", float64(min(s.halfPoints, maxHalfPoints))/2))
	}
	if s.color != 0 {
		rules = append(rules, fmt.Sprintf("color:#%06x", s.color&^colorSet))
	}
	if s.background != 0 {
		rules = append(rules, fmt.Sprintf("background-color:#%06x", s.background&^colorSet))
	}
	return rules
}

func isPlainName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' && r != '-'
	})
}

func (p paragraph) css() (rules []string) {
	if p.align != "" {
		rules = append(rules, "text-align:"+p.align)
	}
	indent := min(max(p.indent, 0), maxIndent)
	if indent != 0 {
		rules = append(rules, fmt.Sprintf("margin-left:%dpt", indent/twipsPerPoint))
	}
	if firstLine := min(max(p.firstLine, -indent), maxIndent); firstLine != 0 {
		rules = append(rules, fmt.Sprintf("text-indent:%dpt", firstLine/twipsPerPoint))
	}
	return rules
}
