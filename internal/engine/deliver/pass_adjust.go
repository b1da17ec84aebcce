package deliver

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// adjustment brings over an item's folder, flags and tags, which merge with the
// user's changes.
type adjustment struct {
	key       finding.Key
	had, want *checkpoint.Item
	// home is nil for an earlier run's intent, which names its folder.
	home *folders.Folder
	// retires says that home is the holding folder.
	retires bool
	line    report.Item

	// moves is set while the move is yet to be made.
	moves bool
	tries int
}

// adjuster makes adjustments, a few hundred at a time.
type adjuster struct {
	job        *sink.Job
	zimbra     *account.Account
	records    *checkpoint.Mailbox
	milestones *account.Milestones
	folders    *folderSet
	tags       *tagSet

	mu      sync.Mutex
	waiting []*adjustment
}

const adjustmentsAtOnce = 200

// enqueue reports an unchanged item at once, and queues a changed one.
func (a *adjuster) enqueue(change adjustment) {
	if change.had.Existing {
		change.line.Outcome = report.Existing
	}
	if !change.had.Retired && !change.had.Displaced && change.had.Moving == nil && reflect.DeepEqual(change.had, change.want) {
		a.job.Report.Item(change.line)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = append(a.waiting, &change)
}

func (a *adjuster) isFull() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.waiting) >= adjustmentsAtOnce
}

func (a *adjuster) flush(ctx context.Context) {
	a.mu.Lock()
	changes := a.waiting
	a.waiting = nil
	a.mu.Unlock()
	a.applyAndReport(ctx, changes)
}

func (a *adjuster) applyAndReport(ctx context.Context, changes []*adjustment) {
	if err := a.apply(ctx, changes...); err != nil {
		a.job.Stop(err)
		return
	}
	for _, change := range changes {
		a.job.Report.Item(change.line)
	}
}

// apply makes the adjustments and records them. Each line gets its outcome.
func (a *adjuster) apply(ctx context.Context, changes ...*adjustment) (err error) {
	var open []*adjustment
	for _, change := range changes {
		if change.had.Existing {
			change.leaveExisting()
			continue
		}
		a.completeRebuiltRecord(change)
		had, want := change.had, change.want
		want.Retired = change.retires
		want.Moving = nil
		want.Displaced = false
		change.moves = change.retires || had.Home != want.Home || had.Moving != nil && had.Moving.Home != want.Home
		if change.moves || !reflect.DeepEqual(had.Placement, want.Placement) {
			open = append(open, change)
		}
	}
	for len(open) > 0 {
		if open, err = a.applyOneStep(ctx, open); err != nil {
			return err
		}
	}
	records := make([]checkpoint.Change, len(changes))
	for i, change := range changes {
		records[i] = a.records.Items.Put(change.key, change.want)
	}
	return a.records.Commit(records...)
}

// completeRebuiltRecord gives a rebuilt record, which has no baseline, what the source shows now.
func (a *adjuster) completeRebuiltRecord(change *adjustment) {
	had, want := change.had, change.want
	if had.Unproven && had.Checked == (checkpoint.Check{}) && had.Checked != want.Checked {
		// Until now its marks were those found in Zimbra, which may be the user's.
		had.Flags = had.Flags.Only(zimbraclient.FlagUnread) + want.Flags.Without(zimbraclient.FlagUnread)
		had.Tags = want.Tags
	}
	if had.KnowsHome() || change.home == nil {
		return
	}
	had.Placement = want.Placement
	if id, _ := a.folders.liveID(change.home); id != had.Folder && !change.retires {
		change.line.Findings.Add(foundElsewhere, "Zimbra id %d", had.Copies[0].ID)
	}
}

// keepBaseline makes a record say that its adjustment has not been made yet.
func keepBaseline(record, had *checkpoint.Item) {
	record.Placement, record.Moving = had.Placement, had.Moving
	record.Checked, record.Retired = had.Checked, had.Retired
}

// fail keeps the old baseline and any intent, so that the next run tries again.
func (c *adjustment) fail(err error) {
	keepBaseline(c.want, c.had)
	c.want.Displaced = c.had.Displaced || c.moves
	c.line.Outcome = report.Failed
	c.line.Findings = append(c.line.Findings, triage.Sort(err).Finding)
}

// conflict keeps the old folder as the baseline, so that every pass reports it again.
func (c *adjustment) conflict() {
	rule := movedOnBothSides
	if c.retires {
		rule = deletedButTouched
	}
	c.want.Home, c.want.Folder = c.had.Home, c.had.Folder
	c.want.Retired = false
	c.want.Displaced = true
	c.line.Outcome = report.Conflict
	c.line.Findings.Add(rule, "Zimbra id %d", c.had.Copies[0].ID)
}

// changesMarks reports whether the source has changed flags or tags.
func (c *adjustment) changesMarks() bool {
	return c.had.Flags != c.want.Flags || !account.SameTags(c.had.Tags, c.want.Tags)
}

// leaveExisting keeps an adjustment from changing mail that is not ours.
func (c *adjustment) leaveExisting() {
	c.want.Displaced = c.want.Home != c.had.Home
	if c.want.Displaced {
		c.line.Findings = append(slices.Clip(c.line.Findings), existingNotMoved.With("Zimbra id %d", c.had.Copies[0].ID))
	}
	c.want.Placement = c.had.Placement
}

// nextStep gives the requests that move the copies, or else those that mark them.
// The two cannot share a guard, which would take the first for the user's change.
func (a *adjuster) nextStep(ctx context.Context, change *adjustment, states account.States) ([]zimbraclient.Request, error) {
	if change.moves {
		requests, err := a.movesFor(ctx, change, states)
		if len(requests) > 0 || err != nil {
			return requests, err
		}
		change.moves = false
	}
	return a.marksFor(ctx, change, states)
}

// movesFor follows a move or a deletion at the source, unless the user has moved
// a copy, or has done anything with one that is to be retired.
func (a *adjuster) movesFor(ctx context.Context, change *adjustment, states account.States) (requests []zimbraclient.Request, err error) {
	had, want := change.had, change.want
	destination, known := want.Folder, true
	if change.home != nil {
		destination, known = a.folders.liveID(change.home)
	}
	var copies []checkpoint.Copy
	var arrived, movedByUser bool
	for _, held := range had.Copies {
		stored, exists := states[held.ID]
		switch {
		case !exists:
		case known && stored.Folder == destination:
			copies = append(copies, held)
			arrived = true
			want.Folder = destination
		case !a.folders.isTrashed(stored.Folder, had.Folder):
			copies = append(copies, held)
			movedByUser = movedByUser || had.Unproven || !wasPutIn(had, stored.Folder)
		}
	}
	if movedByUser || change.retires && !arrived && !states.IsUntouched(had) {
		change.conflict()
		return nil, nil
	}
	if len(copies) > 0 && change.home != nil {
		if want.Folder, err = a.folders.ensureID(ctx, change.home); err != nil {
			return nil, err
		}
	}
	for _, held := range copies {
		silences := change.retires && held.UID != ""
		if states[held.ID].Folder != want.Folder {
			requests = append(requests, zimbraclient.Move{ID: held.ID, Folder: want.Folder})
		} else if silences {
			requests = append(requests, account.GuardCheck(held.ID))
		}
		// Silence ignores the guard, so it follows a request that does not.
		if silences {
			requests = append(requests, zimbraclient.Silence{ID: held.ID})
			want.MarkSilenced()
		}
	}
	return requests, nil
}

// wasPutIn reports whether a pass has put the item into a folder, or may have.
func wasPutIn(item *checkpoint.Item, folder zimbraclient.ID) bool {
	return slices.ContainsFunc(item.Placements(), func(placement checkpoint.Placement) bool { return placement.Folder == folder })
}
