package soap

import (
	"bytes"
	"encoding/hex"
	"errors"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/xmlscan"
)

// Kinds that never leave this package.
const (
	rawHex       = mapi.RawList + 1 + iota
	rawReference // Text is an id that has not been defined yet
)

// RawSize is that of a mapi.Raw in memory.
const RawSize = 64

// attributes are those of a start tag that matter. They point into the scanner.
type attributes struct {
	id, href []byte
	kind     mapi.RawKind
}

func (r *reader) attributes() attributes {
	found, isNil := attributes{kind: mapi.RawUntyped}, false
	for attrs := r.scanner.Attrs; len(attrs) > 0; {
		name, value, ok := attrs.Next()
		if !ok {
			break
		}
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
		found.kind = mapi.RawNil
	}
	return found
}

func kindOf(xsiType []byte) mapi.RawKind {
	switch string(xsiType) {
	case "string", "normalizedString", "token", "anyURI":
		return mapi.RawString
	case "int", "long", "short", "byte", "integer", "unsignedInt", "unsignedLong", "unsignedShort", "unsignedByte",
		"nonNegativeInteger", "positiveInteger", "negativeInteger", "nonPositiveInteger":
		return mapi.RawInt
	case "float", "double", "decimal":
		return mapi.RawFloat
	case "boolean":
		return mapi.RawBool
	case "dateTime", "timeInstant", "date":
		return mapi.RawTime
	case "base64", "base64Binary":
		return mapi.RawBinary
	case "hexBinary":
		return rawHex
	case "Array":
		return mapi.RawList
	}
	return mapi.RawUntyped
}

// value reads the whole of the element that has just started.
func (r *reader) value() (mapi.Raw, error) {
	name := r.word(r.scanner.Local())
	raw, err := r.content(false)
	raw.Name = name
	return raw, err
}

// content is value without the name. Text that repeats is shared.
func (r *reader) content(repeats bool) (mapi.Raw, error) {
	attrs := r.attributes()
	id, raw := newID(attrs.id), mapi.Raw{Kind: attrs.kind}
	var err error
	if len(attrs.href) > 0 {
		if raw = r.refs.follow(newID(attrs.href)); raw.Kind == rawReference {
			err = r.hold(2*RawSize + len(raw.Text))
		}
		if err == nil {
			_, err = r.children(r.skip)
		}
	} else {
		err = r.fill(&raw, repeats)
	}
	if err == nil && len(attrs.id) > 0 {
		r.refs.define(id, raw)
		err = r.hold(RawSize/2 + len(id.long) + len(raw.Text))
	}
	return raw, err
}

func (r *reader) skip() error {
	_, err := r.children(r.skip)
	return err
}

func (r *reader) fill(raw *mapi.Raw, repeats bool) error {
	r.text = r.text[:0]
	for {
		token, err := r.scanner.Next()
		switch {
		case err != nil:
			return err
		case token == xmlscan.Text:
			if r.text = append(r.text, r.scanner.Text...); len(r.text) > MaxInlineValue {
				return LimitError("an inline value of more than 64 MiB")
			}
		case token == xmlscan.Start:
			if err := r.addMember(raw); err != nil {
				return err
			}
		case raw.Kind == mapi.RawList:
			return r.noLooseText()
		default:
			return r.setText(raw, repeats)
		}
	}
}

func (r *reader) addMember(list *mapi.Raw) error {
	if err := r.noLooseText(); err != nil {
		return err
	}
	member, err := r.value()
	if err != nil {
		return err
	}
	r.text = r.text[:0]
	list.Kind, list.Members = mapi.RawList, append(list.Members, member)
	return r.hold(RawSize + len(member.Name) + len(member.Text))
}

var errMixed = FormError("a value mixes text and elements")

// noLooseText refuses markup inside a value's text, which would otherwise lose the text.
func (r *reader) noLooseText() error {
	if len(bytes.TrimSpace(r.text)) > 0 {
		return errMixed
	}
	return nil
}

func (r *reader) setText(raw *mapi.Raw, repeats bool) error {
	switch raw.Kind {
	case mapi.RawNil:
	case mapi.RawBinary:
		data, err := r.base64.decode(r.text)
		if raw.Text = string(data); errors.Join(err, r.base64.end()) != nil {
			return errDamagedBase64
		}
	case rawHex:
		data, err := hex.AppendDecode(nil, bytes.Join(bytes.Fields(r.text), nil))
		if raw.Kind, raw.Text = mapi.RawBinary, string(data); err != nil {
			return FormError("damaged hexBinary")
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
