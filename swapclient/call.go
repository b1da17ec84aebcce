package swapclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/internal/xmlscan"
)

type call struct {
	operation string
	args      wsdl.Arguments
	login     Login
	timeout   time.Duration // the longest silence
	limit     int64         // the most bytes of the answer
	observed  bool
	entries   int // about how many the object has
}

// decode makes a call and hands the entries of its answer on.
func (c *Client) decode(ctx context.Context, call call, handler soap.Handler) (summary soap.Summary, err error) {
	err = c.call(ctx, call, func(response *http.Response) (err error) {
		if summary, err = soap.Decode(response.Body, handler); err != nil {
			return err
		}
		return c.checkResult(summary.Result, call, summary.Entries > 1) // a failure may echo the id
	})
	if err == nil && summary.HasResult {
		c.assumptions.confirm(resultsTellSuccess, "the result told success")
	}
	return summary, err
}

func (c *Client) call(ctx context.Context, call call, read func(*http.Response) error) error {
	operation := c.port.Operations[call.operation]
	call.args.User, call.args.Password = call.login.Username, call.login.Password
	call.args.LoginHeader = c.dialect.Value(dialect.Login) == dialect.Header
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(operation.Request(call.args)))
	if err != nil {
		return err
	}
	operation.SetHeaders(request.Header)
	request.SetBasicAuth(call.login.Username, call.login.Password)
	store := call.args.Store
	if call.operation == wsdl.GetWorkgroupStorage {
		store = ""
	}
	err = c.gate(call.login).pass(ctx, store, func() error {
		start := time.Now()
		return c.send(ctx, request, call.timeout, func(response *http.Response) error {
			if call.observed && c.options.Observe != nil {
				c.options.Observe(time.Since(start))
			}
			response.Body = http.MaxBytesReader(nil, response.Body, call.limit)
			return c.explain(c.readAnswer(response, call, read), response.StatusCode, call.login)
		})
	})
	c.assumptions.noteCall(call, err)
	return err
}

// readAnswer never takes the body of an error status for content.
func (c *Client) readAnswer(response *http.Response, call call, read func(*http.Response) error) error {
	if response.StatusCode == http.StatusOK {
		return read(response)
	}
	summary, err := soap.Decode(response.Body, &entryList{})
	if err == nil {
		err = c.checkResult(summary.Result, call, false)
	}
	if errors.As(err, new(*soap.Fault)) {
		return err
	}
	return soap.ErrNotSOAP
}

// explain gives what went wrong in reading an answer its class.
func (c *Client) explain(err error, status int, login Login) error {
	if err == nil || errors.As(err, new(spoolError)) {
		return err
	}
	if sent, ok := errors.AsType[*soap.Fault](err); ok {
		fault := newFault(sent, login)
		if words := c.dialect.Value(dialect.NotFound); fault.class == nil && words != "" && strings.Contains(fault.Error(), words) {
			fault.class = mapi.ErrNotFound
		}
		if fault.class == nil && isTransient(status) && status != http.StatusInternalServerError {
			fault.class = mapi.ErrUnavailable
		}
		return fault
	}
	if limit, ok := errors.AsType[soap.LimitError](err); ok {
		return mapi.OverLimit.With("%s", limit)
	}
	if tooLong, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return mapi.OverLimit.With("an answer of more than %d MiB", tooLong.Limit>>20)
	}
	switch {
	case errors.Is(err, mapi.ErrUnavailable):
	case errors.Is(err, soap.ErrChunkInBody):
		return errors.Join(mapi.UnreadableAnswer.With("%s", err), err)
	case errors.As(err, new(soap.FormError)):
		return mapi.UnreadableAnswer.With("%s", printable(err.Error()))
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, xmlscan.ErrMalformed):
		// A script that dies in mid-answer leaves a cut envelope, or a page inside it.
		return fmt.Errorf("%w: its answer broke off: %w", mapi.ErrUnavailable, err)
	case errors.Is(err, soap.ErrNotSOAP) && (status == http.StatusOK || isTransient(status)):
		return &pageError{status}
	case errors.Is(err, soap.ErrNotSOAP):
		return &Fault{Code: fmt.Sprint("HTTP ", status), Reason: http.StatusText(status), Detail: "source.url may have to name SWAP's address"}
	}
	return err
}

// exchange sends a request, and gives up after a silence longer than timeout.
func (c *Client) exchange(ctx context.Context, request *http.Request, timeout time.Duration, read func(*http.Response) error) error {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("it was silent for %v", timeout.Round(time.Millisecond))) })
	defer watchdog.Stop()

	response, err := c.http.Do(request.WithContext(watched))
	if wrong, ok := errors.AsType[*mapi.ConfigError](err); ok {
		return wrong
	}
	if err == nil {
		defer response.Body.Close()
		body := &watchedBody{ReadCloser: response.Body, watchdog: watchdog, timeout: timeout}
		response.Body = body
		if err = refusalOf(response); err == nil {
			err = read(response)
		}
		if err == nil { // reading to the end keeps the connection
			watchdog.Reset(time.Second)
			_, _ = io.CopyN(io.Discard, body.ReadCloser, 4096)
			return nil
		}
		err = markChunkError(err, response, body)
	} else {
		err = fmt.Errorf("%w: %w", mapi.ErrUnavailable, err)
		if strings.Contains(err.Error(), "transfer encoding") {
			err = brokenChunks{err, true}
		}
	}
	switch {
	case errors.Is(err, mapi.ErrLogin):
	case ctx.Err() != nil:
		return ctx.Err()
	case watched.Err() != nil:
		return fmt.Errorf("%w: %w", mapi.ErrUnavailable, context.Cause(watched))
	}
	return err
}

func refusalOf(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return mapi.ErrLogin
	case status == http.StatusForbidden:
		return fmt.Errorf("%w (HTTP 403); a mailbox can have its own source_password in the mailbox list", mapi.ErrRefused)
	case status/100 == 3:
		setting := "url"
		if response.Request != nil && response.Request.Method == http.MethodGet {
			setting = "wsdl"
		}
		return misconfigured(setting, "the server redirects to %q, and no redirect is followed; give the final address", printable(response.Header.Get("Location")))
	}
	return nil
}

// watchedBody runs the watchdog only while it waits for the server.
type watchedBody struct {
	io.ReadCloser
	watchdog *time.Timer
	timeout  time.Duration
	err      error // that ended it early
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(b.timeout)
	n, err := b.ReadCloser.Read(p)
	b.watchdog.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
		err = fmt.Errorf("%w: its answer broke off: %w", mapi.ErrUnavailable, err)
	}
	return n, err
}
