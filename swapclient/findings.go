package swapclient

import (
	"errors"

	"e4l2zimbra/finding"
)

const inspectRemedy = "Run again. If it stays, look at the object with `e4l2zimbra inspect`, and move it by hand with Outlook."

// The guards of the assumptions. Those of A7 are in package mapi.
var (
	ShortListing = finding.Rule{ // A2
		Code: "short-listing", Severity: finding.Failed,
		Summary: "The old server listed fewer items than it says the folder holds.",
		Remedy:  "Run again. If the login may not see private items, give this mailbox its own source_password in the mailbox list.",
	}
	UnreadableAnswer = finding.Rule{ // A2, A4
		Code: "unreadable-answer", Severity: finding.Failed,
		Summary: "The old server's answer has a form that cannot be read without guessing.",
		Remedy:  inspectRemedy,
	}
	EmptyAnswer = finding.Rule{ // A3
		Code: "empty-answer", Severity: finding.Failed,
		Summary: "The old server answered without an error, but also without the object.",
		Remedy:  inspectRemedy,
	}
	MissingLargeValue = finding.Rule{ // A4, A5
		Code: "missing-large-value", Severity: finding.Failed,
		Summary: "The old server announced a body or another large value, and then did not have it.",
		Remedy:  inspectRemedy,
	}
	MissingAttachmentData = finding.Rule{ // A5
		Code: "missing-attachment-data", Severity: finding.Failed,
		Summary: "An attachment came without its content.",
		Remedy:  "Open the item in Outlook. If the attachment is damaged there too, remove it and run again; otherwise move the item by hand.",
	}
	ShortAttachment = finding.Rule{ // A4, A5
		Code: "short-attachment", Severity: finding.Changed,
		Summary: "An attachment is smaller than the old server says it is, so it may be incomplete.",
		Remedy:  "Open the attachment in Zimbra. If it is damaged there and whole in Outlook, move it by hand.",
	}
	CutValue = finding.Rule{ // A4, A5
		Code: "cut-value", Severity: finding.Failed,
		Summary: "An attachment or a body came with fewer bytes than the old server states for it, or than its own format calls for.",
		Remedy:  "Open the item in Outlook. If it is whole there, move it by hand. If it is no longer there than what came, set source.dialect.sizes to ignored and run again.",
	}
	ShortItem = finding.Rule{ // A5
		Code: "short-item", Severity: finding.Changed,
		Summary: "The item is far smaller than the old server says it is, so something may be missing.",
		Remedy:  "Compare it with Outlook, and move it by hand if it has more there.",
	}
	DialectUnsettled = finding.Rule{ // A7
		Code: "dialect-unsettled", Severity: finding.Failed,
		Summary: "A value can be read in two ways, and the old server has not yet shown which it means.",
		Remedy:  "Run again, since a later item may have shown it. If it stays, compare `e4l2zimbra inspect` with Outlook and give the setting that is named.",
	}
	DialectMisfit = finding.Rule{ // A4, A7
		Code: "dialect-misfit", Severity: finding.Failed,
		Summary: "A value does not have the form that the old server's dialect calls for.",
		Remedy:  "If you have given the setting that is named, correct or remove it. Otherwise look at the object with `e4l2zimbra inspect`, and move it by hand with Outlook.",
	}
	MissingAttachment = finding.Rule{ // A6
		Code: "missing-attachment", Severity: finding.Failed,
		Summary: "The item is marked as having an attachment, but the old server listed none.",
		Remedy:  inspectRemedy,
	}
	FlaggedAttachment = finding.Rule{ // A6
		Code: "flagged-attachment", Severity: finding.Changed,
		Summary: "The item's flags hint at an attachment, but the old server listed none.",
		Remedy:  "Open the item in Outlook, and if it has an attachment there, move the item by hand.",
	}
	UnreadableChild = finding.Rule{ // A6
		Code: "unreadable-child", Severity: finding.Failed,
		Summary: "The old server listed a recipient or an attachment that could not be read.",
		Remedy:  inspectRemedy,
	}
	MissingRecipients = finding.Rule{ // A6
		Code: "missing-recipients", Severity: finding.Changed,
		Summary: "The item shows the names of recipients, but the old server listed none, so their addresses may be missing.",
		Remedy:  "Compare the item with Outlook if its recipients matter.",
	}
	UnreadableACL = finding.Rule{ // A9
		Code: "unreadable-acl", Severity: finding.Changed,
		Summary: "The folder's permissions could not be understood, so it is shared with nobody.",
		Remedy:  "Look up the permissions in Outlook, and share the folder in Zimbra by hand.",
	}
	RoleByName = finding.Rule{ // A10
		Code: "special-folder-by-name", Severity: finding.Info,
		Summary: "The folder was recognised as a special folder by its name alone.",
		Remedy:  "Check in the report that each special folder goes where it should; a folder override corrects one.",
	}
	OverLimit = finding.Rule{
		Code: "source-limit", Severity: finding.Failed,
		Summary: "The old server's answer passes a limit that no sound item or folder comes near.",
		Remedy:  "The object is probably damaged. Copy it in Outlook, delete the original, and run again.",
	}
)

// What the folder tree can have wrong with it.
var (
	DetachedFolder = finding.Rule{
		Code: "detached-folder", Severity: finding.Changed,
		Summary: "The folder's parent is missing or lies inside the folder itself, so it was put at the top.",
		Remedy:  "Move the folder in Zimbra, or place it with a folder override.",
	}
	OutsideTree = finding.Rule{
		Code: "folder-outside-tree", Severity: finding.Info,
		Summary: "The store has a folder outside the user's tree, which Outlook does not show and which is not read.",
		Remedy:  "Nothing needs doing: such folders hold the old server's and Outlook's own data.",
	}
)

func breaks(err error, rule finding.Rule) bool {
	found, ok := errors.AsType[finding.Finding](err)
	return ok && found.Code == rule.Code
}
