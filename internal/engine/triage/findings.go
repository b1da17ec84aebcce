package triage

import "e4l2zimbra/finding"

const runAgain = "then run the same command again."

func failure(code, summary, remedy string) finding.Rule {
	return finding.Rule{Code: code, Severity: finding.Failed, Summary: summary, Remedy: remedy}
}

var (
	interrupted = failure("interrupted", "The run was interrupted.",
		"Run the same command again; it carries on where it stopped.")
	diskFull = failure("disk-full", "This machine's disk is full.",
		"Free some space in the state or export folder, "+runAgain)
	localFile = failure("local-file", "A file on this machine cannot be read or written.",
		"Check the disk and the rights on that file, "+runAgain)
	// Unexpected is the rule of an error that no other rule knows.
	Unexpected = failure("unexpected", "Something unforeseen went wrong.",
		"Run the same command again. If it stays, report it with e4l2zimbra.log from the state folder.")

	sourceLogin = failure("source-login", "Exchange4Linux refused the user name or password.",
		"Correct source.username and source.password, or this row's source_password in the mailbox list.")
	sourceRefused = failure("source-refused", "Exchange4Linux does not let this login read here.",
		"Put the user's own password into the source_password column of the mailbox list, "+runAgain)
	sourceNotFound = failure("source-not-found", "The source says that this does not exist.",
		"Check the name in the mailbox list, or the item in Outlook. If it was just deleted, the next run is clean.")
	sourceUnavailable = failure("source-unavailable", "Exchange4Linux does not answer properly.",
		"Check the server and its Apache error log, "+runAgain)
	sourceSetting = failure("source-setting", "Exchange4Linux cannot be used as it is configured.",
		"Correct the setting that is named, "+runAgain)
	sourceDialect = failure("source-dialect", "Exchange4Linux answers in a way that cannot be read without guessing.",
		"Try what the cause names under source.dialect, which docs/internals/swap.md explains. If nothing fits, report it with the file from `e4l2zimbra inspect --capture FILE`.")
	// SourceFault is the rule of a fault whose wording says nothing known.
	SourceFault = failure("source-fault", "Exchange4Linux reported an error.",
		"Look at it with `e4l2zimbra inspect STORE OBJECT` or in Outlook, mend it or copy it by hand, "+runAgain)

	targetUnreachable = failure("target-unreachable", "Zimbra cannot be reached.",
		"Check target.url and that Zimbra is running, "+runAgain)
	// TargetCertificate is the usual end of a first contact: Zimbra signs its own.
	TargetCertificate = failure("target-certificate", "Zimbra's certificate cannot be verified.",
		"Copy /opt/zimbra/conf/ca/ca.pem from the server, name it as target.ca_file, and use the certificate's host name in target.url.")
	targetSilent = failure("target-silent", "Zimbra's answer did not arrive.",
		"Point target.url at the mailbox server itself instead of a proxy, "+runAgain)
	targetBusy = failure("target-busy", "Zimbra cannot take the request just now.",
		"Look for the cause in Zimbra's mailbox.log, "+runAgain)
	targetMaintenance = failure("target-maintenance", "The Zimbra mailbox is in maintenance mode.",
		"Wait for the backup or move to end, or set zimbraAccountStatus (or the domain's zimbraDomainStatus) to active, "+runAgain)
	targetFolderGone = failure("target-folder-gone", "The folder was deleted in Zimbra during the run.",
		"Run the same command again; it creates the folder anew.")
	targetFailure = failure("target-failure", "Zimbra failed with an internal error.",
		"Look for the cause in Zimbra's mailbox.log, "+runAgain)
	targetRefused = failure("target-refused", "Zimbra refused it.",
		"Look at the item with `e4l2zimbra inspect STORE OBJECT`; `e4l2zimbra export` saves it as a file.")
	targetLogin = failure("target-login", "Zimbra refused the login.",
		"Correct target.username and target.password, target.preauth_key, or this row's target_password.")
	loginNotTried = failure("logins-not-tried", "After several failed logins no more were tried, since Zimbra bans this machine at the eleventh.",
		"Correct the logins that Zimbra refused, "+runAgain)
	loginRefusedBefore = failure("login-refused-before", "Zimbra has refused this password or key before, and more failures would have it ban this machine.",
		"Correct it. If you have mended the account in Zimbra instead, `e4l2zimbra check` tries it again.")
	banned = failure("banned", "Zimbra has banned this machine's address for its failed logins.",
		"Correct the logins that Zimbra refused, wait 20 minutes, "+runAgain)
	homeUnreachable = failure("home-server-unreachable", "The account lives on another mailbox server than target.url, and that one cannot be used.",
		"Let this machine reach the named server under that name and port, with a certificate that target.ca_file covers. "+
			"Or run these mailboxes apart with --mailbox, and with that server as target.url.")
	targetDenied = failure("target-denied", "Zimbra denies this login the access that it needs.",
		"Use a global administrator as target.username, or one with the adminLoginAs right on this account.")
	wrongTargetURL = failure("wrong-target-url", "Zimbra does not serve the request at this address.",
		"With an administrator's login, target.url must be the admin port, usually https://HOST:7071.")
	noSuchAccount = failure("no-such-account", "The account does not exist in Zimbra.",
		"Create it (`e4l2zimbra check` writes the command) or correct the mailbox list, "+runAgain)
	accountInactive = failure("account-inactive", "The Zimbra account is not active.",
		"Set its zimbraAccountStatus to active, "+runAgain)
	quotaFull = failure("quota-full", "The Zimbra mailbox is full.",
		"Raise the account's zimbraMailQuota, or the domain's zimbraDomainAggregateQuota, "+runAgain)
	tooManyContacts = failure("too-many-contacts", "The Zimbra mailbox holds as many contacts as it may.",
		"Raise the account's zimbraContactMaxNumEntries, "+runAgain)
	proxyLimit = failure("proxy-limit", "A proxy in front of Zimbra refuses a request of this size.",
		"Point target.url at the mailbox server itself, or raise the proxy's limit, "+runAgain)
	// Oversize is also what a dry run foresees.
	Oversize = failure(finding.CodeOversize, "The item is larger than Zimbra accepts.",
		"Raise the limit with `zmprov mcf zimbraFileUploadMaxSize BYTES`, "+runAgain)
)
