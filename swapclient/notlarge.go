package swapclient

import (
	"context"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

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
	isFault, isMissing := errors.As(err, new(*Fault)), errors.Is(err, mapi.ErrNotFound)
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
