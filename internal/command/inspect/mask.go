package inspect

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/swapclient"
)

// masker adds to swapclient.Mask what that cannot know: the WSDL, and the
// site's own names, which can stand in a namespace.
type masker struct{ private []string }

func newMasker(cfg *config.Config) *masker {
	names := []string{cfg.Source.Username, cfg.Target.Domain}
	for _, address := range []string{cfg.Source.WSDL, cfg.Source.URL} {
		if parsed, err := url.Parse(address); err == nil {
			names = append(names, parsed.Hostname())
		}
	}
	for _, row := range cfg.Mailboxes {
		names = append(names, row.Source, row.Target)
	}
	return &masker{uriWord.FindAllString(strings.ToLower(strings.Join(names, " ")), -1)}
}

var (
	uriWord    = regexp.MustCompile(`[\pL\pN]+`)
	uriHost    = regexp.MustCompile(`://[^/"#\s]+`)
	publicURI  = regexp.MustCompile(`^"?https?://(schemas\.xmlsoap\.org|www\.w3\.org|www\.zolera\.com)/`)
	uriValue   = regexp.MustCompile(`(?i)\s(xmlns[^=\s]*|\w*namespace|soapAction|href)="[^"]*"|="[^"]*(://|@)[^"]*"`)
	loopback   = regexp.MustCompile(`^://(localhost|127\.0\.0\.1)(:\d+)?$`)
	addressURI = regexp.MustCompile(`(?i)location$`)
)

// uri masks the host, and each word that is part of a name of the site's.
func (m *masker) uri(text string) string {
	if publicURI.MatchString(text) {
		return text
	}
	text = uriWord.ReplaceAllStringFunc(text, func(word string) string {
		if slices.Contains(m.private, strings.ToLower(word)) {
			return "x"
		}
		return word
	})
	if strings.Contains(text, "@") {
		return uriWord.ReplaceAllString(text, "x")
	}
	return uriHost.ReplaceAllString(text, "://host.invalid")
}

// attributes masks the URIs in a document that is otherwise masked.
func (m *masker) attributes(document string) string {
	return uriValue.ReplaceAllStringFunc(document, func(attribute string) string {
		name, value, _ := strings.Cut(attribute, "=")
		return name + "=" + m.uri(value)
	})
}

// soap also tells what a body looks like that is not SOAP.
func (m *masker) soap(w io.Writer, body io.Reader) {
	buffered := bufio.NewReader(body)
	if head, _ := buffered.Peek(512); len(head) > 0 && !strings.Contains(string(head), "Envelope") {
		fmt.Fprintf(w, "<!-- it looks like %s -->", http.DetectContentType(head))
	}
	_ = swapclient.Mask(w, buffered) // neither the pipe nor the writer fails
}

// wsdl keeps the declarations, but no text, comment or address.
func (m *masker) wsdl(w io.Writer, body io.Reader) {
	const largestWSDL = 4 << 20
	decoder := xml.NewDecoder(io.LimitReader(body, largestWSDL))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	// Documentation may be markup of any kind, so it is left out whole.
	depth, hiddenFrom := 0, -1
	for {
		token, err := decoder.RawToken()
		if err != nil {
			if !errors.Is(err, io.EOF) || depth > 0 {
				fmt.Fprintf(w, "\n<!-- not XML from byte %d on -->", decoder.InputOffset())
			}
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth == 0 && !slices.Contains([]string{"definitions", "description", "schema"}, token.Name.Local) {
				fmt.Fprint(w, "<!-- markup, but no WSDL -->")
				return
			}
			if hiddenFrom < 0 && (token.Name.Local == "documentation" || token.Name.Local == "annotation") {
				hiddenFrom = depth
			}
			depth++
			if hiddenFrom < 0 {
				fmt.Fprintf(w, "\n%*s%s", min(depth-1, 20), "", startTag(token))
			}
		case xml.EndElement:
			depth--
			if hiddenFrom < 0 {
				fmt.Fprintf(w, "</%s>", qualified(token.Name))
			} else if depth == hiddenFrom {
				hiddenFrom = -1
			}
		}
	}
}

func startTag(element xml.StartElement) string {
	tag := "<" + qualified(element.Name)
	for _, attribute := range element.Attr {
		value := attribute.Value
		if addressURI.MatchString(attribute.Name.Local) {
			value = maskedAddress(value)
		}
		tag += fmt.Sprintf(` %s="%s"`, qualified(attribute.Name), html.EscapeString(value))
	}
	return tag + ">"
}

// maskedAddress keeps what decides where calls go: the scheme, and whether the host is the server's own loopback.
func maskedAddress(address string) string {
	scheme, _, _ := strings.Cut(address, "://")
	switch {
	case scheme != "http" && scheme != "https":
		return uriWord.ReplaceAllString(address, "x")
	case loopback.MatchString(uriHost.FindString(address)):
		return scheme + "://host.invalid/loopback"
	}
	return scheme + "://host.invalid/x"
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
