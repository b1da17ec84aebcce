package address

import (
	"regexp"
	"strings"

	"e4l2zimbra/mapping/rawheader"
)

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
func parseHeader(value string) []storedPerson {
	var people []storedPerson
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
func splitHeader(value string) []string {
	var members []string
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
