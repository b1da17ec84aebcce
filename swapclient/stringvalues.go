package swapclient

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/wire"
)

func (v *valueDecoder) text(key wire.Key, raw wire.Value) (wire.Value, error) {
	setting := textSetting(key)
	if isClass(key) {
		if form := classForm(raw.Text); form != "" && form != v.dialect.Known(setting) && !isFramed(raw) {
			if err := v.dialect.Prove(setting, form, key.ID.String()+" came as "+form); err != nil {
				return raw, err
			}
		}
	}
	if isFramed(raw) {
		if data, ok := decodeAs(dialect.Base64, raw.Text); ok && wire.MayBeText(data.Text) {
			return data, nil
		}
	}
	if v.dialect.IsOpen(setting) && !v.examinedText {
		v.examinedText = true
		v.examineText()
	}
	form := v.dialect.Known(setting)
	if form == "" {
		other := cmp.Or(v.dialect.Known(dialect.Text), v.dialect.Known(dialect.UnicodeText), dialect.Plain)
		if data, ok := decodeAs(other, raw.Text); ok && other != dialect.Plain && wire.MayBeText(data.Text) {
			return raw, unsettled(setting, key)
		}
	}
	if form == "" || form == dialect.Plain {
		return raw, nil
	}
	data, ok := decodeAs(form, raw.Text)
	if !ok {
		return raw, misfit(setting, form, key)
	}
	if form == dialect.Repr {
		data = asText(data)
	}
	return data, nil
}

// textSetting keeps the keys that state Unicode apart, since a server may encode only 8-bit text.
func textSetting(key wire.Key) dialect.Setting {
	if key.IsUnicode() {
		return dialect.UnicodeText
	}
	return dialect.Text
}

func isClass(key wire.Key) bool { return key.ID == pid.MessageClass || key.ID == pid.ContainerClass }

// examineText learns from the class, from the subject beside its copy, and from text that no encoding would give.
func (v *valueDecoder) examineText() {
	title := wire.ValueOf(v.entries, "Title")
	classCopy := classForm(wire.ValueOf(v.entries, "Class").Text)
	shown := map[dialect.Setting][2]string{}
	for _, entry := range v.entries {
		key, text := wire.ParseKey(entry.Key), entry.Value.Text
		if !key.IsText() || !isUnmarked(entry.Value.Kind) || isFramed(entry.Value) || text == "" {
			continue
		}
		setting, name := textSetting(key), nameOf(key)
		if form := classForm(text); isClass(key) && form != "" {
			v.dialect.Observe(setting, form, name+" came as "+form)
		}
		data, isBase64 := decodeAs(dialect.Base64, text)
		_, isRepr := decodeAs(dialect.Repr, text)
		switch {
		case !isBase64 && !isRepr && !strings.Contains(strings.TrimRight(text, "\x00"), "\x00"):
			shown[setting] = [2]string{dialect.Plain, name + " came as plain"}
		case shown[setting][0] != "", !isBase64:
		case key.ID == pid.Subject && text != title.Text && data.Word() == title.Word():
			shown[setting] = [2]string{dialect.Base64, name + " came as the base64 of its copy"}
		case strings.HasSuffix(strings.TrimSpace(text), "=") && (classCopy == dialect.Base64 || v.dialect.Known(dialect.Text) == dialect.Base64 ||
			v.dialect.Known(dialect.UnicodeText) == dialect.Base64):
			shown[setting] = [2]string{dialect.Base64, name + " came as base64, like the class"}
		}
	}
	for setting, form := range shown {
		v.dialect.Observe(setting, form[0], form[1])
	}
	if classCopy == dialect.UTF16 || classCopy == dialect.Repr {
		v.dialect.Observe(dialect.Text, classCopy, "Class came as "+classCopy)
	}
}

// column decodes a copy of a property. The server's columns need not be encoded as the properties are,
// but the copy of the class shows how they are.
func (v *valueDecoder) column(entry *wire.Entry) {
	if !v.examinedColumns {
		v.examinedColumns = true
		v.columnForm = classForm(wire.ValueOf(v.entries, "Class").Text)
	}
	form := v.columnForm
	switch {
	case isFramed(entry.Value):
		form = dialect.Base64
	case form == "", form == dialect.Plain:
		return
	}
	if data, ok := decodeAs(form, entry.Value.Text); ok && wire.IsTextColumn(entry.Key) && wire.MayBeText(data.Text) {
		entry.Value = data
	}
}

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
