package mapping

import "e4l2zimbra/finding"

// Unmappable is the failure of an item for which no more exact rule exists.
var Unmappable = finding.Rule{
	Code: "unmappable-item", Severity: finding.Failed,
	Summary: "An item was read from the old server but could not be converted.",
	Remedy:  "Check that the state folder's disk is sound and run again. If it still fails, report it with the output of inspect for this item.",
}
