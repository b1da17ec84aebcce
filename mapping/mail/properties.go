package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mimewrite"
)

// WriteProperties writes an item as JSON: every property with its name, type
// and value, then its recipients and attachments, with the items that they
// embed. Binary values are base64. Large values stream.
func WriteProperties(w io.Writer, item *mapi.Item) error {
	out := &jsonWriter{out: bufio.NewWriter(w)}
	out.item(item)
	out.raw("\n")
	return cmp.Or(out.err, out.out.Flush())
}

// PropertiesFile is the attachment that keeps the properties of an unknown class.
const PropertiesFile = "properties.json"

// AttachesProperties reports whether an item of a kind gets PropertiesFile when it becomes a message.
func AttachesProperties(kind finding.Kind) bool {
	return kind != finding.Mail && kind != finding.Note && kind != finding.Journal
}

// propertiesFile leaves out the attachments' content, which the message has already.
func propertiesFile(item *mapi.Item) File {
	bare := *item
	bare.Attachments = nil
	for _, attachment := range item.Attachments {
		props := maps.Clone(attachment.Props)
		delete(props, pid.AttachData)
		bare.Attachments = append(bare.Attachments, mapi.Attachment{Props: props})
	}
	content := measured(func(w io.Writer) error { return WriteProperties(w, &bare) })
	return File{Name: PropertiesFile, MediaType: "application/json", Content: content}
}

// jsonWriter keeps the first read error; its buffer keeps the first write error.
type jsonWriter struct {
	out *bufio.Writer
	err error
}

func (w *jsonWriter) raw(text string) { _, _ = w.out.WriteString(text) }

func (w *jsonWriter) list(length int, separator string, member func(i int)) {
	w.raw("[")
	for i := range length {
		if i > 0 {
			w.raw(",")
		}
		w.raw(separator)
		member(i)
	}
	w.raw("]")
}

func (w *jsonWriter) item(item *mapi.Item) {
	w.raw(`{"id": `)
	w.value(item.ID)
	w.raw(",\n")
	w.props(item.Props)
	w.raw(",\n\"recipients\": ")
	w.list(len(item.Recipients), "\n", func(i int) {
		w.raw("{")
		w.props(item.Recipients[i])
		w.raw("}")
	})
	w.raw(",\n\"attachments\": ")
	w.list(len(item.Attachments), "\n", func(i int) {
		w.raw("{")
		w.props(item.Attachments[i].Props)
		if embedded := item.Attachments[i].Embedded; embedded != nil {
			w.raw(",\n\"embedded\": ")
			w.item(embedded)
		}
		w.raw("}")
	})
	w.raw("}")
}

func (w *jsonWriter) props(props mapi.Props) {
	ids := slices.SortedFunc(maps.Keys(props), pid.Compare)
	w.raw(`"properties": `)
	w.list(len(ids), "\n  ", func(i int) {
		w.raw(`{"name": `)
		w.value(ids[i].String())
		w.raw(`, "type": "` + typeName(props[ids[i]]) + `", "value": `)
		w.value(props[ids[i]])
		w.raw("}")
	})
}

func typeName(value any) string {
	switch value := value.(type) {
	case string, mapi.LongText:
		return "string"
	case int64:
		return "integer"
	case float64:
		return "float"
	case bool:
		return "boolean"
	case time.Time:
		return "time"
	case mapi.Blob:
		return "binary"
	case []any:
		if len(value) > 0 {
			return typeName(value[0]) + "[]"
		}
		return "[]"
	}
	return "null"
}

func (w *jsonWriter) value(value any) {
	switch value := value.(type) {
	case string:
		w.raw(`"`)
		w.escaped(value)
		w.raw(`"`)
	case mapi.LongText:
		w.raw(`"`)
		_, err := io.Copy(escaper{w}, unicode.UTF8.NewDecoder().Reader(value.Open())) // which splits no character
		w.err = cmp.Or(w.err, err)
		w.raw(`"`)
	case mapi.Blob:
		w.raw(`"`)
		encoder := base64.NewEncoder(base64.StdEncoding, w.out)
		w.err = cmp.Or(w.err, mimewrite.Blob(value).Write(encoder), encoder.Close())
		w.raw(`"`)
	case time.Time:
		w.value(value.Format(time.RFC3339Nano))
	case []any:
		w.list(len(value), "", func(i int) { w.value(value[i]) })
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			w.value(fmt.Sprint(value)) // JSON has no such number
		} else {
			w.raw(fmt.Sprint(value))
		}
	case int64, bool:
		w.raw(fmt.Sprint(value))
	default:
		w.raw("null")
	}
}

func (w *jsonWriter) escaped(text string) {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	_, _ = w.out.Write(quoted.Bytes()[1 : quoted.Len()-len("\"\n")])
}

type escaper struct{ *jsonWriter }

func (e escaper) Write(text []byte) (int, error) {
	e.escaped(string(text))
	return len(text), nil
}
