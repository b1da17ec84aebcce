package body

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"e4l2zimbra/stream"
)

// PlainText gives the body as text of at most limit bytes, with LF line ends
// and no white space at its end. Where there is only HTML, it is made from that.
func (b Body) PlainText(limit int) (text string, cut bool, err error) {
	out := &limitedText{limit: limit}
	switch {
	case b.Text.Write != nil:
		err = b.Text.Write(out)
	case b.HTML.Write != nil:
		err = writePageText(out, b.HTML)
	}
	cut = errors.Is(err, errFull)
	if err != nil && !cut {
		return "", false, err
	}
	// The cut may have split a character.
	return strings.TrimRightFunc(strings.ToValidUTF8(out.text.String(), ""), unicode.IsSpace), cut, nil
}

func writePageText(w io.Writer, markup stream.Content) error {
	page := &pageText{out: w}
	if err := eachToken(markup, page.visit); err != nil {
		return err
	}
	page.endLine()
	return page.err
}

var errFull = errors.New("the text is at its limit")

// limitedText collects text with LF line ends, and fails when more than white space is left over.
type limitedText struct {
	text    strings.Builder
	limit   int
	afterCR bool
}

func (l *limitedText) Write(p []byte) (int, error) {
	for i, b := range p {
		endsCRLF := l.afterCR && b == '\n'
		l.afterCR = b == '\r'
		if l.afterCR {
			b = '\n'
		}
		switch {
		case endsCRLF:
		case l.text.Len() < l.limit:
			l.text.WriteByte(b)
		case b > ' ':
			return i, errFull
		}
	}
	return len(p), nil
}

const maxLinksPerLine = 64

// pageText lays HTML out as text. A link's URL follows the line that holds
// the link, so that no sentence is broken up.
type pageText struct {
	out io.Writer
	err error

	hidden, preformatted bool
	lineHasText          bool
	gap                  string // goes before more text on this line
	nextNumber           int    // in an ordered list
	link                 string // the open link's URL, until its text repeats it
	links                []string
}

func (p *pageText) visit(kind html.TokenType, tokenizer *html.Tokenizer) error {
	switch kind {
	case html.TextToken:
		if !p.hidden {
			p.text(string(tokenizer.Text()))
		}
	case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
		name, _ := tokenizer.TagName()
		p.tag(atom.Lookup(name), kind, tokenizer)
	}
	return p.err
}

func (p *pageText) tag(name atom.Atom, kind html.TokenType, tokenizer *html.Tokenizer) {
	opens := kind != html.EndTagToken
	switch name {
	case atom.Style, atom.Script, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes:
		p.hidden = kind == html.StartTagToken
		if !p.hidden {
			tokenizer.NextIsNotRawText()
		}
	case atom.Noscript:
		tokenizer.NextIsNotRawText()
	case atom.Br:
		p.lineHasText = true
		p.endLine()
	case atom.A:
		p.endLink()
		if href := attribute(tokenizer, "href"); strings.Contains(href, ":") {
			p.link = href
		}
	case atom.Td, atom.Th:
		p.gap = "\t"
	case atom.Pre:
		p.endLine()
		p.preformatted = opens
	case atom.Ol, atom.Ul:
		p.endLine()
		p.nextNumber = 0
		if opens && name == atom.Ol {
			p.nextNumber = 1
		}
	case atom.Li:
		p.endLine()
		if opens && p.nextNumber == 0 {
			p.put("- ")
		} else if opens {
			p.put(strconv.Itoa(p.nextNumber) + ". ")
			p.nextNumber++
		}
	case atom.P, atom.Div, atom.Tr, atom.Table, atom.Blockquote, atom.Hr, atom.Dt, atom.Dd, atom.Center, atom.Address,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Caption, atom.Section, atom.Article, atom.Header, atom.Footer:
		p.endLine()
	}
}

func (p *pageText) text(text string) {
	if shown := strings.TrimSpace(text); strings.Contains(shown, ".") && strings.HasSuffix(strings.TrimSuffix(p.link, "/"), strings.TrimSuffix(shown, "/")) {
		p.link = ""
	}
	if p.preformatted {
		p.put(text)
		p.lineHasText = !strings.HasSuffix(text, "\n")
		return
	}
	for text != "" {
		end := strings.IndexAny(text, " \t\n\f")
		if end < 0 {
			p.word(text)
			return
		}
		p.word(text[:end])
		p.gap = cmp.Or(p.gap, " ")
		text = text[end+1:]
	}
}

func (p *pageText) word(word string) {
	if word == "" {
		return
	}
	if p.lineHasText {
		p.put(p.gap)
	}
	p.put(strings.ReplaceAll(word, "\u00A0", " "))
	p.lineHasText = true
	p.gap = ""
}

func (p *pageText) endLink() {
	if p.link != "" {
		p.links, p.link = append(p.links, p.link), ""
	}
	if len(p.links) == maxLinksPerLine {
		p.endLine()
	}
}

func (p *pageText) endLine() {
	for _, link := range p.links {
		p.gap = " "
		p.word("<" + link + ">")
	}
	if p.lineHasText {
		p.put("\n")
	}
	p.links = p.links[:0]
	p.lineHasText = false
}

func (p *pageText) put(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text)
	}
}

// maxToken bounds what the tokenizer holds. Longer text comes in pieces; a
// longer tag, such as a picture in a data URL, is passed over.
const maxToken = 1 << 20

// eachToken streams HTML through the tokenizer until visit fails.
func eachToken(content stream.Content, visit func(html.TokenType, *html.Tokenizer) error) error {
	pipe := stream.Pipe(content.Write)
	defer pipe.Close()
	var source io.Reader = pipe
	for {
		tokenizer := html.NewTokenizer(source)
		tokenizer.SetMaxBuf(maxToken)
		last := html.ErrorToken
		for kind := tokenizer.Next(); kind != html.ErrorToken; kind = tokenizer.Next() {
			if err := visit(kind, tokenizer); err != nil {
				return err
			}
			last = kind
		}
		if err := tokenizer.Err(); errors.Is(err, io.EOF) {
			return nil
		} else if !errors.Is(err, html.ErrBufferExceeded) {
			return err
		}
		unread := tokenizer.Buffered()
		if len(tokenizer.Raw()) > 0 || last != html.TextToken {
			// The rest of the tag is read as a comment, which ends at the same ">".
			unread = append([]byte("<! "), unread...)
		}
		source = io.MultiReader(bytes.NewReader(unread), source)
	}
}

// attribute gives the value of the current tag's first attribute with one of the names.
func attribute(tokenizer *html.Tokenizer, names ...string) string {
	for more := true; more; {
		var name, value []byte
		name, value, more = tokenizer.TagAttr()
		if slices.Contains(names, string(name)) {
			return string(bytes.TrimSpace(value))
		}
	}
	return ""
}
