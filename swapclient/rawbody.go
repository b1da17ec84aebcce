package swapclient

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/wire"
)

const (
	headSize = 2048
	// minLarge is the size of a value that takes 2,040 characters in base64.
	minLarge = 1530
)

// rawBody is an answer with status 200 that is no envelope: the value itself, or an error page.
type rawBody struct {
	mediaType string
	head      string
	size      int64
	sum       uint32
	openEnded bool
}

func (c *Client) sendsEnvelopes() bool {
	return c.dialect.Known(dialect.LargeAnswer) == dialect.Envelope
}

var (
	envelopeStart = regexp.MustCompile(`^(\x{FEFF})?\s*(<[?!][^>]*>\s*)*<([\w.-]+:)?Envelope\b`)
	ourEnvelope   = regexp.MustCompile(`(?s)<([\w.-]+:)?Envelope\b.*?(?i:GetLargeProperty|zolera\.com/schemas/ZSI|[<:]Fault\b)`)
	markupStart   = regexp.MustCompile(`^(\x{FEFF})?\s*<`)
	htmlTag       = words(`<(!doctype html|html|head|title|body|h1|pre)\b`)
	pythonError   = words(`^\s*(<pre>\s*)?(mod_python error|traceback \(most recent call last\))`)
	statusPage    = words(`<(title|h1)>\s*((http |error )*[45]\d\d\b|(error|internal server error|service (temporarily )?unavailable|bad gateway|proxy error)\s*<)|` +
		`<pre>\s*mod_python error`)
	markupFile = words(`\.(\w?html?|mht|xml|txt|asp|php|doc|xls)$|^text/|html`)
)

func isTextType(mediaType string) bool {
	return mediaType == "" || strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "json")
}

// isEnvelope tells SWAP's answer from a value, which can itself be a SOAP message.
func (c *Client) isEnvelope(mediaType string, head []byte) bool {
	if bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF")) {
		head = bytes.ReplaceAll(head[2:], []byte{0}, nil)
	}
	if !bytes.Contains(head, []byte("Envelope")) {
		return false
	}
	_, sendsRaw := c.rawLabels.Load(mediaType)
	return isTextType(mediaType) && (!sendsRaw || c.sendsEnvelopes()) && envelopeStart.Match(head) || ourEnvelope.Match(head)
}

type rawKind int

const (
	rawValue rawKind = iota
	rawErrorPage
	rawDoubtful
)

// classifyRaw weighs a raw body. A value can be a web page, and servers label freely, so no one sign is enough.
func (c *Client) classifyRaw(wanted announcement, body *rawBody) rawKind {
	isMarkup := markupStart.MatchString(body.head)
	_, sendsRaw := c.rawLabels.Load(body.mediaType)
	switch {
	case slices.Contains(wanted.sizes, body.size) && (body.size > 0 || !c.sendsEnvelopes()):
		return rawValue
	case pythonError.MatchString(body.head):
		return rawErrorPage
	case strings.ContainsFunc(body.head, isControl):
		return rawValue
	case isMarkup && statusPage.MatchString(body.head):
		if isTextType(body.mediaType) || !wanted.mayBeHTML() {
			return rawErrorPage
		}
		return rawDoubtful
	case !isTextType(body.mediaType):
		return rawValue
	case body.size == 0 && sendsRaw:
		return rawDoubtful
	case body.size < minLarge && (body.mediaType != "" || isMarkup || !sendsRaw):
		return rawErrorPage
	case !isMarkup && body.mediaType != "text/html":
		return rawValue
	case c.sendsEnvelopes(), htmlTag.MatchString(body.head) && !wanted.mayBeHTML():
		return rawErrorPage
	}
	return rawDoubtful
}

// isControl reports whether a character is one that no page has.
func isControl(r rune) bool { return r < '\t' || '\r' < r && r < ' ' }

// mayBeHTML reports whether the value is text, or a file whose name or type allows a web page.
func (a announcement) mayBeHTML() bool {
	key := wire.ParseKey(a.key)
	if key.ID != pid.AttachData {
		return key.ID == pid.HTML || key.IsText()
	}
	return slices.ContainsFunc(a.holder.entries, func(entry wire.Entry) bool {
		switch entry.Property() {
		case pid.AttachLongFilename, pid.AttachFilename, pid.AttachExtension, pid.AttachMIMETag, pid.DisplayName:
			return markupFile.MatchString(entry.Value.Word())
		}
		return false
	})
}
