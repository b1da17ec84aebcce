package probe

import (
	"bytes"
	"context"
	"errors"
	"io"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// readItem reads an item as a migration would, and blames a failure on the operation that caused it.
func (s *sample) readItem(ctx context.Context, id string, isLastTry bool) {
	s.items++
	values := &spool{room: spoolSize}
	what := "an item of " + s.row.Source
	item, err := s.Await(ctx, what, func(ctx context.Context) (_ *mapi.Item, err error) {
		defer triage.Contain(&err)
		return s.store.Item(ctx, id, values)
	})
	if err == nil || errors.Is(err, errEnough) {
		s.try(objectProbe, id, nil)
		if item != nil && len(item.Recipients)+len(item.Attachments) > 0 {
			s.try(childrenProbe, id, nil)
		}
		if values.used {
			s.try(largeProbe, id, nil)
		}
		return
	}
	if errors.Is(err, mapi.ErrNotYet) && !isLastTry {
		s.unsettled = append(s.unsettled, id)
		return
	}
	blamed := objectProbe
	switch rule := triage.Sort(s.tap.notice(err)).Rule; {
	case rule == mapi.OverLimit: // says nothing of the server
		s.log.Try("", s.row.Source, id, damagedItem.With("%s", triage.Sort(err).Detail))
		return
	case errors.Is(err, values.err), rule == swapclient.DialectUnsettled && values.err != nil,
		rule == swapclient.CutValue, rule == mapi.MissingLargeValue, rule == mapi.MissingAttachmentData:
		blamed = largeProbe
	case rule == mapi.MissingAttachment, rule == mapi.UnreadableChild:
		blamed = childrenProbe
	case rule != NoAnswer:
		raw, err := s.Await(ctx, what, func(ctx context.Context) (*swapclient.RawObject, error) { return s.store.Raw(ctx, id) })
		if err == nil && len(raw.Rows) > 0 {
			blamed = childrenProbe
		}
	}
	if blamed != objectProbe {
		s.try(objectProbe, id, nil)
	}
	s.try(blamed, id, err)
}

// spoolSize is as much of an item's large values as is worth waiting for.
const spoolSize = 2 << 20

var errEnough = errors.New("enough of the value has come")

// spool keeps large values in memory, and tells how fetching them went.
type spool struct {
	room  int
	used  bool
	err   error // of the latest value, which may only have been asked for in case it is large
	value bytes.Buffer
}

// Keep implements mapi.Spool.
func (s *spool) Keep(write func(io.Writer) error) (mapi.Blob, error) {
	s.value = bytes.Buffer{}
	err := write(s)
	s.used = s.used || s.value.Len() > 0 || errors.Is(err, errEnough)
	s.err = err
	return mapi.BlobOf(s.value.Bytes()), err
}

func (s *spool) Write(data []byte) (int, error) {
	s.room -= len(data)
	if s.room < 0 {
		return 0, errEnough
	}
	return s.value.Write(data)
}
