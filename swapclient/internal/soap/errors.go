package soap

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// ErrNotSOAP means that a response is no SOAP envelope, such as an error page.
var ErrNotSOAP = errors.New("the answer is not SOAP")

type LimitError string

func (e LimitError) Error() string { return string(e) }

// FormError says why a whole response cannot be understood.
type FormError string

func (e FormError) Error() string { return string(e) }

// ErrChunkInBody means that an envelope has the length of an HTTP chunk before it, and so has more inside it.
var ErrChunkInBody = FormError("the lengths of HTTP chunks stand in the answer's text")

const (
	errDamagedBase64 = FormError("damaged base64")
	errDamagedHex    = FormError("damaged hexBinary")
	errMixed         = FormError("a value mixes text and elements")
	errDangling      = FormError("a reference points at nothing")
	errRepeatedField = FormError("an element has more than one key, value or status")
)

// Result is what a response says of how the call went.
type Result struct{ Key, Message string }

// add keeps, of several results, the first that is not plainly success.
func (r *Result) add(key, message string) {
	if IsZero(r.Key) && (IsZero(r.Message) || !IsZero(key)) {
		r.Key, r.Message = key, cmp.Or(message, r.Message)
	}
}

// Fault is a SOAP fault, or a result that is not success.
type Fault struct {
	Code   string
	Reason string
	Detail string
	Trace  string // the server's traceback, which says nothing of the cause
}

func (f *Fault) Error() string { return f.Code + ": " + f.Reason }

// faultText collects the text of a fault of SOAP 1.1 or 1.2, whatever its markup.
type faultText struct {
	present                     bool
	code, reason, detail, trace []byte
}

func (f *faultText) read(r *reader, text *[]byte) error {
	const maxText = 8 << 10
	switch name := r.scanner.Local(); {
	case text == &f.trace, r.scanner.Depth() == 2:
	case bytes.Contains(bytes.ToLower(name), []byte("trace")):
		text = &f.trace
	case r.scanner.Depth() != 4 || !f.present: // not a child of the Fault
	case string(name) == "faultcode", string(name) == "Code":
		text = &f.code
	case string(name) == "faultstring", string(name) == "Reason":
		text = &f.reason
	}
	for {
		token, err := r.scanner.Next()
		switch {
		case err != nil:
			return err
		case token == xmlscan.Start:
			if err := f.read(r, text); err != nil {
				return err
			}
		case token == xmlscan.End:
			if len(*text) > 0 && len(*text) < maxText {
				*text = append(*text, ' ')
			}
			return nil
		case len(*text) < maxText:
			*text = append(*text, r.scanner.Text...)
		}
	}
}

func (f *faultText) fault() *Fault {
	text := func(b []byte) string { return string(bytes.TrimSpace(b)) }
	return &Fault{Code: text(f.code), Reason: text(f.reason), Detail: text(f.detail), Trace: text(f.trace)}
}

// IsZero reports whether a result's key or an entry's status says that all is as usual.
func IsZero(word string) bool {
	if word == "" || word == "0" || word == "None" || word == "S_OK" || strings.EqualFold(word, "OK") {
		return true
	}
	number, ok := wire.ParseInt(word)
	return ok && number == 0
}
