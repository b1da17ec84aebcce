package deliver

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// postponed holds the items that will be offered again. Only their rows are
// kept, so that waiting takes no budget from the other mailboxes.
type postponed struct {
	// troubled asks for a look at whether Zimbra is there; paused says it is not.
	troubled, paused atomic.Bool
	doubts           atomic.Int32
	pauses           backoff.BackOff

	mu       sync.Mutex
	next     []sink.Ref
	troubles map[finding.Key]trouble
	struck   bool
	// inDoubt counts the open doubts that concern an item.
	inDoubt map[finding.Key]int
	// Some items wait until the whole mailbox is listed, and lists for their members.
	listed      inventory.Coverage
	afterListed []sink.Ref
	lists       map[finding.Key]heldList
	released    map[finding.Key]bool
}

// trouble is what has gone wrong with an item in this run.
type trouble struct {
	strikes int
	cause   error
	// outcome is reported if the item turns out to be stored after all.
	outcome report.Outcome
}

type heldList struct {
	ref   sink.Ref
	links []finding.Key
}

func newPostponed(patience triage.Patience) *postponed {
	return &postponed{
		pauses: patience.Pauses(), troubles: map[finding.Key]trouble{}, inDoubt: map[finding.Key]int{},
		lists: map[finding.Key]heldList{}, released: map[finding.Key]bool{},
	}
}

func (p *postponed) add(ref sink.Ref) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = append(p.next, ref)
}

func (p *postponed) hold(keys []finding.Key, doubts int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range keys {
		if p.inDoubt[key] += doubts; p.inDoubt[key] == 0 {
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

// strike postpones an item, and counts the cause against it.
func (p *postponed) strike(ref sink.Ref, cause error, outcome report.Outcome) {
	p.troubled.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next, p.struck = append(p.next, ref), true
	p.troubles[ref.Key] = trouble{p.troubles[ref.Key].strikes + 1, cause, outcome}
}

func (p *postponed) troubleOf(key finding.Key) trouble {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.troubles[key]
}

func (p *postponed) coverage() inventory.Coverage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.listed
}

// holdUntilListed reports whether the item has to wait for the last listing.
func (p *postponed) holdUntilListed(ref sink.Ref) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listed == inventory.SoFar {
		p.afterListed = append(p.afterListed, ref)
	}
	return p.listed == inventory.SoFar
}

// holdList reports whether a list has to wait for the contacts that it points at.
func (p *postponed) holdList(ref sink.Ref, links []finding.Key) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(links) == 0 || p.released[ref.Key] {
		return false
	}
	p.lists[ref.Key] = heldList{ref, links}
	return true
}

// take gives the items whose turn has come, and how long to wait before it.
func (p *postponed) take(listed inventory.Coverage) (refs []sink.Ref, pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.struck {
		pause = p.pauses.NextBackOff()
	}
	refs, p.next, p.struck, p.listed = p.next, nil, false, listed
	if listed == inventory.SoFar {
		return refs, pause
	}
	refs, p.afterListed = append(refs, p.afterListed...), nil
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

// Drain implements sink.Mailbox.
func (m *Mailbox) Drain(ctx context.Context, listed inventory.Coverage) ([]sink.Ref, error) {
	m.lanes.draining.Store(true)
	wake(m.lanes.hurry)
	m.flushAdjustments(ctx)
	m.busy.Wait()
	m.lanes.draining.Store(false)
	refs, pause := m.later.take(listed)
	if err := triage.Sleep(ctx, pause); err != nil || ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return refs, nil
}

// mostDoubts stops new batches while a proxy loses the answer to every one.
const mostDoubts = 64

// awaitRoom holds the fetching back while Zimbra is slow or away.
func (m *Mailbox) awaitRoom(ctx context.Context) bool {
	for len(m.lanes.queue) >= queueLength || m.later.paused.Load() || m.later.doubts.Load() >= mostDoubts {
		select {
		case <-m.lanes.moved:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// outwaitTrouble follows a batch. If that met trouble and the mailbox is still
// away, one lane waits for it while the others postpone their cargo.
func (m *Mailbox) outwaitTrouble(ctx context.Context) {
	if !m.later.troubled.Swap(false) {
		return
	}
	_, err := m.zimbra.Do(ctx, zimbraclient.GetMetadata{Item: zimbraclient.RootFolder, Section: stamp.Section})
	if err == nil || !m.later.paused.CompareAndSwap(false, true) {
		return
	}
	if _, err := m.zimbra.Metadata(ctx, stamp.Section); err != nil {
		m.job.Stop(err)
	}
	m.later.paused.Store(false)
	wake(m.lanes.moved)
}
