package rtf

import (
	"regexp"
	"strings"
)

const maxInstruction = 8192

// field is the field being read. Its result is ordinary text; of the
// instructions only HYPERLINK adds anything to that.
type field struct {
	instruction []byte
	shown       []byte // the link's text so far
}

var (
	// A quoted or bare target, then perhaps \l with a place in it.
	hyperlink = regexp.MustCompile(`^\s*(?i:HYPERLINK)\s+(?:"([^"]+)"|([^\s"\\]\S*))(?:\s+\\l\s+"([^"]*)")?`)
	// Other schemes could run code in the reader's browser.
	safeLink = regexp.MustCompile(`^(?i:https?|ftp|mailto|tel):`)
)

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

// endLink spells out a target that the reader could not otherwise learn.
func (p *parser) endLink() {
	if !p.visible() || bareTarget(p.link) == bareTarget(string(p.field.shown)) {
		return
	}
	target := []byte(" <" + p.link + ">")
	p.plain.text(target)
	if !safeLink.MatchString(p.link) {
		p.render(target)
	}
}

func bareTarget(link string) string {
	return strings.Trim(safeLink.ReplaceAllString(strings.TrimSpace(link), ""), "/")
}
