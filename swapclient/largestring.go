package swapclient

import (
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

// examinedSize is how much of a large value is looked at for evidence.
const examinedSize = 1 << 20

// decodeString reads a part of a large value that came with no binary type.
func (r *largeReader) decodeString(text mapi.Blob, kind wire.Kind) (_ mapi.Blob, err error) {
	if r.form == "" {
		if r.form, err = r.formOf(text, kind); err != nil {
			return text, err
		}
	}
	if r.form == dialect.Plain || r.form == dialect.Raw {
		return text, nil
	}
	var isMisfit bool
	data, err := r.spool.Keep(func(out io.Writer) (err error) {
		kept := &largeWriter{out: out}
		switch r.form {
		case dialect.Base64:
			err = soap.DecodeBase64(kept, text.Open())
		case dialect.Hex:
			_, err = io.Copy(kept, hex.NewDecoder(text.Open()))
		default:
			_, err = io.Copy(kept, transform.NewReader(text.Open(), charmap.ISO8859_1.NewEncoder()))
		}
		isMisfit = err != nil && !errors.As(err, new(spoolError)) && !errors.As(err, new(*fs.PathError))
		return err
	})
	if isMisfit {
		return data, misfit(r.formSetting(), r.form, r.key)
	}
	return data, err
}

func (r *largeReader) formSetting() dialect.Setting {
	if r.key.IsText() {
		return dialect.LargeText
	}
	return dialect.LargeBinary
}

// formOf gives the form that the dialect has for the value, which its first part may have to settle.
func (r *largeReader) formOf(text mapi.Blob, kind wire.Kind) (string, error) {
	d := r.dialect
	setting := r.formSetting()
	head := wire.Value{Kind: kind, Text: headOf(text, examinedSize)}
	encoded := wholeGroups(head.Text, text.Size() > examinedSize)
	data, isBase64 := fromBase64(encoded)
	if kind == wire.Untyped && d.IsOpen(dialect.LargeUntyped) {
		if isBase64 && strings.HasPrefix(head.Text, "\n") {
			d.Observe(dialect.LargeUntyped, dialect.Base64, "a large value with no type came between line ends, as ZSI writes base64")
		} else {
			d.Observe(dialect.LargeUntyped, dialect.String, "a large value with no type did not come as ZSI writes base64")
		}
	}
	isHTML := r.key.ID == pid.HTML && d.Known(dialect.LargeBinary) != dialect.Latin1
	switch {
	case kind == wire.Untyped && d.Known(dialect.LargeUntyped) == dialect.Base64:
		return dialect.Base64, nil
	case isBase64 && (r.isList || isHTML && strings.Contains(data, "<") || r.key.Type == pid.Unspecified): // neither a list nor markup is base64 itself
		return dialect.Base64, nil
	case r.isList, r.key.Type == pid.Unspecified:
		return dialect.Plain, nil
	case isHTML && d.Known(dialect.LargeBinary) != dialect.Raw && htmlIn(head).Kind != wire.Binary:
		return dialect.Plain, nil
	case isHTML:
		return dialect.Raw, nil
	}
	var shown evidence
	if setting == dialect.LargeText {
		shown = textEvidence(head, data, isBase64, text.Size(), r.wanted.holder.statedSize())
		shown.doubted = shown.doubted && d.Known(dialect.LargeBinary) != dialect.Base64
	} else {
		if isBase64 {
			head.Text = encoded
		}
		shown = binaryEvidence(r.key, head, r.wanted.holder.statedSize())
		if shown.form == dialect.Repr {
			shown.form = unknownForm
		}
	}
	return r.chooseForm(setting, shown, isBase64)
}

func (r *largeReader) chooseForm(setting dialect.Setting, shown evidence, isBase64 bool) (string, error) {
	d := r.dialect
	known := d.Known(setting)
	if known == "" || known == dialect.Base64 && !isBase64 {
		if err := learnBytes(d, setting, shown, r.key, r.wanted.id); err != nil {
			return "", err
		}
		known = d.Known(setting)
	}
	switch inline := d.Known(dialect.Binary); {
	case known == dialect.Base64 && !isBase64:
		return "", misfit(setting, known, r.key)
	case known != "":
		return known, nil
	case shown.form == "" && !isBase64 && (inline == dialect.Raw || inline == dialect.Latin1):
		return inline, nil
	case shown.isHint:
		return "", unsettled(setting, r.key)
	case isBase64:
		return dialect.Base64, nil
	}
	return dialect.Raw, nil // a file of plain text, which every other form would leave as it is
}

// wholeGroups cuts the start of what may be base64 to where it can be decoded.
func wholeGroups(head string, isCut bool) string {
	if end := strings.IndexByte(head, '='); end >= 0 && strings.Trim(head[end:], "=\r\n") != "" { // a further chunk follows
		rest := strings.TrimLeft(head[end:], "=")
		if !notBase64.MatchString(rest) {
			return head[:len(head)-len(rest)]
		}
	}
	if end := strings.LastIndexByte(head, '\n'); isCut && end > 0 {
		return head[:end]
	}
	return head
}

var notBase64 = words(`[^a-z0-9+/=\r\n]`)

// textEvidence examines large text that came in a string. data is what it gives as base64.
func textEvidence(head wire.Value, data string, isBase64 bool, size, stated int64) evidence {
	const fewCharacters = 16
	distinct := map[rune]bool{}
	for _, char := range head.Text[:min(len(head.Text), inlineLimit)] {
		distinct[char] = true
	}
	switch {
	case strings.TrimSpace(head.Text) == "":
		return evidence{form: dialect.Plain, isHint: true}
	case !isBase64:
		return evidence{form: dialect.Plain}
	case !wire.MayBeText(data[:len(data)&^1]): // a part may end inside a character
		return evidence{form: dialect.Plain, isHint: true}
	case len(distinct) < fewCharacters && !utf8.ValidString(data) && !strings.Contains(data, "\x00") && size > minLarge:
		return evidence{form: dialect.Plain}
	case head.Kind == wire.Untyped, 0 < stated && stated < size:
		return evidence{form: dialect.Base64}
	case strings.Contains(head.Text, "\r"): // Outlook's line ends, not Python's
		return evidence{form: dialect.Plain, isHint: true}
	}
	return evidence{form: dialect.Base64, isHint: true, doubted: stated > 0 && !strings.Contains(data, "\x00")}
}
