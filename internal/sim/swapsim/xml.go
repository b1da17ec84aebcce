package swapsim

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// This reader of requests exists because encoding/xml would cost more than all the rest of a call.

const whiteSpace = " \t\r\n"

type attribute struct{ name, value string }

type element struct {
	name, space, local, text string
	attributes               []attribute
	parent                   *element
	children                 []*element
}

// resolve splits a qualified name. known is false for an undeclared prefix.
func (e *element) resolve(name string) (space, local string, known bool) {
	prefix, local, prefixed := strings.Cut(name, ":")
	if !prefixed {
		prefix, local = "", name
	}
	for ; e != nil; e = e.parent {
		for _, a := range e.attributes {
			if declared, ok := strings.CutPrefix(a.name, "xmlns"); ok && strings.TrimPrefix(declared, ":") == prefix {
				return a.value, local, true
			}
		}
	}
	return "", local, !prefixed
}

func parseXML(rest string) (*element, error) {
	if !utf8.ValidString(rest) || hasControl(rest) {
		return nil, errors.New("invalid token")
	}
	if strings.HasPrefix(rest, "<?xml") {
		_, rest, _ = strings.Cut(rest, "?>")
	}
	document := &element{}
	for open := document; ; {
		raw, markup, more := strings.Cut(rest, "<")
		text, err := unescape(raw)
		if err != nil {
			return nil, err
		}
		open.text += text
		if !more {
			if open != document || len(open.children) != 1 || strings.Trim(open.text, whiteSpace) != "" {
				return nil, errors.New("not one whole element")
			}
			return document.children[0], nil
		}
		if open, rest, err = open.readMarkup(markup); err != nil {
			return nil, err
		}
	}
}

func hasControl(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			return true
		}
	}
	return false
}

// readMarkup reads what follows a "<", and gives the element that is open afterwards.
func (e *element) readMarkup(markup string) (open *element, rest string, err error) {
	if closing, ok := strings.CutPrefix(markup, "/"); ok {
		name, rest, ended := strings.Cut(closing, ">")
		if !ended || e.parent == nil || strings.TrimRight(name, whiteSpace) != e.name {
			return nil, "", errors.New("mismatched tag")
		}
		return e.parent, rest, nil
	}
	end := strings.IndexAny(markup, whiteSpace+"/>")
	if end < 1 || markup[0] == '!' || markup[0] == '?' {
		return nil, "", errors.New("invalid or unsupported markup")
	}
	child := &element{name: markup[:end], parent: e}
	e.children = append(e.children, child)
	if rest, err = child.readAttributes(markup[end:]); err != nil {
		return nil, "", err
	}
	var known bool
	if child.space, child.local, known = child.resolve(child.name); !known {
		return nil, "", errors.New("unbound prefix")
	}
	if rest[0] == '/' {
		return e, rest[2:], nil
	}
	return child, rest[1:], nil
}

// readAttributes stops at the tag's ">" or "/>".
func (e *element) readAttributes(rest string) (string, error) {
	for {
		rest = strings.TrimLeft(rest, whiteSpace)
		if strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, "/>") {
			return rest, nil
		}
		name, quoted, _ := strings.Cut(rest, "=")
		name, quoted = strings.TrimRight(name, whiteSpace), strings.TrimLeft(quoted, whiteSpace)
		if quoted == "" || quoted[0] != '"' && quoted[0] != '\'' || strings.ContainsAny(name, "<> ") {
			return "", errors.New("invalid attribute")
		}
		raw, after, closed := strings.Cut(quoted[1:], quoted[:1])
		value, err := unescape(raw)
		if err != nil || !closed || strings.Contains(raw, "<") {
			return "", errors.New("invalid attribute value")
		}
		e.attributes, rest = append(e.attributes, attribute{name, value}), after
	}
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

func unescape(raw string) (string, error) {
	if !strings.Contains(raw, "&") {
		return raw, nil
	}
	var text strings.Builder
	for {
		plain, reference, more := strings.Cut(raw, "&")
		if text.WriteString(plain); !more {
			return text.String(), nil
		}
		name, after, ended := strings.Cut(reference, ";")
		character := entities[name]
		if digits, numeric := strings.CutPrefix(name, "#"); numeric {
			base := 10
			if hexDigits, ok := strings.CutPrefix(digits, "x"); ok {
				base, digits = 16, hexDigits
			}
			number, _ := strconv.ParseUint(digits, base, 31) // 0 or too large where it is no number
			character = rune(number)
		}
		if !ended || !utf8.ValidRune(character) || hasControl(string(character)) {
			return "", errors.New("undefined entity")
		}
		text.WriteRune(character)
		raw = after
	}
}
