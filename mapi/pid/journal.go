package pid

// Journal entries ([MS-OXOJRNL]).
var (
	LogType            = lid(SetLog, 0x8700, String, "PidLidLogType")
	LogStart           = lid(SetLog, 0x8706, Time, "PidLidLogStart")
	LogDuration        = lid(SetLog, 0x8707, Int32, "PidLidLogDuration")
	LogEnd             = lid(SetLog, 0x8708, Time, "PidLidLogEnd")
	LogFlags           = lid(SetLog, 0x870C, Int32, "PidLidLogFlags")
	LogDocumentPrinted = lid(SetLog, 0x870E, Bool, "PidLidLogDocumentPrinted")
	LogDocumentSaved   = lid(SetLog, 0x870F, Bool, "PidLidLogDocumentSaved")
	LogDocumentRouted  = lid(SetLog, 0x8710, Bool, "PidLidLogDocumentRouted")
	LogDocumentPosted  = lid(SetLog, 0x8711, Bool, "PidLidLogDocumentPosted")
	LogTypeDescription = lid(SetLog, 0x8712, String, "PidLidLogTypeDesc")
)
