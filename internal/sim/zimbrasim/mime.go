package zimbrasim

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"slices"
	"strconv"
	"strings"
)

const maxPartDepth = 20

// part is a MIME entity whose bytes stay where they are.
type part struct {
	header
	number    string
	mediaType string
	params    map[string]string
	body      blob
	children  []*part
}

// parseMIME numbers the parts as Zimbra does. It does not look into attached messages.
func parseMIME(b blob) *part {
	root := parsePart(b, "", 0)
	root.number = "1"
	if root.isMultipart() {
		root.number = "TEXT"
	}
	return root
}

func parsePart(b blob, number string, depth int) *part {
	p := &part{number: number}
	p.header, p.body = readHeader(b)
	p.mediaType, p.params, _ = mime.ParseMediaType(p.get("Content-Type"))
	p.mediaType = cmp.Or(p.mediaType, "text/plain")
	if p.isMultipart() && depth < maxPartDepth {
		for i, child := range splitMultipart(p.body, p.params["boundary"]) {
			p.children = append(p.children, parsePart(child, strings.TrimPrefix(number+"."+strconv.Itoa(i+1), "."), depth+1))
		}
	}
	return p
}

func splitMultipart(body blob, boundary string) (parts []blob) {
	delimiter := []byte("--" + boundary)
	start, lineEnd := int64(-1), int64(0)
	body.scanLines(func(piece []byte, offset int64, startsLine bool) bool {
		if rest, found := bytes.CutPrefix(piece, delimiter); found && startsLine {
			rest = bytes.TrimRight(rest, " \t\r\n")
			if last := string(rest) == "--"; last || len(rest) == 0 {
				if start >= 0 {
					parts = append(parts, body.slice(start, max(start, offset-lineEnd)))
				}
				start = offset + int64(len(piece))
				if last {
					start = -1
					return false
				}
			}
		}
		lineEnd = 1
		if len(piece) > 1 && piece[len(piece)-2] == '\r' {
			lineEnd = 2
		}
		return true
	})
	if start >= 0 {
		parts = append(parts, body.slice(start, body.size))
	}
	return parts
}

func (p *part) isMultipart() bool { return strings.HasPrefix(p.mediaType, "multipart/") }

// first gives the first part that suits, depth first, or nil.
func (p *part) first(suits func(*part) bool) *part {
	if suits(p) {
		return p
	}
	for _, child := range p.children {
		if found := child.first(suits); found != nil {
			return found
		}
	}
	return nil
}

// find follows a part number into attached messages too.
func (p *part) find(number string) *part {
	found := p.first(func(p *part) bool {
		return p.number == number || p.mediaType == "message/rfc822" && strings.HasPrefix(number, p.number+".")
	})
	switch {
	case found == nil:
		throw(fault("mail.NO_SUCH_PART", "no such part: %s", number))
	case found.number != number:
		return parseMIME(found.body).find(number[len(found.number)+1:])
	}
	return found
}

func (p *part) encoding() string { return strings.ToLower(p.get("Content-Transfer-Encoding")) }

func (p *part) open() io.Reader {
	switch p.encoding() {
	case "base64":
		return base64.NewDecoder(base64.StdEncoding, p.body.open())
	case "quoted-printable":
		return quotedprintable.NewReader(p.body.open())
	}
	return p.body.open()
}

// size is an estimate for base64, as in Zimbra.
func (p *part) size() int64 {
	if p.encoding() == "base64" {
		return max(p.body.size-(p.body.size+77)/78*2, 0) * 3 / 4
	}
	return p.body.size
}

// text gives up to limit characters, and as much of a damaged part as can be read.
func (p *part) text(limit int) (text string, truncated bool) {
	data, _ := io.ReadAll(io.LimitReader(decodeCharset(p.params["charset"], p.open()), 4*int64(limit)+4))
	text = string(data)
	for at := range text {
		limit--
		if limit < 0 {
			return text[:at], true
		}
	}
	return text, false
}

func (p *part) disposition() (kind, filename string) {
	kind, params, _ := mime.ParseMediaType(p.get("Content-Disposition"))
	return kind, decodeWords(cmp.Or(params["filename"], p.params["name"]))
}

// bodies gives the parts that a client shows as the text.
func (p *part) bodies(preferred string) (found []*part) {
	switch {
	case !p.isMultipart():
		if kind, _ := p.disposition(); kind != "attachment" && (p.mediaType == "text/plain" || p.mediaType == "text/html") {
			return []*part{p}
		}
	case p.mediaType == "multipart/alternative":
		for _, child := range p.children {
			shown := child.bodies(preferred)
			if len(shown) > 0 && (found == nil || shown[0].mediaType == preferred) {
				found = shown
			}
		}
	case p.mediaType == "multipart/related" && len(p.children) > 0:
		return p.children[0].bodies(preferred)
	default:
		for _, child := range p.children {
			found = append(found, child.bodies(preferred)...)
		}
	}
	return found
}

// bodyText gives the body of this type, or "".
func (p *part) bodyText(mediaType string, limit int) (text string) {
	if shown := p.bodies(mediaType); len(shown) > 0 && shown[0].mediaType == mediaType {
		text, _ = shown[0].text(limit)
	}
	return text
}

// firstText gives the first part of this type, even an attachment, as Invite.getDescription does.
func (p *part) firstText(mediaType string) (text string) {
	if found := p.first(func(p *part) bool { return p.mediaType == mediaType }); found != nil {
		text, _ = found.text(maxICalendarText)
	}
	return text
}

// attachments follows Mime.isFilterableAttachment.
func (p *part) attachments() (found []*part) {
	shown := append(p.bodies("text/plain"), p.bodies("text/html")...)
	var walk func(at, parent *part)
	walk = func(at, parent *part) {
		for _, child := range at.children {
			walk(child, at)
		}
		readsAsText := strings.HasPrefix(at.mediaType, "text/") &&
			(parent == nil || parent.mediaType == "multipart/alternative" || at.number == "1" || slices.Contains(shown, at))
		isReport := at.mediaType == "message/delivery-status" || at.mediaType == "message/disposition-notification"
		if !at.isMultipart() && !readsAsText && !isReport {
			found = append(found, at)
		}
	}
	walk(p, nil)
	return found
}

// invitation gives the first text/calendar part that has a method, or nil.
func (p *part) invitation() *part {
	return p.first(func(p *part) bool { return p.mediaType == "text/calendar" && p.params["method"] != "" })
}
