package pid

// What Outlook records about a message's bodies ([MS-OXBBODY]).
var (
	RTFSyncBodyCRC       = tag(0x1006, Int32, "PR_RTF_SYNC_BODY_CRC")
	RTFSyncBodyCount     = tag(0x1007, Int32, "PR_RTF_SYNC_BODY_COUNT")
	RTFSyncBodyTag       = tag(0x1008, String, "PR_RTF_SYNC_BODY_TAG")
	RTFSyncPrefixCount   = tag(0x1010, Int32, "PR_RTF_SYNC_PREFIX_COUNT")
	RTFSyncTrailingCount = tag(0x1011, Int32, "PR_RTF_SYNC_TRAILING_COUNT")
	NativeBody           = tag(0x1016, Int32, "PR_NATIVE_BODY_INFO")
	MessageEditorFormat  = tag(0x5909, Int32, "PR_MSG_EDITOR_FORMAT")
)
