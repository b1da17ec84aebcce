package swapsim

import (
	"encoding/base64"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"e4l2zimbra/internal/sim/bag"
)

const (
	base64LineBytes     = 57
	filetimeEpochOffset = 11644473600 // seconds from 1601 to 1970
)

// member is one key of a dict.
type member struct {
	name  string
	value any
	typ   bag.Type
}

// value writes an anyType element.
func (r *response) value(name string, typ bag.Type, value any) {
	switch v := value.(type) {
	case string:
		r.text(name, v)
	case marker:
		r.text(name, string(v))
	case int64:
		r.integer(name, v)
	case bool:
		r.boolean(name, v)
	case float64:
		r.scalar(name, "xsd:float", strconv.FormatFloat(v, 'f', 6, 64))
	case time.Time:
		r.time(name, v.UTC())
	case bag.Stream:
		content, _ := io.ReadAll(v.Reader()) // never fails
		r.value(name, typ, content)
	case []byte:
		if typ == bag.String8 {
			r.text8(name, v)
		} else {
			r.bytes(name, v)
		}
	case []any:
		if r.form.Repr {
			r.text(name, r.repr(typ, v))
			return
		}
		r.put("<", name, ">")
		for _, element := range v {
			r.value(r.generatedName(), typ&^bag.Multi, element)
		}
		r.put("</", name, ">")
	case []member:
		if r.form.Repr {
			r.text(name, r.repr(typ, v))
		} else {
			r.dict(name, v)
		}
	case nil:
		r.put("<", name, ` xsi:nil="1"></`, name, ">")
	}
}

var nameEscaper = strings.NewReplacer(" ", "_x0020_", ":", "_x003A_", ",", "_x002C_", "<", "_x003C_", ">", "_x003E_", "/", "_x002F_")

func (r *response) dict(name string, members []member) {
	r.put("<", name, ">")
	for _, m := range members {
		r.value(nameEscaper.Replace(m.name), m.typ, m.value)
	}
	r.put("</", name, ">")
}

// refer writes a value that came before as an href, and otherwise gives the id for it.
func refer[Value comparable](r *response, seen map[Value]int64, name string, value Value) (id int64, written bool) {
	if r.form.Inline {
		return 0, false
	}
	id, written = seen[value]
	if written {
		r.href(name, id)
		return id, true
	}
	id = r.newID()
	if len(seen) < maxRemembered {
		seen[value] = id
	}
	return id, false
}

func (r *response) href(name string, id int64) {
	r.put("<", name, ` href="#o`)
	r.buf = strconv.AppendInt(r.buf, id, 16)
	r.put(`"></`, name, ">")
}

// openTag leaves a start tag open for more attributes. An id of 0 is none.
func (r *response) openTag(name string, id int64) {
	r.put("<", name)
	if id != 0 {
		r.put(` id="o`)
		r.buf = append(strconv.AppendInt(r.buf, id, 16), '"')
	}
}

func (r *response) scalar(name, xsiType, content string) {
	r.put("<", name, ` xsi:type="`, xsiType, `">`, content, "</", name, ">")
}

func (r *response) text(name, text string) {
	if id, written := refer(r, r.texts, name, text); !written {
		r.openTag(name, id)
		r.put(` xsi:type="xsd:string">`)
		r.buf = appendEscaped(r.buf, text)
		r.put("</", name, ">")
	}
}

func (r *response) text8(name string, text []byte) {
	switch {
	case r.form.EncodedText:
		r.text(name, base64.StdEncoding.EncodeToString(text))
		return
	case r.form.Text == TextBase64:
		r.binary(name, text, BinarySOAPBase64)
		return
	case r.form.Text == TextUTF8 && slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }):
		text, _ = r.codePage.NewDecoder().Bytes(text) // replaces what it cannot decode
	}
	r.text(name, string(text))
}

func (r *response) integer(name string, n int64) {
	if id, written := refer(r, r.numbers, name, n); !written {
		r.openTag(name, id)
		r.put(` xsi:type="xsd:int">`) // on a 64-bit host, whatever its width
		r.buf = strconv.AppendInt(r.buf, n, 10)
		r.put("</", name, ">")
	}
}

func (r *response) boolean(name string, truth bool) {
	switch {
	case !r.form.IntBooleans:
		r.scalar(name, "xsd:boolean", strconv.FormatBool(truth))
	case truth:
		r.integer(name, 1)
	default:
		r.integer(name, 0)
	}
}

func (r *response) time(name string, t time.Time) {
	filetime := (t.Unix()+filetimeEpochOffset)*1e7 + int64(t.Nanosecond()/100)
	weekday := (int(t.Weekday()) + 6) % 7 // Python's, from Monday
	switch r.form.Times {
	case TimeFiletime:
		r.scalar(name, "xsd:long", strconv.FormatInt(filetime, 10))
	case TimeFiletimeBytes:
		r.bytes(name, binary.LittleEndian.AppendUint64(nil, uint64(filetime)))
	case TimeDateTime: // ZSI takes a struct_time's weekday for milliseconds
		r.scalar(name, "xsd:dateTime", t.Format("2006-01-02T15:04:05")+".00"+strconv.Itoa(weekday)+"Z")
	case TimeTuple:
		if r.form.Repr {
			r.text(name, r.repr(bag.Int32, timeTuple(t)))
		} else {
			r.value(name, bag.Int32, []any(timeTuple(t)))
		}
	default:
		r.integer(name, t.Unix())
	}
}

// bytes writes an inline binary value.
func (r *response) bytes(name string, content []byte) {
	if r.form.StringBinary == StringNever {
		r.binary(name, content, r.form.Binary)
		return
	}
	r.put("<", name, ` xsi:type="xsd:string">`)
	r.inString(content, r.form.StringBinary)
	r.put("</", name, ">")
}

func (r *response) inString(content []byte, style StringStyle) {
	switch style {
	case StringBase64:
		r.base64Lines(content)
	case StringTilde:
		r.buf = appendEscaped(r.buf, tildeEscaper.Replace(string(content)))
	default:
		r.buf = appendEscaped(r.buf, content)
	}
}

func (r *response) binary(name string, content []byte, style BinaryStyle) {
	r.put("<", name)
	switch style {
	case BinaryHex:
		const digits = "0123456789ABCDEF"
		r.put(` xsi:type="xsd:hexBinary">`)
		for _, c := range content {
			r.buf = append(r.buf, digits[c>>4], digits[c&15])
		}
	case BinaryXSDBase64:
		r.put(` xsi:type="xsd:base64Binary">`)
		r.base64Lines(content)
		if len(content) > 0 {
			r.buf = r.buf[:len(r.buf)-1]
		}
	default:
		r.put(" xsi:type=\"SOAP-ENC:base64\">\n")
		r.base64Lines(content)
	}
	r.put("</", name, ">")
}

func (r *response) base64Lines(content []byte) {
	for line := range slices.Chunk(content, base64LineBytes) {
		r.buf = append(base64.StdEncoding.AppendEncode(r.buf, line), '\n')
	}
}

var tildeEscaper = strings.NewReplacer("~", "~1", "\x00", "~0")
