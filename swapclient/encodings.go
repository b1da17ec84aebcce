package swapclient

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/pyrepr"
	"e4l2zimbra/swapclient/wire"
)

// isUnmarked reports whether a value's wire type leaves open how it is encoded.
func isUnmarked(kind wire.Kind) bool { return kind == wire.String || kind == wire.Untyped }

// decodeAs undoes one of the forms that text or bytes may have inside a string.
func decodeAs(form, text string) (wire.Value, bool) {
	data, ok := text, true
	switch form {
	case dialect.Plain:
		return wire.Value{Kind: wire.String, Text: text}, true
	case dialect.Base64:
		data, ok = fromBase64(text)
	case dialect.Hex:
		decoded, err := hex.DecodeString(strings.TrimSpace(text))
		data, ok = string(decoded), err == nil
	case dialect.Latin1:
		decoded, err := charmap.ISO8859_1.NewEncoder().String(text)
		data, ok = decoded, err == nil
	case dialect.Tilde:
		data = strings.ReplaceAll(text, "~0", "\x00")
		ok = !strings.Contains(data, "~")
	case dialect.Repr:
		literal, ok := pyrepr.Parse(text)
		return literal, ok && (literal.Kind == wire.Binary || literal.Kind == wire.String)
	}
	return wire.Value{Kind: wire.Binary, Text: data}, ok
}

// fromBase64 takes only what an encoder writes: one line, or full lines of one length.
func fromBase64(text string) (string, bool) {
	const shortestLine = 60
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
		if i < len(lines)-1 && (len(lines[i]) != len(lines[0]) || len(lines[i]) < shortestLine) {
			return "", false
		}
	}
	data, err := base64.StdEncoding.Strict().DecodeString(strings.Join(lines, ""))
	return string(data), err == nil
}

// isFramed reports whether a value has the line ends that ZSI puts around base64 of no stated type.
func isFramed(raw wire.Value) bool {
	return raw.Kind == wire.Untyped && strings.HasPrefix(raw.Text, "\n") && strings.HasSuffix(raw.Text, "\n") && !oneWord.MatchString(raw.Text)
}

var (
	oneWord    = regexp.MustCompile(`^\n+([A-Z]?[a-z]+|[A-Z]+|[0-9]+)\n+$`)
	classStart = regexp.MustCompile(`^(?i:IP[MFC]|REPORT)(\.|$)`)
)

// classForm gives the form of a message's or a folder's class, whose start is known, or nothing.
func classForm(text string) string {
	if strings.HasPrefix(text, "IPM.") {
		return dialect.Plain
	}
	for _, form := range []string{dialect.Plain, dialect.Base64, dialect.UTF16, dialect.Repr} {
		if class, ok := decodeAs(form, text); ok && classStart.MatchString(class.Word()) {
			return form
		}
	}
	return ""
}

// evidence is what one value shows of its form. It is a proof unless it is only a hint.
type evidence struct {
	form            string
	isHint, doubted bool
}

// unknownForm is shown by bytes that have been altered in a way that cannot be undone.
const unknownForm = "unknown"

// binaryEvidence examines bytes that came in a string. size is the one stated for their object, or 0.
func binaryEvidence(key wire.Key, raw wire.Value, size int64) evidence {
	text := raw.Text
	if key.ID == pid.RTFCompressed {
		for _, form := range []string{dialect.Raw, dialect.Latin1, dialect.Base64, dialect.Hex, dialect.Repr} {
			if data, ok := decodeAs(form, text); ok && isSoundRTF(data.Text) {
				return evidence{form: form}
			}
		}
	}
	switch {
	case strings.Contains(strings.TrimRight(text, "\x00"), "\x00"):
		return evidence{form: rawForm(text)}
	case hasTildeEscapes(text):
		return evidence{form: dialect.Tilde}
	case strings.Contains(text, "~0") && !strings.Contains(text, "\x00"):
		return evidence{isHint: true}
	}
	if _, ok := decodeAs(dialect.Repr, text); ok && strings.Contains(text, `\x00`) {
		return evidence{form: dialect.Repr}
	}
	for _, form := range []string{dialect.Hex, dialect.Base64} {
		if data, ok := decodeAs(form, text); ok && data.Text != "" && (form == dialect.Base64 || len(text) > 32) {
			return encodedEvidence(key, raw, form, data.Text, size)
		}
	}
	converted, mayBeConverted := decodeAs(dialect.Latin1, text)
	return evidence{isHint: !mayBeObjectID(key) && (strings.Contains(text, "~") || mayBeConverted && converted.Text != text)}
}

// encodedEvidence weighs a string that can be decoded. A file can be such a string itself, and so can an object id.
func encodedEvidence(key wire.Key, raw wire.Value, form, data string, size int64) evidence {
	const telling = 12 // bytes
	isPadded := strings.ContainsAny(raw.Text, "=\n")
	switch {
	case key.ID != pid.AttachData:
		if isPadded || strings.HasPrefix(data, "\x00\x00\x00\x00") || len(data) >= telling && !mayBeObjectID(key) {
			return evidence{form: form}
		}
		return evidence{}
	case raw.Kind == wire.Untyped, 0 < size && size < int64(len(raw.Text)):
		return evidence{form: form}
	case len(data) < telling:
		return evidence{isHint: true}
	}
	return evidence{form: form, isHint: true, doubted: size > 0 && wire.MayBeText(data)}
}

// mayBeObjectID reports whether a binary property may hold an object's id as text.
func mayBeObjectID(key wire.Key) bool {
	name := key.ID.String()
	return key.ID == pid.RecordKey || strings.Contains(name, "ENTRYID") || strings.Contains(name, "EntryId") || key.ID.Type() == pid.Unspecified
}

// rawForm tells bytes from bytes that were taken for characters. Real ones are hardly ever UTF-8.
func rawForm(text string) string {
	const telling = 3 // characters
	_, isLatin1 := decodeAs(dialect.Latin1, text)
	switch {
	case !utf8.ValidString(text):
		return dialect.Raw
	case len(text)-utf8.RuneCountInString(text) < telling:
		return ""
	case isLatin1:
		return dialect.Latin1
	}
	return unknownForm
}

// hasTildeEscapes reports whether bytes that are no text have the database's ~0 in place of every NUL.
func hasTildeEscapes(text string) bool {
	return strings.Contains(text, "~0") && !strings.Contains(text, "\x00") &&
		(strings.Contains(text, "~0~0") || strings.ContainsFunc(text, isControl) || strings.HasSuffix(text, "~0"))
}

// isSoundRTF reports whether data has the length and the checksum that its header states.
func isSoundRTF(data string) bool {
	if rtfSize(data) != int64(len(data)) {
		return false
	}
	document, err := rtf.Decompress(strings.NewReader(data))
	if err == nil {
		_, err = io.Copy(io.Discard, document)
	}
	return err == nil
}

// rtfSize gives the size that the start of compressed RTF states ([MS-OXRTFCP] 2.1.3.1.1), or 0.
func rtfSize(head string) int64 {
	if len(head) < 16 || head[8:12] != "LZFu" {
		return 0
	}
	return wire.Value{Kind: wire.Binary, Text: head[:4]}.Number() + 4
}
