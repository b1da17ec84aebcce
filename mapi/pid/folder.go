package pid

// Properties of a folder ([MS-OXCFOLD]).
var (
	ContentCount           = tag(0x3602, Int32, "PR_CONTENT_COUNT")
	ContainerClass         = tag(0x3613, String, "PR_CONTAINER_CLASS")
	AssociatedContentCount = tag(0x3617, Int32, "PR_ASSOC_CONTENT_COUNT")
)

// The entry ids of the special folders, which the store, the root folder and
// the Inbox hold ([MS-OXOSFLD] 2.2).
var (
	SubtreeEntryID     = tag(0x35E0, Binary, "PR_IPM_SUBTREE_ENTRYID")
	OutboxEntryID      = tag(0x35E2, Binary, "PR_IPM_OUTBOX_ENTRYID")
	WastebasketEntryID = tag(0x35E3, Binary, "PR_IPM_WASTEBASKET_ENTRYID")
	SentMailEntryID    = tag(0x35E4, Binary, "PR_IPM_SENTMAIL_ENTRYID")
	CalendarEntryID    = tag(0x36D0, Binary, "PR_IPM_APPOINTMENT_ENTRYID")
	ContactsEntryID    = tag(0x36D1, Binary, "PR_IPM_CONTACT_ENTRYID")
	JournalEntryID     = tag(0x36D2, Binary, "PR_IPM_JOURNAL_ENTRYID")
	NotesEntryID       = tag(0x36D3, Binary, "PR_IPM_NOTE_ENTRYID")
	TasksEntryID       = tag(0x36D4, Binary, "PR_IPM_TASK_ENTRYID")
	DraftsEntryID      = tag(0x36D7, Binary, "PR_IPM_DRAFTS_ENTRYID")
	AdditionalEntryIDs = tag(0x36D8, Multi|Binary, "PR_ADDITIONAL_REN_ENTRYIDS")
)
