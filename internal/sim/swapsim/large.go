package swapsim

import (
	"bytes"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf16"

	"e4l2zimbra/internal/sim/bag"
)

const (
	blockBytes   = base64LineBytes * 1024
	elementBytes = 16 << 10 // not a multiple of three, so each element is padded
)

// largeValue is a large value, or a part of one, as it is to be sent.
type largeValue struct {
	content io.Reader
	size    int64
	style   StringStyle
	status  string
}

// plainString is the style of text that comes as itself.
const plainString = StringTilde + 1

// largeValue finds the property that has this key.
func (r *response) largeValue(it *item, index int, key string) (value largeValue, found bool) {
	props := it.objects[index].Props
	i := slices.IndexFunc(props, func(p bag.Prop) bool { return isLarge(p.Value) && r.keyName(p.Key, true) == key })
	if i < 0 {
		return value, false
	}
	p := props[i]
	value.style = r.form.StringBinary
	if p.Type == bag.Unicode || p.Type == bag.String8 {
		value.style = map[LargeTextStyle]StringStyle{LargeTextPlain: plainString, LargeTextBase64: StringBase64}[r.form.LargeText]
	}
	stored, _ := p.Value.([]byte)
	switch v := p.Value.(type) {
	case bag.Stream:
		value.content, value.size = v.Reader(), v.Size
		return value, true
	case string:
		stored = []byte(v)
		if value.style != plainString {
			stored = utf16LE(v)
		}
	default:
		if value.style == plainString {
			stored, _ = it.codePage(index).NewDecoder().Bytes(stored) // replaces what it cannot decode
		}
	}
	value.content, value.size = bytes.NewReader(stored), int64(len(stored))
	return value, true
}

func utf16LE(text string) []byte {
	out := make([]byte, 0, 2*len(text))
	for _, c := range text {
		if c > 0xFFFF {
			high, low := utf16.EncodeRune(c)
			out, c = binary.LittleEndian.AppendUint16(out, uint16(high)), low
		}
		out = binary.LittleEndian.AppendUint16(out, uint16(c))
	}
	return out
}

func (r *response) largeProperty(key string, value largeValue) {
	isEntry := r.form.LargeEntry || r.form.Parts >= PartsByOption
	if r.form.Large >= LargeRaw && !isEntry && value.style == StringNever {
		r.rawProperty(value.content, value.size)
		return
	}
	r.begin(GetLargeProperty)
	name := r.names.data
	switch {
	case isEntry:
		r.put("<property><key>")
		r.buf = appendEscaped(r.buf, key)
		r.put("</key>")
		r.largeElement("value", ` xsi:type="SOAP-ENC:base64"`, value)
		r.put("<status>", value.status, "</status></property>")
	case r.form.Large == LargeSeveralElements:
		for sent := int64(0); sent == 0 || sent < value.size; sent += elementBytes {
			r.largeElement(name, "", largeValue{content: io.LimitReader(value.content, elementBytes), style: value.style})
		}
	default:
		r.largeElement(name, "", value)
	}
	r.end(GetLargeProperty)
}

func (r *response) largeElement(name, binaryType string, value largeValue) {
	style := value.style
	if style == StringNever {
		r.put("<", name, binaryType, ">\n")
		style = StringBase64
	} else {
		r.put("<", name, ` xsi:type="xsd:string">`)
	}
	for block := r.read(value.content); len(block) > 0; block = r.read(value.content) {
		r.inString(block, style)
		r.flushIfFull()
	}
	r.put("</", name, ">")
}

func (r *response) rawProperty(content io.Reader, size int64) {
	r.http.Header().Set("Content-Type", "application/octet-stream")
	if r.form.Large == LargeRaw {
		r.http.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	} else {
		r.push()
	}
	r.started = true
	for block := r.read(content); len(block) > 0; block = r.read(content) {
		r.buf = append(r.buf, block...)
		r.flushIfFull()
	}
	r.finish(http.StatusOK)
}

func (r *response) read(content io.Reader) []byte {
	if r.block == nil {
		r.block = make([]byte, blockBytes)
	}
	n, _ := io.ReadFull(content, r.block) // a bag's value fails only by ending
	return r.block[:n]
}
