package pipeline

import (
	"context"

	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
)

// queueContactFiles makes the files of a contact that has just been read an item of their
// own, so that they arrive once, and are followed, verified and undone like any other.
func (r *mailboxRun) queueContactFiles(contact *sink.MappedItem) {
	if contact.Card == nil || len(contact.Card.FilesApart()) == 0 {
		return
	}
	ref := contact.Ref
	ref.FilesOf, ref.Row.ID = ref.Row.ID, inventory.FilesID(ref.Row.ID)
	ref.Key = r.inventory.Key(ref.Row.ID)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inventory.Add(ref.Row.ID) {
		r.contactFiles = append(r.contactFiles, ref)
	}
}

// offerFiles offers what has been listed so, once all that is being fetched has been read.
func (r *mailboxRun) offerFiles(ctx context.Context) {
	r.fetching.Wait()
	refs := r.contactFiles
	r.contactFiles = nil
	for _, ref := range refs {
		r.offer(ctx, ref)
	}
	r.fetching.Wait()
}
