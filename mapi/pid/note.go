package pid

// Sticky notes ([MS-OXONOTE]).
var (
	NoteColor  = lid(SetNote, 0x8B00, Int32, "PidLidNoteColor")
	NoteWidth  = lid(SetNote, 0x8B02, Int32, "PidLidNoteWidth")
	NoteHeight = lid(SetNote, 0x8B03, Int32, "PidLidNoteHeight")
	NoteX      = lid(SetNote, 0x8B04, Int32, "PidLidNoteX")
	NoteY      = lid(SetNote, 0x8B05, Int32, "PidLidNoteY")
)
