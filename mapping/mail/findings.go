package mail

import "e4l2zimbra/finding"

const keepExport = "Keep an export of the mailbox if the original matters."

var (
	LinkedFile = finding.Rule{Code: "linked-attachment", Severity: finding.Changed,
		Summary: "An attachment was only a link to a file elsewhere. A small text file with its location takes its place.",
		Remedy:  "Keep the file server that the link points at, or tell the user where the file is now."}
	OLEObject = finding.Rule{Code: "ole-object", Severity: finding.Changed,
		Summary: "An object that Outlook showed within the text can be read only by the program that made it. It arrives as an attached file.",
		Remedy:  "Open the item in Outlook while you still can, and save the object from there if it matters."}
	DamagedObject = finding.Rule{Code: "damaged-ole-object", Severity: finding.Changed,
		Summary: "An object that Outlook showed within the text is damaged. Its bytes arrive as an attached file.",
		Remedy:  "Check in Outlook whether the object opens, and if so save it from there."}
	PictureAsFile = finding.Rule{Code: "picture-as-file", Severity: finding.Changed,
		Summary: "A picture within the text is a drawing that no browser shows, or is damaged. It arrives as an attached file.",
		Remedy:  "Open the file with Paint or LibreOffice Draw."}
	ManyPictures = finding.Rule{Code: "many-pictures", Severity: finding.Changed,
		Summary: "A text holds more than 1,000 pictures and objects. The further ones are only in the attached RTF file.",
		Remedy:  "Open that file in a word processor to see them."}
	MacFile = finding.Rule{Code: "mac-attachment", Severity: finding.Changed,
		Summary: "A file from a Macintosh was stored in a wrapper. It arrives unwrapped, so that it opens on any computer.",
		Remedy:  "Nothing needs doing. Where the wrapper held more than the document, it follows as a .bin file."}
	LongHeader = finding.Rule{Code: "long-header", Severity: finding.Changed,
		Summary: "A subject, a name or another header is longer than the 64 KiB that Zimbra keeps. It goes on in headers named X-Continued-*.",
		Remedy:  "Use Show Original in Zimbra to read all of it."}
	EmptyAttachment = finding.Rule{Code: "attachment-without-data", Severity: finding.Changed,
		Summary: "The source holds an attachment's name but not its content. It arrives as an empty file.",
		Remedy:  "Check in Outlook whether the attachment opens, and if so save it from there."}
	NoDate = finding.Rule{Code: "no-date", Severity: finding.Changed,
		Summary: "An item has no date that Zimbra can store. It is listed under 1 January 1970.",
		Remedy:  "Nothing needs doing. The item sorts as the oldest of its folder."}
	DateOutOfRange = finding.Rule{Code: "date-out-of-range", Severity: finding.Changed,
		Summary: "An item is dated before 1970 or in the future, which Zimbra cannot store. It is listed under another of its dates.",
		Remedy:  "Nothing needs doing. The date in the message's header is unchanged."}
	UnknownClass = finding.Rule{Code: "unknown-class", Severity: finding.Changed,
		Summary: "Zimbra has nothing like this kind of item. It arrives as a message with its properties attached.",
		Remedy:  "Open properties.json in the message to read the item's fields."}
	DamagedSignedMail = finding.Rule{Code: "damaged-signed-mail", Severity: finding.Changed,
		Summary: "A signed message is not stored in the usual form. Its content arrives as an attached file.",
		Remedy:  keepExport}
	NotesInHeaders = finding.Rule{Code: "notes-in-headers", Severity: finding.Changed,
		Summary: "A signed or encrypted message cannot be added to, so its follow-up or voting details are only in its headers.",
		Remedy:  "Use Show Original in Zimbra to read them."}
	DamagedOption = finding.Rule{Code: "damaged-mail-option", Severity: finding.Changed,
		Summary: "A message's reply addresses or voting buttons are damaged. It arrives with those that could be read.",
		Remedy:  keepExport}
)
