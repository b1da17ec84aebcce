package zimbrasim

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

const (
	maxXMLDepth = 200
	xmlSpace    = " \t\r\n"
)

// parseXML reads a request. It adds the rules of XML 1.0 that Zimbra's parser
// keeps and encoding/xml does not, and it refuses a DOCTYPE, as Zimbra does.
func parseXML(data []byte) *element {
	// Zimbra gives anything that starts otherwise to its JSON parser.
	requireWellFormed(bytes.HasPrefix(data, []byte("<")))
	decoder := xml.NewDecoder(bytes.NewReader(data))
	document := &element{}
	open := []*element{document}
	namespaces := map[string]bool{"": true}
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			requireWellFormed(len(document.children) == 1 && isBlank(document.content))
			return document.children[0]
		}
		requireWellFormed(err == nil && len(open) <= maxXMLDepth)
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{space: token.Name.Space, name: token.Name.Local}
			child.attrs = readAttributes(token, data[start:decoder.InputOffset()], namespaces)
			// The decoder gives an undeclared prefix as if it were the namespace.
			requireWellFormed(namespaces[child.space])
			current.add(child)
			open = append(open, child)
		case xml.EndElement:
			if isBlank(current.content) {
				current.content = nil
			}
			open = open[:len(open)-1]
		case xml.CharData:
			current.content = append(current.content, token...)
		case xml.Directive:
			throw(parseError())
		}
	}
}

// readAttributes also notes the namespaces that the tag declares.
func readAttributes(tag xml.StartElement, source []byte, namespaces map[string]bool) []attribute {
	requireWellFormed(valuesAreSeparated(source))
	if bytes.ContainsAny(source, "\t\r\n") {
		// In a value, these stand for a space unless they are written as references.
		token, err := xml.NewDecoder(strings.NewReader(literalSpaces.Replace(string(source)))).RawToken()
		requireWellFormed(err == nil)
		tag = token.(xml.StartElement)
	}
	attrs := make([]attribute, 0, len(tag.Attr))
	for _, a := range tag.Attr {
		name := a.Name.Local
		if a.Name.Space != "" {
			name = a.Name.Space + ":" + name
		}
		if name == "xmlns" || a.Name.Space == "xmlns" {
			namespaces[a.Value] = true
		}
		requireWellFormed(!slices.ContainsFunc(attrs, func(earlier attribute) bool { return earlier.name == name }))
		attrs = append(attrs, attribute{name, a.Value})
	}
	return attrs
}

var literalSpaces = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

// valuesAreSeparated reports whether each value in a tag is followed by a space or by the tag's end.
func valuesAreSeparated(tag []byte) bool {
	for {
		quote := bytes.IndexAny(tag, `"'`)
		if quote < 0 {
			return true
		}
		_, tag, _ = bytes.Cut(tag[quote+1:], tag[quote:quote+1])
		if strings.IndexByte(xmlSpace+"/>", tag[0]) < 0 {
			return false
		}
	}
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, xmlSpace)) == 0 }

func requireWellFormed(ok bool) {
	if !ok {
		throw(parseError())
	}
}
