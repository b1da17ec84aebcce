package wsdl

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"e4l2zimbra/swapclient/internal/xmlscan"
)

// node is an element of a WSDL or a schema.
type node struct {
	name     xml.Name
	attrs    []xml.Attr
	parent   *node
	children []*node
}

func parseDocument(data []byte) (*node, error) {
	undeclared := encoding.Nop
	if !utf8.Valid(data) && !bytes.Contains(data[:min(len(data), 100)], []byte("encoding")) {
		undeclared = charmap.Windows1252
	}
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(undeclared.NewDecoder())))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // converted by its byte order mark
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	top := &node{}
	for open, depth := top, 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("it is not well-formed XML: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if depth > xmlscan.MaxDepth {
				return nil, xmlscan.ErrTooDeep
			}
			if depth == 1 && token.Name.Local != "definitions" && token.Name.Local != "schema" {
				return nil, errors.New("it is no WSDL 1.1 document: it starts with <" + token.Name.Local + ">")
			}
			child := &node{name: token.Name, attrs: token.Attr, parent: open}
			open.children = append(open.children, child)
			open = child
		case xml.EndElement:
			depth--
			if depth == 0 {
				return open, nil
			}
			open = open.parent
		}
	}
}

// attr gives an attribute by its local name. Like the other methods, it takes a nil node.
func (n *node) attr(name string) string {
	if n != nil {
		for _, attr := range n.attrs {
			if attr.Name.Local == name && attr.Name.Space != "xmlns" {
				return strings.TrimSpace(attr.Value)
			}
		}
	}
	return ""
}

func (n *node) all(name string) (found []*node) {
	if n != nil {
		for _, child := range n.children {
			if child.name.Local == name {
				found = append(found, child)
			}
		}
	}
	return found
}

func (n *node) child(name string) *node {
	if found := n.all(name); found != nil {
		return found[0]
	}
	return nil
}

// inherited gives an attribute of the schema or definitions around the node.
func (n *node) inherited(name string) string {
	for n != nil && n.name.Local != "schema" && n.name.Local != "definitions" {
		n = n.parent
	}
	return n.attr(name)
}

// qname resolves an attribute that holds a prefixed name.
func (n *node) qname(attribute string) xml.Name {
	prefix, local, prefixed := strings.Cut(n.attr(attribute), ":")
	declaration := xml.Name{Space: "xmlns", Local: prefix}
	if !prefixed {
		local, declaration = prefix, xml.Name{Local: "xmlns"}
	}
	for ; n != nil; n = n.parent {
		for _, attr := range n.attrs {
			if attr.Name == declaration {
				return xml.Name{Space: attr.Value, Local: local}
			}
		}
	}
	return xml.Name{Local: local}
}
