package body

import "e4l2zimbra/finding"

var (
	damagedRTF = finding.Rule{
		Code: "damaged-rtf", Severity: finding.Changed,
		Summary: "The formatted text is damaged. What could be read arrives, and the damaged original is attached.",
		Remedy:  "Open the item in Outlook before the old server goes, and check that no text is missing.",
	}
	rtfPictures = finding.Rule{
		Code: "rtf-pictures", Severity: finding.Changed,
		Summary: "The formatted text holds pictures that Zimbra cannot show in place.",
		Remedy:  "Open the attached RTF file in a word processor to see them.",
	}
)
