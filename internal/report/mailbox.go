package report

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
)

// State is how far a run or a mailbox has come.
type State string

const (
	Queued      State = "queued" // of a mailbox: not begun
	Running     State = "running"
	Finished    State = "finished" // every item has an outcome, though some may have failed
	Stopped     State = "stopped"  // by an error
	Interrupted State = "interrupted"
	Killed      State = "killed" // of a run: its process vanished
	Undone      State = "undone" // of a mailbox: undo has removed items
)

// Mailbox records one store.
type Mailbox struct {
	recorder *Recorder
	mu       *sync.Mutex // the recorder's
	row      config.Mailbox

	state     State
	stop      *finding.Finding
	changedAt time.Time // of the state
	counts    Counts
	done      int // items with an outcome
	known     int // items listed or done
	filtered  int // items that a filter leaves behind
	kinds     map[finding.Kind]Volume
	size      Size
	added     Size // by this run
	found     Size // in Zimbra from earlier runs
	folders   []*folder
	byID      map[string]*folder
	shares    []Share
	delegates []string
	failures  Listing[PlacedFinding] // for the user's sheet
	causes    Groups[Case]           // of the failures, without their cases
	// unchangedContacts may yet turn out to have changed files.
	unchangedContacts sync.Map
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

// Start says that work on the mailbox begins.
func (m *Mailbox) Start() { m.enter(Running) }

// Done says that every item has its outcome. After Stop it does nothing.
func (m *Mailbox) Done() {
	m.enter(Finished)
	m.unchangedContacts.Clear()
}

// Stop says why the mailbox cannot go on. The first reason counts.
func (m *Mailbox) Stop(f finding.Finding) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state == Stopped {
		return
	}
	m.state, m.changedAt = Stopped, time.Now()
	m.stop = &f
	m.recorder.rows.addFailure(PlacedFinding{Place: Place{Mailbox: m.row.Source}, Finding: f})
}

func (m *Mailbox) enter(state State) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state != Stopped {
		m.state, m.changedAt = state, time.Now()
	}
}

// total is the number of items to expect. Until all is listed, the last dry
// run knows better.
func (m *Mailbox) total() int {
	if m.state == Finished {
		return m.done
	}
	return max(m.known, m.recorder.sizes.Of(m.row.Store()).Rows)
}

// Folder records a folder's mapping. Again with the same ID, it updates it.
func (m *Mailbox) Folder(f Folder) {
	m.mu.Lock()
	defer m.mu.Unlock()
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
	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.folder(folderID)
	m.known += max(rows, f.done) - max(f.rows, f.done)
	f.rows, f.listed = rows, true
}

// Note records a finding about a folder, or with no ID about the mailbox. A
// Failed one counts as a failure.
func (m *Mailbox) Note(folderID string, found finding.Finding) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := &folder{}
	if folderID != "" {
		f = m.folder(folderID)
	}
	place := m.place(f)
	m.recorder.findings.add(place, finding.List{found})
	if found.Severity == finding.Failed {
		m.counts.Failed++
		f.counts.Failed++
		m.addFailure(PlacedFinding{place, found}, f)
	}
}

// ListingFailed is Note for a folder whose items are not known.
func (m *Mailbox) ListingFailed(folderID string, found finding.Finding) {
	m.Note(folderID, found)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recorder.countTowardsLimit(1)
}

// Share records a grant, given or withheld.
func (m *Mailbox) Share(s Share) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shares = append(m.shares, s)
}

var unexplained = finding.Rule{Code: "unexplained-failure", Severity: finding.Failed,
	Summary: "The item failed, and no cause was recorded.",
	Remedy:  "Run the command again. If the item fails again, look for its id in the log."}

// Item records an item's outcome.
func (m *Mailbox) Item(it Item) {
	if !it.Kind.IsItem() && it.Outcome != Failed && it.Outcome != Conflict {
		m.countFiles(&it)
		return
	}
	if len(it.Fates) > 0 {
		m.recorder.properties.add(it.Kind, it.Fates)
	}
	if it.Outcome == Failed && len(it.Findings) == 0 {
		it.Findings = finding.List{{Rule: unexplained}}
	}
	it.Date = it.Date.In(cmp.Or(m.recorder.options.Zone, it.Date.Location()))
	counts := it.counts()

	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.folder(it.Folder)
	m.counts.add(counts)
	f.counts.add(counts)
	m.known += max(f.rows, f.done+it.count()) - max(f.rows, f.done)
	m.done += it.count()
	f.done += it.count()
	if it.Kind == finding.Contact && it.Outcome == AlreadyMigrated {
		m.unchangedContacts.Store(it.Object, true)
	}
	m.addSize(&it)
	for _, found := range it.Findings {
		if found.Code == SentAsDelegate.Code {
			m.addDelegate(found.Address)
		}
	}
	if len(it.Findings) > 0 || it.Outcome == Conflict {
		m.addFindings(&it, f)
	}
}

// countFiles counts a contact as updated if only its files are. They are no item of their own.
func (m *Mailbox) countFiles(files *Item) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, unchanged := m.unchangedContacts.Load(files.FilesOf); unchanged && files.moved() {
		change := Counts{AlreadyMigrated: -1, Updated: 1, Bytes: files.Bytes}
		m.counts.add(change)
		m.folder(files.Folder).counts.add(change)
	}
}

func (m *Mailbox) addSize(it *Item) {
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
		m.kinds[kind] = m.kinds[kind].plus(Volume{it.count(), it.Bytes})
	}
}

func (m *Mailbox) addFindings(it *Item, f *folder) {
	r := m.recorder
	place := m.place(f)
	place.Object, place.Kind, place.Date, place.Bytes = it.Object, it.Kind, it.Date, it.Bytes
	if it.Count > 1 {
		place.Count = it.Count
	}
	r.findings.add(place, it.Findings)
	cause := PlacedFinding{place, worst(it.Findings)}
	switch {
	case it.Outcome == Skipped && cause.Finding.Code == finding.CodeFilteredOut:
		m.filtered += it.count()
	case it.Outcome == Failed:
		slog.Warn("item failed", "mailbox", m.row.Source, "folder", place.Folder, "item", it.Object, "cause", cause.Finding.Error())
		m.addFailure(cause, f)
		r.countTowardsLimit(it.count())
		r.rows.addSubject(cause, "failed", it.Subject)
	case it.Outcome == Conflict:
		r.findings.conflicts.add(cause, maxListed)
		r.rows.addSubject(cause, "conflict", it.Subject)
	case it.changed():
		r.rows.addSubject(cause, "changed", it.Subject)
	}
}

func (m *Mailbox) place(f *folder) Place {
	return Place{Mailbox: m.row.Source, Folder: cmp.Or(f.SourcePath, f.TargetPath)}
}

func (m *Mailbox) addFailure(failure PlacedFinding, f *folder) {
	m.recorder.addFailure(failure)
	m.causes.Of(failure.Finding.Rule).Count += max(failure.Count, 1)
	failure.Folder = cmp.Or(f.TargetPath, failure.Folder) // the user's sheet speaks of Zimbra's folders
	m.failures.add(failure, maxSheetRows)
}

// SentAsDelegate is about the account that the user has sent mail for.
var SentAsDelegate = finding.Rule{Code: "sent-as-delegate", Severity: finding.Info,
	Summary: "The user has sent mail on behalf of someone else. That right does not migrate.",
	Remedy:  "The other person's sheet in the monday folder has the zmprov line that grants it."}

// addDelegate makes the mailbox's user a delegate of the account that they have sent mail for.
func (m *Mailbox) addDelegate(account string) {
	for _, principal := range m.recorder.mailboxes {
		if strings.EqualFold(principal.row.Target, account) && !slices.Contains(principal.delegates, m.row.Target) {
			principal.delegates = append(principal.delegates, m.row.Target)
		}
	}
}
