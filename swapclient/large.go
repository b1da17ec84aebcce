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
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

// largeReader reads one value through GetLargeProperty.
type largeReader struct {
	*Store
	wanted announcement
	key    wire.Key
	isList bool
	spool  mapi.Spool

	form      string // of its parts that come in a string, once the first has
	hasBinary bool   // a part has come with a binary type
}

func (s *Store) newLargeReader(wanted announcement, spool mapi.Spool) *largeReader {
	key := wire.ParseKey(wanted.key)
	return &largeReader{Store: s, wanted: wanted, key: key, isList: key.Type&pid.Multi != 0 || tableKind(wanted.key) != unknownType, spool: spool}
}

// isText reports whether the value comes as text, not as its stored bytes.
func (r *largeReader) isText() bool { return r.form == dialect.Plain && !r.hasBinary }

// large gives an entry that has the whole value.
func (s *Store) large(ctx context.Context, wanted announcement, spool mapi.Spool) (wire.Entry, error) {
	r := s.newLargeReader(wanted, spool)
	first, err := r.firstPart(ctx)
	if wanted.isOptional && err != nil {
		err = r.recogniseNotLarge(ctx, err)
	} else if wanted.isOptional && first.isEmpty() {
		err = errNotLarge
	}
	if err == nil && !first.HasData {
		s.client.assumptions.contradict(largeValuesAreWhole, "a large value came in an unknown form")
		err = mapi.UnreadableAnswer.With("the answer holds no data element")
	}
	if err != nil {
		return wire.Entry{}, err
	}
	whole, err := r.whole(ctx, first)
	if err == nil && r.form == "" && !r.isList && !s.dialect.IsConfigured(dialect.LargeBinary) {
		err = checkStored(dialect.LargeBinary, r.key, headOf(whole.data, headSize), whole.data.Size(), r.wanted.holder.statedSize())
	}
	if err != nil {
		return wire.Entry{}, err
	}
	if s.client.knownLarge.Load() == nil && whole.data.Size() >= minLarge {
		s.client.knownLarge.Store(s.newLargeReader(announcement{id: wanted.id, key: wanted.key}, nil))
	}
	entry := wire.Entry{Key: wanted.key, Value: whole.List, Large: &whole.data}
	if r.isText() && !r.isList {
		entry.Value.Kind = wire.String
	}
	return entry, nil
}

// part is one answer of GetLargeProperty.
type part struct {
	soap.Large
	data mapi.Blob
	raw  *rawBody // nil for an envelope
}

func (p *part) isEmpty() bool { return p.data.Size() == 0 && p.List.Members == nil }

func (s *Store) largeCall(wanted announcement) call {
	call := s.call(wsdl.GetLargeProperty, wanted.id, s.client.stallTimeout, maxLongAnswer)
	call.args.Key = wanted.key
	return call
}

// read makes one call, and gives what came with the dialect undone.
func (r *largeReader) read(ctx context.Context, at position) (p part, err error) {
	var callErr error
	data, err := r.spool.Keep(func(out io.Writer) error {
		if p, callErr = r.ask(ctx, at, out); callErr == nil && p.raw != nil {
			callErr = r.checkRaw(ctx, at, p.raw)
		}
		return callErr
	})
	switch {
	case callErr != nil:
		return p, callErr
	case err != nil:
		return p, spoolError{err}
	case p.Layout != nil:
		data = p.Layout.Of(data)
	}
	p.data = data
	if p.raw == nil && data.Size() > 0 && !r.isList {
		r.dialect.Observe(dialect.LargeAnswer, dialect.Envelope, "a large value came inside SOAP")
		r.client.assumptions.confirm(largeValuesAreWhole, "large values came inside SOAP")
	}
	if isUnmarked(p.Kind) && data.Size() > 0 {
		p.data, err = r.decodeString(data, p.Kind)
	} else if data.Size() > 0 {
		r.hasBinary = true
	}
	return p, err
}

// checkRaw fails unless a raw body is the value.
func (r *largeReader) checkRaw(ctx context.Context, at position, body *rawBody) error {
	if body.size == 0 && r.wanted.isOptional {
		return nil
	}
	kind := r.client.classifyRaw(r.wanted, body)
	if kind == rawErrorPage {
		return &pageError{http.StatusOK}
	}
	if kind == rawDoubtful { // an outage would show here, or else have ended before the second reading
		if _, err := r.Raw(ctx, r.wanted.id); err != nil {
			return err
		}
	}
	if kind == rawDoubtful || body.openEnded {
		again, err := r.ask(ctx, at, io.Discard)
		if err != nil {
			return err
		}
		if again.raw == nil || again.raw.size != body.size || again.raw.sum != body.sum {
			return fmt.Errorf("%w: two readings of a large value differ", mapi.ErrUnavailable)
		}
	}
	r.client.rawLabels.LoadOrStore(body.mediaType, true)
	r.dialect.Observe(dialect.LargeAnswer, dialect.Raw, "a large value came as the body of the answer")
	r.client.assumptions.confirm(largeValuesAreWhole, "large values came as raw bodies")
	return nil
}

func (r *largeReader) ask(ctx context.Context, at position, out io.Writer) (p part, err error) {
	c := r.client
	call := r.largeCall(r.wanted)
	call.args.Position, call.args.Length, call.args.Option = at.start, at.length, at.option
	counted := &largeWriter{out: out}
	asked := soap.Asked{Key: r.wanted.key, UntypedIsBase64: c.dialect.Known(dialect.LargeUntyped) == dialect.Base64}
	err = c.call(ctx, call, func(response *http.Response) error {
		body := bufio.NewReaderSize(response.Body, headSize)
		head, err := body.Peek(headSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
		switch {
		case (mediaType == "multipart/related" || mediaType == "application/dime") && bytes.Contains(head, []byte("Envelope")):
			return soap.FormError("the value is an attachment to the envelope, as " + mediaType)
		case !c.isEnvelope(mediaType, head):
			p.raw = &rawBody{mediaType: mediaType, head: string(head), openEnded: isOpenEnded(response)}
			p.HasData = true
			sum := crc32.NewIEEE()
			p.raw.size, err = body.WriteTo(io.MultiWriter(counted, sum))
			p.raw.sum = sum.Sum32()
			return err
		case r.isList:
			p.Large, err = soap.DecodeList(body, counted, asked)
		default:
			p.Large, err = soap.DecodeLarge(body, counted, asked)
		}
		if err == nil {
			err = c.checkResult(p.Result, call, counted.size > 0 || p.List.Members != nil)
		}
		if err == nil && !c.isSuccess(p.Status) && failureWord.MatchString(p.Status) {
			err = &soap.Fault{Code: "with a status", Reason: p.Status}
		}
		if err == nil {
			err = p.Problem
		}
		return err
	})
	if isFinding(err, mapi.UnreadableAnswer) {
		c.assumptions.contradict(largeValuesAreWhole, "a large value came in an unknown form")
	}
	return p, err
}

// headOf gives a value's first bytes. A failure of the spool shows when the value is used.
func headOf(value mapi.Blob, size int) string {
	head, _ := value.Head(size)
	return string(head)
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
	w.size += int64(n)
	if err != nil && !errors.As(err, new(spoolError)) {
		err = spoolError{err}
	}
	return n, err
}

var (
	errNotLarge  = errors.New("the value is not a large one")
	notLargeText = words(`(not|no) (a |such )?large|(no|empty) (data|value|content)|is (empty|inline)|keyerror`)
)

// recogniseNotLarge gives errNotLarge for the server's way of saying so, and any other failure back.
// Words that say nothing known are held against the answer for a value that is surely small.
func (r *largeReader) recogniseNotLarge(ctx context.Context, err error) error {
	if !isRefusal(err) || errors.Is(err, mapi.ErrRefused) {
		return err
	}
	d := r.dialect
	shape := shapeOf(err.Error(), r.largeCall(r.wanted))
	isFault, isMissing := errors.Is(err, mapi.ErrFault), errors.Is(err, mapi.ErrNotFound)
	if errors.Is(err, errNoProperty) || isFault && notLargeText.MatchString(err.Error()) || isMissing && d.IsOpen(dialect.NotLarge) {
		d.Observe(dialect.NotLarge, shape, "its words say so")
		return errNotLarge
	}
	if !isFault { // a page may be a passing one
		if _, again := r.read(ctx, r.start()); !isRefusal(again) {
			return err
		}
	}
	isUnlikely := !isContent(r.key.ID) && !r.isList || r.wanted.holder.statedSize() > 0 && !r.wanted.holder.lacksLarge()
	switch {
	case shape == d.Known(dialect.NotLarge), isMissing && isUnlikely:
	case !d.IsOpen(dialect.NotLarge), !r.refusesSmallValueAs(ctx, shape):
		return err
	case r.client.stillGivesLarge(ctx):
		d.Observe(dialect.NotLarge, shape, "a small value gets the same answer")
	case !isUnlikely:
		return unsettledError{DialectUnsettled.With("%s may be empty or unreadable; if it is empty in Outlook, set source.dialect.%s to: %s", printable(r.wanted.key), dialect.NotLarge, shape)}
	}
	return errNotLarge
}

func (r *largeReader) refusesSmallValueAs(ctx context.Context, shape string) bool {
	i := slices.IndexFunc(r.wanted.holder.entries, func(entry wire.Entry) bool {
		return isProperty(entry) && entry.Key != r.wanted.key && !isEmpty(entry.Value) && soap.IsZero(entry.Status) && !isContent(entry.Property())
	})
	if i < 0 {
		return false
	}
	control := r.newLargeReader(announcement{id: r.wanted.id, key: r.wanted.holder.entries[i].Key}, r.spool)
	_, err := control.read(ctx, control.start())
	return isRefusal(err) && shapeOf(err.Error(), r.largeCall(control.wanted)) == shape
}

// stillGivesLarge asks again for a value that has come, since a server may be failing on all of them.
func (c *Client) stillGivesLarge(ctx context.Context) bool {
	known := c.knownLarge.Load()
	if known == nil {
		return false
	}
	_, err := known.ask(ctx, known.start(), io.Discard)
	return err == nil
}
