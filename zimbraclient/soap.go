package zimbraclient

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
)

// largestResponse is far above a listing of 100,000 folders or contacts.
const largestResponse = 256 << 20

// soapContext is what the header says about a request.
type soapContext struct {
	token *authToken // nil for a login
	guard *Guard
	// noForwarding has any server but the account's refuse the request.
	noForwarding bool
	failedLogins int // before this login
}

func (s soapContext) envelopeStart() []byte {
	var w xmlWriter
	w.open("soap:Envelope", attr{"xmlns:soap", "http://www.w3.org/2003/05/soap-envelope"})
	w.open("soap:Header")
	w.open("context", coreNamespace, when(s.noForwarding, number("hops", maxHops)))
	if s.token != nil {
		w.text("authToken", s.token.value)
	}
	w.leaf("nosession")
	w.leaf("userAgent", attr{"name", userAgent})
	if s.guard != nil {
		changeType := "mod"
		if s.guard.ContentOnly {
			changeType = "new"
		}
		w.leaf("change", number("token", s.guard.Token), attr{"type", changeType})
	}
	w.close()
	w.close()
	w.open("soap:Body")
	return w.buf.Bytes()
}

const envelopeEnd = "</soap:Body></soap:Envelope>"

var errNoAdmin = errors.New("only an administrator can ask this")

// call sends one request as the session's owner and decodes the response.
// A nil session is that of a client without an administrator.
func (s *session) call[Response any](ctx context.Context, request *xmlWriter) (response *Response, err error) {
	if s == nil {
		return nil, errNoAdmin
	}
	err = s.do(ctx, func(token *authToken) (err error) {
		response, _, err = s.client.soapCall[Response](ctx, soapContext{token: token}, request.finish())
		return err
	})
	return response, err
}

// soapCall posts a body, which may come in pieces. Beside the response it gives
// the mailbox's change number.
func (c *Client) soapCall[Response any](ctx context.Context, header soapContext, body ...[]byte) (*Response, int64, error) {
	pieces := slices.Concat([][]byte{header.envelopeStart()}, body, [][]byte{[]byte(envelopeEnd)})
	var answer envelope[Response]
	x := &exchange{
		server: c.configured, isLogin: header.token == nil, failedLogins: header.failedLogins,
		header: http.Header{"Content-Type": {"application/soap+xml; charset=utf-8"}},
	}
	if header.token != nil {
		x.server = header.token.server
		if x.server.cookie {
			x.useToken(header.token)
		}
	}
	x.path = x.server.soapPath
	for _, piece := range pieces {
		x.length += int64(len(piece))
	}
	x.body = func() io.Reader {
		unread := net.Buffers(slices.Clone(pieces))
		return &unread
	}
	x.read = func(response *http.Response) error { return answer.read(response, x, header.token) }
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

func (e *envelope[Response]) read(response *http.Response, x *exchange, token *authToken) error {
	status := &StatusError{response.StatusCode, x.path}
	if status.Status == http.StatusRequestEntityTooLarge {
		return &TooLargeError{Size: x.length, Setting: "zimbraSoapRequestMaxSize"}
	}
	err := xml.NewDecoder(io.LimitReader(response.Body, largestResponse)).Decode(e)
	switch {
	// A fault comes with HTTP 500, or with 401 if it is about a login or token (SoapServlet.isAuthFault).
	case err == nil && e.Body.Fault != nil && e.Body.Fault.Code != "":
		token.maskFault(e.Body.Fault)
		return e.Body.Fault.fault()
	case status.Status >= 300 && status.Status < 500:
		return unreachable(status)
	case status.Status != http.StatusOK:
		return outcomeUnknown(status)
	case err != nil:
		return outcomeUnknown(fmt.Errorf("%w: %s", errUnreadable, token.mask(err.Error())))
	case e.Body.Response == nil:
		return outcomeUnknown(errors.New("the response is empty"))
	}
	if batch, ok := any(e.Body.Response).(*batchResponse); ok {
		for i := range batch.Members {
			token.maskFault(&batch.Members[i].wireFault)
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
