package shares

import "e4l2zimbra/finding"

// UnknownGrantee is the one loss that the configuration can mend.
var UnknownGrantee = finding.Rule{Code: "share-unknown-grantee", Severity: finding.Changed,
	Summary: "A folder was shared with a user or group that has no known account in Zimbra, so that share is left out.",
	Remedy:  "Add the name to the mailbox list or to the address overrides and migrate again, or share the folder by hand."}

var (
	anonymousShare = finding.Rule{Code: "share-anonymous", Severity: finding.Changed,
		Summary: "A folder was open to anonymous users. In Zimbra that would be the whole Internet, so that share is left out.",
		Remedy:  "If the folder is meant to be public, its owner can share it in Zimbra."}
	archivedGrantee = finding.Rule{Code: "share-grantee-archived", Severity: finding.Changed,
		Summary: "A folder was shared with someone whose mailbox is filed in another's account. That share passes to nobody.",
		Remedy:  "If somebody else needs the folder now, its owner can share it in Zimbra."}
	archiveShare = finding.Rule{Code: "share-of-archive", Severity: finding.Changed,
		Summary: "A folder of an archive was shared. It is now part of another's account, so that share is left out.",
		Remedy:  "If the person named still needs the folder, the account's owner can share it in Zimbra."}
	ownItemsOnly = finding.Rule{Code: "share-own-items-only", Severity: finding.Changed,
		Summary: "Someone could edit or delete only their own items in a shared folder. Zimbra has no such right, so they lose it.",
		Remedy:  "If they may edit all items, make them a manager of the folder in Zimbra."}
	rightsNarrowed = finding.Rule{Code: "share-narrowed", Severity: finding.Changed,
		Summary: "Someone gets fewer rights on a shared folder, because the nearest ones in Zimbra would allow more than they had.",
		Remedy:  "If they need more, the folder's owner can widen the share in Zimbra."}
	groupNarrowed = finding.Rule{Code: "share-group-narrowed", Severity: finding.Changed,
		Summary: "A folder's share with a group is reduced or left out, because someone who is or may be in it was allowed less and Zimbra cannot make such an exception.",
		Remedy:  "Share the folder in Zimbra with a group that leaves out the person named. If they have left the firm, remove their row at the source and migrate again."}
	defaultNarrowed = finding.Rule{Code: "share-default-narrowed", Severity: finding.Changed,
		Summary: "A folder's share with everyone is reduced or left out, because someone was allowed less and Zimbra cannot make such an exception.",
		Remedy:  "Share the folder in Zimbra with a group that leaves out the person named."}
)
