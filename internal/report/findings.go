package report

import "e4l2zimbra/finding"

// The codes of other packages' findings that are shown apart.
const (
	unresolvedAddressCode = "unresolved-address"
	oversizeCode          = "oversize"
	filteredOutCode       = "filtered-out"
	grantWithheldCode     = "grant-withheld"
)

var unexplained = finding.Rule{
	Code:     "unexplained-failure",
	Severity: finding.Failed,
	Summary:  "The item failed, and no cause was recorded.",
	Remedy:   "Run the command again. If the item fails again, look for its id in the log.",
}

func rank(severity finding.Severity) int {
	switch severity {
	case finding.Failed:
		return 3
	case finding.Changed:
		return 2
	case finding.Skipped:
		return 1
	}
	return 0
}

// worst gives the first of the gravest findings, or an empty Info.
func worst(list finding.List) finding.Finding {
	gravest := finding.Finding{Rule: finding.Rule{Severity: finding.Info}}
	for i := range list {
		if gravest.Code == "" || rank(list[i].Severity) > rank(gravest.Severity) {
			gravest = list[i]
		}
	}
	return gravest
}
