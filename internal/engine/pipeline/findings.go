package pipeline

import "e4l2zimbra/finding"

var (
	hiddenItem = finding.Rule{Code: "hidden-item", Severity: finding.Skipped,
		Summary: "Outlook's hidden folder items, such as views, forms and rules, mean nothing to Zimbra.",
		Remedy:  "Users set up their rules again as Zimbra filters."}
	filteredOut = finding.Rule{Code: finding.CodeFilteredOut, Severity: finding.Skipped,
		Summary: "The item's kind or date is outside the configured filter.",
		Remedy:  "To bring it over, widen the filter or the row's kinds, and run again."}
	foldersFilteredOut = finding.Rule{Code: "folders-filtered-out", Severity: finding.Skipped,
		Summary: "The folder filter leaves out folders of the mailbox. They were not read, and their items are in no count.",
		Remedy:  "To bring them over, widen filter.folders or narrow filter.exclude_folders. Paths are in each user's own language."}
	storeUnreadable = finding.Rule{Code: "store-unreadable", Severity: finding.Failed,
		Summary: "Exchange4Linux does not list the mailbox's folders.",
		Remedy:  "Run `e4l2zimbra check`, which tells a wrong name in the mailbox list from a wrong address of the server."}
	folderNotListed = finding.Rule{Code: "folder-not-listed", Severity: finding.Failed,
		Summary: "The source no longer lists a migrated folder, yet does not say that it is gone. Its items and shares stay as they are, and new items in it have not moved.",
		Remedy:  "Run the same command again. If that repeats and Outlook no longer shows the folder, add --trust-listings."}
	userNotListed = finding.Rule{Code: "user-not-listed", Severity: finding.Changed,
		Summary: "Exchange4Linux no longer names a user whom it has named before. The user still takes part, and keeps what others share with them.",
		Remedy:  "If the user has been removed, name the store under exclude."}
	deletedMeanwhile = finding.Rule{Code: "deleted-meanwhile", Severity: finding.Skipped,
		Summary: "The item left its source folder between the listing and the fetch.",
		Remedy:  "None. If it was moved, the next pass finds it."}
	// ListedButMissing is the rule of an item that has a row and nothing else.
	ListedButMissing = finding.Rule{Code: "listed-but-missing", Severity: finding.Failed,
		Summary: "The source lists the item, but says that it does not exist.",
		Remedy:  "If it was deleted during the run, the next run is clean. Otherwise see whether Outlook can open it."}
	filedApart = finding.Rule{Code: "filed-apart", Severity: finding.Info,
		Summary: "The item is in a folder of its own, because Zimbra would not show its kind in the source's folder, or could not keep it private there.",
		Remedy:  "None."}
	storeLeftOut = finding.Rule{Code: finding.CodeStoreLeftOut, Severity: finding.Skipped,
		Summary: "A user, or the public folders, are neither in the mailbox list nor excluded, and stay behind.",
		Remedy:  "Add a row to the mailbox list (PUB:: for the public folders), or name the store under exclude."}
	topUnreadable = finding.Rule{Code: "top-folder-unreadable", Severity: finding.Skipped,
		Summary: "Exchange4Linux does not show the top of the mailbox itself. Items there, outside any folder, would stay behind.",
		Remedy:  "Outlook hides such items behind Outlook Today, so there are rarely any. Move them into a folder."}
	unusedRule = finding.Rule{Code: "unused-rule", Severity: finding.Changed,
		Summary: "A rule in the configuration matched nothing in this run.",
		Remedy:  "Compare its spelling with the names in this report, or remove it."}
	tooManyFailures = finding.Rule{Code: "too-many-failures", Severity: finding.Failed,
		Summary: "The run has reached its limit on failures.",
		Remedy:  "Mend the causes that the report names, or raise the limit, then run the same command again."}
)
