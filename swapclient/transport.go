package swapclient

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
)

// transport adds HTTP/1.0, which net/http does not send, and the dialer's TLS.
type transport struct {
	modern *http.Transport
	dialer *dialer
}

func newTransport(options Options) http.RoundTripper {
	next := cmp.Or(cmp.Or(options.HTTP, http.DefaultClient).Transport, http.DefaultTransport)
	if base, ok := next.(*http.Transport); ok {
		own := &transport{base.Clone(), newDialer(base, options.Fingerprint)}
		own.modern.DialTLSContext = own.dialer.dialTLS
		next = own
	}
	if options.Wrap != nil {
		return options.Wrap(next)
	}
	return next
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Proto != "HTTP/1.0" {
		return t.modern.RoundTrip(request)
	}
	var message bytes.Buffer
	if err := request.Write(&message); err != nil {
		return nil, err
	}
	dial, port := t.dialer.dial, "80"
	if request.URL.Scheme == "https" {
		dial, port = t.dialer.dialTLS, "443"
	}
	conn, err := dial(request.Context(), "tcp", net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), port)))
	if err != nil {
		return nil, err
	}
	body := &connectionBody{conn: conn, stop: context.AfterFunc(request.Context(), func() { conn.Close() })}
	if _, err := conn.Write(bytes.Replace(message.Bytes(), []byte(" HTTP/1.1\r\n"), []byte(" HTTP/1.0\r\n"), 1)); err != nil {
		return nil, errors.Join(err, body.Close())
	}
	const maxHeader = 1 << 20
	limited := &io.LimitedReader{R: conn, N: maxHeader}
	response, err := http.ReadResponse(bufio.NewReaderSize(limited, 32<<10), request)
	if err != nil {
		return nil, errors.Join(err, body.Close())
	}
	limited.N = 2 * maxLongAnswer
	body.Reader, response.Body = response.Body, body
	return response, nil
}

// connectionBody has a connection to itself.
type connectionBody struct {
	io.Reader
	conn net.Conn
	stop func() bool
}

func (b *connectionBody) Close() error {
	b.stop()
	return b.conn.Close()
}

// brokenChunks is the failure of an answer that came in HTTP chunks.
type brokenChunks struct {
	error
	// isMalformed is false where they only ended early, as they do when a connection is cut.
	isMalformed bool
}

func (e brokenChunks) Unwrap() error { return e.error }

// markChunkError marks an error that the answer's chunks may have caused.
func markChunkError(err error, response *http.Response, body *watchedBody) error {
	if body.err == nil && len(response.TransferEncoding) > 0 && (errors.Is(err, mapi.ErrUnavailable) || isFinding(err, mapi.UnreadableAnswer)) {
		const maxSkipped = 1 << 20 // a wrong length damages the text before it breaks the chunks
		_, _ = io.CopyN(io.Discard, body, maxSkipped)
	}
	switch {
	case errors.Is(err, soap.ErrChunkInBody):
		return brokenChunks{err, true}
	case body.err == nil, len(response.TransferEncoding) == 0:
		return err
	}
	return brokenChunks{err, !errors.Is(body.err, io.ErrUnexpectedEOF) && !errors.As(body.err, new(net.Error))}
}

var errNeedsHTTP10 = fmt.Errorf("%w: its HTTP chunks are malformed", mapi.ErrUnavailable)

// retryAsHTTP10 repeats a reading that has shown the server to need HTTP/1.0.
func retryAsHTTP10[T any](read func() (T, error)) (T, error) {
	result, err := read()
	if errors.Is(err, errNeedsHTTP10) {
		return read()
	}
	return result, err
}

// send is exchange in the server's version of HTTP, which it learns.
func (c *Client) send(ctx context.Context, request *http.Request, timeout time.Duration, read func(*http.Response) error) error {
	if c.dialect.Value(dialect.HTTP) == dialect.HTTP10 {
		return c.exchange(ctx, copyAs("HTTP/1.0", request), timeout, read)
	}
	err := c.exchange(ctx, request, timeout, read)
	broken, ok := errors.AsType[brokenChunks](err)
	if !ok || !broken.isMalformed && !c.isWholeOnlyUnchunked(ctx, request, timeout) {
		return err
	}
	return cmp.Or(c.dialect.Replace(dialect.HTTP, dialect.HTTP10, "its HTTP/1.1 chunks are malformed"), errNeedsHTTP10)
}

// isWholeOnlyUnchunked tells chunks that always end early from a connection that was cut.
func (c *Client) isWholeOnlyUnchunked(ctx context.Context, request *http.Request, timeout time.Duration) bool {
	if timeout > c.stallTimeout { // a listing is too slow to ask for twice more
		return false
	}
	isWhole := func(proto string) bool {
		return c.exchange(ctx, copyAs(proto, request), timeout, func(response *http.Response) error {
			var end lastBytes
			_, err := io.Copy(&end, io.LimitReader(response.Body, maxLongAnswer))
			if err == nil && (response.StatusCode != http.StatusOK || isOpenEnded(response) && !bytes.HasSuffix(bytes.TrimSpace(end), []byte("Envelope>"))) {
				return io.ErrUnexpectedEOF
			}
			return err
		}) == nil
	}
	return !isWhole("HTTP/1.1") && isWhole("HTTP/1.0") && !isWhole("HTTP/1.1")
}

type lastBytes []byte

func (l *lastBytes) Write(data []byte) (int, error) {
	const kept = 64
	*l = append((*l)[max(0, len(*l)-kept):], data[max(0, len(data)-kept):]...)
	return len(data), nil
}

func copyAs(proto string, request *http.Request) *http.Request {
	copied := *request
	copied.Proto = proto
	if request.GetBody != nil {
		copied.Body, _ = request.GetBody() // it reads from memory
	}
	return &copied
}
