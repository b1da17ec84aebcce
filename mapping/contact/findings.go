package contact

import "e4l2zimbra/finding"

var (
	filesApart = finding.Rule{Code: "contact-files", Severity: finding.Info,
		Summary: "A contact has files, which Zimbra's web client could not open there. They are in a message with the contact's name, in the mail folder \"Contact files\".",
		Remedy:  "None is needed. The contact's notes say so."}
	formattedNotes = finding.Rule{Code: "contact-notes-formatted", Severity: finding.Changed,
		Summary: "Zimbra keeps a contact's notes as plain text. The formatted original is among the contact's files.",
		Remedy:  "None is needed. The export has the file too."}
	longNotes = finding.Rule{Code: "contact-notes-cut", Severity: finding.Changed,
		Summary: "A contact's notes are too long and were cut. The whole text is among the contact's files.",
		Remedy:  "Move the text to a document if its owner needs it at hand."}
	badPhoto = finding.Rule{Code: "contact-photo-unreadable", Severity: finding.Changed,
		Summary: "A contact's photo is not a picture that Zimbra accepts. It is among the contact's files.",
		Remedy:  "Add the photo again in Zimbra."}
	badOverride = finding.Rule{Code: "contact-field-refused", Severity: finding.Changed,
		Summary: "An override names a contact field that cannot take free text, and was not applied.",
		Remedy:  "Choose another field in the contact field overrides, such as custom1."}
	damagedList = finding.Rule{Code: "damaged-distribution-list", Severity: finding.Changed,
		Summary: "A distribution list is damaged. The members that could be read arrive, and the rest is among its files.",
		Remedy:  "Compare the list with Outlook's while you still can, and add who is missing."}
	linkOnlyMember = finding.Rule{Code: "member-without-address", Severity: finding.Changed,
		Summary: "A member of a distribution list is another list, or a contact with no address. " +
			"It is linked if it arrives in the same mailbox, and else named in the list's notes.",
		Remedy: "Check in Zimbra that mail to the list reaches everyone."}
)
