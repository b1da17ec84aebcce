package soap

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"io"
	"strings"

	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// DecodeLarge writes out the data of a GetLargeProperty response: decoded
// where its type says how, and otherwise as it came. ZSI sends equal chunks only
// once, so the Layout says how they make the value.
func DecodeLarge(source io.Reader, out io.Writer, asked Asked) (Large, error) {
	d := &largeDecoder{reader: newReader(source), out: out, asked: asked, defined: map[elementID][]piece{}, wanted: map[elementID]bool{}}
	defer d.release()
	if err := d.envelope(func() error { return d.element(&wire.Value{}) }); err != nil {
		return Large{}, err
	}
	for _, parent := range d.described {
		if _, err := d.resolve(&parent, 0); err != nil {
			return Large{}, err
		}
		d.large.describe(parent)
	}
	if d.large.Problem != nil || len(d.pieces) == 0 {
		return d.large, nil
	}
	d.large.HasData = true
	err := d.expand(d.pieces, 0)
	return d.large, err
}

func errTwoCandidates(first, second string) error {
	return FormError("both " + first + " and " + second + " could be the data")
}

// piece is a run of the bytes written, or a reference to some that come later.
type piece struct {
	offset, size int64
	later        *elementID
}

type largeDecoder struct {
	*reader
	out       io.Writer
	written   int64
	pieces    []piece
	defined   map[elementID][]piece
	wanted    map[elementID]bool
	expanded  int   // pieces
	laidOut   int64 // bytes
	chunkName string
	asked     Asked
	large     Large
	described []wire.Value // elements, each with those of its children that are not data
	short     []byte       // the start of an element's text, until it is known to be data
}

// element reads data, or adds to its parent what only describes the data.
func (d *largeDecoder) element(parent *wire.Value) error {
	attrs := d.attributes()
	name := d.word(d.scanner.Local())
	id, hasID := newID(attrs.id), len(attrs.id) > 0
	if d.isDescription(parent.Name, name, attrs) {
		raw, err := d.value()
		parent.Members = append(parent.Members, raw)
		if isResult(name) {
			d.described = append(d.described, raw)
		}
		return cmp.Or(err, d.hold(ValueSize+len(raw.Text)))
	}
	isTarget := hasID && (d.wanted[id] || d.scanner.Depth() == 3 && !strings.HasSuffix(name, "Response"))
	first := len(d.pieces)
	var err error
	if len(attrs.href) > 0 {
		err = d.reference(newID(attrs.href))
	} else {
		err = d.chunk(name, attrs.kind, isTarget)
	}
	if err == nil && hasID {
		if len(d.pieces) == first+1 && d.pieces[first].later == nil { // a key or a status may refer to a short text
			if size := d.pieces[first].size; size == 0 || attrs.kind == wire.String && size == int64(len(d.short)) {
				d.refs.define(id, wire.Value{Kind: wire.String, Text: string(d.short[:size])})
			}
		}
		d.defined[id] = append([]piece{}, d.pieces[first:]...)
		err = d.hold(2*ValueSize + len(id.long) + ValueSize*(len(d.pieces)-first))
		delete(d.wanted, id)
		if isTarget {
			d.pieces = d.pieces[:first]
		}
	}
	return cmp.Or(err, d.hold(ValueSize))
}

func (d *largeDecoder) isDescription(parent, name string, attrs attributes) bool {
	switch {
	case len(attrs.id) > 0 && d.refs.awaited[newID(attrs.id)], isResult(name) && len(attrs.href) > 0:
		return true
	case attrs.kind == wire.Binary, attrs.kind == hexKind:
		return isResult(parent) && fieldOf(name) == messageField
	case attrs.kind == wire.Untyped, attrs.kind == wire.String, attrs.kind == wire.List:
		return name != d.chunkName && d.scanner.Depth() > 3 && describing.MatchString(name)
	}
	return true
}

func (d *largeDecoder) reference(id elementID) error {
	pieces, ok := d.defined[id]
	if !ok {
		d.wanted[id] = true
		d.pieces = append(d.pieces, piece{later: &id})
	}
	d.pieces = append(d.pieces, pieces...)
	return cmp.Or(d.hold(ValueSize*len(pieces)), d.skip())
}

// chunk reads an element that holds either data or further elements.
func (d *largeDecoder) chunk(name string, kind wire.Kind, isTarget bool) error {
	if kind == wire.Untyped && d.asked.UntypedIsBase64 {
		kind = wire.Binary
	}
	start := d.written
	isLeaf := true
	own := wire.Value{Name: name}
	d.text, d.short = d.text[:0], d.short[:0]
	for {
		token, err := d.scanner.Next()
		switch {
		case err != nil:
		case token == xmlscan.Text && !isLeaf:
			d.note(refuseLoose(d.scanner.Text))
		case token == xmlscan.Text:
			err = d.take(kind, d.written > start)
		case token == xmlscan.Start:
			d.note(refuseLoose(d.short))
			if isLeaf && d.written > start {
				d.note(errMixed)
			}
			isLeaf = false
			err = d.element(&own)
			d.short = d.short[:0]
		case isLeaf:
			return d.endLeaf(name, kind, start, isTarget)
		default:
			if own.Members != nil {
				d.described = append(d.described, own)
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// take holds back a short text, which may yet prove to be an indent or an echo of the request.
func (d *largeDecoder) take(kind wire.Kind, hasBegun bool) error {
	const longestEcho = 256
	if hasBegun && len(d.short) == 0 {
		return d.write(kind, d.scanner.Text)
	}
	d.short = append(d.short, d.scanner.Text...)
	if len(d.short) <= longestEcho {
		return nil
	}
	err := d.write(kind, d.short)
	d.short = d.short[:0]
	return err
}

func (d *largeDecoder) endLeaf(name string, kind wire.Kind, start int64, isTarget bool) error {
	if d.written == start && d.asked.isEcho(name, string(d.short)) {
		return nil
	}
	// An empty response element or result is no empty value.
	if d.written == start && isBlank(d.short) && (isResult(name) || !isTarget && d.scanner.Depth() <= 2) {
		return nil
	}
	err := d.write(kind, d.short)
	d.note(d.base64.end())
	if len(d.text) > 0 && kind == hexKind {
		d.note(errDamagedHex)
	}
	if d.written > start && d.large.Kind != wire.Binary {
		d.large.Kind = kind
		if kind == hexKind {
			d.large.Kind = wire.Binary
		}
	}
	d.addChunk(name, start, isTarget)
	return err
}

func (d *largeDecoder) write(kind wire.Kind, text []byte) (err error) {
	data := text
	var damage error
	switch kind {
	case hexKind:
		d.text = append(d.text, bytes.Join(bytes.Fields(text), nil)...)
		even := len(d.text) &^ 1
		if data, damage = hex.AppendDecode(nil, d.text[:even]); damage != nil {
			damage = errDamagedHex
		}
		d.text = d.text[:copy(d.text, d.text[even:])]
	case wire.Binary:
		if data, damage = d.base64.decode(text); damage != nil {
			_ = d.base64.end()
		}
	}
	d.note(damage)
	if d.large.Problem == nil && len(data) > 0 {
		d.written += int64(len(data))
		_, err = d.out.Write(data)
	}
	return err
}

// addChunk insists that all chunks are named alike: anything else that happens
// to be base64 would end up inside the value.
func (d *largeDecoder) addChunk(name string, start int64, isTarget bool) {
	d.pieces = append(d.pieces, piece{offset: start, size: d.written - start})
	if d.written == start || isTarget {
		return
	}
	if d.chunkName != "" && family(d.chunkName) != family(name) {
		d.note(errTwoCandidates(d.chunkName, name))
	}
	d.chunkName = name
}

func family(name string) string {
	if IsListMember(name) {
		return "item"
	}
	return strings.TrimRight(name, "0123456789")
}

// IsListMember reports whether a name is one that ZSI makes up for a member of a list.
func IsListMember(name string) bool {
	address, made := strings.CutPrefix(name, "Eo")
	return name == "item" || name == "element" || made && address != "" && strings.Trim(address, "0123456789abcdefABCDEF-") == ""
}

// note keeps the first problem for the result, which may come last and explain it.
func (d *largeDecoder) note(problem error) { d.large.Problem = cmp.Or(d.large.Problem, problem) }
