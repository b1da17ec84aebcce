package pid

// Journal entries ([MS-OXOJRNL]).
var (
	LogType            = lid(SetLog, 0x8700, String, "PidLidLogType")
	LogStart           = lid(SetLog, 0x8706, Time, "PidLidLogStart")
	LogDuration        = lid(SetLog, 0x8707, Int32, "PidLidLogDuration")
	LogEnd             = lid(SetLog, 0x8708, Time, "PidLidLogEnd")
	LogFlags           = lid(SetLog, 0x870C, Int32, "PidLidLogFlags")
	LogTypeDescription = lid(SetLog, 0x8712, String, "PidLidLogTypeDesc")
)

// Sticky notes ([MS-OXONOTE]).
var (
	NoteColor  = lid(SetNote, 0x8B00, Int32, "PidLidNoteColor")
	NoteWidth  = lid(SetNote, 0x8B02, Int32, "PidLidNoteWidth")
	NoteHeight = lid(SetNote, 0x8B03, Int32, "PidLidNoteHeight")
	NoteX      = lid(SetNote, 0x8B04, Int32, "PidLidNoteX")
	NoteY      = lid(SetNote, 0x8B05, Int32, "PidLidNoteY")
)
