package pid

// Properties of any object.
var (
	RecordKey            = tag(0x0FF9, Binary, "PR_RECORD_KEY")
	ObjectType           = tag(0x0FFE, Int32, "PR_OBJECT_TYPE")
	EntryID              = tag(0x0FFF, Binary, "PR_ENTRYID")
	DisplayName          = tag(0x3001, String, "PR_DISPLAY_NAME")
	Comment              = tag(0x3004, String, "PR_COMMENT")
	CreationTime         = tag(0x3007, Time, "PR_CREATION_TIME")
	LastModificationTime = tag(0x3008, Time, "PR_LAST_MODIFICATION_TIME")
	SearchKey            = tag(0x300B, Binary, "PR_SEARCH_KEY")
)

// A message's envelope and state ([MS-OXCMSG], [MS-OXOMSG]).
var (
	Importance              = tag(0x0017, Int32, "PR_IMPORTANCE")
	MessageClass            = tag(0x001A, String, "PR_MESSAGE_CLASS")
	Priority                = tag(0x0026, Int32, "PR_PRIORITY")
	Sensitivity             = tag(0x0036, Int32, "PR_SENSITIVITY")
	Subject                 = tag(0x0037, String, "PR_SUBJECT")
	ClientSubmitTime        = tag(0x0039, Time, "PR_CLIENT_SUBMIT_TIME")
	SubjectPrefix           = tag(0x003D, String, "PR_SUBJECT_PREFIX")
	ReplyRecipientEntries   = tag(0x004F, Binary, "PR_REPLY_RECIPIENT_ENTRIES")
	ReplyRecipientNames     = tag(0x0050, String, "PR_REPLY_RECIPIENT_NAMES")
	ConversationTopic       = tag(0x0070, String, "PR_CONVERSATION_TOPIC")
	ConversationIndex       = tag(0x0071, Binary, "PR_CONVERSATION_INDEX")
	TransportMessageHeaders = tag(0x007D, String, "PR_TRANSPORT_MESSAGE_HEADERS")
	DisplayBcc              = tag(0x0E02, String, "PR_DISPLAY_BCC")
	DisplayCc               = tag(0x0E03, String, "PR_DISPLAY_CC")
	DisplayTo               = tag(0x0E04, String, "PR_DISPLAY_TO")
	MessageDeliveryTime     = tag(0x0E06, Time, "PR_MESSAGE_DELIVERY_TIME")
	MessageFlags            = tag(0x0E07, Int32, "PR_MESSAGE_FLAGS")
	MessageSize             = tag(0x0E08, Int32, "PR_MESSAGE_SIZE")
	MessageStatus           = tag(0x0E17, Int32, "PR_MSG_STATUS")
	HasAttachments          = tag(0x0E1B, Bool, "PR_HASATTACH")
	NormalizedSubject       = tag(0x0E1D, String, "PR_NORMALIZED_SUBJECT")
	InternetMessageID       = tag(0x1035, String, "PR_INTERNET_MESSAGE_ID")
	InternetReferences      = tag(0x1039, String, "PR_INTERNET_REFERENCES")
	InReplyToID             = tag(0x1042, String, "PR_IN_REPLY_TO_ID", "PR_IN_REPLY_TO")
	IconIndex               = tag(0x1080, Int32, "PR_ICON_INDEX")
	LastVerbExecuted        = tag(0x1081, Int32, "PR_LAST_VERB_EXECUTED")
	FlagStatus              = tag(0x1090, Int32, "PR_FLAG_STATUS")
)

// Bodies and their code pages.
var (
	Body             = tag(0x1000, String, "PR_BODY")
	RTFCompressed    = tag(0x1009, Binary, "PR_RTF_COMPRESSED")
	HTML             = tag(0x1013, Binary, "PR_HTML", "PR_BODY_HTML")
	RTFInSync        = tag(0x0E1F, Bool, "PR_RTF_IN_SYNC")
	NativeBody       = tag(0x1016, Int32, "PR_NATIVE_BODY_INFO")
	InternetCodePage = tag(0x3FDE, Int32, "PR_INTERNET_CPID")
	MessageLocaleID  = tag(0x3FF1, Int32, "PR_MESSAGE_LOCALE_ID")
	MessageCodePage  = tag(0x3FFD, Int32, "PR_MESSAGE_CODEPAGE")
)

// Recipients.
var (
	RecipientType            = tag(0x0C15, Int32, "PR_RECIPIENT_TYPE")
	AddressType              = tag(0x3002, String, "PR_ADDRTYPE")
	EmailAddress             = tag(0x3003, String, "PR_EMAIL_ADDRESS")
	SMTPAddress              = tag(0x39FE, String, "PR_SMTP_ADDRESS")
	RecipientDisplayName     = tag(0x5FF6, String, "PR_RECIPIENT_DISPLAY_NAME")
	RecipientTrackStatusTime = tag(0x5FFB, Time, "PR_RECIPIENT_TRACKSTATUS_TIME")
	RecipientFlags           = tag(0x5FFD, Int32, "PR_RECIPIENT_FLAGS")
	RecipientTrackStatus     = tag(0x5FFF, Int32, "PR_RECIPIENT_TRACKSTATUS")
)

// Attachments.
var (
	AttachSize             = tag(0x0E20, Int32, "PR_ATTACH_SIZE")
	AttachNum              = tag(0x0E21, Int32, "PR_ATTACH_NUM")
	AttachData             = tag(0x3701, Binary, "PR_ATTACH_DATA_BIN", "PR_ATTACH_DATA_OBJ")
	AttachEncoding         = tag(0x3702, Binary, "PR_ATTACH_ENCODING")
	AttachExtension        = tag(0x3703, String, "PR_ATTACH_EXTENSION")
	AttachFilename         = tag(0x3704, String, "PR_ATTACH_FILENAME")
	AttachMethod           = tag(0x3705, Int32, "PR_ATTACH_METHOD")
	AttachLongFilename     = tag(0x3707, String, "PR_ATTACH_LONG_FILENAME")
	AttachPathname         = tag(0x3708, String, "PR_ATTACH_PATHNAME")
	RenderingPosition      = tag(0x370B, Int32, "PR_RENDERING_POSITION")
	AttachLongPathname     = tag(0x370D, String, "PR_ATTACH_LONG_PATHNAME")
	AttachMIMETag          = tag(0x370E, String, "PR_ATTACH_MIME_TAG")
	AttachContentID        = tag(0x3712, String, "PR_ATTACH_CONTENT_ID")
	AttachContentLocation  = tag(0x3713, String, "PR_ATTACH_CONTENT_LOCATION")
	ExceptionReplaceTime   = tag(0x7FF9, Time, "PR_EXCEPTION_REPLACETIME")
	AttachmentFlags        = tag(0x7FFD, Int32, "PR_ATTACHMENT_FLAGS")
	ExceptionStartTime     = tag(0x7FFB, Time, "PR_EXCEPTION_STARTTIME")
	ExceptionEndTime       = tag(0x7FFC, Time, "PR_EXCEPTION_ENDTIME")
	AttachmentHidden       = tag(0x7FFE, Bool, "PR_ATTACHMENT_HIDDEN")
	AttachmentContactPhoto = tag(0x7FFF, Bool, "PR_ATTACHMENT_CONTACTPHOTO")
)

// Person names the properties that describe one person.
type Person struct{ Name, AddressType, Address, SMTP, SearchKey, EntryID ID }

func (p Person) All() []ID {
	return []ID{p.Name, p.AddressType, p.Address, p.SMTP, p.SearchKey, p.EntryID}
}

// The people of a message. Recipient applies to a recipient row.
var (
	Recipient = Person{DisplayName, AddressType, EmailAddress, SMTPAddress, SearchKey, EntryID}
	Sender    = Person{
		tag(0x0C1A, String, "PR_SENDER_NAME"),
		tag(0x0C1E, String, "PR_SENDER_ADDRTYPE"),
		tag(0x0C1F, String, "PR_SENDER_EMAIL_ADDRESS"),
		tag(0x5D01, String, "PR_SENDER_SMTP_ADDRESS"),
		tag(0x0C1D, Binary, "PR_SENDER_SEARCH_KEY"),
		tag(0x0C19, Binary, "PR_SENDER_ENTRYID"),
	}
	SentRepresenting = Person{
		tag(0x0042, String, "PR_SENT_REPRESENTING_NAME"),
		tag(0x0064, String, "PR_SENT_REPRESENTING_ADDRTYPE"),
		tag(0x0065, String, "PR_SENT_REPRESENTING_EMAIL_ADDRESS"),
		tag(0x5D02, String, "PR_SENT_REPRESENTING_SMTP_ADDRESS"),
		tag(0x003B, Binary, "PR_SENT_REPRESENTING_SEARCH_KEY"),
		tag(0x0041, Binary, "PR_SENT_REPRESENTING_ENTRYID"),
	}
	ReceivedBy = Person{
		tag(0x0040, String, "PR_RECEIVED_BY_NAME"),
		tag(0x0075, String, "PR_RECEIVED_BY_ADDRTYPE"),
		tag(0x0076, String, "PR_RECEIVED_BY_EMAIL_ADDRESS"),
		tag(0x5D07, String, "PR_RECEIVED_BY_SMTP_ADDRESS"),
		tag(0x0051, Binary, "PR_RECEIVED_BY_SEARCH_KEY"),
		tag(0x003F, Binary, "PR_RECEIVED_BY_ENTRYID"),
	}
	ReceivedRepresenting = Person{
		tag(0x0044, String, "PR_RCVD_REPRESENTING_NAME"),
		tag(0x0077, String, "PR_RCVD_REPRESENTING_ADDRTYPE"),
		tag(0x0078, String, "PR_RCVD_REPRESENTING_EMAIL_ADDRESS"),
		tag(0x5D08, String, "PR_RCVD_REPRESENTING_SMTP_ADDRESS"),
		tag(0x0052, Binary, "PR_RCVD_REPRESENTING_SEARCH_KEY"),
		tag(0x0043, Binary, "PR_RCVD_REPRESENTING_ENTRYID"),
	}
)

// Delivery and read reports, on the message or on its recipients.
var (
	DeliverTime           = tag(0x0010, Time, "PR_DELIVER_TIME")
	ReceiptTime           = tag(0x002A, Time, "PR_RECEIPT_TIME")
	ReportTime            = tag(0x0032, Time, "PR_REPORT_TIME")
	OriginalSubject       = tag(0x0049, String, "PR_ORIGINAL_SUBJECT")
	OriginalSubmitTime    = tag(0x004E, Time, "PR_ORIGINAL_SUBMIT_TIME")
	OriginalDisplayCc     = tag(0x0073, String, "PR_ORIGINAL_DISPLAY_CC")
	OriginalDisplayTo     = tag(0x0074, String, "PR_ORIGINAL_DISPLAY_TO")
	NonDeliveryReason     = tag(0x0C04, Int32, "PR_NDR_REASON_CODE")
	NonDeliveryDiagnostic = tag(0x0C05, Int32, "PR_NDR_DIAG_CODE")
	SupplementaryInfo     = tag(0x0C1B, String, "PR_SUPPLEMENTARY_INFO")
	NonDeliveryStatus     = tag(0x0C20, Int32, "PR_NDR_STATUS_CODE")
	RemoteMTA             = tag(0x0C21, String, "PR_DSN_REMOTE_MTA")
	ReportText            = tag(0x1001, String, "PR_REPORT_TEXT")
)

// Further options of a mail and of its files.
var (
	ExpiryTime            = tag(0x0015, Time, "PR_EXPIRY_TIME")
	ReplyTime             = tag(0x0030, Time, "PR_REPLY_TIME")
	FlagCompleteTime      = tag(0x1091, Time, "PR_FLAG_COMPLETE_TIME")
	FollowUpIcon          = tag(0x1095, Int32, "PR_FOLLOWUP_ICON")
	TextAttachmentCharset = tag(0x371B, String, "PR_TEXT_ATTACHMENT_CHARSET")
)

// BodyBookkeeping is what Outlook records about a message's bodies ([MS-OXBBODY]).
var BodyBookkeeping = []ID{
	tag(0x5909, Int32, "PR_MSG_EDITOR_FORMAT"),
	tag(0x1006, Int32, "PR_RTF_SYNC_BODY_CRC"),
	tag(0x1007, Int32, "PR_RTF_SYNC_BODY_COUNT"),
	tag(0x1008, String, "PR_RTF_SYNC_BODY_TAG"),
	tag(0x1010, Int32, "PR_RTF_SYNC_PREFIX_COUNT"),
	tag(0x1011, Int32, "PR_RTF_SYNC_TRAILING_COUNT"),
}
