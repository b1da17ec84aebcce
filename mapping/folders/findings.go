package folders

import "e4l2zimbra/finding"

var (
	nameRepaired = finding.Rule{Code: "folder-renamed", Severity: finding.Changed,
		Summary: "A folder gets another name, because Zimbra cannot keep the one it has.",
		Remedy:  "To choose the name yourself, add a folder override."}
	nameTaken = finding.Rule{Code: "folder-name-taken", Severity: finding.Changed,
		Summary: "A folder's name gets a number, because Zimbra takes it for that of another folder.",
		Remedy:  "To choose the name yourself, add a folder override that no other folder shares."}
	overridden = finding.Rule{Code: "folder-overridden", Severity: finding.Info,
		Summary: "A folder goes where an override in the configuration sends it.",
		Remedy:  "Nothing is needed."}
	purgedByZimbra = finding.Rule{Code: "folder-purged-by-zimbra", Severity: finding.Changed,
		Summary: "An override sends a folder to Trash or Junk, which Zimbra empties after 30 days by default.",
		Remedy:  "To keep the items, remove the override or raise zimbraMailTrashLifetime and zimbraMailSpamLifetime."}
	moved = finding.Rule{Code: "folder-moved", Severity: finding.Changed,
		Summary: "A folder gets another place in the tree, because it cannot keep the one it has.",
		Remedy:  "To choose the place yourself, add a folder override."}
	added = finding.Rule{Code: "folder-added", Severity: finding.Changed,
		Summary: "A folder is added for items that cannot stay where they were.",
		Remedy:  "Tell the user where to find them."}
)
