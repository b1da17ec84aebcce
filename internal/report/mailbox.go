package report

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
)

// State is how far a run or a mailbox has come.
type State string

// The states.
const (
	Queued      State = "queued" // of a mailbox: not begun
	Running     State = "running"
	Finished    State = "finished" // every item has an outcome, though some may have failed
	Stopped     State = "stopped"  // by an error
	Interrupted State = "interrupted"
	Killed      State = "killed" // of a run: its process vanished
)

// Mailbox records one store.
type Mailbox struct {
	recorder       *Recorder
	source, target string

	state     State
	stop      *finding.Finding
	changedAt time.Time // of the state
	counts    Counts
	done      int // items settled
	known     int // items listed or settled
	filtered  int // items that a filter leaves behind
	kinds     map[finding.Kind]*Volume
	size      Size
	added     Size // by this run
	found     Size // in Zimbra from earlier runs
	folders   []*folder
	byID      map[string]*folder
	shares    []Share
	delegates []string
	failures  bounded[Case]
	causes    []Cause
}

type folder struct {
	Folder
	counts Counts
	rows   int
	listed bool
	done   int
}

// Volume is an amount of items.
type Volume struct {
	Items int   `json:"items"`
	Bytes int64 `json:"bytes"`
}

// Cause is a reason for failures, with their number.
type Cause struct {
	finding.Rule
	Count int `json:"count"`
}

func newMailbox(r *Recorder, source, target string) *Mailbox {
	return &Mailbox{
		recorder: r, source: source, target: target, state: Queued, changedAt: time.Now(),
		kinds: map[finding.Kind]*Volume{}, byID: map[string]*folder{},
		failures: bounded[Case]{limit: maxSheetRows},
	}
}

func (m *Mailbox) lock() *Mailbox { m.recorder.mu.Lock(); return m }
func (m *Mailbox) unlock()        { m.recorder.mu.Unlock() }

// Start says that work on the mailbox begins.
func (m *Mailbox) Start() {
	defer m.lock().unlock()
	m.enter(Running)
}

// Done says that every item has its outcome. After Stop it does nothing.
func (m *Mailbox) Done() {
	defer m.lock().unlock()
	m.enter(Finished)
}

// Stop says why the mailbox cannot go on. The first reason counts.
func (m *Mailbox) Stop(f finding.Finding) {
	defer m.lock().unlock()
	if m.state == Stopped {
		return
	}
	m.enter(Stopped)
	m.stop = &f
	m.recorder.lists.failure(Case{Place: Place{Mailbox: m.source}, Finding: f})
}

func (m *Mailbox) enter(state State) {
	if m.state != Stopped {
		m.state, m.changedAt = state, time.Now()
	}
}

func (m *Mailbox) ended() bool { return m.state == Finished || m.state == Stopped }

// total is the number of items to expect. Until all is listed, the last dry
// run knows better.
func (m *Mailbox) total() int {
	if m.state == Finished {
		return m.done
	}
	return max(m.known, m.recorder.sizes.Of(m.source).Rows)
}

// Folder records a folder's mapping. Again with the same ID, it updates it.
func (m *Mailbox) Folder(f Folder) {
	defer m.lock().unlock()
	f.Findings = slices.Clone(f.Findings)
	m.folder(f.ID).Folder = f
}

func (m *Mailbox) folder(id string) *folder {
	f := m.byID[id]
	if f == nil {
		f = &folder{Folder: Folder{ID: id, SourcePath: id}}
		m.byID[id] = f
		m.folders = append(m.folders, f)
	}
	return f
}

// Listed records how many rows the source lists in a folder.
func (m *Mailbox) Listed(folderID string, rows int) {
	defer m.lock().unlock()
	f := m.folder(folderID)
	m.known += max(rows, f.done) - max(f.rows, f.done)
	f.rows, f.listed = rows, true
}

// Note records a finding about a folder, or with no ID about the mailbox. A
// Failed one counts as a failure.
func (m *Mailbox) Note(folderID string, found finding.Finding) {
	defer m.lock().unlock()
	f := &folder{}
	if folderID != "" {
		f = m.folder(folderID)
	}
	place := m.place(f)
	m.recorder.tally.add(place, 1, finding.List{found})
	if found.Severity == finding.Failed {
		m.counts.Failed++
		f.counts.Failed++
		m.fail(Case{Place: place, Finding: found}, f)
	}
}

// Share records a grant, given or withheld.
func (m *Mailbox) Share(s Share) {
	defer m.lock().unlock()
	m.shares = append(m.shares, s)
}

// Delegate records that an account may send on the mailbox's behalf.
func (m *Mailbox) Delegate(address string) {
	defer m.lock().unlock()
	if !slices.Contains(m.delegates, address) {
		m.delegates = append(m.delegates, address)
	}
}

// Item records an item's outcome.
func (m *Mailbox) Item(it Item) {
	if !it.Kind.IsItem() && it.Outcome != Failed && it.Outcome != Conflict {
		return // their contact stands for them, with their size
	}
	if len(it.Fates) > 0 {
		m.recorder.properties.add(it.Kind, it.Fates)
	}
	if it.Outcome == Failed && len(it.Findings) == 0 {
		it.Findings = finding.List{{Rule: unexplained}}
	}
	if it.Outcome == Failed {
		slog.Warn("item failed", "mailbox", m.source, "folder", it.Folder, "item", it.Object, "cause", it.Findings[len(it.Findings)-1].Error())
	}
	it.Date = it.Date.In(cmp.Or(m.recorder.options.Zone, it.Date.Location()))
	counts := countsOf(&it)

	defer m.lock().unlock()
	f := m.folder(it.Folder)
	m.counts.add(counts)
	f.counts.add(counts)
	m.known += max(f.rows, f.done+it.count()) - max(f.rows, f.done)
	m.done += it.count()
	f.done += it.count()
	m.measure(&it)
	m.noteDelegates(it.Findings)
	if len(it.Findings) > 0 || it.Outcome == Conflict {
		m.explain(&it, f)
	}
}

func (m *Mailbox) measure(it *Item) {
	switch it.Outcome {
	case Migrated:
		m.added.add(it)
	case AlreadyMigrated, Existing, Updated, Conflict:
		m.found.add(it)
	}
	if it.moved() || it.Outcome == Failed {
		m.size.add(it) // a failed item needs its room once the cause is mended
	}
	if it.moved() {
		kind := cmp.Or(it.Kind, finding.Other)
		if m.kinds[kind] == nil {
			m.kinds[kind] = &Volume{}
		}
		m.kinds[kind].Items += it.count()
		m.kinds[kind].Bytes += it.Bytes
	}
}

func (m *Mailbox) explain(it *Item, f *folder) {
	r := m.recorder
	place := m.place(f)
	place.Object, place.Kind, place.Date, place.Bytes = it.Object, it.Kind, it.Date, it.Bytes
	if it.Count > 1 {
		place.Count = it.Count
	}
	r.tally.add(place, it.count(), it.Findings)
	c := Case{Place: place, Finding: worst(it.Findings)}
	switch {
	case it.Outcome == Skipped && c.Finding.Code == filteredOutCode:
		m.filtered += it.count()
	case it.Outcome == Failed:
		m.fail(c, f)
		r.lists.subject(c, "failed", it.Subject)
	case it.Outcome == Conflict:
		r.tally.conflicts.add(c)
		r.lists.subject(c, "conflict", it.Subject)
	case it.changed():
		r.lists.subject(c, "changed", it.Subject)
	}
}

func (m *Mailbox) place(f *folder) Place {
	return Place{Mailbox: m.source, Folder: cmp.Or(f.SourcePath, f.TargetPath)}
}

func (m *Mailbox) fail(c Case, f *folder) {
	m.recorder.fail(c)
	i := slices.IndexFunc(m.causes, func(cause Cause) bool { return cause.Code == c.Finding.Code })
	if i < 0 {
		i, m.causes = len(m.causes), append(m.causes, Cause{Rule: c.Finding.Rule})
	}
	m.causes[i].Count += max(c.Count, 1)
	c.Folder = cmp.Or(f.TargetPath, c.Folder) // the user's sheet speaks of Zimbra's folders
	m.failures.add(c)
}

// SentAsDelegate is about the account that the user has sent mail for.
var SentAsDelegate = finding.Rule{Code: "sent-as-delegate", Severity: finding.Info,
	Summary: "The user has sent mail on behalf of someone else. That right does not migrate.",
	Remedy:  "The other person's sheet in the monday folder has the zmprov line that grants it."}

func (m *Mailbox) noteDelegates(findings finding.List) {
	for _, found := range findings {
		for _, principal := range m.recorder.mailboxes {
			if found.Code == SentAsDelegate.Code && strings.EqualFold(principal.target, found.Address) && !slices.Contains(principal.delegates, m.target) {
				principal.delegates = append(principal.delegates, m.target)
			}
		}
	}
}
