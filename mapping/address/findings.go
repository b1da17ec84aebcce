package address

import "e4l2zimbra/finding"

// Unresolved is about the old address, or else the name.
var Unresolved = finding.Rule{
	Code: "unresolved-address", Severity: finding.Changed,
	Summary: "A person has no Internet address. The name is kept, but a reply will not reach them.",
	Remedy:  "Add the old address to the person's aliases in the mailbox list, or to the address overrides.",
}
