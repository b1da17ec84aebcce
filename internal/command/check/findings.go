package check

import "e4l2zimbra/finding"

const runCommands = "Run the commands that are named below, or ask the provider to"

// What needs mending.
var (
	sameAccount = finding.Rule{Code: "same-account", Severity: finding.Failed,
		Summary: "Two targets are addresses of one Zimbra account, which would get both users' items.",
		Remedy:  "Give each user an account of their own. Rows that are meant to share one must name it by the same address."}
	missingDomain = finding.Rule{Code: "no-such-domain", Severity: finding.Failed,
		Summary: "Zimbra has no such domain. Is it spelt right?",
		Remedy:  "If not, correct the mailbox list or target.domain. If it is, run the commands that are named below."}
	doubtfulDomain = finding.Rule{Code: "doubtful-domain", Severity: finding.Failed,
		Summary: "Zimbra has no such domain, and it looks like a slip for another. No command creates it or its accounts.",
		Remedy:  "Correct the mailbox list or target.domain. If the domain is meant, create it with `zmprov createDomain NAME`."}
	smallQuota = finding.Rule{Code: "quota-too-small", Severity: finding.Failed,
		Summary: "The account's quota is too small for what goes into it.",
		Remedy:  runCommands + " raise zimbraMailQuota."}
	smallContactLimit = finding.Rule{Code: "contact-limit-too-small", Severity: finding.Failed,
		Summary: "The account may hold fewer contacts than go into it.",
		Remedy:  runCommands + " raise zimbraContactMaxNumEntries."}
	smallUploadLimit = finding.Rule{Code: "upload-limit-too-small", Severity: finding.Failed,
		Summary: "An item is larger than Zimbra's upload limit.",
		Remedy:  runCommands + " raise zimbraFileUploadMaxSize."}
	zeroUploadLimit = finding.Rule{Code: "upload-limit-zero", Severity: finding.Failed,
		Summary: "zimbraFileUploadMaxSize is 0, which does not mean unlimited: Zimbra then stores no upload.",
		Remedy:  runCommands + " raise it."}
)

// What is worth knowing.
var uploadLimitUnknown = finding.Rule{Code: "upload-limit-unknown", Severity: finding.Info,
	Summary: "Zimbra does not tell its upload limit.",
	Remedy:  "Compare `zmprov getConfig zimbraFileUploadMaxSize` with the largest item in the dry run's report."}

// accessRemedies replace those of a migration, by probe and code.
var accessRemedies = map[string]map[string]string{
	delegationProbe: {"no-such-account": "Run the commands that are named below, or correct the mailbox list."},
	hostedProbe:     {"target-login": "Check that the account exists and is active, then target.preauth_key and this machine's clock, or the row's target_password."},
}
