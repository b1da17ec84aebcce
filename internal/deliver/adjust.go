package deliver

import (
	"context"
	"maps"
	"reflect"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// adjustment brings over an item's folder, flags and tags. These merge with the
// user's changes, and repeating one does no harm, so it needs no intent.
type adjustment struct {
	key       finding.Key
	had, want *checkpoint.Item
	home      *folders.Target
	line      report.Item
}

type adjustmentQueue struct {
	mu      sync.Mutex
	waiting []*adjustment
}

const adjustmentsAtOnce = 200

// adjust reports an unchanged item at once, and queues a changed one.
func (m *Mailbox) adjust(change adjustment) {
	if !change.had.Retired && reflect.DeepEqual(change.had, change.want) {
		m.job.Record(change.line)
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
	if err := m.place(ctx, changes); err != nil {
		m.job.Stop(err)
		return
	}
	for _, change := range changes {
		m.job.Record(change.line)
	}
}

// place makes the adjustments and records them. Each line gets its outcome.
func (m *Mailbox) place(ctx context.Context, changes []*adjustment) error {
	var moved []*checkpoint.Item
	for _, change := range changes {
		if change.had.Home == "" {
			// A rebuilt record has no baseline; what the source shows now becomes one.
			change.had.Placement = change.want.Placement
			if id, _ := m.folders.known(change.home); id != change.had.Folder {
				change.line.Findings.Add(foundElsewhere, "Zimbra id %d", change.had.Copies[0].ID)
			}
		}
		if change.want.Retired = false; !reflect.DeepEqual(change.had.Placement, change.want.Placement) {
			moved = append(moved, change.had)
		}
	}
	states, err := StatesOf(ctx, m.zimbra, moved)
	if err != nil {
		return err
	}
	var requests []zimbraclient.Request
	var owners []*adjustment
	for _, change := range changes {
		own, err := m.requestsFor(ctx, change, states)
		if err != nil && triage.Sort(err).Class > triage.ItemFails {
			return err
		}
		change.fail(err)
		for _, request := range own {
			requests, owners = append(requests, request), append(owners, change)
		}
	}
	results, err := m.zimbra.Run(ctx, requests...)
	if err != nil {
		return err
	}
	for i, result := range results {
		m.milestones.due.Store(true)
		owners[i].fail(result.Err)
	}
	var records []checkpoint.Change
	for _, change := range changes {
		records = append(records, m.records.Items.Put(change.key, change.want))
	}
	return m.records.Commit(records...)
}

// fail keeps the old baseline, so that the next run tries again.
func (a *adjustment) fail(err error) {
	if err != nil && !target.IsGone(err) {
		a.want.Placement, a.want.Retired = a.had.Placement, a.had.Retired
		a.line.Outcome, a.line.Findings = report.Failed, append(a.line.Findings, triage.Sort(err).Finding)
	}
}

func (m *Mailbox) requestsFor(ctx context.Context, change *adjustment, states map[zimbraclient.ID]zimbraclient.Stored) (requests []zimbraclient.Request, err error) {
	had, want := change.had, change.want
	for _, held := range had.Copies {
		stored, exists := states[held.ID]
		if !exists {
			continue
		}
		if had.Home != want.Home {
			move, err := m.moveFor(ctx, change, stored)
			if err != nil {
				return nil, err
			}
			requests = append(requests, move...)
		}
		flags := mergeFlags(followedFlags, had.Flags, want.Flags, stored.Flags)
		tags, added := mergeTags(had.Tags, want.Tags, stored.Tags)
		if added, err = m.tags.ensure(ctx, m, added); err != nil {
			return nil, err
		}
		requests = append(requests, markAs(stored, flags, append(tags, added...))...)
	}
	if change.line.Outcome == report.Conflict {
		// With the old baseline, every pass reports it again.
		want.Home = had.Home
	} else if len(requests) > 0 {
		change.line.Outcome = report.Updated
	}
	return requests, nil
}

// moveFor follows a move at the source, unless the user has moved the copy.
func (m *Mailbox) moveFor(ctx context.Context, change *adjustment, stored zimbraclient.Stored) ([]zimbraclient.Request, error) {
	had, want := change.had, change.want
	if id, known := m.folders.known(change.home); known && id == stored.Folder {
		want.Folder = id
		return nil, nil
	}
	if m.folders.isTrashed(stored.Folder, had.Folder) {
		return nil, nil
	}
	if had.Unproven || stored.Folder != had.Folder {
		change.line.Outcome = report.Conflict
		change.line.Findings.Add(movedOnBothSides, "Zimbra id %d", had.Copies[0].ID)
		return nil, nil
	}
	id, err := m.folders.ensure(ctx, change.home)
	want.Folder = id
	return []zimbraclient.Request{zimbraclient.Move{ID: stored.ID, Folder: id}}, err
}

// StatesOf reads the present state of the items' copies, leaving out those that are gone.
func StatesOf(ctx context.Context, zimbra *target.Mailbox, items []*checkpoint.Item) (map[zimbraclient.ID]zimbraclient.Stored, error) {
	byView := map[zimbraclient.View][]zimbraclient.ID{}
	for _, item := range items {
		view := target.ViewOf(item.Kind)
		byView[view] = append(byView[view], idsOf(item.Copies)...)
	}
	states := map[zimbraclient.ID]zimbraclient.Stored{}
	for view, ids := range byView {
		found, err := zimbra.States(ctx, view, ids)
		if err != nil {
			return nil, err
		}
		maps.Copy(states, found)
	}
	return states, nil
}
