package inventory

import (
	"context"
	"errors"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
)

// Whereabouts is what has become of an item that no listing has shown.
type Whereabouts int

// The answers of Locate.
const (
	Overlooked Whereabouts = iota // the source has it, and should have listed it
	LeftOut                       // it is in a folder that the filter leaves out
	Discarded                     // the same, and that is in Deleted Items or Junk
	Gone                          // the source says that there is no such object
)

const filesEnding = " (files)"

// FilesID gives the id under which a contact's files are an item of their own.
func FilesID(contact string) string { return contact + filesEnding }

// Exists reports whether the source still has an item that was not listed.
func (in *Inventory) Exists(ctx context.Context, id string) (bool, error) {
	_, exists, err := in.parentOf(ctx, id)
	return exists, err
}

// Locate asks the source, after the last listing, about an item that none has shown.
func (in *Inventory) Locate(ctx context.Context, id string, plan *folders.Plan) (Whereabouts, error) {
	parent, exists, err := in.parentOf(ctx, id)
	folder := plan.Of(parent)
	leftOut := folder != nil && folder.Excluded
	switch {
	case !exists:
		return Gone, err
	case leftOut && folder.Discarded:
		return Discarded, nil
	case leftOut, folder == nil && in.Coverage() < Complete:
		return LeftOut, nil
	case in.TrustListings:
		return Gone, nil
	}
	return Overlooked, nil
}

// parentOf asks the source for the folder that holds an item. A contact's files
// are gone without asking if the contact has been read and has not listed them.
func (in *Inventory) parentOf(ctx context.Context, id string) (parent string, exists bool, err error) {
	object, isFiles := strings.CutSuffix(id, filesEnding)
	if isFiles && in.Listed(in.Key(object)) && !in.MayBeUnfetched(finding.ContactFiles, time.Time{}) {
		return "", false, nil
	}
	parent, err = in.store.Parent(ctx, object)
	if errors.Is(err, mapi.ErrNotFound) || in.TrustListings && err != nil && !triage.Stops(err) {
		return "", false, nil
	}
	return parent, err == nil, err
}
