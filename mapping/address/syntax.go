package address

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/mail"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/idna"

	"e4l2zimbra/mapping/rawheader"
)

// Mailbox is a person. Address is ASCII and fit for a header, or else empty.
type Mailbox struct{ Name, Address string }

// Label gives the person as a line of text names them: Name <address>, or the one that is known.
func (m Mailbox) Label() string {
	if m.Name == "" || m.Address == "" || m.Name == m.Address {
		return cmp.Or(m.Address, m.Name)
	}
	return m.Name + " <" + m.Address + ">"
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Quote gives a text as a quoted string (RFC 5322, 3.2.4).
func Quote(text string) string { return `"` + quoteEscaper.Replace(text) + `"` }

// PlaceholderDomain holds the people whose address is unknown. No mail can be
// delivered to it (RFC 2606).
const PlaceholderDomain = "unresolved.invalid"

// AddressOrPlaceholder gives the address, or one made from the name: clients
// drop a name that stands alone.
func (m Mailbox) AddressOrPlaceholder() string {
	const maxLocalPart = 64
	if m.Address != "" {
		return m.Address
	}
	name := strings.ToLower(m.Name)
	local := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r < 0x80 && !isAlphanumeric(byte(r)) }), ".")
	if len(local) > maxLocalPart || !isDotAtom(local) {
		local = fmt.Sprintf("unknown-%08x", crc32.ChecksumIEEE([]byte(name)))
	}
	return local + "@" + PlaceholderDomain
}

// SMTP gives the Internet address that a text holds, fit for a header. It
// takes the forms that Outlook stores: bare, in quotes, with a name or "SMTP:".
func SMTP(text string) (string, bool) {
	const maxLength = 254 // RFC 5321, 4.5.3.1.3
	text = unquote(text)
	if len(text) > 5 && strings.EqualFold(text[:5], "SMTP:") {
		text = text[5:]
	}
	if open := strings.LastIndexByte(text, '<'); open >= 0 && strings.HasSuffix(text, ">") {
		text = text[open+1 : len(text)-1]
	}
	at := strings.LastIndexByte(text, '@')
	if at < 1 || len(text) > maxLength || isX500(text) {
		return "", false
	}
	if _, wrapped := decapsulate(text); wrapped {
		return "", false
	}
	if isDotAtom(text[:at]) && isDotAtom(text[at+1:]) {
		return text, true
	}
	return unusualSMTP(text[:at], text[at+1:])
}

// unusualSMTP handles quoted local parts, stray dots and non-ASCII domains.
func unusualSMTP(local, domain string) (string, bool) {
	domain = strings.TrimSuffix(domain, ".")
	if ascii, err := idna.Lookup.ToASCII(domain); err == nil && !isDotAtom(domain) {
		domain = ascii
	}
	if !isDotAtom(local) && isDotAtom(strings.ReplaceAll(local, ".", "")) {
		local = `"` + local + `"`
	}
	address := local + "@" + domain
	if strings.ContainsFunc(address, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", false
	}
	if _, err := mail.ParseAddress("<" + address + ">"); err != nil || strings.ContainsAny(address, "<>") {
		return "", false
	}
	return address, true
}

func isDotAtom(text string) bool {
	previous := byte('.')
	for i := range len(text) {
		c := text[i]
		if c == '.' && previous == '.' || !isAlphanumeric(c) && strings.IndexByte(".!#$%&'*+-/=?^_`{|}~", c) < 0 {
			return false
		}
		previous = c
	}
	return previous != '.'
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// unquote takes off the quotes that Outlook puts round outside names.
func unquote(text string) string {
	text = strings.Trim(text, " \t\r\n\x00")
	if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '\'' || text[0] == '"') {
		return strings.TrimSpace(text[1 : n-1])
	}
	return text
}

func isX500(text string) bool { return len(text) > 3 && strings.EqualFold(text[:3], "/o=") }

func lastCommonName(x500 string) string {
	last := x500[strings.LastIndexByte(x500, '/')+1:]
	if !isX500(x500) || len(last) < 3 || !strings.EqualFold(last[:3], "cn=") {
		return ""
	}
	return last[3:]
}

// decapsulate gives the X.500 name that Exchange has dressed up as an Internet
// address ([MS-OXCMAIL] 2.1.3.1.8).
func decapsulate(address string) (string, bool) {
	const prefix = "IMCEAEX-"
	if len(address) < len(prefix) || !strings.EqualFold(address[:len(prefix)], prefix) {
		return "", false
	}
	local, _, _ := strings.Cut(address[len(prefix):], "@")
	name, err := url.PathUnescape(strings.NewReplacer("_", "/", "+", "%").Replace(local))
	return name, err == nil
}

// SplitNames cuts one of Outlook's lists of display names. A comma belongs to a name.
func SplitNames(list string) (names []string) {
	for piece := range strings.SplitSeq(list, ";") {
		if name := strings.Trim(piece, " \x00"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// parseHeader reads an address header. Unlike net/mail it keeps the good members
// of a list that has a bad one, and takes Outlook's semicolons.
func parseHeader(value string) (people []storedPerson) {
	for _, member := range splitHeader(value) {
		var name string
		address := strings.TrimSpace(member)
		if open := strings.LastIndexByte(address, '<'); open >= 0 {
			name = address[:open]
			address, _, _ = strings.Cut(address[open+1:], ">")
		} else if before, comment, ok := strings.Cut(address, "("); ok && strings.Contains(before, "@") {
			name, address = strings.TrimSuffix(comment, ")"), before
		} else if !strings.Contains(address, "@") {
			name, address = address, ""
		}
		p := storedPerson{name: unquote(rawheader.DecodeWords(unescaper.Replace(unquote(name))))}
		p.addAddress("SMTP", address)
		if !p.isNobody() {
			people = append(people, p)
		}
	}
	return people
}

var unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// restOfName follows the comma of a name that lacks its quotes: Sample, Dee <...>.
var restOfName = regexp.MustCompile(`^\s*[^\s,;"<@][^,;"<@]*<`)

// splitHeader cuts a list into its members, and drops the names of groups.
func splitHeader(value string) (members []string) {
	var closer byte
	start := 0
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case closer != 0:
			if c == closer {
				closer = 0
			}
		case c == '"':
			closer = '"'
		case c == '<':
			closer = '>'
		case c == '(':
			closer = ')'
		case c == ':':
			start = i + 1
		case c == ',' && restOfName.MatchString(value[i+1:]) && !strings.ContainsAny(value[start:i], "@<"):
		case c == ',' || c == ';':
			members = append(members, value[start:i])
			start = i + 1
		}
	}
	return append(members, value[start:])
}
