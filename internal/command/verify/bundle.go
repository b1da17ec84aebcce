package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"sync"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

// bundle is a batch of small messages that are read together when the first is
// needed. Zimbra throttles requests, and a download takes one for each message.
type bundle struct {
	ids     []zimbraclient.ID
	once    sync.Once
	digests map[zimbraclient.ID][sha256.Size]byte
	err     error
}

// bundleUp puts neighbours by id together: they arrived, and are compared, side by side.
func (in *contents) bundleUp(one *held, size int64) {
	if one.view != zimbraclient.MessageView || size > zimbraclient.LargestInAnswer {
		return
	}
	if in.filling == nil || len(in.filling.ids) == account.BatchMembers {
		in.filling = &bundle{}
	}
	one.bundle, in.filling.ids = in.filling, append(in.filling.ids, one.id)
}

// digest covers a message without its stamp. It is empty where only a download gives the bytes.
func (b *bundle) digest(ctx context.Context, zimbra *account.Account, id zimbraclient.ID) (string, error) {
	if b == nil {
		return "", nil
	}
	b.once.Do(func() { b.err = b.read(ctx, zimbra) })
	if digest, ok := b.digests[id]; ok {
		return string(digest[:]), nil
	}
	return "", b.err
}

func (b *bundle) read(ctx context.Context, zimbra *account.Account) error {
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
