package swapsim

import (
	"bytes"
	"encoding/binary"
	"io"
	"net/http"
	"strconv"
	"unicode/utf16"

	"e4l2zimbra/internal/sim/bag"
)

const (
	blockBytes   = base64LineBytes * 1024
	elementBytes = 16 << 10 // not a multiple of three, so each element is padded
)

// largeValue gives the stored bytes of the property that has this key (A4).
func (r *response) largeValue(b *bag.Bag, key string) (content io.Reader, size int64, found bool) {
	for i := range b.Props {
		p := &b.Props[i]
		if !isLarge(p.Value) || r.keyName(p.Key, true) != key {
			continue
		}
		stored, _ := p.Value.([]byte)
		switch v := p.Value.(type) {
		case bag.Stream:
			return v.Reader(), v.Size, true
		case string:
			stored = utf16LE(v)
		}
		return bytes.NewReader(stored), int64(len(stored)), true
	}
	return nil, 0, false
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

func (r *response) largeProperty(content io.Reader, size int64) {
	if r.form.Large == LargeRaw || r.form.Large == LargeRawChunked {
		r.rawProperty(content, size)
		return
	}
	r.begin(GetLargeProperty)
	if r.form.Large == LargeSeveralElements {
		for block := r.read(content, elementBytes); len(block) > 0; block = r.read(content, elementBytes) {
			r.put("<", r.names.data, ">\n")
			r.base64Lines(block)
			r.put("</", r.names.data, ">")
			r.flushIfFull()
		}
	} else {
		r.put("<", r.names.data, ">\n")
		for block := r.read(content, blockBytes); len(block) > 0; block = r.read(content, blockBytes) {
			r.base64Lines(block)
			r.flushIfFull()
		}
		r.put("</", r.names.data, ">")
	}
	r.end(GetLargeProperty)
}

func (r *response) rawProperty(content io.Reader, size int64) {
	r.http.Header().Set("Content-Type", "application/octet-stream")
	if r.form.Large == LargeRaw {
		r.http.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	} else {
		r.push()
	}
	r.started = true
	for block := r.read(content, blockBytes); len(block) > 0; block = r.read(content, blockBytes) {
		r.buf = append(r.buf, block...)
		r.flushIfFull()
	}
	r.finish(http.StatusOK)
}

func (r *response) read(content io.Reader, size int) []byte {
	if r.block == nil {
		r.block = make([]byte, blockBytes)
	}
	n, _ := io.ReadFull(content, r.block[:size]) // a bag's value fails only by ending
	return r.block[:n]
}
