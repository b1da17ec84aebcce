package rtf

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"e4l2zimbra/mapi/codepage"
)

const maxInstruction = 8192

// field is the field being read. Its result is ordinary text. The instruction
// adds a link's URL, and the text of the fields that Word leaves without a result.
type field struct {
	instruction []byte
	destination destination // of its result
	hasResult   bool
	shown       []byte // the link's text so far

	// Of a check box or a drop-down list.
	choice, choices int
	hasChoice       bool
	chosen          []byte
}

var (
	// A quoted or bare URL, then perhaps \l with a place in it.
	hyperlink = regexp.MustCompile(`^\s*(?i:HYPERLINK)\s+(?:"([^"]+)"|([^\s"\\]\S*))(?:\s+\\l\s+"([^"]*)")?`)
	// Other schemes could run code in the reader's browser.
	safeLink = regexp.MustCompile(`^(?i:https?|ftp|mailto|tel):`)

	symbolField = regexp.MustCompile(`^\s*(?i:SYMBOL)\s+(0[xX][[:xdigit:]]+|\d+)`)
	fontSwitch  = regexp.MustCompile(`\\[fF]\s*(?:"([^"]*)"|([^\s\\]+))`)
	codeSwitch  = regexp.MustCompile(`\\([uUjJ])\b`)
	buttonField = regexp.MustCompile(`^\s*(?i:MACROBUTTON|GOTOBUTTON)\s+\S+\s+(.*\S)`)
)

func (p *parser) beginField() {
	p.fieldDepth = len(p.stack)
	p.field = field{instruction: p.field.instruction[:0], shown: p.field.shown, destination: p.destination}
}

func (p *parser) endField() {
	if !p.field.hasResult && p.info.Origin != FromHTML {
		p.text([]byte(p.missingResult()))
	}
	p.field.instruction = p.field.instruction[:0]
	p.field.hasResult = true
}

// missingResult gives the text that Word makes of the instruction each time.
func (p *parser) missingResult() string {
	instruction := string(p.field.instruction)
	if match := symbolField.FindStringSubmatch(instruction); match != nil {
		return p.symbol(match[1], instruction)
	}
	if match := buttonField.FindStringSubmatch(instruction); match != nil {
		return match[1]
	}
	if match := hyperlink.FindStringSubmatch(instruction); match != nil {
		return "<" + strings.ReplaceAll(match[1]+match[2], `\\`, `\`) + ">"
	}
	switch isCheckBox := strings.Contains(instruction, "FORMCHECKBOX"); {
	case isCheckBox && p.field.choice == 1:
		return "☒"
	case isCheckBox:
		return "☐"
	}
	return string(p.field.chosen)
}

// symbol gives the character of a SYMBOL field. Its switches name a font, Unicode or Shift JIS.
func (p *parser) symbol(number, instruction string) string {
	const shiftJIS = 932
	code, err := strconv.ParseUint(number, 10, 21)
	if err != nil {
		code, _ = strconv.ParseUint(number, 0, 21)
	}
	var symbols symbolFont
	codePage := p.codePage
	if font := p.currentFont(); font != nil {
		symbols = font.symbols
		codePage = cmp.Or(font.codePage, codePage)
	}
	if match := fontSwitch.FindStringSubmatch(instruction); match != nil {
		symbols = symbolsOf(match[1] + match[2])
	}
	stored := []byte{byte(code)}
	switch form := strings.ToLower(codeSwitch.FindString(instruction)); {
	case form == `\j`:
		stored, codePage = []byte{byte(code >> 8), byte(code)}, shiftJIS
	case symbols != nil && (code>>8 == 0xF0 || code>>8 == 0 && form == ""):
		return string(symbols.character(byte(code)))
	case form == `\u` || code > 0xFF:
		return string(rune(code))
	case codePage == codepage.UTF8:
		codePage = codepage.Western
	}
	return codepage.Decode(string(stored), codePage)
}

func (f *field) choose(choice int) {
	const unset = 25
	if choice != unset {
		f.choice, f.hasChoice = choice, true
	}
}

func (f *field) chooseByDefault(choice int) {
	if !f.hasChoice {
		f.choice = choice
	}
}

// formChoice reads an entry of a drop-down list, if it is the chosen one.
func (p *parser) formChoice() {
	if p.field.choices == p.field.choice {
		p.destination = toFormChoice
	} else {
		p.lexer.skipGroup()
	}
	p.field.choices++
}

func (p *parser) fieldResult() {
	if p.info.Origin == FromHTML || p.link != "" {
		return
	}
	match := hyperlink.FindSubmatch(p.field.instruction)
	if match == nil {
		return
	}
	p.link = strings.ReplaceAll(string(match[1])+string(match[2]), `\\`, `\`)
	if len(match[3]) > 0 {
		p.link += "#" + string(match[3])
	}
	p.field.instruction, p.field.shown = p.field.instruction[:0], p.field.shown[:0]
}

// endLink spells out a URL that the reader could not otherwise learn.
func (p *parser) endLink() {
	if !p.visible() || bareURL(p.link) == bareURL(string(p.field.shown)) {
		return
	}
	shown := []byte(" <" + p.link + ">")
	p.plain.text(shown)
	if !safeLink.MatchString(p.link) {
		p.render(shown)
	}
}

func bareURL(link string) string {
	return strings.Trim(safeLink.ReplaceAllString(strings.TrimSpace(link), ""), "/")
}
