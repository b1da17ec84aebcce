package body

import "e4l2zimbra/finding"

var (
	damagedRTF = finding.Rule{
		Code: "damaged-rtf", Severity: finding.Changed,
		Summary: "The formatted text is damaged. What could be read arrives, and the damaged original is attached.",
		Remedy:  "Open the item in Outlook before the old server goes, and check that no text is missing.",
	}
	unknownCodePage = finding.Rule{
		Code: "unknown-code-page", Severity: finding.Changed,
		Summary: "The HTML text is in a code page that cannot be converted. Mail leaves that to Zimbra where it can. Otherwise letters outside ASCII may be garbled.",
		Remedy:  "Look at the item in Zimbra. If its text is unreadable, copy it from Outlook.",
	}
)
