package migrate

import (
	"context"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sink"
)

// A contact's files go to Zimbra as an item of their own, so that they arrive
// once, follow later passes, and are verified and undone like any other. Its id
// is the contact's with this ending.
const filesEnding = " (files)"

// listFiles lists that item for a contact that has just been read.
func (r *mailboxRun) listFiles(contact *sink.Parcel) {
	if contact.Card == nil || len(contact.Card.FilesApart()) == 0 {
		return
	}
	ref := contact.Ref
	ref.FilesOf, ref.Row.ID = ref.Row.ID, ref.Row.ID+filesEnding
	ref.Key = finding.NewKey(r.job.Source, ref.Row.ID)
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, again := r.listed[ref.Key]; !again {
		r.listed[ref.Key], r.contactFiles = struct{}{}, append(r.contactFiles, ref)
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

// sourceOf gives the object to ask the source about. Files are gone without
// asking if their contact has been read and has not listed them.
func (r *mailboxRun) sourceOf(id string) (object string, gone bool) {
	object, isFiles := strings.CutSuffix(id, filesEnding)
	return object, isFiles && r.isListed(finding.NewKey(r.job.Source, object)) && !r.mayBeUnread(finding.ContactFiles, time.Time{})
}
