package deliver

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
)

// postponed holds the items that will be offered again. Only their rows are
// kept, so that waiting takes no budget from the other mailboxes.
type postponed struct {
	// newFailure has the sender check whether Zimbra is still there.
	newFailure atomic.Bool
	pauses     backoff.BackOff

	mu     sync.Mutex
	next   []sink.Ref
	failed map[finding.Key]failure
	// needsPause is set if an item in next has failed.
	needsPause bool
	// inDoubt counts the open doubts that concern an item.
	inDoubt map[finding.Key]int
	// Some items wait until the whole mailbox is listed, and lists for their members.
	coverage    inventory.Coverage
	afterListed []sink.Ref
	lists       map[finding.Key]heldList
	released    map[finding.Key]bool
}

// failure is what has gone wrong with an item in this run.
type failure struct {
	count int
	cause error
	// outcome is reported if the item turns out to be stored after all.
	outcome report.Outcome
}

type heldList struct {
	ref   sink.Ref
	links []finding.Key
}

func newPostponed(patience triage.Patience) *postponed {
	return &postponed{
		pauses: patience.Pauses(), failed: map[finding.Key]failure{}, inDoubt: map[finding.Key]int{},
		lists: map[finding.Key]heldList{}, released: map[finding.Key]bool{},
	}
}

func (p *postponed) add(ref sink.Ref) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = append(p.next, ref)
}

func (p *postponed) countDoubt(keys []finding.Key, delta int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range keys {
		p.inDoubt[key] += delta
		if p.inDoubt[key] == 0 {
			delete(p.inDoubt, key)
		}
	}
}

// holdInDoubt reports whether the item has to wait for a doubt to be resolved.
func (p *postponed) holdInDoubt(ref sink.Ref) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inDoubt[ref.Key] > 0 {
		p.next = append(p.next, ref)
	}
	return p.inDoubt[ref.Key] > 0
}

// retry postpones an item, and counts the cause against it.
func (p *postponed) retry(ref sink.Ref, cause error, outcome report.Outcome) {
	p.newFailure.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = append(p.next, ref)
	p.needsPause = true
	p.failed[ref.Key] = failure{p.failed[ref.Key].count + 1, cause, outcome}
}

func (p *postponed) failureOf(key finding.Key) failure {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failed[key]
}

func (p *postponed) currentCoverage() inventory.Coverage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.coverage
}

// holdUntilListed reports whether the item has to wait for the last listing.
func (p *postponed) holdUntilListed(ref sink.Ref) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.coverage == inventory.SoFar {
		p.afterListed = append(p.afterListed, ref)
	}
	return p.coverage == inventory.SoFar
}

// holdDistList reports whether a list has to wait for the contacts that it points at.
func (p *postponed) holdDistList(ref sink.Ref, links []finding.Key) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(links) == 0 || p.released[ref.Key] {
		return false
	}
	p.lists[ref.Key] = heldList{ref, links}
	return true
}

// take gives the items whose turn has come, and how long to wait before it.
func (p *postponed) take(coverage inventory.Coverage) (refs []sink.Ref, pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.needsPause {
		pause = p.pauses.NextBackOff()
	}
	p.needsPause = false
	p.coverage = coverage
	refs, p.next = p.next, nil
	if coverage == inventory.SoFar {
		return refs, pause
	}
	refs = append(refs, p.afterListed...)
	p.afterListed = nil
	if len(refs) == 0 {
		refs = p.releaseLists()
	}
	return refs, pause
}

// releaseLists lets inner lists go before those that hold them.
func (p *postponed) releaseLists() (refs []sink.Ref) {
	var blocked []sink.Ref
	for _, list := range p.lists {
		if slices.ContainsFunc(list.links, func(link finding.Key) bool { return p.lists[link].links != nil }) {
			blocked = append(blocked, list.ref)
		} else {
			refs = append(refs, list.ref)
		}
	}
	if len(refs) == 0 {
		refs = blocked // they hold one another
	}
	for _, ref := range refs {
		delete(p.lists, ref.Key)
		p.released[ref.Key] = true
	}
	return refs
}

// failures decides what an error means for an item.
type failures struct {
	job       *sink.Job
	states    *itemstate.Tracker
	folders   *folderSet
	postponed *postponed
}

// handleError takes an error after which the item is certainly not stored.
func (f failures) handleError(ctx context.Context, mapped *sink.MappedItem, err error) {
	verdict := triage.Sort(err)
	switch {
	case ctx.Err() != nil:
	case account.IsGoneOrNoFolder(err):
		// The user has deleted the folder, or the item that was to be updated.
		f.folders.markStale()
		fallthrough
	case verdict.Class <= triage.Unknown:
		f.postponed.retry(mapped.Ref, err, report.Migrated)
	default:
		f.refuse(mapped.Key, mapped.ReportItem(report.Failed, verdict.Finding))
		if triage.Stops(err) {
			f.job.Stop(err)
		}
	}
}

// refuse fails an item until the next run.
func (f failures) refuse(key finding.Key, line report.Item) {
	f.states.Step(key, itemstate.Refuse)
	f.job.Report.Item(line)
}
