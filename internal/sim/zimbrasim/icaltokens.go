package zimbrasim

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/emersion/go-ical"
)

// icalToken is what Java's StreamTokenizer gives Zimbra's reader of iCalendar: a
// word, one of : ; =, or a quoted text with Java's escapes undone.
type icalToken struct {
	text   string
	quoted bool
}

var (
	folds = regexp.MustCompile(`\r?\n[ \t]`)
	// What no alternative matches, such as a tab, counts as white space and is lost.
	icalTokens  = regexp.MustCompile(`"((?:\\.|[^"\\])*)"?|[:;=]|[^\x00-\x14\x7f-\x{9f}":;=]+`)
	javaEscapes = regexp.MustCompile(`\\([0-3][0-7]{2}|[0-7]{1,2}|.)`)
)

func tokenize(line string) (read []icalToken) {
	for _, match := range icalTokens.FindAllStringSubmatch(line, -1) {
		if match[0][0] != '"' {
			read = append(read, icalToken{text: match[0]})
			continue
		}
		read = append(read, icalToken{javaEscapes.ReplaceAllStringFunc(match[1], unescapeJava), true})
	}
	return read
}

func unescapeJava(escape string) string {
	if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil {
		return string(rune(code))
	}
	if at := strings.Index("abfnrtv", escape[1:]); at >= 0 {
		return "\a\b\f\n\r\t\v"[at:][:1]
	}
	return escape[1:]
}

// readProperty takes one token for each parameter's value, and one for what
// ends the parameters, whatever they are. It closes a quote that was left open.
func readProperty(line []icalToken) *ical.Prop {
	prop, rest := ical.NewProp(line[0].text), line[1:]
	for len(rest) > 0 && rest[0] == (icalToken{text: ";"}) {
		if len(rest) < 4 || rest[2] != (icalToken{text: "="}) {
			throw(badICalendar("a parameter of " + prop.Name + " has no value"))
		}
		prop.Params.Add(rest[1].text, rest[3].text)
		rest = rest[4:]
	}
	var value strings.Builder
	for _, t := range rest[min(1, len(rest)):] {
		if t.quoted {
			t.text = `"` + t.text + `"`
		}
		value.WriteString(t.text)
	}
	prop.Value = value.String()
	return prop
}

func decodeICalendar(text string) *ical.Component {
	open := []*ical.Component{ical.NewComponent("")}
	for line := range strings.Lines(folds.ReplaceAllString(text, "")) {
		read := tokenize(strings.TrimRight(line, "\r\n"))
		if read == nil {
			continue
		}
		switch prop, inner := readProperty(read), open[len(open)-1]; {
		case prop.Name == "BEGIN":
			inner.Children = append(inner.Children, ical.NewComponent(prop.Value))
			open = append(open, inner.Children[len(inner.Children)-1])
		case len(open) == 1:
			throw(badICalendar("it does not start with BEGIN"))
		case prop.Name != "END":
			inner.Props.Add(prop)
		case len(open) == 2:
			return inner
		default:
			open = open[:len(open)-1]
		}
	}
	panic(badICalendar("it does not end"))
}
