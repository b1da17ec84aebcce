package swapclient

import (
	"context"
	"slices"

	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

// RawObject is an answer to GetObject as it came.
type RawObject struct {
	Entries []wire.Entry
	Rows    [][]wire.Entry // without repeats
}

// Raw reads any object without typing or folding its entries, and without its large values.
func (s *Store) Raw(ctx context.Context, id string) (*RawObject, error) {
	return retryAsHTTP10(func() (*RawObject, error) { return s.raw(ctx, id) })
}

func (s *Store) raw(ctx context.Context, id string) (*RawObject, error) {
	raw := &RawObject{}
	call := s.call(wsdl.GetObject, id, listingTimeout(-1), maxObjectAnswer)
	own, _, err := s.getObject(ctx, call, maxRows, func(_ string, entries []wire.Entry) error {
		raw.Rows = append(raw.Rows, slices.Clone(entries))
		return nil
	})
	if err != nil {
		return nil, err
	}
	raw.Entries = own.entries
	return raw, nil
}
