package checkpoint

import (
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// ID is a number that Zimbra gave to an item, a folder or a tag.
type ID = zimbraclient.ID

// Account is the Zimbra mailbox that a store goes to.
type Account struct {
	Address string `json:"address"`
	ID      string `json:"id"`
	// Roles has the source's special folders, by their ids.
	Roles map[string]mapi.Role `json:"roles,omitempty"`
	// Rebuilt is set where items were found in Zimbra that had no record.
	Rebuilt bool `json:"rebuilt,omitempty"`
	// Undone is set once undo has only the root folder's metadata left to remove.
	Undone bool `json:"undone,omitempty"`
	// Withdrawn is set once undo has run to its end, but has had to leave something.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Floor is the id up to which items with a stamp belong to an earlier store.
	Floor ID `json:"floor,omitempty"`
}

// IsReleased reports whether the store may go to another account.
func (a *Account) IsReleased() bool { return a.Undone || a.Withdrawn }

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
	// Spent lists other attempts whose copy has been dealt with. Whatever else
	// carries their stamp is a copy that the user made.
	Spent []string `json:"spent,omitempty"`
	// Extra copies of those attempts, and Obsolete ones of the version before,
	// are about to be removed.
	Extra    []Copy `json:"extra,omitempty"`
	Obsolete []Copy `json:"obsolete,omitempty"`
	// Copies has one entry, or one for each part of a split series.
	Copies []Copy `json:"copies"`
	Placement
	Private bool `json:"private,omitempty"`
	// Vetted is set if Private has been read since the item's folder became shared.
	Vetted bool `json:"vetted,omitempty"`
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

// Copy is one item in Zimbra.
type Copy struct {
	ID ID `json:"id,omitempty"` // zero until it is stored
	// Rev is a change number; content that is newer has been edited by the user.
	Rev int64  `json:"rev,omitempty"`
	UID string `json:"uid,omitempty"`
}

// Placement is where an item lies and how it is marked.
type Placement struct {
	Home   string   `json:"home,omitempty"` // the place that the mapping gave
	Folder ID       `json:"folder,omitempty"`
	Flags  string   `json:"flags,omitempty"`
	Tags   []string `json:"tags,omitempty"`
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

// Attempt is a batch that may have reached Zimbra, and whose outcome is not
// recorded yet. It is written before the batch is sent.
type Attempt struct {
	ID string `json:"id"`
	// Fence is the hidden folder whose deletion stops the batch.
	Fence ID `json:"fence,omitempty"`
	// Unmarked batches leave no word of how far they have come.
	Unmarked bool `json:"unmarked,omitempty"`
	// A batch of a release that had no fence has a Slot, which numbers its marker.
	// Forwarded says that this proves nothing, as another server may still be at work.
	Slot      int  `json:"slot,omitempty"`
	Forwarded bool `json:"forwarded,omitempty"`
	// Found has the ids of the items found so far by Position, and the first Floor at 0.
	Found map[int]ID `json:"found,omitempty"`
	// Floor is below the id of all that the batch adds and that is not yet found.
	Floor ID `json:"floor"`
	// Active is when the doubt began.
	Active time.Time `json:"active,omitzero"`
	// Abandoned batches are no longer waited for, but may still commit.
	Abandoned bool                    `json:"abandoned,omitempty"`
	Intents   map[finding.Key]*Intent `json:"intents"`
}

// Intent is the record that an item gets once it is known to be stored.
type Intent struct {
	Item
	// Position counts the items of a fenced batch from 1.
	Position int `json:"position,omitempty"`
	// Supersedes is the attempt that delivered the version which this one replaces.
	Supersedes string `json:"supersedes,omitempty"`
	// Fields is a digest of a contact's attributes. It tells whether a contact
	// that was found after a lost answer has been edited meanwhile.
	Fields string `json:"fields,omitempty"`
	// Names are digests of a contact's name and address, by which it is known after an edit.
	Names []string `json:"names,omitempty"`
}

// Folder is the Zimbra folder that stands for a source folder or a made-up one.
type Folder struct {
	ID ID `json:"id,omitempty"` // zero while it is being created
	// Planned and ParentKey are the name and the parent that the mapping gave.
	Planned   string `json:"planned"`
	ParentKey string `json:"parentKey,omitempty"`
	// Name differs from Planned where that was taken.
	Name   string `json:"name"`
	Parent ID     `json:"parent"`
	// Flags are those that the mapping gave.
	Flags string `json:"flags,omitempty"`
	// Mirror is set for a folder of the source, as against a made-up one.
	Mirror bool `json:"mirror,omitempty"`
	// Deleted is set once the source has said that it no longer has the folder.
	Deleted bool `json:"deleted,omitempty"`
	// InTrash is set where an override has put it there, rather than the user.
	InTrash bool `json:"inTrash,omitempty"`
	// Created is set unless the folder was there before.
	Created bool `json:"created,omitempty"`
}

// Tag is a tag that the migration created.
type Tag struct {
	Name string `json:"name"`
}

// Share is a grant that the migration has made, revoked or left to the owner.
type Share struct {
	Folder  ID     `json:"folder"`
	Grantee string `json:"grantee"` // address or domain
	// GranteeID is empty while a grant to a domain is being made by its name.
	GranteeID string `json:"granteeId"`
	// Rights were granted last; Intended are about to be.
	Rights   string `json:"rights,omitempty"`
	Intended string `json:"intended,omitempty"`
	// Since is when the grantee first got the right to read, in Unix seconds.
	Since int64 `json:"since,omitempty"`
	// OwnerDecides is set once the owner has made, changed or removed this grant.
	OwnerDecides bool `json:"ownerDecides,omitempty"`
}

// Mount is a mountpoint that the migration made in another account.
type Mount struct {
	Folder  ID     `json:"folder"`
	Account string `json:"account"`
	ID      ID     `json:"id,omitempty"` // zero while it is being created
}
