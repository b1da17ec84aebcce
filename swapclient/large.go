package swapclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"regexp"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
)

// LargeProperty writes out the stored bytes of a large value. They pass through
// a temporary file, so nothing is written unless all of them came.
func (s *Store) LargeProperty(ctx context.Context, id, key string, out io.Writer) error {
	file, err := os.CreateTemp("", "e4l2zimbra-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	value, err := s.large(ctx, id, key, fileSpool{file})
	if err == nil {
		_, err = io.Copy(out, value.Open())
	}
	return err
}

// fileSpool keeps one value.
type fileSpool struct{ file *os.File }

func (f fileSpool) Keep(write func(io.Writer) error) (mapi.Blob, error) {
	counted := &largeWriter{out: f.file}
	err := write(counted)
	return mapi.NewBlob(f.file, 0, counted.size), err
}

// large calls GetLargeProperty (A4).
func (s *Store) large(ctx context.Context, id, key string, spool mapi.Spool) (mapi.Blob, error) {
	var answer largeAnswer
	var callErr error
	written, err := spool.Keep(func(out io.Writer) error {
		answer, callErr = s.readLarge(ctx, id, key, out)
		return callErr
	})
	switch {
	case callErr != nil:
		return mapi.Blob{}, callErr
	case err != nil:
		return mapi.Blob{}, spoolError{err}
	case !answer.raw:
		s.client.tally.confirm(a4, "large values came as base64")
		return answer.layout.Of(written), nil
	case answer.openEnded:
		// Only the closed connection marks the end, as it would a cut. A second reading tells.
		again, err := s.readLarge(ctx, id, key, io.Discard)
		if err != nil {
			return mapi.Blob{}, err
		}
		if again.size != answer.size {
			return mapi.Blob{}, fmt.Errorf("%w: a large value came in two different lengths", ErrUnavailable)
		}
	}
	s.client.tally.confirm(a4, "large values came as raw bodies")
	return written, nil
}

type largeAnswer struct {
	layout    soap.Layout
	raw       bool
	openEnded bool
	size      int64
}

func (s *Store) readLarge(ctx context.Context, id, key string, out io.Writer) (answer largeAnswer, err error) {
	call := s.call(wsdl.GetLargeProperty, id, s.client.options.StallTimeout, maxLongAnswer)
	call.args.Key = key
	counted := &largeWriter{out: out}
	err = s.client.call(ctx, call, func(response *http.Response) error {
		body := bufio.NewReaderSize(response.Body, largeHeadSize)
		head, err := body.Peek(largeHeadSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
		if answer.raw = isContent(mediaType, head); !answer.raw {
			answer.layout, err = soap.DecodeLarge(body, counted)
			return err
		}
		answer.openEnded = response.ContentLength < 0 && len(response.TransferEncoding) == 0 && response.ProtoMajor < 2 && !response.Uncompressed
		_, err = body.WriteTo(counted)
		return err
	})
	answer.size = counted.size
	if breaks(err, UnreadableAnswer) {
		s.client.tally.contradict(a4, "a large value came in an unknown form")
	}
	return answer, err
}

// The server stores a value as a large one from this size on.
const largeHeadSize = 2040

var (
	envelopeStart = regexp.MustCompile(`^(\x{FEFF})?\s*(<[?!][^>]*>\s*)*<([\w.-]+:)?Envelope\b`)
	markupStart   = regexp.MustCompile(`^(\x{FEFF})?\s*<`)
	pythonError   = regexp.MustCompile(`(?i)^\s*(<pre>\s*)?(mod_python error|traceback \(most recent call last\))`)
	ourEnvelope   = regexp.MustCompile(`(?i)GetLargeProperty|zolera\.com/schemas/ZSI`)
)

// isContent reports whether a body is the raw value. A value can itself be a web
// page or even a SOAP message, so that is believed only under a binary media type.
// All else goes to the SOAP decoder, which refuses what is no envelope.
func isContent(mediaType string, head []byte) bool {
	isText := mediaType == "" || strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "json")
	switch {
	case !isText:
		return !pythonError.Match(head) && (!envelopeStart.Match(head) || !ourEnvelope.Match(head))
	case len(head) < largeHeadSize && mediaType != "", mediaType == "text/html", len(head) == 0:
		return false
	}
	return !markupStart.Match(head) && !pythonError.Match(head)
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
