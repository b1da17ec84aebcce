package placement

import (
	"strings"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
)

// FoldUID gives the form in which Zimbra compares UIDs.
func FoldUID(uid string) string { return strings.ToLower(strings.TrimRight(uid, " ")) }

// IsSameMeeting reports whether an item that has the source's shared UID but no
// stamp, as an invitation leaves it, stands for the source's. A deleted copy at
// the source never takes the place of the meeting itself.
func IsSameMeeting(source *sink.MappedItem, summary string, task bool) bool {
	return !source.Folder.Discarded && task == (source.Kind == finding.Task) && strings.TrimSpace(summary) == strings.TrimSpace(source.Subject)
}

// UIDs lets each UID stand for one source item at most, since Zimbra has one
// appointment or task for each UID in a mailbox. The zero value is empty. It is
// safe for concurrent use.
type UIDs struct{ holders sync.Map }

// Claim gives the UID to the item unless another has it, and reports whether the item has it now.
func (u *UIDs) Claim(uid string, key finding.Key) bool {
	holder, _ := u.holders.LoadOrStore(FoldUID(uid), key)
	return holder == key
}

// Assign gives the UID to the item whoever had it, as a record does.
func (u *UIDs) Assign(uid string, key finding.Key) { u.holders.Store(FoldUID(uid), key) }

// Holder gives the item that has the UID.
func (u *UIDs) Holder(uid string) (_ finding.Key, claimed bool) {
	holder, _ := u.holders.Load(FoldUID(uid))
	key, claimed := holder.(finding.Key)
	return key, claimed
}
