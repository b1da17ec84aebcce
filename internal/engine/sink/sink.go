// Package sink is the contract between the pipeline and whatever takes its
// mapped items: Zimbra, a folder of files, a dry run's count, or a comparison.
// A sink gets all that it needs as arguments, and never calls the pipeline.
package sink

import (
	"context"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/shares"
)

// Sink takes the items of any number of mailboxes at once.
type Sink interface {
	Open(ctx context.Context, job *Job) (Mailbox, error)
}

// Job is one mailbox's part of a run.
type Job struct {
	config.Mailbox
	Directory *address.Directory
	Inventory *inventory.Inventory
	// Replaceable is set for a file, which must be the one that earlier runs have read.
	Replaceable source.Replaceable
	Report      *report.Mailbox
	// Stop cancels the mailbox's context. A cause that is grave enough ends the whole run.
	Stop context.CancelCauseFunc
}

// Grants maps a folder's ACL, and reports what cannot be granted.
func (j *Job) Grants(folder *folders.Folder) (grants []shares.Grant) {
	var found finding.List
	if j.IsArchive() {
		found = shares.OfArchive(folder.Source.ACL, j.Source)
	} else {
		grants = shares.Map(folder.Source.ACL, j.Target, j.Directory, &found)
	}
	for _, each := range found {
		j.Report.Note(folder.Source.ID, each)
	}
	return grants
}

// Mailbox takes the items of one mailbox. Put is called from many goroutines at
// once, the rest from one. Wants and Put record the outcome of what they finish.
type Mailbox interface {
	// EarlierRuns tells what earlier runs have settled.
	EarlierRuns() EarlierRuns
	// Prepare comes before the first item.
	Prepare(ctx context.Context, plan *folders.Plan) error
	// Wants says from a listing's row how much of the item has to be fetched.
	Wants(ctx context.Context, ref Ref) Need
	// Put takes over an item, and releases it sooner or later.
	Put(ctx context.Context, mapped *MappedItem)
	// Drain waits for all that was put, and gives the items to offer once more.
	Drain(ctx context.Context, coverage inventory.Coverage) ([]Ref, error)
	// Finish follows a Drain that gave nothing, unless the mailbox has stopped.
	Finish(ctx context.Context, coverage inventory.Coverage) error
	// Close always comes last.
	Close()
}

// Need is how much of an item a Mailbox wants beyond its row.
type Need int

// The needs.
const (
	Nothing Need = iota
	Marks        // of a mail, for a MarksTaker
	Content
)

// MarksTaker is a Mailbox that keeps mail in step with the source.
type MarksTaker interface {
	// PutMarks stands in for Put where only the marks were wanted.
	PutMarks(ref Ref, marks mail.Marks) error
}

// AheadPreparer is a Mailbox that can begin before the special folders are known.
type AheadPreparer interface {
	// PrepareAhead comes before Prepare, with a plan that is certain only of the
	// wanted folders. It gives those of them whose items it will take.
	PrepareAhead(ctx context.Context, plan *folders.Plan, wanted []*folders.Folder) ([]*folders.Folder, error)
}

// EarlierRuns is what must stay the same from run to run.
type EarlierRuns struct {
	// Cut is the day on which old series are split; zero means today.
	Cut time.Time
	// FolderNames has the name that each target folder was given.
	FolderNames map[string]string
	// Roles has the special folders by id, for when the source fails to name them.
	Roles map[string]mapi.Role
	// Folders names, by id, the folders that the source must list or declare gone.
	Folders map[string]string
	// Archives has the folders of the account's archives, listed or not.
	Archives []folders.Path
}

// Today gives the cut date of a migration that begins now: the date in the
// source's zone, at midnight UTC.
func Today(zone *time.Location) time.Time {
	year, month, day := time.Now().In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Immediate is a Mailbox's part for a sink that wants every item, and is done
// with each when Put returns.
type Immediate struct{}

// EarlierRuns implements Mailbox.
func (Immediate) EarlierRuns() EarlierRuns { return EarlierRuns{} }

// Prepare implements Mailbox.
func (Immediate) Prepare(context.Context, *folders.Plan) error { return nil }

// Wants implements Mailbox.
func (Immediate) Wants(context.Context, Ref) Need { return Content }

// Drain implements Mailbox.
func (Immediate) Drain(context.Context, inventory.Coverage) ([]Ref, error) { return nil, nil }

// Finish implements Mailbox.
func (Immediate) Finish(context.Context, inventory.Coverage) error { return nil }

// Close implements Mailbox.
func (Immediate) Close() {}
