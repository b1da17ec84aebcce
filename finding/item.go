package finding

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
)

// Key names one source item everywhere: in the checkpoint, and on its copy in
// Zimbra. Its derivation is part of the released format and never changes.
type Key [15]byte

var keyText = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// NewKey derives the key of an object. Store names ignore case; ids do not.
func NewKey(store, object string) Key {
	sum := sha256.Sum256([]byte(strings.ToLower(store) + "\x00" + object))
	return Key(sum[:len(Key{})])
}

// ParseKey reads the form that String writes.
func ParseKey(text string) (Key, error) {
	raw, err := keyText.DecodeString(text)
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, fmt.Errorf("%q is not an item key", text)
	}
	return Key(raw), nil
}

// String gives 24 lower-case letters and digits, which are safe in a header,
// a MIME boundary and a UID.
func (k Key) String() string { return keyText.EncodeToString(k[:]) }

func (k Key) MarshalText() ([]byte, error) { return keyText.AppendEncode(nil, k[:]), nil }

func (k *Key) UnmarshalText(text []byte) (err error) {
	*k, err = ParseKey(string(text))
	return err
}

// Kind is what an item is to its user. The names appear in reports, filters
// and the checkpoint.
type Kind string

const (
	Mail        Kind = "mail" // with posts, delivery reports and meeting messages
	Contact     Kind = "contact"
	DistList    Kind = "distlist"
	Appointment Kind = "appointment"
	Task        Kind = "task"
	Note        Kind = "note"
	Journal     Kind = "journal"
	Other       Kind = "other" // an unknown message class
	// ContactFiles is the message that holds a contact's files. It is no item of
	// the source's, so filters and counts do not know it.
	ContactFiles Kind = "contact-files"
)

// Kinds lists every kind in the order that reports use.
func Kinds() []Kind {
	return []Kind{Mail, Contact, DistList, Appointment, Task, Note, Journal, Other}
}

// IsItem reports whether the kind counts among a mailbox's items.
func (k Kind) IsItem() bool { return k != ContactFiles }

// Fate is what becomes of a source property.
type Fate string

// The fates. Every property has exactly one.
const (
	Mapped      Fate = "mapped"
	Duplicate   Fate = "duplicate"   // a copy of another property
	Bookkeeping Fate = "bookkeeping" // meaningful only to the old server or client
	Unmapped    Fate = "unmapped"
)

type PropertyFate struct {
	Property string `json:"property"`
	Fate     Fate   `json:"fate"`
	Field    string `json:"field,omitempty"` // where a Mapped property goes
}
