package undo

import "e4l2zimbra/finding"

// Why an item or a folder stays.
var (
	edited = finding.Rule{Code: "kept-edited", Severity: finding.Changed,
		Summary: "The item has been edited in Zimbra.", Remedy: byHand}
	moved = finding.Rule{Code: "kept-moved", Severity: finding.Changed,
		Summary: "The item has been moved to another folder in Zimbra.", Remedy: byHand}
	marked = finding.Rule{Code: "kept-marked", Severity: finding.Changed,
		Summary: "The item has been tagged, flagged, answered or forwarded in Zimbra.", Remedy: byHand}
	unproven = finding.Rule{Code: "kept-unproven", Severity: finding.Changed,
		Summary: "The item was found in Zimbra, not recorded as it was delivered, so an edit would not show.", Remedy: byHand}
	inGroup = finding.Rule{Code: "kept-in-group", Severity: finding.Changed,
		Summary: "The contact is a member of a group that stays.", Remedy: "Delete the group, and run undo again."}
	folderInUse = finding.Rule{Code: "kept-folder", Severity: finding.Changed,
		Summary: "The folder is not empty, or its user has renamed, moved or shared it.", Remedy: byHand}
	tagInUse = finding.Rule{Code: "kept-tag", Severity: finding.Changed,
		Summary: "Items that stay carry the tag.", Remedy: byHand}
)

const byHand = "Delete it by hand if it is not wanted. Migrating the same source to the same place again does not double it."

var (
	keptChanging = finding.Rule{Code: "changing", Severity: finding.Failed,
		Summary: "The mailbox kept changing while undo was at work, so some items or folders were not removed.",
		Remedy:  "Run undo again when the user is not at work."}
	noCheckpoint = finding.Rule{Code: finding.CodeNoCheckpoint, Severity: finding.Failed,
		Summary: "The state folder has no checkpoint, and only that proves what the migration created.",
		Remedy:  "Use the configuration and the state folder of the migration."}
	accountGone = finding.Rule{Code: "account-gone", Severity: finding.Changed,
		Summary: "The account that was migrated to has been deleted or made anew. Undo only forgets its records.",
		Remedy:  "None."}
	neverBegun = finding.Rule{Code: "never-begun", Severity: finding.Info,
		Summary: "The checkpoint has no record of this mailbox, so nothing in it is touched.",
		Remedy:  "If it was migrated with another state folder, use that one."}
	markStays = finding.Rule{Code: "mark-stays", Severity: finding.Info,
		Summary: "The migration's mark stays in the account, where no client shows it, because something from the migration stays in the mailbox.",
		Remedy:  "None. A later migration needs it to leave those items alone."}
)
