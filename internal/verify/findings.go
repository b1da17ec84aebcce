package verify

import "e4l2zimbra/finding"

// A Failed rule is a difference. Any other is listed apart, and the mailbox still passes.
var (
	missing = finding.Rule{Code: "missing", Severity: finding.Failed,
		Summary: "The item is in Exchange4Linux, but not in Zimbra.",
		Remedy:  "Run `e4l2zimbra migrate`. If the item fails there, that report gives the cause."}
	partMissing = finding.Rule{Code: "part-missing", Severity: finding.Failed,
		Summary: "A long series is stored in several parts, and one of them is not in Zimbra.",
		Remedy:  "Run `e4l2zimbra migrate`. If the part stays missing, delete the series in Zimbra and run `e4l2zimbra migrate --resend-removed`."}
	extraCopy = finding.Rule{Code: "extra-copy", Severity: finding.Failed,
		Summary: "Zimbra has the item more than once, from separate deliveries.",
		Remedy:  "Run `e4l2zimbra migrate`, which removes its own extra copies unless they were touched. Delete any that remain by hand."}
	usersCopy = finding.Rule{Code: "copied-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered once, and someone has since copied it in Zimbra.",
		Remedy:  "Nothing is lost. Ask the user whether the copy is wanted."}
	wrongFolder = finding.Rule{Code: "wrong-folder", Severity: finding.Failed,
		Summary: "The item is in another folder in Zimbra than in Exchange4Linux.",
		Remedy:  "Run `e4l2zimbra migrate`, which follows moves made in Exchange4Linux. If it stays there, move it by hand."}
	movedByUser = finding.Rule{Code: "moved-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered, and someone has since moved it to another folder in Zimbra.",
		Remedy:  "Nothing is lost. Ask the user whether the move was meant."}
	wrongDate = finding.Rule{Code: "wrong-date", Severity: finding.Failed,
		Summary: "The item has another date in Zimbra than in Exchange4Linux.",
		Remedy:  resendRemedy}
	wrongContent = finding.Rule{Code: "wrong-content", Severity: finding.Failed,
		Summary: "The item's content in Zimbra is not what Exchange4Linux holds.",
		Remedy:  resendRemedy}
	editedByUser = finding.Rule{Code: "edited-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered, and someone has since edited it in Zimbra.",
		Remedy:  "The version in Zimbra is kept. Ask the user whether the edit was meant."}
	folderMissing = finding.Rule{Code: "folder-missing", Severity: finding.Failed,
		Summary: "The folder is in Exchange4Linux, but not in Zimbra.",
		Remedy:  "Run `e4l2zimbra migrate`."}
	folderBehind = finding.Rule{Code: "folder-changed-at-source", Severity: finding.Failed,
		Summary: "The folder has been renamed or moved in Exchange4Linux, and Zimbra has not followed.",
		Remedy:  "Run `e4l2zimbra migrate`."}
	folderMoved = finding.Rule{Code: "folder-moved-in-zimbra", Severity: finding.Failed,
		Summary: "The folder was delivered, and someone has since moved it in Zimbra.",
		Remedy:  "Its items were compared where they are now. Ask the user whether the move was meant."}

	removed = finding.Rule{Code: "removed-in-zimbra", Severity: finding.Changed,
		Summary: "Delivered, since removed in Zimbra.",
		Remedy:  "None, if the user deleted it. `e4l2zimbra migrate --resend-removed` delivers items again."}
	folderRenamed = finding.Rule{Code: "folder-renamed-in-zimbra", Severity: finding.Info,
		Summary: "The folder was delivered, and someone has since renamed it in Zimbra.",
		Remedy:  "None. Its items were compared under the new name."}
	onlyInZimbra = finding.Rule{Code: "no-longer-at-source", Severity: finding.Changed,
		Summary: "The item was delivered, and Exchange4Linux no longer has it.",
		Remedy:  "`e4l2zimbra migrate` moves it to the folder \"Deleted at source\", unless its user has touched it."}
	byInvitation = finding.Rule{Code: "arrived-by-invitation", Severity: finding.Info,
		Summary: "Zimbra has the meeting from an invitation, not from the migration, so its times and content were not compared.",
		Remedy:  "None."}
	dateUnseen = finding.Rule{Code: "date-not-compared", Severity: finding.Info,
		Summary: "Exchange4Linux lists some mail without its date, so that was not compared.",
		Remedy:  "`e4l2zimbra verify --deep` reads every item, and compares these dates too."}
	partlyCompared = finding.Rule{Code: "partly-compared", Severity: finding.Changed,
		Summary: "Some folders of the mailbox were not compared, because a filter leaves them out or they could not be listed.",
		Remedy:  "None, if the filter is meant."}
	noCheckpoint = finding.Rule{Code: "no-checkpoint", Severity: finding.Info,
		Summary: "The migration's records were not at hand, so what a user has deleted or moved in Zimbra counts as missing or misplaced.",
		Remedy:  "To tell these apart, verify with the migration's state folder while no other run uses it."}
)

const resendRemedy = "Run `e4l2zimbra migrate`, which brings changes made in Exchange4Linux. " +
	"If it still differs, delete it in Zimbra, from Trash too, and run `e4l2zimbra migrate --resend-removed`."
