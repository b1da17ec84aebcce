package swapclient

import (
	"cmp"
	"strings"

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
	if key.Stated && key.Type&^pid.Multi == pid.String {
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
		if key.Type != pid.String && key.Type != pid.String8 || !isUnmarked(entry.Value.Kind) || isFramed(entry.Value) || text == "" {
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
