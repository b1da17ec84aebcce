package check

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
func (m *sample) readItem(ctx context.Context, id string, isLastTry bool) {
	m.items++
	values := &spool{room: spoolSize}
	what := "an item of " + m.row.Source
	item, err := await(ctx, m.checker, what, func(ctx context.Context) (_ *mapi.Item, err error) {
		defer triage.Contain(&err)
		return m.store.Item(ctx, id, values)
	})
	if err == nil || errors.Is(err, errEnough) {
		m.try(objectProbe, id, nil)
		if item != nil && len(item.Recipients)+len(item.Attachments) > 0 {
			m.try(childrenProbe, id, nil)
		}
		if values.used {
			m.try(largeProbe, id, nil)
		}
		return
	}
	if triage.Sort(err).Rule == swapclient.DialectUnsettled && !isLastTry {
		m.unsettled = append(m.unsettled, id)
		return
	}
	blamed := objectProbe
	switch rule := triage.Sort(m.tap.notice(err)).Rule; {
	case rule == mapi.OverLimit: // says nothing of the server
		m.log.try("", m.row.Source, id, damagedItem.With("%s", triage.Sort(err).Detail))
		return
	case errors.Is(err, values.err), rule == swapclient.DialectUnsettled && values.err != nil,
		rule == swapclient.CutValue, rule == mapi.MissingLargeValue, rule == mapi.MissingAttachmentData:
		blamed = largeProbe
	case rule == mapi.MissingAttachment, rule == mapi.UnreadableChild:
		blamed = childrenProbe
	case rule != noAnswer:
		raw, err := await(ctx, m.checker, what, func(ctx context.Context) (*swapclient.RawObject, error) { return m.store.Raw(ctx, id) })
		if err == nil && len(raw.Rows) > 0 {
			blamed = childrenProbe
		}
	}
	if blamed != objectProbe {
		m.try(objectProbe, id, nil)
	}
	m.try(blamed, id, err)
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
	s.used, s.err = s.used || s.value.Len() > 0 || errors.Is(err, errEnough), err
	return mapi.BlobOf(s.value.Bytes()), err
}

func (s *spool) Write(data []byte) (int, error) {
	if s.room -= len(data); s.room < 0 {
		return 0, errEnough
	}
	return s.value.Write(data)
}
