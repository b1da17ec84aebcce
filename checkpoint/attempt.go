package checkpoint

import (
	"slices"
	"time"

	"e4l2zimbra/finding"
)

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
	// Found has the ids of the items found so far by Position; see StartFound.
	Found map[int]ID `json:"found,omitempty"`
	// Floor is below the id of all that the batch adds and that is not yet found.
	Floor ID `json:"floor"`
	// Active is when the doubt began.
	Active time.Time `json:"active,omitzero"`
	// Abandoned batches are no longer waited for, but may still commit.
	Abandoned bool                    `json:"abandoned,omitempty"`
	Intents   map[finding.Key]*Intent `json:"intents"`
}

// StraysID names the Attempt that stands for all batches which the checkpoint does
// not know of, and which may still commit.
const StraysID = "lost"

// IsAllFound reports whether all that the attempt can add has been found.
func (a *Attempt) IsAllFound() bool { return len(a.Intents) == 0 && a.ID != StraysID }

// StartFound notes the floor as the id before the first item's, which has position 1.
func (a *Attempt) StartFound() { a.Found = map[int]ID{0: a.Floor} }

// DeletedID stands for the unknown id of an item that was stored and then deleted.
// It is the fence's, which no item can ever have.
func (a *Attempt) DeletedID() ID { return a.Fence }

// TakeIntent removes an item from the attempt. It gives nil if the attempt lacks it.
func (a *Attempt) TakeIntent(key finding.Key) *Intent {
	intent := a.Intents[key]
	delete(a.Intents, key)
	return intent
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

// Supersede makes the intent that of a new version of had.
func (i *Intent) Supersede(had *Item) {
	i.Supersedes = had.Attempt
	i.StampedKey = had.StampedKey
	i.HandledAttempts = append(slices.Clip(had.HandledAttempts), had.Attempt)
}

// IsAwaited reports whether the item's record, if it has one, is still the one that the intent is to replace.
func (i *Intent) IsAwaited(had *Item) bool { return had == nil || had.Attempt == i.Supersedes }
