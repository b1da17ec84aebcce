package swapclient

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/wire"
)

func (v *valueDecoder) binary(key wire.Key, raw wire.Value) (wire.Value, error) {
	if err := v.examineBinary(); err != nil {
		return raw, err
	}
	form := v.dialect.Known(dialect.Binary)
	if key.ID == pid.HTML && form != dialect.Raw && form != dialect.Latin1 {
		return htmlIn(raw), nil
	}
	if data, ok := decodeAs(dialect.Base64, raw.Text); ok && isFramed(raw) {
		return data, nil
	}
	if form == "" && binaryEvidence(key, raw, v.statedSize()).isHint {
		return raw, unsettled(dialect.Binary, key)
	}
	data, ok := decodeAs(form, raw.Text)
	switch {
	case ok:
		return data, nil
	case form != dialect.Tilde && hasTildeEscapes(raw.Text):
		return raw, unreadableBytes(dialect.Binary, dialect.Tilde, key)
	case form != dialect.Tilde && mayBeObjectID(key):
		return raw, nil
	}
	return raw, misfit(dialect.Binary, form, key)
}

// typed examines bytes that came with a binary type, which may still be as the server's database escapes them.
func (v *valueDecoder) typed(key wire.Key, raw wire.Value) (wire.Value, error) {
	form := v.dialect.Known(dialect.Binary)
	if form != "" && form != dialect.Tilde {
		return raw, nil
	}
	switch {
	case key.Type != pid.Binary && key.Type != pid.Object:
	case form == dialect.Tilde:
		if data, ok := decodeAs(form, raw.Text); ok {
			return data, nil
		}
		return raw, misfit(dialect.Binary, form, key)
	case strings.Contains(raw.Text, "\x00"):
		v.dialect.Observe(dialect.Binary, dialect.Typed, nameOf(key)+" came with a binary type")
	default:
		return raw, checkStored(dialect.Binary, key, raw.Text, int64(len(raw.Text)), v.statedSize())
	}
	return raw, nil
}

// checkStored fails if what should be a value's stored bytes is surely still encoded. head is their start.
func checkStored(setting dialect.Setting, key wire.Key, head string, size, stated int64) error {
	if strings.Contains(head, "\x00") {
		return nil
	}
	if strings.Contains(head, "~0~0") && (key.ID != pid.AttachData && key.ID != pid.HTML && key.Type == pid.Binary || strings.ContainsFunc(head, isControl)) {
		return unreadableBytes(setting, dialect.Tilde, key)
	}
	fitsDecoded := size >= minLarge && 7*size <= 10*stated && stated < size
	if !fitsDecoded && key.ID != pid.RTFCompressed {
		return nil
	}
	if data, ok := fromBase64(wholeGroups(head, size > int64(len(head)))); ok && (fitsDecoded || rtfSize(data) > 0) {
		return unreadableBytes(setting, dialect.Base64, key)
	}
	return nil
}

// htmlIn needs no setting, since markup is never base64. It is text only where the server has converted it.
func htmlIn(raw wire.Value) wire.Value {
	if data, ok := decodeAs(dialect.Base64, raw.Text); ok && strings.Contains(data.Text, "<") {
		return data
	}
	if !utf8.ValidString(raw.Text) || utf8.RuneCountInString(raw.Text) == len(raw.Text) {
		raw.Kind = wire.Binary
	}
	return raw
}

// examineBinary learns from all of the object's binary values at once, since few of them prove anything.
func (v *valueDecoder) examineBinary() error {
	if v.examinedBinary {
		return nil
	}
	v.examinedBinary = true
	settled := v.dialect.Known(dialect.Binary)
	isOpen := settled == "" || settled == dialect.Typed
	var best evidence
	var bestKey wire.Key
	for _, entry := range v.entries {
		key := wire.ParseKey(entry.Key)
		if key.Type&^pid.Multi != pid.Binary && key.Type != pid.Object || key.ID == pid.HTML || entry.Large != nil || !isOpen && key.ID != pid.RTFCompressed {
			continue
		}
		for _, raw := range append([]wire.Value{entry.Value}, entry.Value.Members...) {
			if !isUnmarked(raw.Kind) && (!v.isLiteral || !hasTildeEscapes(raw.Text)) || isFramed(raw) {
				continue
			}
			shown := binaryEvidence(key, raw, v.statedSize())
			if shown.form != "" && (best.form == "" || best.isHint || shown.form == dialect.Raw) && (isOpen || shown.form == dialect.Base64) {
				best, bestKey = shown, key
			}
		}
	}
	return learnBytes(v.dialect, dialect.Binary, best, bestKey, v.id)
}

func learnBytes(d *dialect.Dialect, setting dialect.Setting, shown evidence, key wire.Key, objectID string) error {
	seen := fmt.Sprintf("%s came as %s in a string", nameOf(key), shown.form)
	switch {
	case shown.form == "":
	case shown.form == dialect.Tilde, shown.form == unknownForm:
		return unreadableBytes(setting, shown.form, key)
	case shown.isHint:
		d.Weigh(setting, dialect.Hint{Value: shown.form, Evidence: seen, Object: objectID, Doubted: shown.doubted})
	case d.Known(setting) == dialect.Typed:
		return d.Replace(setting, shown.form, seen)
	default:
		return d.Prove(setting, shown.form, seen)
	}
	return nil
}

func unreadableBytes(setting dialect.Setting, form string, key wire.Key) error {
	seen := "as bytes that were taken for characters and converted"
	try := ""
	switch form {
	case dialect.Base64:
		seen = "as base64 of base64"
	case dialect.Tilde:
		seen = "with ~0 in place of NUL, as the server's database has it. Its other ~ escapes are unknown, so files would arrive damaged"
		if setting == dialect.Binary {
			try = ", or to tilde to undo ~0 and fail each item that has another ~"
		}
	}
	return fmt.Errorf("%w: %s came %s. Set source.dialect.%s to raw if the bytes are truly as they came%s",
		mapi.ErrDialect, nameOf(key), seen, setting, try)
}
