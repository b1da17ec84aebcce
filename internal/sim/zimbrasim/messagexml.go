package zimbrasim

import (
	"cmp"
	"html"
	"net/mail"
	"regexp"
	"slices"
	"strings"
)

const (
	maxRawInline   = 40_000 - 2048
	maxInlineText  = 250_000
	fragmentLength = 150
)

func (c *call) encodeMessage(it *item, sync bool) *element {
	e := c.encodeItem("m", it, sync).set("cid", c.formatID(cmp.Or(it.message.conversation, -it.id)))
	addSections(e, it, false)
	return e
}

// encodeMessageSummary is a search hit that was not fetched.
func (c *call) encodeMessageSummary(it *item) *element {
	root := parseMIME(it.message.content)
	e := c.encodeMessage(it, false)
	e.addSome("fr", fragmentOf(root))
	addAddresses(e, root.header, addressFields[:1])
	if e.child("e") == nil {
		e.addNew("e", "t", "f")
	}
	e.addText("su", root.decoded("Subject"))
	return e
}

// encodeWholeMessage reads max, html and <header> from the element that asks for it.
func (c *call) encodeWholeMessage(it *item, asked *element) *element {
	root := parseMIME(it.message.content)
	e := c.encodeMessage(it, false)
	if number := asked.get("part"); number != "" {
		root = parseMIME(root.find(number).body)
		e.set("part", number)
	}
	e.addSome("fr", fragmentOf(root))
	addEnvelope(e, root.header)
	addContent(e, root, asked, false)
	return e
}

func addEnvelope(e *element, h header) {
	addAddresses(e, h, addressFields)
	e.addSome("su", h.decoded("Subject"))
	e.addSome("mid", h.get("Message-ID"))
	if sent, err := mail.ParseDate(h.get("Date")); err == nil {
		e.set("sd", sent.UnixMilli())
	}
}

var addressParser = mail.AddressParser{WordDecoder: wordDecoder}

func addAddresses(parent *element, h header, fields []attribute) {
	for _, field := range fields {
		value := strings.TrimSpace(strings.ReplaceAll(strings.Join(h.all(field.name), ","), "\r\n", ""))
		if value == "" {
			continue
		}
		addresses, err := addressParser.ParseList(value)
		if err != nil {
			addresses = []*mail.Address{{Address: decodeWords(value)}}
		}
		for _, a := range addresses {
			short, _, _ := strings.Cut(a.Address, "@")
			if words := strings.Fields(a.Name); len(words) > 0 {
				short = strings.TrimSuffix(words[0], ",")
			}
			parent.addNew("e", "a", a.Address, "d", short, "t", field.value).setSome("p", a.Name)
		}
	}
}

func addContent(e *element, root *part, asked *element, hideCalendar bool) {
	for _, wanted := range asked.all("header") {
		for _, value := range root.all(wanted.need("n")) {
			e.addNew("header", "n", wanted.get("n")).setText(value)
		}
	}
	preferred := "text/plain"
	if asked.is("html") {
		preferred = "text/html"
	}
	view := partView{bodies: root.bodies(preferred), hideCalendar: hideCalendar}
	view.limit = cmp.Or(max(asked.count("max", 0), 0), maxInlineText)
	view.add(e, root)
}

// partView says which parts of a message an answer shows, and how much of them.
type partView struct {
	bodies       []*part
	allText      bool // the text of every text part, and none marked as the body
	hideCalendar bool
	limit        int
}

func (v partView) add(parent *element, p *part) {
	if v.hideCalendar && p.mediaType == "text/calendar" {
		return
	}
	e := parent.addNew("mp", "part", p.number, "ct", p.mediaType)
	for _, child := range p.children {
		v.add(e, child)
	}
	if p.isMultipart() {
		return
	}
	disposition, filename := p.disposition()
	e.set("s", p.size()).setSome("cd", disposition).setSome("filename", filename)
	e.setSome("ci", p.get("Content-ID")).setSome("cl", p.get("Content-Location"))
	isBody := slices.Contains(v.bodies, p)
	if isBody || v.allText && strings.HasPrefix(p.mediaType, "text/") {
		text, truncated := p.text(v.limit)
		e.setSome("body", isBody).setSome("truncated", truncated).addText("content", text)
	}
}

var markup = regexp.MustCompile(`<[^>]*>?`)

func fragmentOf(root *part) string {
	text := root.bodyText("text/plain", 2*fragmentLength)
	if text == "" {
		text = html.UnescapeString(markup.ReplaceAllString(root.bodyText("text/html", 10*fragmentLength), " "))
	}
	return fragment(text)
}

func fragment(text string) string {
	var words []string
	length := 0
	for word := range strings.FieldsSeq(text) {
		length += len(word) + 1
		if length > fragmentLength && len(words) > 0 {
			return strings.Join(words, " ") + " ..."
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (c *call) getMsg(request, response *element) {
	m := request.needChild("m")
	if it, inv := c.inviteNamed(m.need("id"), "r"); inv != nil {
		response.add(c.encodeInviteAsMessage(it, inv, m))
		return
	}
	it := c.needItem(m.get("id"), messageKind, "r")
	if m.is("read") && c.may(it.parent, "w") {
		c.box.setFlags(it, it.flags.with('u', false))
		c.box.commit()
	}
	if !m.is("raw") {
		response.add(c.encodeWholeMessage(it, m))
		return
	}
	e := c.encodeMessage(it, false)
	if raw := it.message.content; it.size <= maxRawInline && !m.is("useContentUrl") && isPlainText(raw.bytes()) {
		e.addText("content", string(raw.bytes()))
	} else {
		e.addNew("content", "url", "/service/content/get?id="+c.formatID(it.id))
	}
	response.add(e)
}

// isPlainText is ByteUtil.isASCII, which also turns down control characters.
func isPlainText(data []byte) bool {
	return !slices.ContainsFunc(data, func(c byte) bool { return c >= 0x7F || c < ' ' && c != '\t' && c != '\r' && c != '\n' })
}

func (c *call) getMsgMetadata(request, response *element) {
	for id := range strings.SplitSeq(request.needChild("m").need("ids"), ",") {
		response.add(c.encodeMessage(c.needItem(id, messageKind, "r"), true))
	}
}
