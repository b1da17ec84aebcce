package swapclient

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/pyrepr"
	"e4l2zimbra/swapclient/wire"
)

// valueDecoder undoes the server's dialect in one object's inline values, so
// that their wire types can be believed. It settles what they depend on first.
type valueDecoder struct {
	dialect *dialect.Dialect
	*object
	examinedText, examinedBinary, examinedColumns bool
	columnForm                                    string
}

// decodeValues goes on after a value that it cannot decode, and gives the first error.
func (c *Client) decodeValues(o *object) (first error) {
	v := valueDecoder{dialect: c.dialect, object: o}
	for i := range o.entries {
		err := v.entry(&o.entries[i])
		if errors.Is(err, mapi.ErrDialect) {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}

// decodeLeniently is for folders and rows, of whose values a migration needs only a few.
func (c *Client) decodeLeniently(id string, entries []wire.Entry) error {
	if err := c.decodeValues(&object{id: id, entries: entries}); errors.Is(err, mapi.ErrDialect) {
		return err
	}
	return nil
}

func (v *valueDecoder) entry(entry *wire.Entry) (err error) {
	kind := entry.Value.Kind
	switch {
	case entry.Large != nil, isEmpty(entry.Value):
	case v.isLiteral:
		entry.Value, err = v.literal(wire.ParseKey(entry.Key), entry.Value)
	case kind == wire.Binary:
		if v.dialect.Known(dialect.Binary) != dialect.Typed {
			entry.Value, err = v.typed(wire.ParseKey(entry.Key), entry.Value)
		}
	case !isUnmarked(kind) && kind != wire.List:
	case wire.IsColumn(entry.Key):
		v.column(entry)
	default:
		entry.Value, err = v.value(wire.ParseKey(entry.Key), entry.Value)
	}
	return err
}

func (v *valueDecoder) value(key wire.Key, raw wire.Value) (_ wire.Value, err error) {
	switch {
	case raw.Kind == wire.List:
		if key.Type&pid.Multi != 0 && v.dialect.IsOpen(dialect.Lists) {
			v.dialect.Observe(dialect.Lists, dialect.Elements, key.ID.String()+" came as elements")
		}
		key.Type &^= pid.Multi
		return mapMembers(raw, func(member wire.Value) (wire.Value, error) { return v.value(key, member) })
	case raw.Kind == wire.Binary:
		return v.typed(key, raw)
	case !isUnmarked(raw.Kind), raw.Text == "":
		return raw, nil
	}
	switch key.Type {
	case pid.String, pid.String8:
		return v.text(key, raw)
	case pid.Binary, pid.Object:
		return v.binary(key, raw)
	case pid.Time, pid.GUID:
		return v.fixedSize(key, raw)
	}
	if key.Type&pid.Multi != 0 {
		return v.list(key, raw)
	}
	return raw, nil
}

// mapMembers copies the members, which references may share with other values.
func mapMembers(list wire.Value, change func(wire.Value) (wire.Value, error)) (wire.Value, error) {
	members := slices.Clone(list.Members)
	for i, member := range members {
		changed, err := change(member)
		if err != nil {
			return list, err
		}
		changed.Name = member.Name
		members[i] = changed
	}
	list.Members = members
	return list, nil
}

// fixedSize reads a time or a GUID, whose size shows which form it has.
func (v *valueDecoder) fixedSize(key wire.Key, raw wire.Value) (wire.Value, error) {
	if tuple, ok := pyrepr.ParseList(raw.Text); ok && key.Type == pid.Time {
		return tuple, v.dialect.Replace(dialect.Lists, dialect.Repr, key.ID.String()+" came as a Python tuple")
	}
	size := 16
	if key.Type == pid.Time {
		size = 8
	}
	for _, form := range []string{dialect.Raw, dialect.Latin1, dialect.Base64} {
		data, ok := decodeAs(form, raw.Text)
		if ok && len(data.Text) == size && (key.Type == pid.GUID || data.Text[size-1] < ' ') { // a FILETIME's last byte is small
			return data, nil
		}
	}
	return raw, nil
}

// list reads a multi-valued property that came as one string.
func (v *valueDecoder) list(key wire.Key, raw wire.Value) (wire.Value, error) {
	key.Type &^= pid.Multi
	if key.IsText() && v.dialect.IsConfigured(dialect.Lists) && v.dialect.Value(dialect.Lists) == dialect.Elements {
		return v.value(key, raw)
	}
	if list, ok := pyrepr.ParseList(raw.Text); ok {
		if err := v.dialect.Replace(dialect.Lists, dialect.Repr, key.ID.String()+" came as Python prints a list"); err != nil {
			return raw, err
		}
		return v.literal(key, list)
	}
	isRepr := v.dialect.Value(dialect.Lists) == dialect.Repr
	switch {
	case isRepr && raw.Text == "None":
		return wire.Value{}, nil
	case isRepr && pyrepr.StartsAsList(raw.Text), listStart.MatchString(raw.Text):
		return raw, misfit(dialect.Lists, dialect.Repr, key)
	}
	return v.value(key, raw)
}

var listStart = words(`^[\[(]u?['"]`)

// literal gives a Python value the wire types that its key calls for. A str holds text as well as bytes.
func (v *valueDecoder) literal(key wire.Key, raw wire.Value) (wire.Value, error) {
	isBinary := key.Type&^pid.Multi == pid.Binary || key.Type == pid.Object || key.Type&^pid.Multi == pid.GUID
	switch {
	case raw.Kind == wire.List:
		return mapMembers(raw, func(member wire.Value) (wire.Value, error) { return v.literal(key, member) })
	case raw.Kind == wire.String && isBinary && key.ID != pid.HTML:
		if data, ok := decodeAs(dialect.Latin1, raw.Text); ok {
			return data, nil
		}
	case raw.Kind != wire.Binary:
	case !isBinary:
		return asText(raw), nil
	case strings.Contains(raw.Text, "~0~0") && hasTildeEscapes(raw.Text):
		return v.binary(key, wire.Value{Kind: wire.String, Text: raw.Text})
	default:
		return v.literalBytes(key, raw)
	}
	return raw, nil
}

// literalBytes reads a str, which the server may have encoded before Python printed it.
func (v *valueDecoder) literalBytes(key wire.Key, raw wire.Value) (wire.Value, error) {
	d := v.dialect
	if d.IsOpen(dialect.ListBinary) {
		switch shown := binaryEvidence(key, wire.Value{Kind: wire.String, Text: raw.Text}, v.statedSize()); {
		case strings.Contains(raw.Text, "\x00"):
			d.Observe(dialect.ListBinary, dialect.Raw, nameOf(key)+" had NULs")
		case shown.form == dialect.Base64 && !shown.isHint:
			d.Observe(dialect.ListBinary, dialect.Base64, nameOf(key)+" came as base64")
		case shown.form == dialect.Base64 && d.Known(dialect.Binary) == dialect.Base64:
			return raw, unsettled(dialect.ListBinary, key)
		}
	}
	data, ok := decodeAs(d.Value(dialect.ListBinary), raw.Text)
	switch {
	case ok:
		return data, nil
	case mayBeObjectID(key):
		return raw, nil
	}
	return raw, misfit(dialect.ListBinary, dialect.Base64, key)
}

// asText makes a string of a Python str that can be one as it is.
func asText(raw wire.Value) wire.Value {
	if raw.Kind == wire.Binary && utf8.ValidString(raw.Text) && !strings.Contains(raw.Text, "\x00") {
		raw.Kind = wire.String
	}
	return raw
}

func misfit(setting dialect.Setting, form string, key wire.Key) error {
	return DialectMisfit.With("%s is not %s, as source.dialect.%s says", nameOf(key), form, setting)
}

func unsettled(setting dialect.Setting, key wire.Key) error {
	return unsettledError{DialectUnsettled.With("%s depends on source.dialect.%s", nameOf(key), setting)}
}

// unsettledError is a DialectUnsettled, which a later item may cure.
type unsettledError struct{ finding.Finding }

func (e unsettledError) Unwrap() []error { return []error{e.Finding, mapi.ErrNotYet} }

func nameOf(key wire.Key) string { return printable(key.ID.String()) }
