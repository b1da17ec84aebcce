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
	// leastLarge is the size of a value that takes 2,040 characters in base64.
	leastLarge = 1530
)

// rawBody is an answer with status 200 that is no envelope: the value itself, or an error page (A4).
type rawBody struct {
	mediaType string
	head      string
	size      int64
	sum       uint32
	openEnded bool
}

func (c *Client) sendsEnvelopes() bool {
	return c.dialect.Settled(dialect.LargeAnswer) == dialect.Envelope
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

type verdict int

const (
	theValue verdict = iota
	errorPage
	doubtful
)

// judgeRaw weighs a raw body. A value can be a web page, and servers label freely, so no one sign is enough.
func (c *Client) judgeRaw(wanted announcement, body *rawBody) verdict {
	isMarkup := markupStart.MatchString(body.head)
	_, sendsRaw := c.rawLabels.Load(body.mediaType)
	switch {
	case slices.Contains(wanted.sizes, body.size) && (body.size > 0 || !c.sendsEnvelopes()):
		return theValue
	case pythonError.MatchString(body.head):
		return errorPage
	case strings.ContainsFunc(body.head, isControl):
		return theValue
	case isMarkup && statusPage.MatchString(body.head):
		if isTextType(body.mediaType) || !wanted.mayBeHTML() {
			return errorPage
		}
		return doubtful
	case !isTextType(body.mediaType):
		return theValue
	case body.size == 0 && sendsRaw:
		return doubtful
	case body.size < leastLarge && (body.mediaType != "" || isMarkup || !sendsRaw):
		return errorPage
	case !isMarkup && body.mediaType != "text/html":
		return theValue
	case c.sendsEnvelopes(), htmlTag.MatchString(body.head) && !wanted.mayBeHTML():
		return errorPage
	}
	return doubtful
}

// isControl reports whether a character is one that no page has.
func isControl(r rune) bool { return r < '\t' || '\r' < r && r < ' ' }

// mayBeHTML reports whether the value is text, or a file whose name or type allows a web page.
func (a announcement) mayBeHTML() bool {
	key := wire.ParseKey(a.key)
	if key.ID != pid.AttachData {
		return key.ID == pid.HTML || key.Type == pid.String || key.Type == pid.String8
	}
	return slices.ContainsFunc(a.beside, func(entry wire.Entry) bool {
		switch wire.ParseKey(entry.Key).ID {
		case pid.AttachLongFilename, pid.AttachFilename, pid.AttachExtension, pid.AttachMIMETag, pid.DisplayName:
			return markupFile.MatchString(entry.Value.Word())
		}
		return false
	})
}
