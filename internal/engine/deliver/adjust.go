package deliver

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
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

type adjustmentQueue struct {
	mu      sync.Mutex
	waiting []*adjustment
}

const adjustmentsAtOnce = 200

// adjust reports an unchanged item at once, and queues a changed one.
func (m *Mailbox) adjust(change adjustment) {
	if change.had.Existing {
		change.line.Outcome = report.Existing
	}
	if !change.had.Retired && !change.had.Displaced && change.had.Moving == nil && reflect.DeepEqual(change.had, change.want) {
		m.job.Report.Item(change.line)
		return
	}
	m.adjustments.mu.Lock()
	defer m.adjustments.mu.Unlock()
	m.adjustments.waiting = append(m.adjustments.waiting, &change)
}

func (q *adjustmentQueue) isFull() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting) >= adjustmentsAtOnce
}

func (m *Mailbox) flushAdjustments(ctx context.Context) {
	m.adjustments.mu.Lock()
	changes := m.adjustments.waiting
	m.adjustments.waiting = nil
	m.adjustments.mu.Unlock()
	m.applyAdjustments(ctx, changes)
}

// applyAdjustments makes the adjustments and reports them.
func (m *Mailbox) applyAdjustments(ctx context.Context, changes []*adjustment) {
	if err := m.place(ctx, changes); err != nil {
		m.job.Stop(err)
		return
	}
	for _, change := range changes {
		m.job.Report.Item(change.line)
	}
}

// place makes the adjustments and records them. Each line gets its outcome.
func (m *Mailbox) place(ctx context.Context, changes []*adjustment) (err error) {
	var open []*adjustment
	for _, change := range changes {
		if change.had.Existing {
			change.leaveExisting()
			continue
		}
		m.takeBaseline(change)
		had, want := change.had, change.want
		want.Retired, want.Moving, want.Displaced = change.retires, nil, false
		change.moves = change.retires || had.Home != want.Home || had.Moving != nil && had.Moving.Home != want.Home
		if change.moves || !reflect.DeepEqual(had.Placement, want.Placement) {
			open = append(open, change)
		}
	}
	for len(open) > 0 {
		if open, err = m.adjustUnderGuard(ctx, open); err != nil {
			return err
		}
	}
	records := make([]checkpoint.Change, len(changes))
	for i, change := range changes {
		records[i] = m.records.Items.Put(change.key, change.want)
	}
	return m.records.Commit(records...)
}

// takeBaseline gives a rebuilt record, which has none, what the source shows now.
func (m *Mailbox) takeBaseline(change *adjustment) {
	had, want := change.had, change.want
	if had.Unproven && had.Checked == (checkpoint.Check{}) && had.Checked != want.Checked {
		// Until now its marks were those found in Zimbra, which may be the user's.
		had.Flags, had.Tags = onlyFlags(had.Flags, "u")+strings.TrimPrefix(want.Flags, "u"), want.Tags
	}
	if had.Home != "" || change.home == nil {
		return
	}
	had.Placement = want.Placement
	if id, _ := m.folders.known(change.home); id != had.Folder && !change.retires {
		change.line.Findings.Add(foundElsewhere, "Zimbra id %d", had.Copies[0].ID)
	}
}

// fail keeps the old baseline and any intent, so that the next run tries again.
func (a *adjustment) fail(err error) {
	a.want.Placement, a.want.Checked, a.want.Retired, a.want.Moving = a.had.Placement, a.had.Checked, a.had.Retired, a.had.Moving
	a.want.Displaced = a.had.Displaced || a.moves
	a.line.Outcome, a.line.Findings = report.Failed, append(a.line.Findings, triage.Sort(err).Finding)
}

// conflict keeps the old folder as the baseline, so that every pass reports it again.
func (a *adjustment) conflict() {
	rule := movedOnBothSides
	if a.retires {
		rule = deletedButTouched
	}
	a.want.Home, a.want.Folder, a.want.Retired, a.want.Displaced = a.had.Home, a.had.Folder, false, true
	a.line.Outcome = report.Conflict
	a.line.Findings.Add(rule, "Zimbra id %d", a.had.Copies[0].ID)
}

// nextStep gives the requests that move the copies, or else those that mark them.
// The two cannot share a guard, which would take the first for the user's change.
func (m *Mailbox) nextStep(ctx context.Context, change *adjustment, states account.States) ([]zimbraclient.Request, error) {
	if change.moves {
		requests, err := m.movesFor(ctx, change, states)
		if len(requests) > 0 || err != nil {
			return requests, err
		}
		change.moves = false
	}
	return m.marksFor(ctx, change, states)
}

// changesMarks reports whether the source has changed flags or tags.
func (a *adjustment) changesMarks() bool {
	return a.had.Flags != a.want.Flags || !account.SameTags(a.had.Tags, a.want.Tags)
}

func (m *Mailbox) marksFor(ctx context.Context, change *adjustment, states account.States) (requests []zimbraclient.Request, err error) {
	had, want := change.had, change.want
	for _, held := range had.Copies {
		stored, exists := states[held.ID]
		if !exists {
			continue
		}
		flags := mergeFlags(followedFlags, had.Flags, want.Flags, stored.Flags)
		tags, added := mergeTags(had.Tags, want.Tags, stored.Tags)
		if added, err = m.tags.ensure(ctx, m, added); err != nil {
			return nil, err
		}
		requests = append(requests, markAs(stored, flags, append(tags, added...))...)
	}
	return requests, nil
}

// movesFor follows a move or a deletion at the source, unless the user has moved
// a copy, or has done anything with one that is to be retired.
func (m *Mailbox) movesFor(ctx context.Context, change *adjustment, states account.States) (requests []zimbraclient.Request, err error) {
	had, want := change.had, change.want
	destination, known := want.Folder, true
	if change.home != nil {
		destination, known = m.folders.known(change.home)
	}
	var copies []checkpoint.Copy
	arrived, movedByUser := false, false
	for _, held := range had.Copies {
		switch stored, exists := states[held.ID]; {
		case !exists:
		case known && stored.Folder == destination:
			copies, arrived, want.Folder = append(copies, held), true, destination
		case !m.folders.isTrashed(stored.Folder, had.Folder):
			copies = append(copies, held)
			movedByUser = movedByUser || had.Unproven || !wasPutIn(had, stored.Folder)
		}
	}
	if movedByUser || change.retires && !arrived && !states.IsUntouched(had) {
		change.conflict()
		return nil, nil
	}
	if len(copies) > 0 && change.home != nil {
		if want.Folder, err = m.folders.ensure(ctx, change.home); err != nil {
			return nil, err
		}
	}
	for _, held := range copies {
		silences := change.retires && held.UID != ""
		if states[held.ID].Folder != want.Folder {
			requests = append(requests, zimbraclient.Move{ID: held.ID, Folder: want.Folder})
		} else if silences {
			requests = append(requests, account.Tripwire(held.ID))
		}
		// Silence ignores the guard, so it follows a request that does not.
		if silences {
			requests, want.Digest = append(requests, zimbraclient.Silence{ID: held.ID}), silenced
		}
	}
	return requests, nil
}

// wasPutIn reports whether a pass has put the item into a folder, or may have.
func wasPutIn(item *checkpoint.Item, folder zimbraclient.ID) bool {
	return slices.ContainsFunc(item.Placements(), func(placement checkpoint.Placement) bool { return placement.Folder == folder })
}
