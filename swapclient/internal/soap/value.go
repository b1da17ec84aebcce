package soap

import (
	"bytes"
	"encoding/hex"
	"errors"

	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// Kinds that never leave this package.
const (
	hexKind       = wire.List + 1 + iota
	referenceKind // Text is an id that has not been defined yet
)

// ValueSize is that of a wire.Value in memory.
const ValueSize = 64

// attributes are those of a start tag that matter. They point into the scanner.
type attributes struct {
	id, href []byte
	kind     wire.Kind
}

func (r *reader) attributes() attributes {
	found := attributes{kind: wire.Untyped}
	isNil := false
	for name, value := range r.scanner.Attrs.All {
		switch string(xmlscan.Local(name)) {
		case "id":
			found.id = value
		case "href", "ref":
			found.href = bytes.TrimPrefix(value, []byte("#"))
		case "type":
			found.kind = kindOf(xmlscan.Local(value))
		case "nil", "null":
			isNil = string(value) == "1" || string(value) == "true"
		}
	}
	if isNil {
		found.kind = wire.Nil
	}
	return found
}

func kindOf(xsiType []byte) wire.Kind {
	switch string(xsiType) {
	case "string", "normalizedString", "token", "anyURI":
		return wire.String
	case "int", "long", "short", "byte", "integer", "unsignedInt", "unsignedLong", "unsignedShort", "unsignedByte",
		"nonNegativeInteger", "positiveInteger", "negativeInteger", "nonPositiveInteger":
		return wire.Int
	case "float", "double", "decimal":
		return wire.Float
	case "boolean":
		return wire.Bool
	case "dateTime", "timeInstant", "date":
		return wire.Time
	case "base64", "base64Binary":
		return wire.Binary
	case "hexBinary":
		return hexKind
	case "Array":
		return wire.List
	}
	return wire.Untyped
}

// value reads the whole of the element that has just started.
func (r *reader) value() (wire.Value, error) {
	name := r.word(r.scanner.Local())
	raw, err := r.content(false)
	raw.Name = name
	return raw, err
}

// content is value without the name. Text that repeats is shared.
func (r *reader) content(repeats bool) (wire.Value, error) {
	attrs := r.attributes()
	id := newID(attrs.id)
	raw := wire.Value{Kind: attrs.kind}
	var err error
	if len(attrs.href) > 0 {
		raw = r.refs.follow(newID(attrs.href))
		if raw.Kind == referenceKind {
			err = r.hold(2*ValueSize + len(raw.Text))
		}
		if err == nil {
			err = r.skip()
		}
	} else {
		err = r.fill(&raw, repeats)
	}
	if err == nil && len(attrs.id) > 0 {
		r.refs.define(id, raw)
		err = r.hold(ValueSize/2 + len(id.long) + len(raw.Text))
	}
	return raw, err
}

func (r *reader) skip() error {
	_, err := r.children(r.skip)
	return err
}

func (r *reader) fill(raw *wire.Value, repeats bool) error {
	r.text = r.text[:0]
	for {
		token, err := r.scanner.Next()
		switch {
		case err != nil:
			return err
		case token == xmlscan.Text:
			r.text = append(r.text, r.scanner.Text...)
			if len(r.text) > MaxInlineValue {
				return LimitError("an inline value of more than 64 MiB")
			}
		case token == xmlscan.Start:
			if err := r.addMember(raw); err != nil {
				return err
			}
		case raw.Kind == wire.List:
			return refuseLoose(r.text)
		default:
			return r.setText(raw, repeats)
		}
	}
}

func (r *reader) addMember(list *wire.Value) error {
	if err := refuseLoose(r.text); err != nil {
		return err
	}
	member, err := r.value()
	if err != nil {
		return err
	}
	r.text = r.text[:0]
	list.Kind, list.Members = wire.List, append(list.Members, member)
	return r.hold(ValueSize + len(member.Name) + len(member.Text))
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// refuseLoose refuses markup inside a value's text, which would otherwise lose the text.
func refuseLoose(text []byte) error {
	if !isBlank(text) {
		return errMixed
	}
	return nil
}

func (r *reader) setText(raw *wire.Value, repeats bool) error {
	switch raw.Kind {
	case wire.Nil:
	case wire.Binary:
		data, err := r.base64.decode(r.text)
		raw.Text = string(data)
		if errors.Join(err, r.base64.end()) != nil {
			return errDamagedBase64
		}
	case hexKind:
		data, err := hex.AppendDecode(nil, bytes.Join(bytes.Fields(r.text), nil))
		raw.Kind, raw.Text = wire.Binary, string(data)
		if err != nil {
			return errDamagedHex
		}
	default:
		if repeats {
			raw.Text = r.word(r.text)
		} else {
			raw.Text = string(r.text)
		}
	}
	return nil
}
