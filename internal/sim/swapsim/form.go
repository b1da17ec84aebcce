package swapsim

import "cmp"

// Form is one way that a real server might answer. Its choices are independent,
// and the zero Form is what ZSI 2.0 writes with generated typecodes.
type Form struct {
	Name string // for test output

	Namespace     string // default "urn:Groupware"
	OtherWrappers bool   // other names for the elements around entries, rows and data
	WSDL          WSDLStyle
	Localhost     bool // the WSDL's address says localhost
	ShortParts    bool // GetWorkgroupStorage(options) and GetFolderList(storageId, store)
	OtherParts    bool // parts are spelled StorageID, ObjectID, PropertyName
	ReverseParts  bool

	Lists  ListStyle
	Inline bool // repeated values are written again, not as backward hrefs
	Rows   RowStyle

	NumericKeys    bool   // PR_0x0037001F, never PR_SUBJECT
	NamedSeparator string // after the set's hash; default " "
	ClassInCopies  bool   // no PR_MESSAGE_CLASS, only the server's columns

	Times       TimeStyle
	IntBooleans bool
	Text        TextStyle
	Binary      BinaryStyle

	Announce Announcement
	Large    LargeStyle

	Faults       FaultStyle
	FaultsOK     bool // a fault has status 200, not 500
	RefusalFault bool // a forbidden store is a fault, not status 403

	EntryIDs       EntryIDStyle
	SpecialOnRoot  bool // the root folder names the special folders too, not only the Inbox
	OtherTopID     bool // the top folder is IPM::SubtreeFolder
	ACL            ACLStyle
	BareRows       bool // rows have no modification time, class or size
	HideAssociated bool // folder-associated items are counted, but not listed
	MoveChangesID  bool

	Dialect
}

// WSDLStyle is how the WSDL describes a request.
type WSDLStyle int

// The WSDL styles. Requests look the same in all of them.
const (
	WSDLParts       WSDLStyle = iota // one typed part a parameter
	WSDLComplexType                  // one part: an element of a named complexType
	WSDLElement                      // one part: an element that holds its own type
	wsdlStyles
)

// ListStyle is how lists of entries and rows are written.
type ListStyle int

// The list styles.
const (
	ListTyped        ListStyle = iota // item and entry elements
	ListHolders                       // the same, with xsi:type on the structs
	ListAnyStruct                     // members with made-up names, fields in reverse
	ListAnyArray                      // the same within a SOAP-ENC array of elements
	ListEncodedArray                  // SOAP-ENC arrays of items at both levels
	ListMultiref                      // forward hrefs, then their targets
	listStyles
)

// RowStyle is where an object's rows are.
type RowStyle int

// The row styles.
const (
	RowsFlat   RowStyle = iota // in the same list as the object's own entries
	RowsNested                 // in a list whose first member is the object itself
	RowsBeside                 // in a list that follows the object
	rowStyles
)

// TimeStyle is how a time is written.
type TimeStyle int

// The time styles.
const (
	TimeUnix TimeStyle = iota
	TimeFiletime
	TimeFiletimeBytes
	TimeDateTime
	TimeTuple
	timeStyles
)

// TextStyle is how 8-bit text is written. Unicode text is always UTF-8.
type TextStyle int

// The text styles.
const (
	TextUTF8 TextStyle = iota
	TextRaw
	TextBase64
	textStyles
)

// BinaryStyle is how an inline binary value is written.
type BinaryStyle int

// The binary styles.
const (
	BinarySOAPBase64 BinaryStyle = iota
	BinaryXSDBase64
	BinaryHex
	binaryStyles
)

// Announcement is how an object says that a value is large.
type Announcement int

// The announcements.
const (
	AnnounceStatus Announcement = iota
	AnnounceNameList
	AnnounceNameString
	announcements
)

// LargeStyle is how GetLargeProperty answers.
type LargeStyle int

// The styles of large values.
const (
	LargeOneElement LargeStyle = iota
	LargeSeveralElements
	LargeRaw
	LargeRawChunked
	largeStyles
)

// FaultStyle is where the cause of a failure is.
type FaultStyle int

// The fault styles.
const (
	FaultInDetail FaultStyle = iota
	FaultInHeader
	FaultAsResult // no SOAP fault, but a result with a key
	faultStyles
)

// EntryIDStyle is how a property points at a special folder.
type EntryIDStyle int

// The entry id styles.
const (
	EntryIDText    EntryIDStyle = iota
	EntryIDBytes                // the object id's bytes
	EntryIDWrapped              // the same, after flags and a provider's UID
	EntryIDAbsent
	entryIDStyles
)

// ACLStyle is how a folder's ACL is written.
type ACLStyle int

// The ACL styles.
const (
	ACLMap   ACLStyle = iota // one element a user, named after the user
	ACLPairs                 // a list of (user, rights) tuples
	aclStyles
)

// wrappers are the names of the elements around a response's content.
type wrappers struct{ storage, object, rows, row, entry, data string }

func (f *Form) wrappers() wrappers {
	if f.OtherWrappers {
		return wrappers{"workgroup", "properties", "contents", "row", "property", "chunk"}
	}
	return wrappers{"storage", "object", "rows", "item", "entry", "data"}
}

func (f *Form) namespace() string { return cmp.Or(f.Namespace, "urn:Groupware") }

// untyped reports whether the server hands ZSI plain dicts and lists.
func (f *Form) untyped() bool { return f.Lists == ListAnyStruct || f.Lists == ListAnyArray }

const otherTopID = "IPM::SubtreeFolder"

// wireID gives a folder's id as this server spells it.
func (f *Form) wireID(id string) string {
	if f.OtherTopID && id == Top {
		return otherTopID
	}
	return id
}

// storedID undoes wireID. The spelling that this server does not use names nothing.
func (f *Form) storedID(id string) string {
	switch {
	case f.OtherTopID && id == otherTopID:
		return Top
	case f.OtherTopID && id == Top:
		return otherTopID
	}
	return id
}
