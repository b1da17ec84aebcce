package zimbrasim

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// element is a node of a request or an answer. The methods that read accept a
// nil element, which has nothing in it.
type element struct {
	space    string
	name     string
	attrs    []attribute
	children []*element
	content  []byte
}

type attribute struct{ name, value string }

// newElement takes the attributes as names and values in turn.
func newElement(name string, attrs ...any) *element {
	e := &element{name: name, attrs: make([]attribute, 0, len(attrs))}
	for i := 0; i < len(attrs); i += 2 {
		e.set(attrs[i].(string), attrs[i+1])
	}
	return e
}

func (e *element) set(name string, value any) *element {
	var text string
	switch v := value.(type) {
	case string:
		text = v
	case int:
		text = strconv.Itoa(v)
	case int64:
		text = strconv.FormatInt(v, 10)
	case bool:
		text = "0"
		if v {
			text = "1"
		}
	default:
		text = fmt.Sprint(v)
	}
	for i := range e.attrs {
		if e.attrs[i].name == name {
			e.attrs[i].value = text
			return e
		}
	}
	e.attrs = append(e.attrs, attribute{name, text})
	return e
}

// setSome leaves out "", 0 and false.
func (e *element) setSome(name string, value any) *element {
	if value == "" || value == 0 || value == false {
		return e
	}
	return e.set(name, value)
}

func (e *element) setText(text string) *element {
	e.content = []byte(text)
	return e
}

func (e *element) add(children ...*element) *element {
	e.children = append(e.children, children...)
	return e
}

// addNew returns the new child.
func (e *element) addNew(name string, attrs ...any) *element {
	child := newElement(name, attrs...)
	e.add(child)
	return child
}

func (e *element) addText(name, text string) *element { return e.addNew(name).setText(text) }

func (e *element) addSome(name, text string) {
	if text != "" {
		e.addText(name, text)
	}
}

func (e *element) text() string {
	if e == nil {
		return ""
	}
	return string(e.content)
}

func (e *element) child(name string) *element {
	if e != nil {
		for _, child := range e.children {
			if child.name == name {
				return child
			}
		}
	}
	return nil
}

func (e *element) all(name string) (found []*element) {
	if e != nil {
		for _, child := range e.children {
			if child.name == name {
				found = append(found, child)
			}
		}
	}
	return found
}

func (e *element) needChild(name string) *element {
	child := e.child(name)
	if child == nil {
		throw(invalid("missing required element: %s", name))
	}
	return child
}

// lookup finds an attribute or, as Zimbra does, a child's text in its place.
func (e *element) lookup(name string) (string, bool) {
	if e == nil {
		return "", false
	}
	for _, a := range e.attrs {
		if a.name == name {
			return a.value, true
		}
	}
	if child := e.child(name); child != nil && len(child.content) > 0 {
		return child.text(), true
	}
	return "", false
}

func (e *element) get(name string) string {
	value, _ := e.lookup(name)
	return value
}

func (e *element) has(name string) bool {
	_, ok := e.lookup(name)
	return ok
}

func (e *element) need(name string) string {
	value, ok := e.lookup(name)
	if !ok {
		throw(invalid("missing required attribute: %s", name))
	}
	return value
}

func (e *element) number(name string, absent int64) int64 {
	value, ok := e.lookup(name)
	if !ok {
		return absent
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		throw(invalid("invalid long value '%s' for attribute: %s", value, name))
	}
	return n
}

func (e *element) count(name string, absent int) int { return int(e.number(name, int64(absent))) }

func (e *element) is(name string) bool { return e.boolean(name, false) }

func (e *element) boolean(name string, absent bool) bool {
	value, ok := e.lookup(name)
	if !ok {
		return absent
	}
	yes := value == "1" || strings.EqualFold(value, "true")
	if !yes && value != "0" && !strings.EqualFold(value, "false") {
		throw(invalid("invalid boolean value '%s' for attribute: %s", value, name))
	}
	return yes
}

var (
	// Zimbra writes a CR in text as it is, so the reader's parser drops it.
	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", "]]>", "]]&gt;")
	attrEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "\n", "&#10;", "\r", "&#13;", "\t", "&#9;")
)

func (e *element) write(out *bytes.Buffer) {
	put := func(pieces ...string) {
		for _, piece := range pieces {
			out.WriteString(piece)
		}
	}
	put("<", e.name)
	for _, a := range e.attrs {
		put(" ", a.name, `="`, attrEscaper.Replace(stripControls(a.value)), `"`)
	}
	if len(e.children) == 0 && len(e.content) == 0 {
		put("/>")
		return
	}
	put(">")
	_, _ = textEscaper.WriteString(out, stripControls(e.text())) // a bytes.Buffer cannot fail
	for _, child := range e.children {
		child.write(out)
	}
	put("</", e.name, ">")
}

func stripControls(text string) string {
	return strings.Map(func(r rune) rune {
		if !legalInXML(r) {
			return -1
		}
		return r
	}, text)
}

func legalInXML(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}
