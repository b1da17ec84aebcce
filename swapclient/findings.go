package swapclient

import (
	"errors"

	"e4l2zimbra/finding"
)

// The findings that only a SWAP server gives. Packages mapi and wire have the others.
var (
	ShortAttachment = finding.Rule{Code: "short-attachment", Severity: finding.Changed,
		Summary: "An attachment is smaller than the old server says it is, so it may be incomplete.",
		Remedy:  "Open the attachment in Zimbra. If it is damaged there and whole in Outlook, move it by hand."}
	CutValue = finding.Rule{Code: "cut-value", Severity: finding.Failed,
		Summary: "An attachment or a body came with fewer bytes than the old server states for it, or than its own format calls for.",
		Remedy:  "Open the item in Outlook. If it is whole there, move it by hand. If it is no longer there than what came, set source.dialect.sizes to ignored and run again."}
	ShortItem = finding.Rule{Code: "short-item", Severity: finding.Changed,
		Summary: "The item is far smaller than the old server says it is, so something may be missing.",
		Remedy:  "Compare it with Outlook, and move it by hand if it has more there."}
	DialectUnsettled = finding.Rule{Code: "dialect-unsettled", Severity: finding.Failed,
		Summary: "A value can be read in two ways, and the old server has not yet shown which it means.",
		Remedy:  "Run again, since a later item may have shown it. If it stays, compare `e4l2zimbra inspect` with Outlook and give the setting that is named."}
	DialectMisfit = finding.Rule{Code: "dialect-misfit", Severity: finding.Failed,
		Summary: "A value does not have the form that the old server's dialect calls for.",
		Remedy:  "If you have given the setting that is named, correct or remove it. Otherwise look at the object with `e4l2zimbra inspect`, and move it by hand with Outlook."}
	OutsideTree = finding.Rule{Code: "folder-outside-tree", Severity: finding.Info,
		Summary: "The store has a folder outside the user's tree, which Outlook does not show and which is not read.",
		Remedy:  "Nothing needs doing: such folders hold the old server's and Outlook's own data."}
)

func isFinding(err error, rule finding.Rule) bool {
	found, ok := errors.AsType[finding.Finding](err)
	return ok && found.Code == rule.Code
}
