package wire

import "e4l2zimbra/finding"

// The findings of a Builder.
var (
	UnreadableValue = finding.Rule{Code: "unreadable-value", Severity: finding.Changed,
		Summary: "A property's value has no form that its type allows, so it was not used.",
		Remedy:  "Look at the item with `e4l2zimbra inspect`, and enter the value in Zimbra by hand if it matters."}
	ConflictingValues = finding.Rule{Code: "conflicting-values", Severity: finding.Changed,
		Summary: "The old server gave two different values for one property, and only one was used.",
		Remedy:  "Compare the two with `e4l2zimbra inspect`, and correct the item in Zimbra if the other one is right."}
	CutCopy = finding.Rule{Code: "cut-copy", Severity: finding.Changed,
		Summary: "The old server has only a shortened copy of a subject, name or comment.",
		Remedy:  "Complete the text in Zimbra if its end is missing."}
	MaybeUnicode = finding.Rule{Code: "maybe-unicode", Severity: finding.Changed,
		Summary: "A text is too short to show whether it has 8 or 16 bits a character, so it may have been misread.",
		Remedy:  "Look at the item in Zimbra. If the text is unreadable, copy it from Outlook."}
	EmptyLargeValue = finding.Rule{Code: "empty-large-value", Severity: finding.Changed,
		Summary: "The old server announced a body or an attachment as large, and then gave no bytes of it.",
		Remedy:  "Open the item in Outlook. If the body or the attachment has content there, move the item by hand."}
)
