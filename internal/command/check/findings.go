package check

import "e4l2zimbra/finding"

const runCommands = "Run the commands that are named below, or ask the provider to"

// What needs mending.
var (
	wrongSetting = finding.Rule{Code: "wrong-setting", Severity: finding.Failed,
		Summary: "A setting does not suit the server.",
		Remedy:  "Correct it in the configuration."}
	noAnswer = finding.Rule{Code: "no-answer", Severity: finding.Failed,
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
	sameAccount = finding.Rule{Code: "same-account", Severity: finding.Failed,
		Summary: "Two targets are addresses of one Zimbra account, which would get both users' items.",
		Remedy:  "Give each row of the mailbox list an account of its own."}
	missingDomain = finding.Rule{Code: "no-such-domain", Severity: finding.Failed,
		Summary: "Zimbra has no such domain. Is it spelt right?",
		Remedy:  "If not, correct the mailbox list or target.domain. If it is, run the commands that are named below."}
	doubtfulDomain = finding.Rule{Code: "doubtful-domain", Severity: finding.Failed,
		Summary: "Zimbra has no such domain, and it looks like a slip for another. No command creates it or its accounts.",
		Remedy:  "Correct the mailbox list or target.domain. If the domain is meant, create it with `zmprov createDomain NAME`."}
	smallQuota = finding.Rule{Code: "quota-too-small", Severity: finding.Failed,
		Summary: "The account's quota is too small for its mailbox.",
		Remedy:  runCommands + " raise zimbraMailQuota."}
	smallContactLimit = finding.Rule{Code: "contact-limit-too-small", Severity: finding.Failed,
		Summary: "The account may hold fewer contacts than its mailbox has.",
		Remedy:  runCommands + " raise zimbraContactMaxNumEntries."}
	smallUploadLimit = finding.Rule{Code: "upload-limit-too-small", Severity: finding.Failed,
		Summary: "An item is larger than Zimbra's upload limit.",
		Remedy:  runCommands + " raise zimbraFileUploadMaxSize."}
	zeroUploadLimit = finding.Rule{Code: "upload-limit-zero", Severity: finding.Failed,
		Summary: "zimbraFileUploadMaxSize is 0, which does not mean unlimited: Zimbra then stores no upload.",
		Remedy:  runCommands + " raise it."}
)

// What is worth knowing.
var (
	sizesUnknown = finding.Rule{Code: "sizes-unknown", Severity: finding.Info,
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
	uploadLimitUnknown = finding.Rule{Code: "upload-limit-unknown", Severity: finding.Info,
		Summary: "Zimbra does not tell its upload limit.",
		Remedy:  "Compare `zmprov getConfig zimbraFileUploadMaxSize` with the largest item in the dry run's report."}
	damagedItem = finding.Rule{Code: "damaged-sample", Severity: finding.Changed,
		Summary: "A sampled item is damaged, and will not migrate.",
		Remedy:  "Run `e4l2zimbra migrate --dry-run`, whose report names every such item and what to do."}
	contradicted = finding.Rule{Code: "assumption-contradicted", Severity: finding.Changed,
		Summary: "Exchange4Linux answers differently from what this program assumes.",
		Remedy:  "See what that affects in the dry run's report, and report it with the file from `e4l2zimbra inspect --capture FILE`."}
)

// remediesHere replace those of a migration, by probe and code, where a first
// contact calls for another.
var remediesHere = map[[2]string]string{
	{wsdlProbe, "source-unavailable"}:    "Check source.wsdl, and that this machine can reach that address.",
	{loginProbe, "source-unavailable"}:   "Check the endpoint that the WSDL names, which source.url overrides, and the server's Apache error log.",
	{loginProbe, "source-fault"}:         "Check the endpoint that the WSDL names, which source.url overrides. If it is right, report this with the file from `e4l2zimbra inspect --capture FILE`.",
	{treeProbe, "source-fault"}:          "Check the name in the mailbox list. If it is right, report this with the file from `e4l2zimbra inspect --capture FILE STORE`.",
	{delegationProbe, "no-such-account"}: "Run the commands that are named below, or correct the mailbox list.",
	{hostedProbe, "target-login"}:        "Check that the account exists and is active, then target.preauth_key and this machine's clock, or the row's target_password.",
}
