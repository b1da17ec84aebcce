package zimbraclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	userAgent = "e4l2zimbra"
	// longestWait outlasts a restart, and the ban after failed logins.
	longestWait  = 20 * time.Minute
	longestPause = 10 * time.Second
)

// exchange is one HTTP request and the reading of its response.
type exchange struct {
	server      *endpoint
	path, query string
	header      http.Header
	// body opens the bytes of a POST anew for each attempt. A GET has none.
	body   func() io.Reader
	length int64 // of the body; -1 if unknown
	read   func(*http.Response) error
	pacer  *pacer
	// To a login, a 503 may be Zimbra's ban.
	isLogin      bool
	failedLogins int // before this one
}

// busyError is a refusal that comes before anything has run.
type busyError struct {
	*StatusError
	retryAfter time.Duration
}

// exchange makes the request, and waits for as long as the server is busy.
func (c *Client) exchange(ctx context.Context, x *exchange) error {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 1.6, MaxInterval: longestPause,
	}
	var deadline time.Time
	for {
		if err := x.pacer.wait(ctx); err != nil {
			return err
		}
		err := x.server.try(ctx, func() error { return c.attempt(ctx, x) })
		busy, isBusy := errors.AsType[busyError](err)
		x.pacer.adjust(isBusy && busy.Status == http.StatusTooManyRequests)
		if !isBusy {
			return err
		}
		if busy.Status == http.StatusServiceUnavailable && x.failedLogins > failedLoginAllowance {
			return fmt.Errorf("%w: HTTP 503 after %d failed logins", ErrBanned, x.failedLogins)
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(longestWait)
			if c.options.OnWait != nil {
				defer c.options.OnWait(busy.reason(x))()
			}
		} else if time.Now().After(deadline) {
			return unreachable(busy.StatusError)
		}
		if err := sleep(ctx, max(pauses.NextBackOff(), busy.retryAfter)); err != nil {
			return err
		}
	}
}

func (b busyError) reason(x *exchange) string {
	switch {
	case b.Status == http.StatusTooManyRequests:
		return "Zimbra is throttling requests (HTTP 429)"
	case x.isLogin:
		return "Zimbra is unavailable, or has banned this address for a quarter of an hour after failed logins (HTTP 503)"
	}
	return "Zimbra is unavailable (HTTP 503)"
}

func (c *Client) attempt(ctx context.Context, x *exchange) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.stall, func() {
		cancel(fmt.Errorf("nothing was sent or received for %s", c.stall))
	})
	defer watchdog.Stop()
	alive := func() { watchdog.Reset(c.stall) }

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, x.server.base+x.path+x.query, nil)
	if err != nil {
		return unreachable(err)
	}
	request.Header = x.header.Clone()
	request.Header.Set("User-Agent", userAgent)
	body := &requestBody{alive: alive, length: x.length}
	if x.body != nil {
		// Without GetBody, net/http has no way to send a request twice.
		body.source = x.body()
		request.Method = http.MethodPost
		request.Body = body
		request.ContentLength = x.length
	}
	defer body.Close()

	response, err := c.http.Do(request)
	if err != nil {
		if body.seal() {
			return outcomeUnknown(err)
		}
		return unreachable(err)
	}
	defer response.Body.Close()
	response.Body = &responseBody{response.Body, alive}
	if status := response.StatusCode; status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		err = busyError{&StatusError{status, x.path}, retryAfter(response)}
	} else {
		err = x.read(response)
	}
	if !errors.Is(err, ErrOutcomeUnknown) {
		// Only a response that is read to its end leaves the connection usable.
		_, _ = io.CopyN(io.Discard, response.Body, 16<<10)
	} else if !body.seal() {
		return asUnreachable(err)
	}
	return err
}

func retryAfter(response *http.Response) time.Duration {
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return time.Duration(min(max(seconds, 0), 60)) * time.Second
}

// requestBody knows whether all of a request can have left. Once it is sealed,
// net/http gets no further byte, so the answer stays true and the source's
// memory is free for other use.
type requestBody struct {
	source io.Reader
	length int64
	alive  func()

	mu            sync.Mutex
	sent          int64
	ended, sealed bool
}

func (b *requestBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sealed {
		return 0, io.ErrClosedPipe
	}
	b.alive()
	n, err := b.source.Read(p)
	b.sent += int64(n)
	b.ended = b.ended || err == io.EOF || b.sent == b.length
	return n, err
}

// seal ends the body, and reports whether all of it was handed out.
func (b *requestBody) seal() (complete bool) {
	if closer, ok := b.source.(io.Closer); ok {
		_ = closer.Close() // wakes a Read that waits for an upload's next bytes
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sealed = true
	return b.ended
}

func (b *requestBody) Close() error {
	b.seal()
	return nil
}

type responseBody struct {
	io.ReadCloser
	alive func()
}

func (b *responseBody) Read(p []byte) (int, error) {
	b.alive()
	return b.ReadCloser.Read(p)
}

// useToken sets the cookies that carry a token to the upload and REST servlets.
// These look for the admin cookie on the admin port and the other one elsewhere,
// and take any account's token in either (ZimbraServlet.isAdminRequest). Zimbra
// throttles all requests with one account's cookie together.
func (x *exchange) useToken(token *authToken) {
	cookies := "ZM_AUTH_TOKEN=" + token.value
	if token.server.soapPath == adminSOAPPath {
		cookies += "; ZM_ADMIN_AUTH_TOKEN=" + token.value
	}
	x.header.Set("Cookie", cookies)
	x.server, x.pacer = token.server, token.pacer
}
