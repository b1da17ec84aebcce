package share

import "e4l2zimbra/finding"

var (
	grantWithheld = finding.Rule{Code: "grant-withheld", Severity: finding.Changed,
		Summary: "A folder was not shared as it is at the source.",
		Remedy:  "Remove the obstacle and run `e4l2zimbra migrate` again, or have the owner share the folder in Zimbra."}
	grantFailed = finding.Rule{Code: "grant-failed", Severity: finding.Failed,
		Summary: "Zimbra refused to set a folder's shares.",
		Remedy:  "Check that sharing is enabled for the account (zimbraFeatureSharingEnabled), then run the same command again."}
	notMounted = finding.Rule{Code: "share-not-mounted", Severity: finding.Changed,
		Summary: "A shared folder could not be added to the grantee's folder list.",
		Remedy:  "The grantee adds it in Zimbra with \"Find Shares\", or the next `e4l2zimbra migrate` tries again."}
)
