package pst

import (
	"errors"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/pst/internal/ndb"
)

// Why a file is refused.
var (
	UnreadableFile = finding.Rule{Code: "file-unreadable", Severity: finding.Failed,
		Summary: "The file cannot be opened or read.",
		Remedy:  "Check its path, which counts from the folder of the mailbox list, and its permissions."}
	NotPST = finding.Rule{Code: "not-a-pst", Severity: finding.Failed,
		Summary: "The file is not an Outlook data file.",
		Remedy:  "Copy the file that Outlook shows under Account Settings, Data Files."}
	UnsupportedFile = finding.Rule{Code: "file-unsupported", Severity: finding.Failed,
		Summary: "The file has a format that only Outlook can read.",
		Remedy:  "Export its folders from Outlook to a new .pst file, and name that in the mailbox list."}
	CutFile = finding.Rule{Code: "file-cut", Severity: finding.Failed,
		Summary: "The file is shorter than it says.",
		Remedy:  mapi.DamagedInFile.Remedy}
	DamagedFile = finding.Rule{Code: "file-damaged", Severity: finding.Failed,
		Summary: "The file is damaged in a part without which nothing can be read.",
		Remedy:  mapi.DamagedInFile.Remedy}
	FileChanged = finding.Rule{Code: "file-changed", Severity: finding.Failed,
		Summary: "The file changed while it was being read.",
		Remedy:  "Close Outlook, or wait until the copy is complete, and run again."}
	OtherFile = finding.Rule{Code: "other-file", Severity: finding.Failed,
		Summary: "This row was begun with another file, or with a newer copy of this one.",
		Remedy:  "Put the right file back. A further file needs a row of its own, with another `into`. To replace the file, undo the row first."}
)

// What can be wrong with a part of a file, and what is left out of it.
var (
	SearchFolder = finding.Rule{Code: "search-folder", Severity: finding.Info,
		Summary: "A search folder is left out. It only shows items that lie in other folders.",
		Remedy:  "The user can save the search again in Zimbra."}
	OutsideItems = finding.Rule{Code: "items-outside-tree", Severity: finding.Skipped,
		Summary: "The file has items in a folder outside the user's tree, which is not read.",
		Remedy:  "Such folders hold Outlook's own data, or cached public folders. Copy what is wanted into the user's folders with Outlook."}
)

// explain gives an error of the lower layers its remedy.
func explain(err error) error {
	if errors.Is(err, ndb.ErrUnreadable) {
		return explainForFile(err)
	}
	if isDamage(err) {
		return mapi.DamagedInFile.With("%v", err)
	}
	return err
}

// isDamage includes a node that the file names and lacks.
func isDamage(err error) bool { return errors.Is(err, ndb.ErrDamaged) || errors.Is(err, ndb.ErrNoNode) }

// explainForFile is explain for a part that all others depend on.
func explainForFile(err error) error {
	rule := DamagedFile
	switch {
	case errors.Is(err, ndb.ErrNotPST):
		return mapi.StoreError{Finding: NotPST.With("")}
	case errors.Is(err, ndb.ErrUnsupported):
		rule = UnsupportedFile
	case errors.Is(err, ndb.ErrCut):
		rule = CutFile
	case errors.Is(err, ndb.ErrUnreadable):
		rule = UnreadableFile
	}
	return mapi.StoreError{Finding: rule.With("%v", err)}
}

func unreadable(err error) error { return mapi.StoreError{Finding: UnreadableFile.With("%v", err)} }
