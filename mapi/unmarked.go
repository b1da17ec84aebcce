package mapi

import (
	"encoding/base64"
	"regexp"
	"strings"

	"e4l2zimbra/mapi/pid"
)

// unmarked is what an item proves of stored bytes that come without a binary
// wire type (A7). One value proves nothing: "Anna" is valid base64 too.
type unmarked struct {
	base64Text, utf16Text bool // as its class shows
	base64Binary          bool
	// plain is set by a string that is not base64, where the class is.
	plain, plainUnicode bool
}

func isUnmarked(raw Raw) bool { return raw.Kind == RawUntyped || raw.Kind == RawString }

func isTextKey(key pid.Key) bool {
	return key.Type&^pid.Multi == pid.String || key.Type&^pid.Multi == pid.String8
}

func isUnicodeKey(key pid.Key) bool { return key.Stated && key.Type&^pid.Multi == pid.String }

var classStart = regexp.MustCompile(`^(?i:IP[MFC]|REPORT)(\.|$)`)

func (u *unmarked) observeClass(fields []field) {
	for i := range fields {
		f := &fields[i]
		if f.key.ID != pid.MessageClass && f.key.ID != pid.ContainerClass || !isUnmarked(f.Value) {
			continue
		}
		if data, ok := fromBase64(f.Value.Text); ok {
			u.base64Text = u.base64Text || classStart.MatchString(Raw{Kind: RawBinary, Text: string(data)}.Word())
		} else if strings.IndexByte(f.Value.Text, 0) == 1 {
			u.utf16Text = u.utf16Text || classStart.MatchString(fromUTF16(f.Value.Text))
		}
	}
}

func (u *unmarked) observe(fields []field) {
	for i := range fields {
		switch f := &fields[i]; {
		case !isUnmarked(f.Value):
		case f.key.Type == pid.Binary && f.key.ID != pid.AttachData && f.key.ID != pid.HTML:
			// An entry id may be an object id, which has neither padding nor lines.
			u.base64Binary = u.base64Binary || strings.ContainsAny(f.Value.Text, "=\n") && isBase64(f.Value.Text)
		case !u.base64Text || !isTextKey(f.key) || isBase64(f.Value.Text):
		case isUnicodeKey(f.key):
			u.plainUnicode = true
		default:
			u.plain = true
		}
	}
}

// stored gives the stored bytes of a string that came as such, marked or not.
func (u *unmarked) stored(key pid.Key, raw Raw) (string, bool) {
	if !isUnmarked(raw) {
		return raw.Text, raw.Kind == RawBinary
	}
	if u.utf16Text && key.Type == pid.String {
		return raw.Text, true
	}
	plain := u.plain
	if isUnicodeKey(key) {
		plain = u.plainUnicode
	}
	// A body can be one word between line ends too.
	if (!u.base64Text || plain) && (!isFramed(raw) || oneWord.MatchString(raw.Text)) {
		return "", false
	}
	data, ok := fromBase64(raw.Text)
	return string(data), ok && isStoredText(string(data)) || strings.Trim(raw.Text, "\n") == ""
}

var oneWord = regexp.MustCompile(`^\n+([A-Z]?[a-z]+|[A-Z]+|[0-9]+)\n+$`)

// isFramed reports whether a value has the line ends that ZSI puts around base64 of no stated type.
func isFramed(raw Raw) bool {
	return raw.Kind == RawUntyped && strings.HasPrefix(raw.Text, "\n") && strings.HasSuffix(raw.Text, "\n")
}

func isBase64(text string) bool {
	_, ok := fromBase64(text)
	return ok || strings.Trim(text, "\n") == ""
}

func fromBase64(text string) ([]byte, bool) {
	data, err := base64.StdEncoding.Strict().DecodeString(strings.TrimSpace(text))
	return data, err == nil && len(data) > 0
}

func isStoredText(data string) bool {
	return widthOf(data) != narrow || !strings.ContainsFunc(strings.TrimRight(data, "\x00"), func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1B", r)
	})
}

// noWord matches base64 that is unlikely to be a word, a name or a number.
var noWord = regexp.MustCompile(`[a-z][A-Z].*[a-z][A-Z]|[a-z][A-Z][A-Z0-9]|[A-Z][0-9][a-z]|[a-z][0-9][A-Z]`)

// mayBeEncoded reports whether a string that was taken as it came could be the base64 of another.
func (u *unmarked) mayBeEncoded(raw Raw) bool {
	text := strings.TrimSpace(raw.Text)
	padded := strings.HasSuffix(text, "=")
	if !isUnmarked(raw) || raw.Kind == RawString && !padded && !u.base64Text || strings.Contains(text, " ") {
		return false
	}
	data, ok := fromBase64(text)
	return ok && isStoredText(string(data)) && (padded || u.base64Text || isFramed(raw) || noWord.MatchString(text))
}

var notBase64 = regexp.MustCompile(`[^A-Za-z0-9+/=\r\n]`)

// startsAsBase64 reports whether the head of a large value is base64 still.
func startsAsBase64(head string) bool {
	const telling = 1000
	return len(head) >= telling && !notBase64.MatchString(head) && noWord.MatchString(head)
}
