package rtf

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"e4l2zimbra/mapi/codepage"
)

// maxDepth bounds the groups whose state is kept. Deeper ones are still read.
const maxDepth = 1024

// destination is what a group's text is for.
type destination uint8

const (
	toBody destination = iota
	toShape
	toShapePicture
	toHTMLTag
	toFontTable
	toColorTable
	toFieldInstruction
	toListMarker
	toFormChoice
)

// state is all that a group inherits and that its end restores.
type state struct {
	destination destination
	rtfOnly     bool // between \htmlrtf and \htmlrtf0
	fallback    int  // how many characters follow each \u for older readers
	link        string
	fieldDepth  int  // of the innermost field's group
	inResult    bool // of an object
	style       style
	paragraph   paragraph
}

type style struct {
	bold, italic, underline, strike bool
	superscript, subscript          bool
	hidden, deleted                 bool
	font                            *font // nil for the document's default
	halfPoints                      int
	color, background               color
}

type paragraph struct {
	inTable           bool
	align             string // in CSS; empty for left
	indent, firstLine int    // in twips
}

type parser struct {
	lexer   lexer
	options Options
	info    Info
	damage  error

	state
	stack    []state
	tooDeep  int  // groups open beyond maxDepth
	optional bool // after \*, which lets a reader skip a group that it does not know
	done     bool

	tables
	decoder
	field     field
	marker    []byte // of the list item that is about to start
	firstSize int    // of the first visible text
	plain     plainWriter
	html      htmlWriter
	bodyBegun bool
	object    object
	unplaced  []Figure // the attachments that are still to be shown
	position  int64    // in the text, where attachments go by that
}

func newParser(document io.Reader, options Options) *parser {
	p := &parser{options: options, state: state{fallback: 1}, unplaced: options.Attachments}
	p.lexer.source = document
	p.plain.out.w, p.html.out.w = options.Text, options.HTML
	p.codePage = cmp.Or(options.CodePage, codepage.Western)
	p.fonts = map[int]*font{}
	p.html.knownTags = map[run]tags{}
	return p
}

func (p *parser) parse() {
	p.lexer.fill()
	if !bytes.HasPrefix(bytes.TrimSpace(p.lexer.rest), []byte(signature)) {
		if p.lexer.atPadding() {
			return
		}
		p.damaged("it does not start as RTF does")
	}
	p.lexer.rest = bytes.TrimLeft(p.lexer.rest, " \t\r\n")
	for !p.done && p.plain.out.err == nil && p.html.out.err == nil {
		switch p.lexer.next() {
		case literal:
			p.literal(p.lexer.data)
		case control:
			p.control()
		case groupStart:
			p.openGroup()
		case groupEnd:
			p.closeGroup()
		case endOfInput:
			p.damaged("the document is cut short")
			p.done = true
		}
	}
	p.flushText()
	p.showLastPictures()
	p.html.end()
}

func (p *parser) damaged(cause Damage) { p.damage = cmp.Or[error](p.damage, cause) }

func (p *parser) control() {
	optional := p.optional
	p.optional = false
	if p.toSkip > 0 {
		p.toSkip--
		return
	}
	if act, known := controls[string(p.lexer.data)]; known {
		p.flushText()
		act(p)
	} else if optional {
		p.lexer.skipGroup()
	}
}

func (p *parser) openGroup() {
	p.flushText()
	p.toSkip = 0
	if len(p.stack) == maxDepth {
		p.damaged("groups are nested too deeply")
		p.tooDeep++
		return
	}
	p.stack = append(p.stack, p.state)
}

func (p *parser) closeGroup() {
	p.flushText()
	p.toSkip = 0
	p.optional = false
	switch {
	case p.tooDeep > 0:
		p.tooDeep--
	case len(p.stack) > 1:
		outer := p.stack[len(p.stack)-1]
		if p.fieldDepth == len(p.stack) {
			p.endField()
		}
		if p.link != "" && outer.link == "" {
			p.endLink()
		}
		p.state, p.stack = outer, p.stack[:len(p.stack)-1]
	case p.lexer.atPadding():
		p.done = true
	default:
		p.damaged("the document goes on after its end")
	}
}

// setOrigin honours \fromhtml and \fromtext, which count only in the header.
func (p *parser) setOrigin(origin Origin) {
	if p.bodyBegun || len(p.stack) != 1 || p.info.Origin != Native {
		return
	}
	p.info.Origin = origin
	if origin == FromText && !slices.ContainsFunc(p.unplaced, func(f Figure) bool { return f.URL != "" }) {
		p.html.out.w = nil
	}
	p.done = origin == FromHTML && p.options.HTML == nil
}
