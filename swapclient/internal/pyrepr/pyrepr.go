// Package pyrepr reads values as Python 2's repr prints them.
package pyrepr

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// maxValues keeps a text of commas from taking 64 times its size in memory.
const maxValues = 1_000_000

// Parse reads a text that is one whole literal. A str is wire.Binary and a unicode
// is wire.String. Lists, tuples and dicts are wire.List; a dict's keys name its members.
func Parse(text string) (wire.Value, bool) {
	p := parser{rest: text}
	value, ok := p.value(0)
	return value, ok && strings.Trim(p.rest, " \t\r\n\x00") == ""
}

// ParseList is Parse for a list, a tuple or a dict.
func ParseList(text string) (wire.Value, bool) {
	if !StartsAsList(text) {
		return wire.Value{}, false
	}
	return Parse(text)
}

func StartsAsList(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && strings.IndexByte("[({", text[0]) >= 0
}

type parser struct {
	rest   string
	values int
}

func (p *parser) take(token string) bool {
	var found bool
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return found
}

func (p *parser) value(depth int) (wire.Value, bool) {
	p.values++
	switch {
	case depth > xmlscan.MaxDepth, p.values > maxValues:
		return wire.Value{}, false
	case p.take("["):
		return p.members("]", depth)
	case p.take("("):
		return p.members(")", depth)
	case p.take("{"):
		return p.members("}", depth)
	}
	for _, quote := range []string{"'", `"`} {
		if p.take(quote) {
			return p.text(quote[0], wire.Binary)
		}
		if p.take("u" + quote) {
			return p.text(quote[0], wire.String)
		}
	}
	return p.word()
}

func (p *parser) members(end string, depth int) (wire.Value, bool) {
	list := wire.Value{Kind: wire.List}
	for !p.take(end) {
		member, ok := p.value(depth + 1)
		name := "item"
		if ok && end == "}" {
			name = member.Text
			if member.Kind == wire.List || !p.take(":") {
				return list, false
			}
			member, ok = p.value(depth + 1)
		}
		if !ok || !p.take(",") && !strings.HasPrefix(p.rest, end) {
			return list, false
		}
		member.Name = name
		list.Members = append(list.Members, member)
	}
	return list, true
}

func (p *parser) word() (wire.Value, bool) {
	end := strings.IndexAny(p.rest, ",:])} \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	switch digits := strings.TrimPrefix(strings.TrimSuffix(word, "L"), "-"); {
	case word == "None":
		return wire.Value{}, true
	case word == "True", word == "False":
		return wire.Value{Kind: wire.Bool, Text: strings.ToLower(word)}, true
	case digits != "" && strings.Trim(digits, "0123456789") == "":
		return wire.Value{Kind: wire.Int, Text: strings.TrimSuffix(word, "L")}, true
	}
	_, err := strconv.ParseFloat(word, 64)
	return wire.Value{Kind: wire.Float, Text: word}, err == nil
}

func (p *parser) text(quote byte, kind wire.Kind) (wire.Value, bool) {
	var text []byte
	var high rune // the first half of a pair, which a narrow build of Python may print apart
	for {
		end := strings.IndexAny(p.rest, string(quote)+`\`)
		if end < 0 {
			return wire.Value{}, false
		}
		text = append(text, p.rest[:end]...)
		isEnd := p.rest[end] == quote
		p.rest = p.rest[end+1:]
		if isEnd {
			return wire.Value{Kind: kind, Text: string(text)}, true
		}
		char, ok := p.escape(kind)
		switch pair := utf16.DecodeRune(high, char); {
		case !ok:
			return wire.Value{}, false
		case kind == wire.Binary:
			text = append(text, byte(char))
		case end == 0 && pair != utf8.RuneError:
			text = utf8.AppendRune(text[:len(text)-utf8.RuneLen(utf8.RuneError)], pair)
		default:
			text = utf8.AppendRune(text, char)
		}
		high = char
	}
}

// escape reads what follows a backslash. repr writes no other escapes than these.
func (p *parser) escape(kind wire.Kind) (rune, bool) {
	if p.rest == "" {
		return 0, false
	}
	letter := p.rest[0]
	p.rest = p.rest[1:]
	if i := strings.IndexByte(`\'"tnr`, letter); i >= 0 {
		return rune("\\'\"\t\n\r"[i]), true
	}
	i := strings.IndexByte("xuU", letter)
	if i < 0 || i > 0 && kind == wire.Binary || len(p.rest) < 2<<i {
		return 0, false
	}
	number, err := strconv.ParseUint(p.rest[:2<<i], 16, 21)
	p.rest = p.rest[2<<i:]
	return rune(number), err == nil
}
