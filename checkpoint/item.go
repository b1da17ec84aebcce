package checkpoint

import (
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/zimbraclient"
)

// Item is a source item that is in Zimbra, or was until its user deleted it.
// Placement and the other fields say what was last brought over, which is the
// baseline against which changes on either side show.
type Item struct {
	// Object is the source's id. A rebuilt record learns it from the next listing.
	Object string       `json:"object,omitempty"`
	Kind   finding.Kind `json:"kind"`
	// Identity recognises the item where a move gives it another id.
	Identity string `json:"identity,omitempty"`
	// StampedKey is the key on the copy in Zimbra, after such a move.
	StampedKey finding.Key `json:"stampedKey,omitzero"`

	// Attempt delivered the copies.
	Attempt string `json:"attempt"`
	// HandledAttempts lists other attempts whose copy has been dealt with. Whatever else
	// carries their stamp is a copy that the user made.
	HandledAttempts []string `json:"spent,omitempty"`
	// Extra copies of those attempts, and Obsolete ones of the version before,
	// are about to be removed.
	Extra    []Copy `json:"extra,omitempty"`
	Obsolete []Copy `json:"obsolete,omitempty"`
	// Copies has one entry, or one for each part of a split series.
	Copies []Copy `json:"copies"`
	Placement
	Private bool `json:"private,omitempty"`
	// PrivateChecked is set if Private has been read since the item's folder became shared.
	PrivateChecked bool `json:"vetted,omitempty"`
	// Checked tells when a mail's flags and categories were last read.
	Checked Check `json:"checked,omitzero"`
	// Digest covers the content. Received mail cannot change and has none.
	Digest string `json:"digest,omitempty"`
	// Unproven items were found, not delivered, so edits to them cannot be seen.
	Unproven bool `json:"unproven,omitempty"`
	// Existing mail came into the account from elsewhere, and is never changed.
	Existing bool `json:"existing,omitempty"`
	// Displaced items have left their home at the source, and could not follow.
	Displaced bool `json:"displaced,omitempty"`
	// Retired items were deleted at the source and are in the holding folder.
	Retired bool `json:"retired,omitempty"`
	// Moving is set before the copies are moved or marked, and until the result is recorded.
	Moving *Move `json:"moving,omitempty"`
	// Undoing is set before undo deletes the copies.
	Undoing bool `json:"undoing,omitempty"`

	Date    int64    `json:"date,omitempty"` // Unix seconds
	Bytes   int64    `json:"bytes,omitempty"`
	Remarks []Remark `json:"remarks,omitempty"`
}

// Digests that equal no content's, so that the next pass writes the item again.
const (
	incompleteDigest = "incomplete"
	silencedDigest   = "silenced"
)

// TracksContent reports whether later passes compare the item's content by its
// digest. They do not for received mail, which cannot change.
func (i *Item) TracksContent() bool { return i.Digest != "" }

// KnowsObject is false for a rebuilt record until a listing has shown its item.
func (i *Item) KnowsObject() bool { return i.Object != "" }

// KnowsHome is false for a rebuilt record until a pass has planned its item's place.
func (i *Item) KnowsHome() bool { return i.Home != "" }

// MarkIncomplete notes that some parts of a series are missing or outdated.
func (i *Item) MarkIncomplete() { i.Digest = incompleteDigest }

// IsIncomplete reports what MarkIncomplete has noted.
func (i *Item) IsIncomplete() bool { return i.Digest == incompleteDigest }

// MarkSilenced notes that the item's reminders were switched off.
func (i *Item) MarkSilenced() { i.Digest = silencedDigest }

// IsDraft reports whether the item is an unsent mail.
func (i *Item) IsDraft() bool { return i.Flags.Has(zimbraclient.FlagDraft) }

// Time gives Date, or the zero time where the item has none.
func (i *Item) Time() time.Time {
	if i.Date == 0 {
		return time.Time{}
	}
	return time.Unix(i.Date, 0).UTC()
}

// IDs gives those of the copies that have been stored.
func (i *Item) IDs() (ids []ID) {
	for _, held := range i.Copies {
		if held.ID != 0 {
			ids = append(ids, held.ID)
		}
	}
	return ids
}

// UIDs gives those of a calendar item's parts.
func (i *Item) UIDs() (uids []string) {
	for _, held := range i.Copies {
		uids = append(uids, held.UID)
	}
	return uids
}

// Placements gives the ways in which a pass can have left the item. One that
// was cut short may have made the move, and then changed the marks.
func (i *Item) Placements() []Placement {
	if i.Moving == nil {
		return []Placement{i.Placement}
	}
	moved := i.Placement
	moved.Folder = i.Moving.Folder
	return []Placement{i.Placement, moved, i.Moving.Placement}
}

// Copy is one item in Zimbra.
type Copy struct {
	ID ID `json:"id,omitempty"` // zero until it is stored
	// Rev is a change number; content that is newer has been edited by the user.
	Rev int64  `json:"rev,omitempty"`
	UID string `json:"uid,omitempty"`
}

// EditedCopy is a copy that counts as edited: its Rev is below every real change number.
func EditedCopy(id ID) Copy { return Copy{ID: id, Rev: 1} }

// IsPending reports whether an intent has yet to write this copy.
func (c Copy) IsPending() bool { return c.Rev == 0 }

// Placement is where an item lies and how it is marked.
type Placement struct {
	Home   string             `json:"home,omitempty"` // the place that the mapping gave
	Folder ID                 `json:"folder,omitempty"`
	Flags  zimbraclient.Flags `json:"flags,omitempty"`
	Tags   []string           `json:"tags,omitempty"`
}

// Check is the modification time in a mail's row, or else the number of a pass.
type Check struct {
	Modified int64 `json:"modified,omitempty"` // Unix seconds
	Pass     int   `json:"pass,omitempty"`
}

// Move is the intent to give an item another placement.
type Move struct {
	Placement
	Retired bool `json:"retired,omitempty"`
}
