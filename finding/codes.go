package finding

// The codes that more than one package names. A code stands for one case, but its
// severity and remedy belong to the command: what migrate reports as changed or
// skipped is a difference to verify, and undo cannot do without a checkpoint.
const (
	CodeFilteredOut              = "filtered-out"
	CodeFolderChangedOnBothSides = "folder-changed-on-both-sides"
	CodeFolderHoldsArchive       = "folder-holds-archive"
	CodeGrantWithheld            = "grant-withheld"
	CodeNoCheckpoint             = "no-checkpoint"
	CodeOversize                 = "oversize"
	CodeShareNotMounted          = "share-not-mounted"
	CodeStoreLeftOut             = "store-left-out"
	CodeUnresolvedAddress        = "unresolved-address"
)
