package soap

import (
	"bytes"
	"encoding/hex"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/xmlscan"
)

// DecodeLarge writes out the base64 chunks of a GetLargeProperty response (A4).
// ZSI sends equal chunks only once, so the Layout says how they make the value.
func DecodeLarge(source io.Reader, out io.Writer) (Layout, error) {
	d := &largeDecoder{reader: newReader(source), out: out, defined: map[elementID][]piece{}, wanted: map[elementID]bool{}, extent: map[string]mapi.Raw{}}
	defer d.release()
	if err := d.envelope(d.element); err != nil {
		return nil, err
	}
	for i := range d.result {
		if _, err := d.resolve(&d.result[i], 0); err != nil {
			return nil, err
		}
	}
	for _, member := range d.result[valueField].Members { // a result that came by reference
		if field := fieldOf(member.Name); field != notAField {
			d.result[field] = member
		}
	}
	if key := d.result[keyField].Word(); !IsZero(key) {
		return nil, &Fault{Code: key, Reason: d.result[messageField].Word()}
	}
	if d.problem != nil {
		return nil, d.problem
	}
	if len(d.pieces) == 0 {
		return nil, errNoData
	}
	var layout Layout
	if err := d.expand(&layout, d.pieces, 0); err != nil {
		return nil, err
	}
	return layout, d.checkWhole(layout.size())
}

// checkWhole refuses an answer that says it is only a part. No way to ask for the rest is known.
func (d *largeDecoder) checkWhole(size int64) error {
	for _, name := range slices.Sorted(maps.Keys(d.extent)) {
		raw := d.extent[name]
		if _, err := d.resolve(&raw, 0); err != nil {
			return err
		}
		if number, ok := raw.Int(); ok && extents[name](number, size) {
			return FormError("its " + name + " element says that it is only a part of the value")
		}
	}
	return nil
}

// extents tell from an element's number, or truth, whether there is more than the bytes that came.
var extents = map[string]func(number, size int64) bool{
	"size": exceeds, "length": exceeds, "totalsize": exceeds, "totallength": exceeds,
	"more": isTrue, "hasmore": isTrue, "last": isFalse, "eof": isFalse, "final": isFalse,
}

func exceeds(number, size int64) bool { return number > size }
func isTrue(number, _ int64) bool     { return number != 0 }
func isFalse(number, _ int64) bool    { return number == 0 }

var errNoData = FormError("the answer holds no data element")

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
	expanded  int
	chunkName string
	inResult  bool
	result    [notAField]mapi.Raw
	extent    map[string]mapi.Raw // the last of each element in extents
	// problem waits for the result, which may come last and explain it.
	problem error
}

// describing matches the elements that tell of a value and are no part of it.
var describing = regexp.MustCompile(`(?i)^(key|status|message|store|storage|prop(erty)?|more|last|eof|final|total|chunks?no|no|n|encoding|charset|md5|crc(32)?|` +
	`.*(id|key|name|type|size|length|count|offset|index|number|seq|sequence|_no|itemno|checksum))$`)

func (d *largeDecoder) element() error {
	attrs, name := d.attributes(), d.word(d.scanner.Local())
	id, hasID := newID(attrs.id), len(attrs.id) > 0
	isResult := strings.EqualFold(name, "result")
	if d.isDescription(name, attrs) || isResult && len(attrs.href) > 0 {
		return d.description(name)
	}
	isTarget, first := hasID && (d.wanted[id] || d.scanner.Depth() == 3 && !strings.HasSuffix(name, "Response")), len(d.pieces)
	wasInResult := d.inResult
	d.inResult = isResult
	var err error
	if len(attrs.href) > 0 {
		err = d.reference(newID(attrs.href))
	} else {
		err = d.chunk(name, attrs.kind, isTarget)
	}
	d.inResult = wasInResult
	if err == nil && hasID {
		if len(d.pieces) == first+1 && d.pieces[first].size == 0 && d.pieces[first].later == nil {
			d.refs.define(id, mapi.Raw{Kind: mapi.RawString}) // an empty key or status may refer to it
		}
		d.defined[id] = append([]piece{}, d.pieces[first:]...)
		err = d.hold(2*RawSize + len(id.long) + RawSize*(len(d.pieces)-first))
		if delete(d.wanted, id); isTarget {
			d.pieces = d.pieces[:first]
		}
	}
	if err != nil {
		return err
	}
	return d.hold(RawSize)
}

func (d *largeDecoder) isDescription(name string, attrs attributes) bool {
	switch {
	case len(attrs.id) > 0 && d.refs.awaited[newID(attrs.id)]:
		return true
	case attrs.kind == mapi.RawBinary, attrs.kind == rawHex:
		return d.inResult && fieldOf(name) == messageField
	case attrs.kind == mapi.RawUntyped, attrs.kind == mapi.RawString, attrs.kind == mapi.RawList:
		return name != d.chunkName && d.scanner.Depth() > 3 && describing.MatchString(name)
	}
	return true
}

func (d *largeDecoder) description(name string) error {
	raw, err := d.value()
	if field := fieldOf(name); d.inResult && field != notAField {
		d.result[field] = raw
	}
	if name = strings.ToLower(name); name == "result" {
		d.result[valueField] = raw
	} else if extents[name] != nil {
		d.extent[name] = raw
	}
	return err
}

func (d *largeDecoder) reference(id elementID) error {
	if pieces, ok := d.defined[id]; ok {
		d.pieces = append(d.pieces, pieces...)
		if err := d.hold(RawSize * len(pieces)); err != nil {
			return err
		}
	} else {
		d.wanted[id] = true
		d.pieces = append(d.pieces, piece{later: &id})
	}
	return d.skip()
}

// chunk reads an element that holds either base64 or further elements.
func (d *largeDecoder) chunk(name string, kind mapi.RawKind, isTarget bool) error {
	start, isLeaf, isResult := d.written, true, d.inResult
	d.text = d.text[:0]
	for {
		token, err := d.scanner.Next()
		switch {
		case err != nil:
		case token == xmlscan.Text:
			err = d.write(kind, d.scanner.Text)
		case token == xmlscan.Start:
			if isLeaf && d.written > start {
				d.note(FormError("a value mixes text and elements"))
			}
			isLeaf, err = false, d.element()
			start = d.written
		default:
			d.note(d.base64.end())
			if len(d.text) > 0 && kind == rawHex || !isLeaf && d.written > start {
				d.note(FormError("a chunk is incomplete or mixed with elements"))
			}
			// An empty response element or result is no empty value.
			if d.written > start || isLeaf && !isResult && (isTarget || d.scanner.Depth() > 2) {
				d.addChunk(name, start, isTarget)
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (d *largeDecoder) write(kind mapi.RawKind, text []byte) (err error) {
	var data []byte
	var damage error
	if kind == rawHex {
		d.text = append(d.text, bytes.Join(bytes.Fields(text), nil)...)
		even := len(d.text) &^ 1
		if data, damage = hex.AppendDecode(nil, d.text[:even]); damage != nil {
			damage = FormError("damaged hexBinary")
		}
		d.text = d.text[:copy(d.text, d.text[even:])]
	} else if data, damage = d.base64.decode(text); damage != nil {
		_ = d.base64.end()
	}
	if d.note(damage); d.problem == nil && len(data) > 0 {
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

func (d *largeDecoder) note(problem error) {
	if d.problem == nil {
		d.problem = problem
	}
}
