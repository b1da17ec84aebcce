package inspect

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"syscall"
)

// The bounds of a capture. With them it cannot pass 5 MiB.
const (
	// Of a long body the start is kept, and the end, where its reading may have failed.
	headSize, tailSize = 32 << 10, 32 << 10
	maxObjects         = 30
	maxOthers          = 4
	maxFailed          = 12
	failedExchanges    = "failed"
)

// recorder is a transport that keeps masked samples. It serves one call at a time.
type recorder struct {
	next   http.RoundTripper
	masker *masker
	// latest may still turn out to have failed.
	latest *exchange
	kept   []*exchange
	counts map[string]int
	shapes map[[32]byte]bool
}

type exchange struct {
	operation         string
	request, response string
	failed            bool
}

func (e *exchange) write(w io.Writer, number int) {
	outcome := ""
	if e.failed {
		outcome = ", FAILED"
	}
	fmt.Fprintf(w, "\n=== %d. %s%s\n--- request\n%s\n--- response\n%s\n", number, e.operation, outcome, e.request, e.response)
}

var operationName = regexp.MustCompile(`(?i)Get(WorkgroupStorage|FolderList|Object|LargeProperty)`)

// RoundTrip implements http.RoundTripper.
func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.keepLatest()
	e := &exchange{operation: "WSDL", request: request.Method}
	mask := r.masker.wsdl
	r.latest = e
	if request.GetBody != nil {
		body, err := request.GetBody()
		if err != nil {
			return nil, err
		}
		mask = r.masker.soap
		text := r.masked(mask, body)
		e.operation = operationName.FindString(text)
		e.request += fmt.Sprintf(" %s, SOAPAction %s\n%s", mediaType(request.Header), r.masker.uri(soapAction(request.Header)), text)
	}
	response, err := r.next.RoundTrip(request)
	if err != nil {
		e.response = "none: " + withoutAddress(err)
		return nil, err
	}
	e.response = fmt.Sprintf("HTTP %d, %s, length %d\n", response.StatusCode, mediaType(response.Header), response.ContentLength)
	response.Body = r.listen(response.Body, mask, e)
	return response, nil
}

// soapAction also finds the header in SOAP's own spelling, which is not Go's.
func soapAction(header http.Header) string {
	for name, values := range header {
		if strings.EqualFold(name, "SOAPAction") {
			return strings.Join(values, " ")
		}
	}
	return "none"
}

func withoutAddress(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if errors.Is(err, io.EOF) {
		return "the connection was closed"
	}
	return fmt.Sprintf("%T", err)
}

// mediaType leaves out the parameters that can hold a file's name.
func mediaType(header http.Header) string {
	name, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if charset := parameters["charset"]; charset != "" {
		name = mime.FormatMediaType(name, map[string]string{"charset": charset})
	}
	return cmp.Or(name, "no media type")
}

// masked gives a bounded, masked copy.
func (r *recorder) masked(mask func(io.Writer, io.Reader), body io.Reader) string {
	var text ends
	mask(&text, body)
	return r.masker.attributes(text.String())
}

// listen masks as much of a body as the client reads, while it reads.
func (r *recorder) listen(body io.ReadCloser, mask func(io.Writer, io.Reader), e *exchange) io.ReadCloser {
	reader, writer := io.Pipe()
	text := make(chan string, 1)
	go func() {
		text <- r.masked(mask, reader)
		_, _ = io.Copy(io.Discard, reader)
	}()
	return &tappedBody{io.TeeReader(body, writer), func() error {
		writer.Close()
		e.response += <-text
		return body.Close()
	}}
}

type tappedBody struct {
	io.Reader
	close func() error
}

func (b *tappedBody) Close() error { return b.close() }

func (r *recorder) markFailed() {
	if r.latest != nil {
		r.latest.failed = true
	}
}

var filling = regexp.MustCompile(`[xA\d]+|E?o[[:xdigit:]]{4,}`)

// keepLatest keeps the latest exchange if it shows something new and there is room for its kind.
func (r *recorder) keepLatest() {
	e := r.latest
	r.latest = nil
	if e == nil {
		return
	}
	kind, limit := e.operation, maxOthers
	if e.failed {
		kind, limit = failedExchanges, maxFailed
	} else if e.operation == "GetObject" {
		limit = maxObjects
	}
	shape := sha256.Sum256([]byte(kind + e.operation + filling.ReplaceAllString(e.response, "")))
	if !r.shapes[shape] && r.counts[kind] < limit {
		r.shapes[shape] = true
		r.kept = append(r.kept, e)
		r.counts[kind]++
	}
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	head, tail []byte
	size       int
}

func (e *ends) Write(data []byte) (int, error) {
	fits := min(len(data), headSize-len(e.head))
	e.head = append(e.head, data[:fits]...)
	e.tail = append(e.tail, data[fits:]...)
	e.size += len(data)
	e.tail = e.tail[max(0, len(e.tail)-tailSize):]
	return len(data), nil
}

// Cutting between tags leaves no half of an attribute, which would escape its masking.
var (
	afterLastTag   = regexp.MustCompile(`<[^>]*$`)
	beforeFirstTag = regexp.MustCompile(`^[^<]*>`)
)

func (e *ends) String() string {
	if e.size == len(e.head)+len(e.tail) {
		return string(e.head) + string(e.tail)
	}
	head, tail := afterLastTag.ReplaceAll(e.head, nil), beforeFirstTag.ReplaceAll(e.tail, nil)
	return fmt.Sprintf("%s\n<!-- the capture leaves out %d bytes -->\n%s", head, e.size-len(head)-len(tail), tail)
}
