package probe

import "e4l2zimbra/finding"

// What needs mending.
var (
	wrongSetting = finding.Rule{Code: "wrong-setting", Severity: finding.Failed,
		Summary: "A setting does not suit the server.",
		Remedy:  "Correct it in the configuration."}
	// NoAnswer is the error of a probe that was given up.
	NoAnswer = finding.Rule{Code: "no-answer", Severity: finding.Failed,
		Summary: "The server gave no answer in time.",
		Remedy:  "Check the address and any firewall on the way, and whether the server is overloaded."}
	noUsers = finding.Rule{Code: "no-user-list", Severity: finding.Failed,
		Summary: "Exchange4Linux does not name its users, and there is no mailbox list.",
		Remedy:  "Write a mailbox list, and name it under mailboxes in the configuration."}
	unknownUser = finding.Rule{Code: "unknown-user", Severity: finding.Failed,
		Summary: "The mailbox list names a user that Exchange4Linux does not have.",
		Remedy:  "Correct the source column of that row, or remove the row."}
	unlistedUser = finding.Rule{Code: "unlisted-user", Severity: finding.Failed,
		Summary: "A user is neither in the mailbox list nor excluded, and would be left behind.",
		Remedy:  "Add a row to the mailbox list, or name the user under exclude."}
	unlistedPublic = finding.Rule{Code: "unlisted-public-folders", Severity: finding.Failed,
		Summary: "The public folders are neither in the mailbox list nor excluded, and would be left behind.",
		Remedy:  "Give PUB:: a row in the mailbox list, with an account of its own, or name 'PUB::' under exclude."}
	unknownExclusion = finding.Rule{Code: "unknown-exclusion", Severity: finding.Failed,
		Summary: "A name under exclude is no user of Exchange4Linux. If it is misspelt, its user would be migrated.",
		Remedy:  "Correct the name, or remove it."}
)

// What is worth knowing.
var (
	// SizesUnknown is for a mailbox that has not been measured.
	SizesUnknown = finding.Rule{Code: "sizes-unknown", Severity: finding.Info,
		Summary: "No dry run has measured the mailbox, so quotas and size limits were not compared with it.",
		Remedy:  "Run `e4l2zimbra migrate --dry-run`, then check again."}
	usersUnknown = finding.Rule{Code: "users-unknown", Severity: finding.Info,
		Summary: "Exchange4Linux does not name its users, so nothing shows whether the mailbox list has them all.",
		Remedy:  "Compare the list with the users on the server."}
	publicUnknown = finding.Rule{Code: "public-folders-unknown", Severity: finding.Info,
		Summary: "The public folders could not be read, so nothing shows whether there are any.",
		Remedy:  "Look in Outlook. If there are none to keep, name 'PUB::' under exclude."}
	sampleCut = finding.Rule{Code: "sample-cut-short", Severity: finding.Info,
		Summary: "Folders that take long to list were left out of the sample.",
		Remedy:  "Run `e4l2zimbra migrate --dry-run`, which waits for them and reads every item."}
	damagedItem = finding.Rule{Code: "damaged-sample", Severity: finding.Changed,
		Summary: "A sampled item is damaged, and will not migrate.",
		Remedy:  "Run `e4l2zimbra migrate --dry-run`, whose report names every such item and what to do."}
	listedTwice = finding.Rule{Code: "file-listed-twice", Severity: finding.Changed,
		Summary: "Two rows of one account seem to have copies of one file. The account would get twice whatever both hold.",
		Remedy:  "Unless that is meant, remove the older copy's row. If it has been migrated, run `e4l2zimbra undo --mailbox FILE` first."}
	contradicted = finding.Rule{Code: "assumption-contradicted", Severity: finding.Changed,
		Summary: "Exchange4Linux answers differently from what this program assumes.",
		Remedy:  "See what that affects in the dry run's report, and report it with the file from `e4l2zimbra inspect --capture FILE`."}
)
