package report

import (
	"slices"
	"time"

	"e4l2zimbra/finding"
)

// Mode is the kind of run.
type Mode string

const (
	Migrate Mode = "migrate"
	DryRun  Mode = "dry-run"
	Export  Mode = "export"
)

// Outcome is what became of an item. Its findings say why.
type Outcome int

const (
	Migrated Outcome = iota // in a dry run: would be
	AlreadyMigrated
	Existing // mail that the account had from elsewhere
	Updated
	Conflict // changed on both sides, and left as it is in Zimbra
	Retired  // deleted at the source, and moved to the holding folder
	Skipped
	Failed
)

// Item is the result for one source item.
type Item struct {
	Folder   string // the ID given to Mailbox.Folder
	Object   string
	Kind     finding.Kind
	Date     time.Time
	Subject  string // goes to the subjects file alone
	Bytes    int64
	Outcome  Outcome
	Findings finding.List
	Fates    []finding.PropertyFate
	// FilesOf is the contact's Object, for the message that holds its files.
	FilesOf string
	// Count above 1 stands for that many items that have no id.
	Count int
}

func (it *Item) count() int { return max(it.Count, 1) }

// moved reports whether this run carried the item's content over.
func (it *Item) moved() bool { return it.Outcome == Migrated || it.Outcome == Updated }

// changed reports whether the item arrived with something different or missing.
func (it *Item) changed() bool {
	return it.moved() && worst(it.Findings).Severity != finding.Info
}

// worst gives the first of the gravest findings, or an empty Info.
func worst(list finding.List) finding.Finding {
	if len(list) == 0 {
		return finding.Finding{Severity: finding.Info}
	}
	return slices.MaxFunc(list, func(a, b finding.Finding) int { return rank(a.Severity) - rank(b.Severity) })
}

// Folder is a source folder and where it goes.
type Folder struct {
	ID, SourcePath, TargetPath string
	Findings                   finding.List // why it is renamed
}

// Share is one grant on a folder.
type Share struct {
	Folder   string `json:"folder"`             // a folder's ID or path; in a Report, its path in Zimbra
	Grantee  string `json:"grantee"`            // an address or a domain
	Rights   string `json:"rights"`             // Zimbra's letters
	Withheld string `json:"withheld,omitempty"` // why it was not granted
}

// Counts are items by outcome.
type Counts struct {
	Migrated        int   `json:"migrated"`
	AlreadyMigrated int   `json:"already_migrated"`
	Existing        int   `json:"existing"`
	Updated         int   `json:"updated"`
	Conflicts       int   `json:"conflicts"`
	Retired         int   `json:"retired"`
	Skipped         int   `json:"skipped"`
	Failed          int   `json:"failed"`  // with failures that concern no single item
	Changed         int   `json:"changed"` // of Migrated and Updated, those that differ from the source
	Bytes           int64 `json:"bytes"`   // of Migrated and Updated
}

// Moved counts the items whose content this run carried over.
func (c Counts) Moved() int { return c.Migrated + c.Updated }

// Whole counts the moved items that lost nothing.
func (c Counts) Whole() int { return c.Moved() - c.Changed }

// Earlier counts the items whose copy in Zimbra is older than this run.
func (c Counts) Earlier() int { return c.AlreadyMigrated + c.Existing + c.Conflicts + c.Retired }

// Items counts all outcomes.
func (c Counts) Items() int { return c.Moved() + c.Earlier() + c.Skipped + c.Failed }

func (it *Item) counts() (c Counts) {
	fields := [...]*int{
		Migrated: &c.Migrated, AlreadyMigrated: &c.AlreadyMigrated, Existing: &c.Existing, Updated: &c.Updated,
		Conflict: &c.Conflicts, Retired: &c.Retired, Skipped: &c.Skipped, Failed: &c.Failed,
	}
	*fields[it.Outcome] = it.count()
	if it.moved() {
		c.Bytes = it.Bytes
	}
	if it.changed() {
		c.Changed = it.count()
	}
	return c
}

func (c *Counts) add(more Counts) {
	c.Migrated += more.Migrated
	c.AlreadyMigrated += more.AlreadyMigrated
	c.Existing += more.Existing
	c.Updated += more.Updated
	c.Conflicts += more.Conflicts
	c.Retired += more.Retired
	c.Skipped += more.Skipped
	c.Failed += more.Failed
	c.Changed += more.Changed
	c.Bytes += more.Bytes
}
