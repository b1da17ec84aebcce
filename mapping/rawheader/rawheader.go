// Package rawheader reads the Internet headers that Outlook keeps with a
// received message. They are often damaged, so it takes what it can.
package rawheader

import (
	"errors"
	"io"
	"mime"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// Field is one header. Its value is still folded and encoded.
type Field struct{ Name, Value string }

func (f Field) Unfolded() string { return strings.TrimSpace(lineBreaks.Replace(f.Value)) }

var lineBreaks = strings.NewReplacer("\r", "", "\n", "")

// Fields is a header block, in order.
type Fields []Field

// Get gives the unfolded value of the first field with this name.
func (fields Fields) Get(name string) string {
	for _, field := range fields {
		if strings.EqualFold(field.Name, name) {
			return field.Unfolded()
		}
	}
	return ""
}

// Of gives an item's transport headers.
func Of(item *mapi.Item) Fields { return Parse(item.Props.Text(pid.TransportMessageHeaders)) }

// Parse reads up to the empty line after which Exchange lists the headers of
// the parts. It skips what is no field, such as Exchange's opening line.
func Parse(block string) Fields {
	fields := make(Fields, 0, 32)
	valueStart := -1 // of the field that a folded line continues, if any
	offset := 0
	for line := range strings.Lines(block) {
		text := strings.TrimRight(line, "\r\n\x00")
		switch {
		case text == "" && len(fields) > 0:
			return fields
		case text != "" && (text[0] == ' ' || text[0] == '\t'):
			if valueStart >= 0 {
				fields[len(fields)-1].Value = block[valueStart : offset+len(text)]
			}
		default:
			valueStart = -1
			name, value, ok := strings.Cut(text, ":")
			if trimmed := strings.TrimRight(name, " \t"); ok && isName(trimmed) {
				valueStart = offset + len(name) + 1
				fields = append(fields, Field{trimmed, value})
			}
		}
		offset += len(line)
	}
	return fields
}

func isName(text string) bool {
	const maxLength = 200
	return text != "" && len(text) <= maxLength && !strings.HasPrefix(text, "--") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// DecodeWords decodes RFC 2047 words. Text that it cannot decode stays as it is.
func DecodeWords(text string) string {
	decoder := mime.WordDecoder{CharsetReader: func(charset string, input io.Reader) (io.Reader, error) {
		encoding, known := codepage.Named(charset)
		if !known {
			return nil, errors.ErrUnsupported
		}
		return encoding.NewDecoder().Reader(input), nil
	}}
	if decoded, err := decoder.DecodeHeader(text); err == nil {
		return decoded
	}
	return text
}
