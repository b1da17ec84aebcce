// Package soap decodes SWAP's responses as they arrive: the envelope (reader.go),
// faults and results (errors.go), entries (entries.go), their values (value.go,
// references.go), and large values (large.go, list.go, outcome.go).
package soap

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"sync"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/swapclient/internal/xmlscan"
)

// The stated limits on any response.
const (
	MaxInlineValue = 64 << 20  // bytes of one value, as written
	MaxHeld        = 512 << 20 // bytes kept for references and lists
	maxExpansion   = 64        // times a response's size, once references are followed
)

// reader holds what every kind of response needs.
type reader struct {
	scanner xmlscan.Scanner
	head    *bufio.Reader
	refs    references
	text    []byte
	base64  base64Stream
	words   map[string]string // element names and keys, which repeat
	held    int64
	spent   int64 // the size of all that was handed on
}

var readers = sync.Pool{New: func() any {
	return &reader{head: bufio.NewReaderSize(nil, 512), words: map[string]string{}}
}}

var declaredCharset = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

func newReader(source io.Reader) *reader {
	r := readers.Get().(*reader)
	r.held, r.spent = 0, 0
	r.base64.pending = r.base64.pending[:0]
	r.refs.reset()
	r.head.Reset(source)
	r.scanner.Reset(asDeclared(r.head))
	return r
}

// asDeclared converts a response that declares an encoding other than UTF-8.
func asDeclared(source *bufio.Reader) io.Reader {
	head, err := source.Peek(100)
	switch {
	case err != nil: // Peek has taken the error from the source
		return io.MultiReader(bytes.NewReader(head), failedReader{err})
	case head[0] >= 0xFE:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(source)
	case head[1] != '?':
		return source
	}
	if match := declaredCharset.FindSubmatch(head); match != nil && !bytes.Contains(bytes.ToLower(match[1]), []byte("ascii")) {
		if declared, name := charset.Lookup(string(match[1])); declared != nil && name[:3] != "utf" {
			return declared.NewDecoder().Reader(source)
		}
	}
	return source
}

type failedReader struct{ err error }

func (f failedReader) Read([]byte) (int, error) { return 0, f.err }

func (r *reader) release() {
	const pooledSize = 1 << 20
	if r.held < pooledSize && cap(r.text) < pooledSize {
		r.head.Reset(nil)
		readers.Put(r)
	}
}

// envelope calls visit at the start of each element of the body, and succeeds
// only once the envelope has ended.
func (r *reader) envelope(visit func() error) error {
	if err := r.openEnvelope(); err != nil {
		return err
	}
	var fault faultText
	_, err := r.children(func() error {
		if string(r.scanner.Local()) != "Body" {
			return fault.read(r, &fault.detail) // ZSI may put a fault's detail in the header
		}
		_, err := r.children(func() error {
			if string(r.scanner.Local()) != "Fault" {
				return visit()
			}
			fault.present = true
			return fault.read(r, &fault.detail)
		})
		return err
	})
	switch {
	case errors.Is(err, xmlscan.ErrTooDeep):
		return LimitError(err.Error())
	case err == nil && fault.present:
		return fault.fault()
	}
	return err
}

var chunkLength = regexp.MustCompile(`^[[:xdigit:]]+ *\r?\n$`)

func (r *reader) openEnvelope() error {
	const maxProlog = 4096
	for isChunked := false; r.scanner.Offset() < maxProlog; {
		token, err := r.scanner.Next()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, xmlscan.ErrMalformed), token == xmlscan.Start && string(r.scanner.Local()) != "Envelope":
			return ErrNotSOAP
		case err != nil:
			return err
		case token == xmlscan.Start && isChunked:
			return ErrChunkInBody
		case token == xmlscan.Start:
			return nil
		}
		isChunked = isChunked || chunkLength.Match(r.scanner.Text)
	}
	return ErrNotSOAP
}

// children reads to the end of the open element, calling visit at the start of
// each child. It reports whether there was text beside them.
func (r *reader) children(visit func() error) (hasText bool, err error) {
	for {
		token, err := r.scanner.Next()
		switch {
		case err != nil || token == xmlscan.End:
			return hasText, err
		case token == xmlscan.Text:
			hasText = hasText || !isBlank(r.scanner.Text)
		default:
			if err := visit(); err != nil {
				return hasText, err
			}
		}
	}
}

// word gives a string that is likely to repeat.
func (r *reader) word(text []byte) string {
	const maxWords, maxLength = 4096, 64
	word, ok := r.words[string(text)]
	if !ok {
		word = string(text)
		if len(word) <= maxLength {
			if len(r.words) == maxWords {
				clear(r.words)
			}
			r.words[word] = word
		}
	}
	return word
}

func (r *reader) hold(size int) error {
	r.held += int64(size)
	if r.held > MaxHeld {
		return LimitError("more than 512 MiB of lists and referenced values")
	}
	return nil
}
