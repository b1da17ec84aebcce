package swapclient

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"mime"
	"net/http"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
)

// largeAnswer is what GetLargeProperty gave, beside the bytes.
type largeAnswer struct {
	layout  soap.Layout
	members mapi.Raw // of a multi-valued property that came as a list
	raw     *rawBody // nil for an envelope
}

// large calls GetLargeProperty (A4). The entry that it gives has the value.
func (s *Store) large(ctx context.Context, wanted announcement, spool mapi.Spool) (mapi.Entry, error) {
	var answer largeAnswer
	var callErr error
	value, err := spool.Keep(func(out io.Writer) error {
		if answer, callErr = s.readLarge(ctx, wanted, out); callErr == nil && answer.raw != nil {
			callErr = s.believe(ctx, wanted, answer.raw)
		}
		return callErr
	})
	switch {
	case callErr != nil:
		err = callErr
	case err != nil:
		err = spoolError{err}
	case answer.raw == nil:
		s.client.habits.envelopes.Store(true)
		s.client.tally.confirm(a4, "large values came as base64")
		if answer.layout != nil {
			value = answer.layout.Of(value)
		}
	}
	return mapi.Entry{Key: wanted.key, Value: answer.members, Large: &value}, err
}

// believe fails unless a raw body is the whole value.
func (s *Store) believe(ctx context.Context, wanted announcement, body *rawBody) error {
	verdict := s.client.habits.judge(wanted, body)
	if verdict == errorPage {
		return &pageError{http.StatusOK}
	}
	if verdict == doubtful { // an outage would show here, or else have ended before the second reading
		if _, err := s.Raw(ctx, wanted.id); err != nil {
			return err
		}
	}
	if verdict == doubtful || body.openEnded {
		again, err := s.readLarge(ctx, wanted, io.Discard)
		if err != nil {
			return err
		}
		if again.raw == nil || again.raw.size != body.size || again.raw.sum != body.sum {
			return fmt.Errorf("%w: two readings of a large value differ", ErrUnavailable)
		}
	}
	s.client.habits.labels.LoadOrStore(body.mediaType, true)
	s.client.tally.confirm(a4, "large values came as raw bodies")
	return nil
}

func (s *Store) readLarge(ctx context.Context, wanted announcement, out io.Writer) (answer largeAnswer, err error) {
	call := s.call(wsdl.GetLargeProperty, wanted.id, s.client.options.StallTimeout, maxLongAnswer)
	call.args.Key = wanted.key
	counted := &largeWriter{out: out}
	err = s.client.call(ctx, call, func(response *http.Response) error {
		body := bufio.NewReaderSize(response.Body, headSize)
		head, err := body.Peek(headSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
		switch {
		case (mediaType == "multipart/related" || mediaType == "application/dime") && bytes.Contains(head, []byte("Envelope")):
			err = soap.FormError("the value is an attachment to the envelope, as " + mediaType)
		case !s.client.habits.isEnvelope(mediaType, head):
			answer.raw = &rawBody{mediaType: mediaType, head: string(head), openEnded: isOpenEnded(response)}
			sum := crc32.NewIEEE()
			answer.raw.size, err = body.WriteTo(io.MultiWriter(counted, sum))
			answer.raw.sum = sum.Sum32()
		case pid.ParseKey(wanted.key).Type&pid.Multi != 0:
			answer.members, err = soap.DecodeList(body, counted)
		default:
			answer.layout, err = soap.DecodeLarge(body, counted)
		}
		return err
	})
	if breaks(err, UnreadableAnswer) {
		s.client.tally.contradict(a4, "a large value came in an unknown form")
	}
	return answer, err
}

// isOpenEnded reports whether only the closed connection marks a body's end, as it would a cut.
func isOpenEnded(response *http.Response) bool {
	return response.ContentLength < 0 && len(response.TransferEncoding) == 0 && response.ProtoMajor < 2 && !response.Uncompressed
}

// spoolError is this machine's failure, whatever it may look like.
type spoolError struct{ error }

func (e spoolError) Error() string { return "keeping a large value: " + e.error.Error() }
func (e spoolError) Unwrap() error { return e.error }

type largeWriter struct {
	out  io.Writer
	size int64
}

func (w *largeWriter) Write(p []byte) (int, error) {
	if w.size+int64(len(p)) > soap.MaxLargeValue {
		return 0, soap.ErrLargeValue
	}
	n, err := w.out.Write(p)
	if w.size += int64(n); err != nil && !errors.As(err, new(spoolError)) {
		err = spoolError{err}
	}
	return n, err
}
