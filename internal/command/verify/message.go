package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"sync"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/diff"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// messageDifference compares bytes, which is quick, and else what they decode to,
// since Zimbra writes each message out anew. Once that has changed a message's
// bytes, decoding comes first, which spares the second download.
func (m *mailbox) messageDifference(ctx context.Context, content stream.Content, stored *storedItem) (string, error) {
	batchDigest, err := stored.batch.digest(ctx, m.zimbra, stored.id)
	if err != nil {
		return "", err
	}
	if batchDigest != "" || !m.rewritten.Load() {
		if same, err := m.hasSameBytes(ctx, content, stored.id, batchDigest); same || err != nil {
			return "", err
		}
	}
	difference, err := m.zimbra.Difference(ctx, stored.id, content)
	if !errors.Is(err, diff.ErrNotMIME) {
		m.rewritten.CompareAndSwap(false, difference == "" && err == nil)
		return difference, err
	}
	if same, err := m.hasSameBytes(ctx, content, stored.id, batchDigest); same || err != nil {
		return "", err
	}
	return "the bytes differ, and cannot be read as MIME", nil
}

// hasSameBytes leaves out the stamp, which is the first line of a stored message.
// It downloads the message unless a batch has given its digest.
func (m *mailbox) hasSameBytes(ctx context.Context, content stream.Content, id zimbraclient.ID, batchDigest string) (bool, error) {
	want, err := diff.Digest(content.Write)
	if err != nil || batchDigest != "" {
		return err == nil && batchDigest == want, err
	}
	got, err := triage.Persist(ctx, m.zimbra.Patience, func() (string, error) {
		return diff.Digest(func(w io.Writer) error { return m.zimbra.Download(ctx, id, &afterFirstLine{Writer: w}) })
	})
	return got == want, err
}

type afterFirstLine struct {
	io.Writer
	begun bool
}

func (w *afterFirstLine) Write(data []byte) (int, error) {
	rest := data
	if !w.begun {
		_, rest, w.begun = bytes.Cut(data, []byte{'\n'})
	}
	_, err := w.Writer.Write(rest)
	return len(data), err
}

// messageBatch has small messages that are read together when the first is
// needed. Zimbra throttles requests, and a download takes one for each message.
type messageBatch struct {
	ids     []zimbraclient.ID
	once    sync.Once
	digests map[zimbraclient.ID][sha256.Size]byte
	err     error
}

// addToBatch puts neighbours by id together: they arrived, and are compared, side by side.
func (x *itemIndex) addToBatch(stored *storedItem, size int64) {
	if stored.view != zimbraclient.MessageView || size > zimbraclient.LargestInAnswer {
		return
	}
	if x.filling == nil || len(x.filling.ids) == account.BatchMembers {
		x.filling = &messageBatch{}
	}
	stored.batch = x.filling
	x.filling.ids = append(x.filling.ids, stored.id)
}

// digest covers a message without its stamp. It is empty where only a download gives the bytes.
func (b *messageBatch) digest(ctx context.Context, zimbra *account.Account, id zimbraclient.ID) (string, error) {
	if b == nil {
		return "", nil
	}
	b.once.Do(func() { b.err = b.read(ctx, zimbra) })
	if digest, ok := b.digests[id]; ok {
		return string(digest[:]), nil
	}
	return "", b.err
}

func (b *messageBatch) read(ctx context.Context, zimbra *account.Account) error {
	requests := make([]zimbraclient.Request, len(b.ids))
	for i, id := range b.ids {
		requests[i] = zimbraclient.GetMessage{ID: id}
	}
	results, err := zimbra.Run(ctx, requests...)
	b.digests = make(map[zimbraclient.ID][sha256.Size]byte, len(results))
	for i, result := range results {
		if _, unstamped, ok := bytes.Cut(result.Stored, []byte{'\n'}); ok {
			b.digests[b.ids[i]] = sha256.Sum256(unstamped)
		}
	}
	return err
}
