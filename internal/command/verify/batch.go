package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"sync"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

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
