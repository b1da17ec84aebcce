package verify

import "e4l2zimbra/finding"

// differenceRules stand in the way of a sign-off, unless they are accepted.
var differenceRules = []finding.Rule{
	storeLeftOut, nothingCompared, notListed,
	missing, partMissing, folderMissing, removed, trashed, extraCopy, copiedByUser, doubledMail,
	wrongFolder, privateItemShared, movedByUser, folderChangedAtSource, folderChangedOnBothSides, folderHoldsArchive, folderMoved,
	wrongDate, wrongContent, editedByUser, wrongFlags, wrongTags, markedByUser,
	shareMissing, shareWithheld, shareUnaddressed, shareUnreadable, shareTooWide, shareChangedByUser, notMounted, unmountedByUser,
}

var (
	storeLeftOut = finding.Rule{Code: finding.CodeStoreLeftOut, Severity: finding.Failed,
		Summary: "A user, or the public folders, are neither in the mailbox list nor excluded, and have not been migrated.",
		Remedy:  "Add a row to the mailbox list (PUB:: for the public folders) and run `e4l2zimbra migrate`, or name the store under exclude."}
	nothingCompared = finding.Rule{Code: "nothing-compared", Severity: finding.Failed,
		Summary: "The source shows no item that the filters let pass, so the comparison proves nothing.",
		Remedy:  "Correct the filters, or see with `e4l2zimbra inspect STORE` whether this login is shown the items."}
	notListed = finding.Rule{Code: "not-listed-at-source", Severity: finding.Failed,
		Summary: "The source does not list a migrated item, yet does not say that it is gone, so a folder may have gone uncompared.",
		Remedy:  "Verify again. If it stays, compare the folders that `e4l2zimbra inspect STORE` shows with those in Outlook."}

	missing = finding.Rule{Code: "missing", Severity: finding.Failed,
		Summary: "The item is in the source, but not in Zimbra.",
		Remedy:  "Run `e4l2zimbra migrate`. If the item fails there, that report gives the cause."}
	partMissing = finding.Rule{Code: "part-missing", Severity: finding.Failed,
		Summary: "A long series is stored in several parts, and one of them is not in Zimbra.",
		Remedy:  "Run `e4l2zimbra migrate`. If the part stays missing, delete the other parts, from Trash too, and run `e4l2zimbra migrate --resend-removed`."}
	folderMissing = finding.Rule{Code: "folder-missing", Severity: finding.Failed,
		Summary: "The folder is in the source, but not in Zimbra.",
		Remedy:  "Run `e4l2zimbra migrate`."}
	removed = finding.Rule{Code: "removed-in-zimbra", Severity: finding.Failed,
		Summary: "The item or folder was delivered, and is no longer in Zimbra.",
		Remedy: "Unless its user meant to delete it, run `e4l2zimbra migrate --resend-removed`. " +
			"Where one part of a series is gone, first delete the others, from Trash too."}
	trashed = finding.Rule{Code: "trashed-in-zimbra", Severity: finding.Failed,
		Summary: "The item or folder is in Zimbra's Trash or Junk, or IMAP has marked it as deleted, so it will be purged.",
		Remedy:  "Unless its user meant to delete it, move it back, or undelete it in the IMAP client."}
	extraCopy = finding.Rule{Code: "extra-copy", Severity: finding.Failed,
		Summary: "Zimbra has the item more than once, from separate deliveries.",
		Remedy:  "Run `e4l2zimbra migrate`, which removes its own extra copies unless they were touched. Delete any that remain by hand."}
	copiedByUser = finding.Rule{Code: "copied-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered once, and someone has since copied it in Zimbra.",
		Remedy:  "Nothing is lost. Unless its user wants the copy, delete it."}

	wrongFolder = finding.Rule{Code: "wrong-folder", Severity: finding.Failed,
		Summary: "The item is not in the folder where it belongs.",
		Remedy:  "Run `e4l2zimbra migrate`, which follows moves made in the source. If it stays there, move it by hand."}
	privateItemShared = finding.Rule{Code: "private-item-shared", Severity: finding.Failed,
		Summary: "A private item is in a folder that is shared in Zimbra, where others can read it.",
		Remedy:  "Run `e4l2zimbra migrate`, which moves it to an unshared folder. If it stays there, move it by hand."}
	movedByUser = finding.Rule{Code: "moved-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered, and someone has since moved it to another folder in Zimbra.",
		Remedy:  "Nothing is lost. Unless its user meant to move it, move it back."}
	folderChangedAtSource = finding.Rule{Code: "folder-changed-at-source", Severity: finding.Failed,
		Summary: "The folder has been renamed or moved in the source, and Zimbra has not followed.",
		Remedy:  "Run `e4l2zimbra migrate`."}
	folderChangedOnBothSides = finding.Rule{Code: finding.CodeFolderChangedOnBothSides, Severity: finding.Failed,
		Summary: "The folder has been renamed or moved in the source, and otherwise in Zimbra.",
		Remedy:  "Its items were compared where they are now. Unless its user wants it there, give it the source's name and place in Zimbra."}
	folderHoldsArchive = finding.Rule{Code: finding.CodeFolderHoldsArchive, Severity: finding.Failed,
		Summary: "The folder has been renamed, moved or deleted in the source. Zimbra has not followed, because another row's archive lies in it.",
		Remedy:  "Its items were compared where they are now. Accept this, or move the archive out of the folder in Zimbra and run `e4l2zimbra migrate`."}
	folderMoved = finding.Rule{Code: "folder-moved-in-zimbra", Severity: finding.Failed,
		Summary: "The folder was delivered, and someone has since moved it in Zimbra.",
		Remedy:  "Its items were compared where they are now. Unless its user meant to move it, move it back."}

	wrongDate = finding.Rule{Code: "wrong-date", Severity: finding.Failed,
		Summary: "The item has another date in Zimbra than in the source.",
		Remedy:  resendRemedy}
	wrongContent = finding.Rule{Code: "wrong-content", Severity: finding.Failed,
		Summary: "The item's content in Zimbra is not what the source holds.",
		Remedy:  "Run `e4l2zimbra migrate --resend-different`, which also replaces mail. " + resendByHand}
	editedByUser = finding.Rule{Code: "edited-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered, and someone has since edited it in Zimbra.",
		Remedy:  "Unless its user meant to edit it, delete it in Zimbra, from Trash too, and run `e4l2zimbra migrate --resend-removed`."}
	wrongFlags = finding.Rule{Code: "wrong-flags", Severity: finding.Failed,
		Summary: "The message is not marked as read, flagged, answered or forwarded as it is in the source.",
		Remedy:  marksRemedy}
	wrongTags = finding.Rule{Code: "wrong-tags", Severity: finding.Failed,
		Summary: "The item's tags in Zimbra are not its categories in the source.",
		Remedy:  marksRemedy}
	markedByUser = finding.Rule{Code: "marked-in-zimbra", Severity: finding.Failed,
		Summary: "The item was delivered, and its flags or tags have since been changed in Zimbra.",
		Remedy:  "Unless its user meant to change them, set them back in Zimbra."}
)

// These are worth knowing, and the mailbox still passes.
var (
	readByUser = finding.Rule{Code: "read-in-zimbra", Severity: finding.Info,
		Summary: "The message was delivered unread, and has since been read in Zimbra.",
		Remedy:  "None."}
	folderRenamed = finding.Rule{Code: "folder-renamed-in-zimbra", Severity: finding.Info,
		Summary: "The folder was delivered, and someone has since renamed it in Zimbra.",
		Remedy:  "None. Its items were compared under the new name."}
	noLongerAtSource = finding.Rule{Code: "no-longer-at-source", Severity: finding.Changed,
		Summary: "The item was delivered, and the source no longer has it.",
		Remedy:  "`e4l2zimbra migrate` moves it to the folder \"Deleted at source\", unless its user has touched it."}
	byInvitation = finding.Rule{Code: "arrived-by-invitation", Severity: finding.Info,
		Summary: "Zimbra has the meeting from an invitation, not from the migration, so its folder, times and content were not compared.",
		Remedy:  "None."}
	earlierZone = finding.Rule{Code: "written-in-earlier-zone", Severity: finding.Changed,
		Summary: "The message's text gives a time, such as a meeting's, in the zone that source.timezone named when it was delivered.",
		Remedy:  "To have it written anew, run `e4l2zimbra migrate --resend-different`."}
	dateNotCompared = finding.Rule{Code: "date-not-compared", Severity: finding.Info,
		Summary: "The source lists some mail without its date, so that was not compared.",
		Remedy:  "`e4l2zimbra verify --deep` reads every item, and compares these dates too."}
	partlyCompared = finding.Rule{Code: "partly-compared", Severity: finding.Changed,
		Summary: "Some folders of the mailbox were not compared, because a filter leaves them out or they could not be listed.",
		Remedy:  "None, if the filter is meant."}
	noCheckpoint = finding.Rule{Code: finding.CodeNoCheckpoint, Severity: finding.Info,
		Summary: "The migration's records were not at hand, so what a user has done in Zimbra counts as missing, misplaced or wrong.",
		Remedy:  "To tell these apart, verify with the migration's state folder while no other run uses it."}
)

const (
	resendRemedy = "Run `e4l2zimbra migrate`, which brings changes made in the source. " + resendByHand
	resendByHand = "If it still differs, delete it in Zimbra, from Trash too, and run `e4l2zimbra migrate --resend-removed`."
	marksRemedy  = "Run `e4l2zimbra migrate`, which brings changes made in the source. If it still differs, mark it by hand."
)
