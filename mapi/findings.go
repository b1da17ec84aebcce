package mapi

import "e4l2zimbra/finding"

const inspectRemedy = "Run again. If it stays, look at the object with `e4l2zimbra inspect`, and move it by hand with Outlook."

// What any source may find wrong with a folder or an item.
var (
	ShortListing = finding.Rule{
		Code: "short-listing", Severity: finding.Failed,
		Summary: "The source listed fewer items than it says the folder holds.",
		Remedy:  "Run again. If the login may not see private items, give this mailbox its own source_password in the mailbox list.",
	}
	UnreadableAnswer = finding.Rule{
		Code: "unreadable-answer", Severity: finding.Failed,
		Summary: "The source's answer has a form that cannot be read without guessing.",
		Remedy:  inspectRemedy,
	}
	EmptyAnswer = finding.Rule{
		Code: "empty-answer", Severity: finding.Failed,
		Summary: "The source answered without an error, but also without the object.",
		Remedy:  inspectRemedy,
	}
	MissingLargeValue = finding.Rule{
		Code: "missing-large-value", Severity: finding.Failed,
		Summary: "The source announced a body or another large value, and then did not have it.",
		Remedy:  inspectRemedy,
	}
	MissingAttachmentData = finding.Rule{
		Code: "missing-attachment-data", Severity: finding.Failed,
		Summary: "An attachment came without its content.",
		Remedy:  "Open the item in Outlook. If the attachment is damaged there too, remove it and run again; otherwise move the item by hand.",
	}
	MissingAttachment = finding.Rule{
		Code: "missing-attachment", Severity: finding.Failed,
		Summary: "The item is marked as having an attachment, but the source listed none.",
		Remedy:  inspectRemedy,
	}
	UnreadableChild = finding.Rule{
		Code: "unreadable-child", Severity: finding.Failed,
		Summary: "The source listed a recipient or an attachment that could not be read.",
		Remedy:  inspectRemedy,
	}
	OverLimit = finding.Rule{
		Code: "source-limit", Severity: finding.Failed,
		Summary: "The item or folder passes a limit that no sound one comes near.",
		Remedy:  "The object is probably damaged. Copy it in Outlook, delete the original, and run again.",
	}
	UnreadableACL = finding.Rule{
		Code: "unreadable-acl", Severity: finding.Changed,
		Summary: "The folder's permissions could not be understood, so it is shared with nobody.",
		Remedy:  "Look up the permissions in Outlook, and share the folder in Zimbra by hand.",
	}
	RoleByName = finding.Rule{
		Code: "special-folder-by-name", Severity: finding.Info,
		Summary: "The folder was recognised as a special folder by its name alone.",
		Remedy:  "Check in the report that each special folder goes where it should; a folder override corrects one.",
	}
	FlaggedAttachment = finding.Rule{
		Code: "flagged-attachment", Severity: finding.Changed,
		Summary: "The item's flags hint at an attachment, but the source listed none.",
		Remedy:  "Open the item in Outlook, and if it has an attachment there, move the item by hand.",
	}
	MissingRecipients = finding.Rule{
		Code: "missing-recipients", Severity: finding.Changed,
		Summary: "The item shows the names of recipients, but the source listed none, so their addresses may be missing.",
		Remedy:  "Compare the item with Outlook if its recipients matter.",
	}
	DetachedFolder = finding.Rule{
		Code: "detached-folder", Severity: finding.Changed,
		Summary: "The folder's parent is missing or lies inside the folder itself, so it was put at the top.",
		Remedy:  "Move the folder in Zimbra, or place it with a folder override.",
	}
)

// The findings of a TextDecoder.
var (
	WrongCodePage = finding.Rule{
		Code: "wrong-code-page", Severity: finding.Changed,
		Summary: "A text has bytes that are impossible in the code page that it names. It was read in another that the item names, or in `source.codepage`.",
		Remedy:  "Look at the item in Zimbra. If letters are wrong, copy the text from Outlook.",
	}
	TextTooLong = finding.Rule{
		Code: "text-too-long", Severity: finding.Failed,
		Summary: "A list, or a text property other than the body, is longer than 16 MiB.",
		Remedy:  "The item is probably damaged. Open it in Outlook, save a fresh copy, and run again.",
	}
)

// DamagedInFile is the failure of one item or folder in a source that is a file.
var DamagedInFile = finding.Rule{
	Code: "damaged-in-file", Severity: finding.Failed,
	Summary: "The file is damaged where it holds this item or folder.",
	Remedy:  "Copy the file again from the user's machine, with Outlook closed. If that does not help, repair a copy with Outlook's scanpst.exe, and run again.",
}

// HeaderOnly is the rule of mail that an offline copy holds only in part.
var HeaderOnly = finding.Rule{Code: "header-only", Severity: finding.Failed,
	Summary: "Outlook has downloaded only the header of this mail, so the file lacks its text and attachments.",
	Remedy:  "Have Outlook download full items, copy the file again, and run again."}
