package zimbraclient

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// largestResponse is far above a listing of 100,000 folders or contacts.
const largestResponse = 256 << 20

// soapContext is what the header says about a request.
type soapContext struct {
	held  *lease // nil for a login
	guard *Guard
	// staysHome has any server but the account's refuse the request.
	staysHome    bool
	failedLogins int // before this login
}

func (s soapContext) envelopeStart() []byte {
	var w xmlWriter
	w.open("soap:Envelope", attr{"xmlns:soap", "http://www.w3.org/2003/05/soap-envelope"})
	w.open("soap:Header")
	w.open("context", coreNamespace, when(s.staysHome, number("hops", mostHops)))
	if s.held != nil {
		w.text("authToken", s.held.token)
	}
	w.leaf("nosession")
	w.leaf("userAgent", attr{"name", userAgent})
	if s.guard != nil {
		w.leaf("change", number("token", s.guard.Token), attr{"type", s.guard.changeType()})
	}
	w.close()
	w.close()
	w.open("soap:Body")
	return w.buf.Bytes()
}

const envelopeEnd = "</soap:Body></soap:Envelope>"

// ask sends one request as a session's owner and decodes the response.
func ask[Response any](ctx context.Context, c *Client, s *session, request *xmlWriter) (response *Response, err error) {
	err = s.do(ctx, func(held *lease) (err error) {
		response, _, err = soapCall[Response](ctx, c, soapContext{held: held}, request.finish())
		return err
	})
	return response, err
}

// soapCall posts a body, which may come in pieces. Beside the response it gives
// the mailbox's change number.
func soapCall[Response any](ctx context.Context, c *Client, header soapContext, body ...[]byte) (*Response, int64, error) {
	pieces := append(append([][]byte{header.envelopeStart()}, body...), []byte(envelopeEnd))
	var answer envelope[Response]
	x := &exchange{
		server: c.front, isLogin: header.held == nil, failedLogins: header.failedLogins,
		header: http.Header{"Content-Type": {"application/soap+xml; charset=utf-8"}},
	}
	if header.held != nil {
		x.server = header.held.server
		if x.server.cookie {
			c.identify(x, header.held)
		}
	}
	x.path = x.server.soapPath
	for _, piece := range pieces {
		x.length += int64(len(piece))
	}
	x.body = func() io.Reader {
		readers := make([]io.Reader, len(pieces))
		for i, piece := range pieces {
			readers[i] = bytes.NewReader(piece)
		}
		return io.MultiReader(readers...)
	}
	x.read = func(response *http.Response) error { return answer.read(response, x, header.held) }
	if err := c.exchange(ctx, x); err != nil {
		return nil, 0, err
	}
	return answer.Body.Response, answer.Change.Token, nil
}

var errUnreadable = errors.New("the response cannot be read")

type envelope[Response any] struct {
	XMLName struct{} `xml:"Envelope"`
	Change  struct {
		Token int64 `xml:"token,attr"`
	} `xml:"Header>context>change"`
	Body struct {
		Fault    *wireFault `xml:"Fault"`
		Response *Response  `xml:",any"`
	}
}

func (e *envelope[Response]) read(response *http.Response, x *exchange, held *lease) error {
	status := &StatusError{response.StatusCode, x.path}
	if status.Status == http.StatusRequestEntityTooLarge {
		return &TooLargeError{Size: x.length, Setting: "zimbraSoapRequestMaxSize"}
	}
	err := xml.NewDecoder(io.LimitReader(response.Body, largestResponse)).Decode(e)
	switch {
	// A fault comes with HTTP 500, or with 401 if it is about a login or token (SoapServlet.isAuthFault).
	case err == nil && e.Body.Fault != nil && e.Body.Fault.Code != "":
		held.maskFault(e.Body.Fault)
		return e.Body.Fault.fault()
	case status.Status >= 300 && status.Status < 500:
		return unreachable(status)
	case status.Status != http.StatusOK:
		return unknown(status)
	case err != nil:
		return unknown(fmt.Errorf("%w: %s", errUnreadable, held.mask(err.Error())))
	case e.Body.Response == nil:
		return unknown(errors.New("the response is empty"))
	}
	if batch, ok := any(e.Body.Response).(*batchResponse); ok {
		for i := range batch.Members {
			held.maskFault(&batch.Members[i].wireFault)
		}
	}
	return nil
}

// wireFault is a SOAP 1.2 fault, the version that the requests ask for.
type wireFault struct {
	Reason string    `xml:"Reason>Text"`
	Code   string    `xml:"Detail>Error>Code"`
	Args   wirePairs `xml:"Detail>Error>a"`
}

func (f *wireFault) fault() *Fault {
	return &Fault{Code: strings.TrimSpace(f.Code), Reason: f.Reason, Args: f.Args.toMap()}
}
