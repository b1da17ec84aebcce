package zimbrasim

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxXMLDepth = 200

// xmlParser reads well-formed UTF-8 XML 1.0 with no DOCTYPE. It decodes text in
// place, which makes it many times as fast as encoding/xml on inline mail.
type xmlParser struct {
	data   []byte
	at     int
	spaces []attribute // the namespace prefixes in scope
}

// parseXML overwrites data, and the elements' content points into it.
func parseXML(data []byte) *element {
	p := xmlParser{data: data, spaces: []attribute{{"", ""}, {"xml", "http://www.w3.org/XML/1998/namespace"}}}
	// Zimbra gives anything that starts otherwise to its JSON parser.
	p.require(bytes.HasPrefix(data, []byte("<")))
	p.skipMisc()
	root := p.element(0)
	p.skipMisc()
	p.require(p.at == len(data))
	return root
}

func (p *xmlParser) require(wellFormed bool) {
	if !wellFormed {
		throw(parseError())
	}
}

func (p *xmlParser) take(literal string) bool {
	end := p.at + len(literal)
	if end > len(p.data) || string(p.data[p.at:end]) != literal {
		return false
	}
	p.at = end
	return true
}

func (p *xmlParser) skipBlanks() bool {
	start := p.at
	for p.at < len(p.data) && strings.IndexByte(" \t\r\n", p.data[p.at]) >= 0 {
		p.at++
	}
	return p.at > start
}

// until reads literal text and the mark that ends it.
func (p *xmlParser) until(mark string) []byte {
	text, _, found := bytes.Cut(p.data[p.at:], []byte(mark))
	p.require(found && utf8.Valid(text) && !bytes.ContainsFunc(text, func(r rune) bool { return !legalInXML(r) }))
	p.at += len(text) + len(mark)
	return text
}

func (p *xmlParser) skipRemark() bool {
	switch {
	case p.take("<!--"):
		p.until("--")
		p.require(p.take(">"))
	case p.take("<?"):
		p.until("?>")
	default:
		return false
	}
	return true
}

func (p *xmlParser) skipMisc() {
	for p.skipBlanks(); p.skipRemark(); {
		p.skipBlanks()
	}
}

func (p *xmlParser) name() string {
	start := p.at
	for p.at < len(p.data) {
		r, size := utf8.DecodeRune(p.data[p.at:])
		later := p.at > start && (unicode.IsDigit(r) || r == '-' || r == '.' || r == ':')
		if !later && !unicode.IsLetter(r) && r != '_' {
			break
		}
		p.at += size
	}
	p.require(p.at > start)
	return string(p.data[start:p.at])
}

func (p *xmlParser) element(depth int) *element {
	p.require(depth < maxXMLDepth && p.take("<"))
	outer := len(p.spaces)
	tag := p.name()
	e := &element{}
	empty := p.attributes(e)
	e.space, e.name = p.resolve(tag)
	if !empty {
		p.body(e, depth)
		p.require(p.take(tag))
		p.skipBlanks()
		p.require(p.take(">"))
	}
	p.spaces = p.spaces[:outer]
	return e
}

func (p *xmlParser) attributes(e *element) (empty bool) {
	for {
		apart := p.skipBlanks()
		if empty = p.take("/>"); empty || p.take(">") {
			return empty
		}
		name := p.name()
		p.skipBlanks()
		p.require(apart && p.take("=") && !slices.ContainsFunc(e.attrs, func(a attribute) bool { return a.name == name }))
		p.skipBlanks()
		p.require(p.take(`"`) || p.take("'"))
		value := string(p.characters(p.data[p.at-1]))
		p.at++
		if prefix, ok := strings.CutPrefix(name+":", "xmlns:"); ok {
			p.spaces = append(p.spaces, attribute{strings.TrimSuffix(prefix, ":"), value})
		}
		e.attrs = append(e.attrs, attribute{name, value})
	}
}

func (p *xmlParser) resolve(tag string) (space, local string) {
	prefix, local, qualified := strings.Cut(tag, ":")
	if !qualified {
		prefix, local = "", tag
	}
	for _, declared := range slices.Backward(p.spaces) {
		if declared.name == prefix {
			return declared.value, local
		}
	}
	panic(parseError())
}

var lineEnds = regexp.MustCompile(`\r\n?`)

// body reads up to and including the "</" of the end tag.
func (p *xmlParser) body(e *element, depth int) {
	e.content = slices.Clip(p.characters('<'))
	for !p.take("</") {
		if p.take("<![CDATA[") {
			e.content = append(e.content, lineEnds.ReplaceAll(p.until("]]>"), []byte("\n"))...)
		} else if !p.skipRemark() {
			e.add(p.element(depth + 1))
		}
		e.content = append(e.content, p.characters('<')...)
	}
	if len(bytes.TrimLeft(e.content, " \t\r\n")) == 0 {
		e.content = nil
	}
}

// plainByte marks what stands for itself wherever it is.
var plainByte = func() (plain [256]bool) {
	for b := ' '; b < utf8.RuneSelf; b++ {
		plain[b] = !strings.ContainsRune(`<&]"'`, b)
	}
	return plain
}()

// characters decodes up to end: '<' for text, the quote for an attribute.
func (p *xmlParser) characters(end byte) []byte {
	out := p.data[p.at:p.at]
	for {
		rest, run := p.data[p.at:], 0
		for run < len(rest) && plainByte[rest[run]] {
			run++
		}
		out = append(out, rest[:run]...)
		p.at += run
		p.require(run < len(rest))
		if rest[run] == end {
			return out
		}
		out = utf8.AppendRune(out, p.special(end != '<'))
	}
}

func (p *xmlParser) special(inAttribute bool) rune {
	r, size := utf8.DecodeRune(p.data[p.at:])
	p.require(legalInXML(r) && r != '<' && (r != utf8.RuneError || size > 1))
	p.at += size
	switch r {
	case '&':
		return p.reference()
	case ']':
		p.require(inAttribute || !p.take("]>"))
	case '\r':
		p.take("\n")
		r = '\n'
	}
	if inAttribute && r < ' ' {
		return ' '
	}
	return r
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

func (p *xmlParser) reference() rune {
	if p.take("#13;") || p.take("#xD;") { // on every line of a mail
		return '\r'
	}
	name := string(p.until(";"))
	if r, ok := entities[name]; ok {
		return r
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	p.require(numeric && err == nil && legalInXML(rune(code)))
	return rune(code)
}

func legalInXML(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}
