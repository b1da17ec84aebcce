package mimewrite

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/rawheader"
)

const (
	foldAt   = 78  // RFC 5322, 2.1.1
	maxLine  = 997 // without its line end
	maxToken = 700 // leaves room on a line for the longest field name
	// maxField is the most that Zimbra keeps of one field (ZMimeParser).
	maxField = 64 << 10
	// continuedPrefix makes the name of the fields that take the rest of a longer one.
	continuedPrefix = "X-Continued-"
)

// Header is a block of fields. Whatever a value holds, it becomes one field of
// short 7-bit lines. Empty values are left out. Names must be legal already.
type Header struct {
	// Continued names the fields that were too long for Zimbra, and go on under another name.
	Continued []string

	data       []byte
	name       string // of the current field
	fieldStart int
	lineStart  int
	hasValue   bool // the current field has a token
}

// Text adds a field of free text, such as a subject.
func (h *Header) Text(name, value string) {
	if value == "" {
		return
	}
	h.begin(name)
	value = oneLine(value)
	if isPlain(value) && strings.TrimSpace(value) == value && canFold(value) {
		h.words(value)
	} else {
		h.encodedWords(value)
	}
	h.end()
}

// Raw adds a field that is in header syntax already. It keeps the folding of a
// well-formed value, and repairs any other.
func (h *Header) Raw(name, value string) {
	if strings.TrimSpace(value) == "" {
		return
	}
	if isWellFormed(value, len(name)+2) {
		h.begin(name)
		if value[0] != ' ' && value[0] != '\t' && value[0] != '\r' {
			h.data = append(h.data, ' ')
		}
		h.data = append(h.data, value...)
		h.end()
		return
	}
	value = strings.Join(strings.Fields(oneLine(value)), " ")
	if value == "" || !isPrintable(value) || !canFold(value) {
		h.Text(name, rawheader.DecodeWords(value))
		return
	}
	h.begin(name)
	h.words(value)
	h.end()
}

// Date adds a date in the time's own zone, unless it is zero.
func (h *Header) Date(name string, moment time.Time) {
	if !moment.IsZero() {
		h.begin(name)
		h.data = moment.AppendFormat(append(h.data, ' '), time.RFC1123Z)
		h.end()
	}
}

// Addresses adds a list of people. One without an address gets a placeholder.
// A long list takes several fields of the name, which Zimbra reads as one (RFC 5322, 4.5.3).
func (h *Header) Addresses(name string, people ...address.Mailbox) {
	// maxName always fits a field when it is encoded.
	const maxName = maxField / 8
	var longNames []string
	started := false
	for _, person := range people {
		if person == (address.Mailbox{}) {
			continue
		}
		if len(person.Name) > maxName {
			rest := oneLine(person.Name)
			longNames = append(longNames, rest)
			person.Name = takeRunes(&rest, foldAt)
		}
		if !started || !h.nextMailbox(person) {
			h.begin(name)
			h.mailbox(person)
		}
		started = true
	}
	if started {
		h.end()
	}
	for _, long := range longNames {
		h.Continued = append(h.Continued, name)
		h.Text(continuedPrefix+name, long)
	}
}

// nextMailbox adds a person to the current field, or ends the field if it is full.
func (h *Header) nextMailbox(person address.Mailbox) bool {
	before := len(h.data)
	h.data = append(h.data, ',')
	h.mailbox(person)
	if len(h.data)-h.fieldStart+len(crlf) <= maxField {
		return true
	}
	h.data = h.data[:before]
	h.end()
	return false
}

func (h *Header) mailbox(person address.Mailbox) {
	name := strings.TrimSpace(oneLine(person.Name))
	if !isPrintable(person.Address) || len(person.Address) > maxToken {
		person.Address = ""
	}
	switch {
	case name == "":
	case isPlain(name) && len(name) < maxToken/2:
		h.token(address.Quote(name))
	default:
		h.encodedWords(name)
	}
	h.token("<" + person.AddressOrPlaceholder() + ">")
}

// Param is a parameter of a Content-Type or a Content-Disposition.
type Param struct{ Name, Value string }

func (h *Header) withParams(name, value string, params []Param) {
	h.begin(name)
	h.token(value)
	for _, param := range params {
		if param.Value == "" {
			continue
		}
		h.data = append(h.data, ';')
		if text := oneLine(param.Value); isPlain(text) && len(text) < maxToken/2 {
			h.token(param.Name + "=" + address.Quote(text))
		} else {
			h.extendedParam(param.Name, text)
		}
	}
	h.end()
}

// extendedParam follows RFC 2231. No section ends within a character, since
// some clients decode each on its own.
func (h *Header) extendedParam(name, value string) {
	const sectionBytes = 18
	for section := 0; value != ""; section++ {
		prefix := fmt.Sprintf("%s*%d*=", name, section)
		if section == 0 {
			prefix += "utf-8''"
		} else {
			h.data = append(h.data, ';')
		}
		token := []byte(prefix)
		for _, c := range []byte(takeRunes(&value, sectionBytes)) {
			if c == '.' || c == '-' || c == '_' || c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))) {
				token = append(token, c)
			} else {
				token = fmt.Appendf(token, "%%%02X", c)
			}
		}
		h.token(string(token))
	}
}

func (h *Header) begin(name string) {
	h.name = name
	h.hasValue = false
	h.fieldStart, h.lineStart = len(h.data), len(h.data)
	h.data = append(append(h.data, name...), ':')
}

func (h *Header) end() {
	h.data = append(h.data, crlf...)
	if len(h.data)-h.fieldStart > maxField {
		h.splitField()
	}
}

// splitField cuts the current field at its folds into fields that Zimbra keeps whole.
func (h *Header) splitField() {
	field := string(h.data[h.fieldStart:])
	next := h.name
	if !strings.HasPrefix(next, continuedPrefix) {
		h.Continued = append(h.Continued, next)
		next = continuedPrefix + next
	}
	h.data = h.data[:h.fieldStart]
	for line := range strings.Lines(field) {
		if len(h.data)-h.fieldStart+len(line) > maxField {
			h.begin(next)
			h.data = append(h.data, crlf...) // the line may have no room for the name
		}
		h.data = append(h.data, line...)
	}
}

// token adds a blank and a text, on a new line if this one is full.
func (h *Header) token(text string) {
	if h.hasValue && len(h.data)-h.lineStart+len(text)+2 > foldAt {
		h.data = append(h.data, crlf...)
		h.lineStart = len(h.data)
	}
	h.data = append(append(h.data, ' '), text...)
	h.hasValue = true
}

func (h *Header) words(text string) {
	for text != "" {
		h.token(takeWord(&text))
	}
}

// encodedWords follows RFC 2047. Package mime will not encode ASCII, which an
// overlong word or a literal "=?" needs.
func (h *Header) encodedWords(text string) {
	const wordBytes = 39
	for text != "" {
		size := wordBytes
		// Some readers show a blank between two encoded words, which does no harm after a blank.
		if len(text) > wordBytes {
			size = cmp.Or(strings.LastIndexByte(text[:wordBytes], ' ')+1, wordBytes)
		}
		h.token("=?utf-8?b?" + base64.StdEncoding.EncodeToString([]byte(takeRunes(&text, size))) + "?=")
	}
}

// takeRunes takes whole characters, up to size bytes, off valid UTF-8.
func takeRunes(text *string, size int) (taken string) {
	size = min(size, len(*text))
	for size < len(*text) && !utf8.RuneStart((*text)[size]) {
		size--
	}
	taken, *text = (*text)[:size], (*text)[size:]
	return taken
}

// takeWord cuts at the next lone blank. Readers shrink a run of blanks at a fold.
func takeWord(text *string) (word string) {
	s := *text
	for i := 1; i < len(s)-1; i++ {
		if s[i] == ' ' && s[i-1] != ' ' && s[i+1] != ' ' {
			*text = s[i+1:]
			return s[:i]
		}
	}
	*text = ""
	return s
}

func canFold(text string) bool {
	for len(text) > maxToken {
		if len(takeWord(&text)) > maxToken {
			return false
		}
	}
	return true
}

// oneLine gives valid UTF-8 with a blank for each control character but tab.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func isPrintable(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func isPlain(text string) bool { return isPrintable(text) && !strings.Contains(text, "=?") }

// isWellFormed reports whether a value is printable, and folded properly into
// lines that are neither blank nor too long.
func isWellFormed(value string, column int) bool {
	blank := false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c > ' ' && c <= '~':
			blank = false
		case c == ' ' || c == '\t':
		case !blank && (strings.HasPrefix(value[i:], "\r\n ") || strings.HasPrefix(value[i:], "\r\n\t")):
			i++
			column, blank = -1, true
		default:
			return false
		}
		column++
		if column > maxLine {
			return false
		}
	}
	return !blank
}
