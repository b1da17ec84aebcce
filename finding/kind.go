package finding

// Kind is what an item is to its user. The names appear in reports, filters
// and the checkpoint.
type Kind string

// The kinds of item.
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
