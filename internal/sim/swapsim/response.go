package swapsim

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"e4l2zimbra/internal/sim/bag"
)

const (
	envelopeNamespace = "http://schemas.xmlsoap.org/soap/envelope/"
	instanceNamespace = "http://www.w3.org/2001/XMLSchema-instance"

	envelopeStart = `<SOAP-ENV:Envelope xmlns:SOAP-ENC="http://schemas.xmlsoap.org/soap/encoding/"` +
		` xmlns:SOAP-ENV="` + envelopeNamespace + `" xmlns:ZSI="http://www.zolera.com/schemas/ZSI/"` +
		` xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="` + instanceNamespace + `">`
	emptyHeader = `<SOAP-ENV:Header></SOAP-ENV:Header>`
	envelopeEnd = `</SOAP-ENV:Body></SOAP-ENV:Envelope>`

	flushBytes     = 256 << 10
	maxRemembered  = 1024           // values that later ones can refer to
	firstReference = 0x7f9cc4000000 // ZSI's ids are Python's memory addresses
)

var xmlContent = []string{`text/xml; charset="utf-8"`}

// response writes one answer. Its buffers are kept from call to call.
type response struct {
	form  *Form
	names wrappers
	keys  map[keyUse]string

	ctx     context.Context
	http    http.ResponseWriter
	failure Failure
	result  result
	started bool
	sent    int64

	buf, block []byte
	entries    []entry
	codePage   encoding.Encoding
	lastID     int64
	texts      map[string]int64 // the ids of the values written so far
	numbers    map[int64]int64
}

type result struct{ message, key string }

type keyUse struct {
	bag.Key
	large bool
}

func newResponse(form *Form) *response {
	return &response{
		form: form, names: form.wrappers(), keys: map[keyUse]string{},
		texts: map[string]int64{}, numbers: map[int64]int64{},
	}
}

func (r *response) reset(ctx context.Context, w http.ResponseWriter) {
	r.ctx = ctx
	r.http = w
	r.failure = Failure{}
	r.started = false
	r.sent = 0
	r.buf = r.buf[:0]
	r.entries = r.entries[:0]
	r.codePage = charmap.Windows1252
	r.lastID = firstReference
	r.result = result{"OK", cmp.Or(r.form.Success, "0")}
	clear(r.texts)
	clear(r.numbers)
	w.Header()["Content-Type"] = xmlContent
}

func (r *response) keyName(key bag.Key, large bool) string {
	name, ok := r.keys[keyUse{key, large}]
	if !ok {
		name = r.form.keyName(key, large)
		r.keys[keyUse{key, large}] = name
	}
	return name
}

func (r *response) put(pieces ...string) {
	for _, piece := range pieces {
		r.buf = append(r.buf, piece...)
	}
}

func (r *response) newID() int64 {
	r.lastID += 0x30
	return r.lastID
}

// generatedName is ZSI's name for a list's member.
func (r *response) generatedName() string {
	return string(strconv.AppendInt(append(make([]byte, 0, 16), "Eo"...), r.newID(), 16))
}

// begin opens a response, whose result is success unless fail has set another.
func (r *response) begin(operation string) {
	if r.form.untyped() {
		r.put(envelopeStart, emptyHeader, "<SOAP-ENV:Body><", operation, "Response>")
		return
	}
	r.put(envelopeStart, emptyHeader, `<SOAP-ENV:Body xmlns:ns1="`, r.form.namespace(), `"><ns1:`, operation, "Response>")
	r.put("<result", r.holder(` xsi:type="ns1:Result"`), "><message", r.fieldType(), ">")
	r.buf = appendEscaped(r.buf, r.result.message)
	r.put("</message><key", r.fieldType(), ">", r.result.key, "</key></result>")
}

func (r *response) end(operation string) {
	prefix := "ns1:"
	if r.form.untyped() { // a dict's order is arbitrary, and puts the result last
		r.dict("result", []member{{name: "message", value: r.result.message}, {name: "key", value: r.result.key}})
		prefix = ""
	}
	r.put("</", prefix, operation, "Response>", envelopeEnd)
	r.finish(http.StatusOK)
}

// finish sends what is left. A response that fits the buffer has a Content-Length.
func (r *response) finish(status int) {
	if !r.started {
		r.http.Header()["Content-Length"] = []string{strconv.Itoa(len(r.buf))}
		r.http.WriteHeader(status)
	}
	r.flush()
	if r.failure.breaksBody() {
		r.breakOff()
	}
}

func (r *response) flushIfFull() {
	if len(r.buf) >= flushBytes {
		r.flush()
	}
}

// flush sends the buffer, and abandons the call if the client has gone.
func (r *response) flush() {
	r.started = true
	out := r.buf
	breaks := r.failure.breaksBody() && r.sent+int64(len(out)) > r.failure.After
	if breaks {
		out = out[:r.failure.After-r.sent]
	}
	if _, err := r.http.Write(out); err != nil {
		panic(http.ErrAbortHandler)
	}
	if breaks {
		r.breakOff()
	}
	r.sent += int64(len(out))
	r.buf = r.buf[:0]
}

func (r *response) push() { _ = http.NewResponseController(r.http).Flush() }

func (r *response) breakOff() {
	r.push()
	if r.failure.Do == StallBody {
		<-r.ctx.Done()
	}
	panic(http.ErrAbortHandler)
}

// escapes are ZSI's. It leaves control characters and bytes that are not UTF-8 as they are.
var escapes = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\r': "&#xD;"}

func appendEscaped[Text string | []byte](buf []byte, text Text) []byte {
	start := 0
	for i := 0; i < len(text); i++ {
		if c := text[i]; c <= '>' && escapes[c] != "" {
			buf = append(append(buf, text[start:i]...), escapes[c]...)
			start = i + 1
		}
	}
	return append(buf, text[start:]...)
}
