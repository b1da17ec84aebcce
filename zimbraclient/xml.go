package zimbraclient

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// attr is an XML attribute. One without a name is left out.
type attr struct{ name, value string }

var (
	mailNamespace    = attr{"xmlns", "urn:zimbraMail"}
	accountNamespace = attr{"xmlns", "urn:zimbraAccount"}
	adminNamespace   = attr{"xmlns", "urn:zimbraAdmin"}
	coreNamespace    = attr{"xmlns", "urn:zimbra"}
	byName           = attr{"by", "name"}
)

func when(wanted bool, a attr) attr {
	if !wanted {
		return attr{}
	}
	return a
}

func optional(name, value string) attr { return when(value != "", attr{name, value}) }

func number[N ~int | ~int32 | ~int64](name string, n N) attr {
	return attr{name, strconv.FormatInt(int64(n), 10)}
}

// xmlWriter builds a request. Element and attribute names are constants; all
// values are escaped, and what XML cannot hold becomes U+FFFD.
type xmlWriter struct {
	buf      bytes.Buffer
	unclosed []string
}

// newRequest opens a request that is sent on its own, outside any batch.
func newRequest(name string, attrs ...attr) *xmlWriter {
	w := new(xmlWriter)
	w.open(name+"Request", attrs...)
	return w
}

// accountRequest is newRequest for a request about one account.
func accountRequest(name, address string, attrs ...attr) *xmlWriter {
	w := newRequest(name, attrs...)
	w.text("account", address, byName)
	return w
}

func (w *xmlWriter) open(name string, attrs ...attr) {
	w.tag(name, attrs, ">")
	w.unclosed = append(w.unclosed, name)
}

func (w *xmlWriter) leaf(name string, attrs ...attr) { w.tag(name, attrs, "/>") }

func (w *xmlWriter) text(name, value string, attrs ...attr) {
	w.open(name, attrs...)
	w.escape(value)
	w.close()
}

func (w *xmlWriter) close() {
	last := len(w.unclosed) - 1
	w.buf.WriteString("</")
	w.buf.WriteString(w.unclosed[last])
	w.buf.WriteByte('>')
	w.unclosed = w.unclosed[:last]
}

// finish closes what is open, and gives all that was written.
func (w *xmlWriter) finish() []byte {
	for len(w.unclosed) > 0 {
		w.close()
	}
	return w.buf.Bytes()
}

// rewind goes back to a point where no element was open.
func (w *xmlWriter) rewind(length int) {
	w.buf.Truncate(length)
	w.unclosed = w.unclosed[:0]
}

func (w *xmlWriter) tag(name string, attrs []attr, end string) {
	w.buf.WriteByte('<')
	w.buf.WriteString(name)
	for _, a := range attrs {
		if a.name != "" {
			w.buf.WriteByte(' ')
			w.buf.WriteString(a.name)
			w.buf.WriteString(`="`)
			w.escape(a.value)
			w.buf.WriteByte('"')
		}
	}
	w.buf.WriteString(end)
}

func (w *xmlWriter) escape(value string) {
	_ = xml.EscapeText(&w.buf, []byte(value)) // a bytes.Buffer cannot fail
}

// parseID reads an id in both its forms, "n" and "accountId:n".
func parseID(text string) (ID, error) {
	n, err := strconv.ParseInt(text[strings.LastIndexByte(text, ':')+1:], 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is not an item id", text)
	}
	return ID(n), nil
}

func (id *ID) UnmarshalXMLAttr(a xml.Attr) (err error) {
	*id, err = parseID(a.Value)
	return err
}

// wirePair is a named value. The mail and admin services name it with n, the
// account service with name.
type wirePair struct {
	N     string `xml:"n,attr"`
	Name  string `xml:"name,attr"`
	Value string `xml:",chardata"`
}

type wirePairs []wirePair

func (pairs wirePairs) value(name string) string {
	for _, pair := range pairs {
		if strings.EqualFold(pair.N+pair.Name, name) {
			return pair.Value
		}
	}
	return ""
}

func (pairs wirePairs) toMap() map[string]string {
	values := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		values[pair.N+pair.Name] = pair.Value
	}
	return values
}

var tagEscaper = strings.NewReplacer(`\`, `\\`, `,`, `\,`)

// joinTags writes tag names as TagUtil reads them.
func joinTags(tags []string) string {
	escaped := make([]string, len(tags))
	for i, tag := range tags {
		escaped[i] = tagEscaper.Replace(tag)
	}
	return strings.Join(escaped, ",")
}

func splitTags(list string) []string {
	if list == "" {
		return nil
	}
	var tags []string
	var tag []byte
	for i := 0; i < len(list); i++ {
		switch {
		case list[i] == ',':
			tags, tag = append(tags, string(tag)), tag[:0]
			continue
		case list[i] == '\\' && i+1 < len(list):
			i++
		}
		tag = append(tag, list[i])
	}
	return append(tags, string(tag))
}
