package deliver

import "e4l2zimbra/finding"

const (
	compareByHand = "If the change in Outlook matters, the user repeats it in Zimbra."
	resendByHand  = "To get the new version, delete the item in Zimbra, empty the Trash, and run `e4l2zimbra migrate --resend-removed`."
)

var (
	editedOnBothSides = finding.Rule{Code: "edited-on-both-sides", Severity: finding.Changed,
		Summary: "The item was changed at the source and in Zimbra; Zimbra's version was kept.", Remedy: compareByHand}
	movedOnBothSides = finding.Rule{Code: "moved-on-both-sides", Severity: finding.Changed,
		Summary: "The item was moved at the source, but stays where the user may have put it in Zimbra.", Remedy: compareByHand}
	folderChangedOnBothSides = finding.Rule{Code: finding.CodeFolderChangedOnBothSides, Severity: finding.Changed,
		Summary: "The folder was renamed or moved at the source and in Zimbra; Zimbra's name was kept.", Remedy: compareByHand}
	changedButRemoved = finding.Rule{Code: "changed-but-removed", Severity: finding.Changed,
		Summary: "The item was changed at the source after the user had deleted it in Zimbra; it stays deleted.",
		Remedy:  "If it is wanted, take it out of Zimbra's Trash, or run `e4l2zimbra migrate --resend-removed`."}
	changedButUnproven = finding.Rule{Code: "changed-but-unproven", Severity: finding.Changed,
		Summary: "The item was changed at the source, but the checkpoint cannot show that Zimbra's version is unedited, so that was kept.",
		Remedy:  resendByHand}
	tooOldToUpdate = finding.Rule{Code: "too-old-to-update", Severity: finding.Changed,
		Summary: "An appointment from before 1970 was changed at the source. Zimbra would delete it on an update, so the old version was kept.",
		Remedy:  resendByHand}
	notRepaired = finding.Rule{Code: "not-repaired", Severity: finding.Changed,
		Summary: "An earlier release sent this appointment or task in a form that Zimbra may have altered. It may have been edited since, so it was left as it is.",
		Remedy:  "The user checks its text, its attendees and its moved occurrences. Or delete it in Zimbra, empty the Trash, and run `e4l2zimbra migrate --resend-removed`."}
	deletedButTouched = finding.Rule{Code: "deleted-but-touched", Severity: finding.Changed,
		Summary: "The item was deleted at the source, but the user may have worked with it in Zimbra, so it stays.",
		Remedy:  "The user deletes it in Zimbra if it is not wanted."}
	retired = finding.Rule{Code: "deleted-at-source", Severity: finding.Info,
		Summary: "The item was deleted at the source, and has moved to a holding folder in Zimbra.",
		Remedy:  "The user deletes the folders named \"Deleted at source\" when nothing in them is missed."}
	deletionsNotFollowed = finding.Rule{Code: "deletions-not-followed", Severity: finding.Changed,
		Summary: "Some migrated items were not seen at the source. A filter or a failure may have hidden them, so they stay where they are.",
		Remedy:  "If they were deleted, a pass with no filter and no failure moves them to the holding folder."}
	alreadyInZimbra = finding.Rule{Code: "already-in-zimbra", Severity: finding.Changed,
		Summary: "Zimbra has this meeting already, by invitation or import; that version was kept.",
		Remedy:  "Notes that the user made on it in Outlook are in the files that `e4l2zimbra export` writes."}
	photoAsFile = finding.Rule{Code: "photo-as-file", Severity: finding.Changed,
		Summary: "Zimbra cannot read a contact's photo, so it is kept as an attached file.",
		Remedy:  "The user sets a new photo; `e4l2zimbra export` saves the old one."}
	intoTaken = finding.Rule{Code: "into-taken", Severity: finding.Failed,
		Summary: "The folder that a new row names under `into` holds, or may hold, what another source has brought, so nothing was changed.",
		Remedy:  "Name another folder under `into`. If the checkpoint was lost, you can also run a pass without that row, and then add it again."}
	folderHoldsArchive = finding.Rule{Code: finding.CodeFolderHoldsArchive, Severity: finding.Changed,
		Summary: "The folder was renamed, moved or deleted at the source. It stays as it is in Zimbra, because another row's archive lies in it.",
		Remedy:  "None, or move the archive out of the folder in Zimbra, and the next pass follows."}
	nameTaken = finding.Rule{Code: "folder-name-in-use", Severity: finding.Changed,
		Summary: "Zimbra has a shared or different folder of this name, so the folder got a number.",
		Remedy:  "Rename it in Zimbra, or give it another name with overrides.folders."}

	foundElsewhere = finding.Rule{Code: "found-elsewhere", Severity: finding.Changed,
		Summary: "A rediscovered item is in another folder than at the source. It stays there, since the user may have moved it.",
		Remedy:  "None, or the user moves it."}

	fenceClosed = finding.Rule{Code: "taken-over", Severity: finding.Failed,
		Summary: "A run from another state folder has begun on this account, or the mailbox was restored from a backup.",
		Remedy:  "See that only one run migrates into the account, and run the same command again."}
)

var existingNotMoved = finding.Rule{Code: "existing-mail-not-moved", Severity: finding.Changed,
	Summary: "The mail was moved at the source. Zimbra has it from elsewhere, so it was left where it is.",
	Remedy:  "If it matters, the user moves it in Zimbra."}
