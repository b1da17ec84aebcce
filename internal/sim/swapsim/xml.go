package swapsim

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// element is a node of a request.
type element struct {
	space, local, text string
	attributes         []xml.Attr
	parent             *element
	children           []*element
}

// namespaceOf gives what a prefix stands for in this element, or "".
func (e *element) namespaceOf(prefix string) string {
	declaration := xml.Name{Space: "xmlns", Local: prefix}
	if prefix == "" {
		declaration = xml.Name{Local: "xmlns"}
	}
	for ; e != nil; e = e.parent {
		for _, a := range e.attributes {
			if a.Name == declaration {
				return a.Value
			}
		}
	}
	return ""
}

// parseXML reads one element. It refuses comments, CDATA and a DOCTYPE.
func parseXML(data []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	document := &element{}
	open := document
	for {
		if bytes.HasPrefix(data[decoder.InputOffset():], []byte("<!")) {
			return nil, errors.New("invalid or unsupported markup")
		}
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = &element{space: token.Name.Space, local: token.Name.Local, attributes: token.Attr, parent: open}
			open.parent.children = append(open.parent.children, open)
			// The decoder gives an undeclared prefix as if it were the namespace.
			if open.space != "" && !open.declares(open.space) {
				return nil, errors.New("unbound prefix")
			}
		case xml.EndElement:
			open = open.parent
		case xml.CharData:
			open.text += string(token)
		}
	}
	if len(document.children) != 1 || strings.TrimSpace(document.text) != "" {
		return nil, errors.New("not one whole element")
	}
	return document.children[0], nil
}

// declares reports whether a namespace is declared in this element or above it.
func (e *element) declares(namespace string) bool {
	for ; e != nil; e = e.parent {
		for _, a := range e.attributes {
			if a.Value == namespace && (a.Name.Space == "xmlns" || a.Name.Local == "xmlns") {
				return true
			}
		}
	}
	return false
}
