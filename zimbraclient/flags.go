package zimbraclient

import "strings"

// Flags is a set of an item's or a folder's flags, as Zimbra's letters. Sets are
// joined with +. Every method keeps the letters' order, which digests depend on.
type Flags string

// The flags of an item. A Message has the first six, in this order.
const (
	FlagUnread    Flags = "u"
	FlagFlagged   Flags = "f"
	FlagReplied   Flags = "r"
	FlagForwarded Flags = "w"
	FlagSentByMe  Flags = "s"
	FlagDraft     Flags = "d"
	FlagDeleted   Flags = "x" // IMAP's \Deleted, until the folder is expunged
)

// The flags of a folder.
const (
	FolderNoInherit  Flags = "i" // it does not inherit its parent's grants
	FolderSubscribed Flags = "*" // IMAP clients show it
	FolderChecked    Flags = "#" // the calendar shows it
	FolderNoFreeBusy Flags = "b" // its appointments do not count as busy time
)

// Has reports whether f has any of these flags.
func (f Flags) Has(flags Flags) bool { return strings.ContainsAny(string(f), string(flags)) }

// Only gives those of f that are among these flags.
func (f Flags) Only(flags Flags) Flags {
	return f.Without(f.Without(flags))
}

// Without gives those of f that are not among these flags.
func (f Flags) Without(flags Flags) Flags {
	var rest Flags
	for i := range len(f) {
		if flag := f[i : i+1]; !flags.Has(flag) {
			rest += flag
		}
	}
	return rest
}
