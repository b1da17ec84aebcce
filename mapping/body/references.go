package body

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// These keep References small whatever the size of the body.
const (
	maxReferences    = 10_000
	maxReferenceSize = 2048
)

// References holds what an HTML body loads or links to from its own message.
type References struct {
	URLs   []string // each once, as it is written
	folded map[string]bool
}

// Word also refers to pictures from style sheets and conditional comments.
var contentIDURL = regexp.MustCompile(`(?i)\bcid:[^\s"'<>)]+`)

// References reads the HTML, so ask only for an item that has attachments.
func (b Body) References() (References, error) {
	found := References{folded: map[string]bool{}}
	if b.HTML.Write == nil {
		return found, nil
	}
	err := eachToken(b.HTML, func(kind html.TokenType, tokenizer *html.Tokenizer) error {
		// The pattern is slow, so a quick test comes first.
		if raw := tokenizer.Raw(); bytes.Contains(raw, []byte("id:")) || bytes.Contains(raw, []byte("ID:")) {
			for _, match := range contentIDURL.FindAll(raw, maxReferences) {
				found.add(html.UnescapeString(string(match)))
			}
		}
		if kind == html.StartTagToken || kind == html.SelfClosingTagToken {
			found.add(attribute(tokenizer, "src", "background"))
		}
		return nil
	})
	return found, err
}

// HasContentID reports whether a cid: URL names this id, with or without its angle brackets.
func (r *References) HasContentID(id string) bool {
	return r.HasLocation("cid:" + strings.Trim(id, "<> "))
}

// HasLocation reports whether the HTML loads something from this Content-Location.
func (r *References) HasLocation(location string) bool { return r.folded[FoldURL(location)] }

func (r *References) add(link string) {
	if link != "" && len(link) <= maxReferenceSize && len(r.folded) < maxReferences && !r.HasLocation(link) {
		r.folded[FoldURL(link)] = true
		r.URLs = append(r.URLs, link)
	}
}

// FoldURL gives the form in which Outlook compares URLs, ids and file names.
func FoldURL(link string) string { return strings.ToLower(UnescapeURL(link)) }

// UnescapeURL leaves a link as it is if its escapes are damaged.
func UnescapeURL(link string) string {
	if plain, err := url.PathUnescape(link); err == nil {
		return plain
	}
	return link
}
