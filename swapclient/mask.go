package swapclient

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// Mask copies SWAP requests and responses so that they can be shown to others.
// It keeps their structure, types, status and the keys that are MAPI's or the
// server's, and overwrites all other text. Of anything that is not SOAP, or that
// follows a break in it, only the size is told.
func Mask(dst io.Writer, src io.Reader) error {
	m := &masker{out: bufio.NewWriter(dst), names: map[string]string{}}
	m.scanner.Reset(src)
	var copied int64
	for m.copyEnvelope() {
		copied = m.scanner.Offset()
	}
	size, err := m.scanner.Drain()
	if err != nil {
		return err
	}
	if m.unread || m.scanner.Depth() > 0 {
		fmt.Fprintf(m.out, "\n<!-- %d bytes that are not whole SOAP -->\n", size-copied)
	}
	return m.out.Flush()
}

type masker struct {
	scanner xmlscan.Scanner
	out     *bufio.Writer
	names   map[string]string // stand-ins for the names that users chose
	lastKey string
	unread  bool
}

func (m *masker) copyEnvelope() bool {
	for {
		token, err := m.scanner.Next()
		switch {
		case err != nil:
			m.unread = m.unread || !errors.Is(err, io.EOF)
			return false
		case token == xmlscan.Start:
			return string(m.scanner.Local()) == "Envelope" && m.copyElement(false)
		case strings.TrimSpace(string(m.scanner.Text)) != "":
			m.unread = true
		}
	}
}

// copyElement reports whether the element was whole. Within a value or a fault's
// detail, even the names of elements may be content.
func (m *masker) copyElement(inContent bool) bool {
	const shortText = 256 // longer text is never kept
	name, local := string(m.scanner.Name), strings.ToLower(string(m.scanner.Local()))
	if inContent && !soap.IsListMember(name) && !wireName.MatchString(name) || !plainName.MatchString(name) {
		name = m.key(name)
	}
	xsiType := m.copyStartTag(name)
	var text []byte
	for long := false; ; {
		token, err := m.scanner.Next()
		if token == xmlscan.Text {
			text = append(text, m.scanner.Text...)
			if len(text) > shortText {
				m.overwrite(text, xsiType)
				text, long = text[:0], true
			}
			continue
		}
		if kept, ok := m.kept(local, string(text), inContent); ok && !long && token == xmlscan.End {
			m.write(kept)
		} else {
			m.overwrite(text, xsiType)
		}
		text = text[:0]
		if token == xmlscan.End {
			m.write("</" + name + ">")
			return true
		}
		if err != nil || !m.copyElement(inContent || local == "value" || local == "detail" || local == "header") {
			return false
		}
	}
}

var (
	passwordName = words(`pass|pwd|secret`)
	plainName    = regexp.MustCompile(`^[A-Za-z_][\w.:-]{0,63}$`)
	wireName     = regexp.MustCompile(`^(key|value|status|entry|ZSI:(detail|FaultDetail|string|trace))$`)
	wireWord     = regexp.MustCompile(`^(SEID::\w+Folder|SEID::MsgStore|SEID::NetFolderInbox|IPM::SubtreeFolder|PUB::|OK|OPKey)$`)
	wireKey      = regexp.MustCompile(`^(PR_[A-Z0-9_]+|UID|PARENTUID|FolderDepth|DISPLAY_NAME|ACL|USERS|Exchange4Linux_SWAP_[A-Z_]+)$`)
	shortCode    = regexp.MustCompile(`^(-?\d{1,10}|0x[[:xdigit:]]{1,8}|(?i:large|more|true|false|none|success))$`)
	faultCode    = regexp.MustCompile(`^([\w-]+:)?(Client|Server|Sender|Receiver|VersionMismatch|MustUnderstand)$`)
	wireAttr     = regexp.MustCompile(`^(xmlns(:[\w.-]+)?|([\w.-]+:)?(type|arrayType|nil|null|root|encodingStyle|id|href|ref))$`)
	attrValue    = regexp.MustCompile(`^[\w#:/.\[\],-]*$`)
)

func (m *masker) copyStartTag(name string) (xsiType string) {
	m.write("<" + name)
	for attr, value := range m.scanner.Attrs.All {
		if wireAttr.Match(attr) && attrValue.Match(value) {
			fmt.Fprintf(m.out, ` %s="%s"`, attr, value)
		}
		if string(xmlscan.Local(attr)) == "type" {
			xsiType = string(xmlscan.Local(value))
		}
	}
	m.write(">")
	return xsiType
}

// kept gives the text of an element, where that is no content.
func (m *masker) kept(element, text string, inContent bool) (string, bool) {
	switch {
	case passwordName.MatchString(element): // not even its length is told
		return "xxxxxxxx", true
	case text == "", wireWord.MatchString(text):
		return text, true
	case element == "key" && !shortCode.MatchString(text):
		m.lastKey = text
		return m.key(text), true
	case inContent:
		return "", false
	case element == "value":
		counts := []string{"Type", "PR_CONTENT_COUNT", "PR_ASSOC_CONTENT_COUNT", "FolderDepth"}
		isCount := slices.Contains(counts, m.lastKey)
		m.lastKey = ""
		return text, isCount && len(text) < 7 && shortCode.MatchString(text)
	case element == "faultcode":
		return text, faultCode.MatchString(text)
	}
	return text, (element == "key" || element == "status") && shortCode.MatchString(text)
}

// key gives a key as it is, or a stand-in where a user chose its name.
func (m *masker) key(text string) string {
	key := wire.ParseKey(text)
	known := key.ID.Name == "" || key.ID.Type() != pid.Unspecified
	if known && !strings.ContainsAny(text, "<>&") || wire.IsColumn(text) || wireKey.MatchString(text) {
		return text
	}
	const maxNames = 10_000
	standIn := m.names[text]
	if standIn == "" {
		standIn = fmt.Sprint("name", len(m.names)+1)
		if len(m.names) < maxNames {
			m.names[text] = standIn
		}
	}
	if before, after, ok := strings.Cut(text, key.ID.Name); ok && key.ID.IsNamed() && len(before) >= len("MAPI_00000000") && !strings.ContainsAny(before, "<>&") {
		return before + standIn + after
	}
	return standIn
}

// overwrite keeps a text's length, and as much of its form as its type needs.
func (m *masker) overwrite(text []byte, xsiType string) {
	isBlank := strings.TrimSpace(string(text)) == ""
	for i, c := range text {
		switch {
		case isBlank, c == '\n':
		case strings.HasPrefix(xsiType, "base64") || xsiType == "hexBinary":
			if c != '=' && c > ' ' {
				c = 'A'
			}
		case '0' <= c && c <= '9' && xsiType != "string":
			c = '1'
		case !slices.Contains([]string{"dateTime", "int", "long", "float", "double"}, xsiType) || !strings.ContainsRune("-+:.TZ", rune(c)):
			c = 'x'
		}
		text[i] = c
	}
	m.write(string(text))
}

// write leaves any error to the final Flush.
func (m *masker) write(text string) { _, _ = m.out.WriteString(text) }
