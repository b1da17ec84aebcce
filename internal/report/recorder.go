package report

import (
	"slices"
	"strings"
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
)

// Options say what is being recorded.
type Options struct {
	Mode    Mode
	Dir     string // the state folder
	Version string
	// Zone, if set, is the one in which items' dates are shown.
	Zone *time.Location
}

// Recorder gathers one run in memory. It and its mailboxes are safe for
// concurrent use, and its memory does not grow with the number of items.
type Recorder struct {
	options    Options
	started    time.Time
	sizes      Sizes // of the last dry run
	properties properties

	mu        sync.Mutex // guards the rest, and every Mailbox
	mailboxes []*Mailbox
	byStore   map[string]*Mailbox
	failed    int       // failures outside any mailbox
	waits     []*string // the reason of each waiter, oldest first
	findings  findingLog
	rows      rowWriter

	failuresLeft   int
	onFailureLimit func()
}

// rowWriter takes the lists that are too long to keep in memory.
type rowWriter interface {
	addFailure(PlacedFinding)
	addSubject(about PlacedFinding, outcome, subject string)
}

type discardRows struct{}

func (discardRows) addFailure(PlacedFinding)                 {}
func (discardRows) addSubject(PlacedFinding, string, string) {}

// NewRecorder begins a run that leaves no files.
func NewRecorder(options Options) *Recorder {
	sizes, _ := ReadSizes(options.Dir) // without them, the total just grows as folders are listed
	return &Recorder{
		options: options, started: time.Now(), sizes: sizes, byStore: map[string]*Mailbox{},
		findings:   findingLog{general: map[string]bool{}, addresses: map[string]*Address{}},
		properties: properties{kinds: map[finding.Kind]*propertyTable{}},
		rows:       discardRows{}, onFailureLimit: func() {},
	}
}

func (r *Recorder) Mode() Mode { return r.options.Mode }

// LimitFailures has stop called once so many failures are recorded. It must not call the recorder.
func (r *Recorder) LimitFailures(limit int, stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failuresLeft = limit
	r.onFailureLimit = stop
}

// Mailbox gives a store's recorder, the same one each time. Call it early for
// every mailbox of the run, so that those still to come show in the progress.
func (r *Recorder) Mailbox(row config.Mailbox) *Mailbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.byStore[storeKey(row.Store())]
	if m == nil {
		m = &Mailbox{
			recorder: r, mu: &r.mu, row: row, state: Queued, changedAt: time.Now(),
			kinds: map[finding.Kind]Volume{}, byID: map[string]*folder{},
		}
		r.byStore[storeKey(row.Store())] = m
		r.mailboxes = append(r.mailboxes, m)
	}
	return m
}

// storeKey takes what config.Mailbox.Store gives, so that a renamed file keeps its entries.
func storeKey(store string) string { return strings.ToLower(store) }

// Note records a finding about the whole run. A Failed one counts as a failure.
func (r *Recorder) Note(f finding.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.findings.add(Place{}, finding.List{f})
	if f.Severity == finding.Failed {
		r.failed++
		r.addFailure(PlacedFinding{Finding: f})
	}
}

func (r *Recorder) addFailure(failure PlacedFinding) {
	r.findings.failures.add(failure, maxListed)
	r.rows.addFailure(failure)
}

// countTowardsLimit is for items and listings. A folder or a share that fails must not keep other mailboxes from moving.
func (r *Recorder) countTowardsLimit(count int) {
	r.failuresLeft -= count
	if r.failuresLeft <= 0 {
		r.onFailureLimit()
	}
}

// Waiting shows the reason for a wait until done is called.
func (r *Recorder) Waiting(reason string) (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waits = append(r.waits, &reason)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waits = slices.DeleteFunc(r.waits, func(other *string) bool { return other == &reason })
	}
}

// Progress is a run at one moment.
type Progress struct {
	Counts
	Done          int           `json:"done"`  // items with any outcome
	Total         int           `json:"total"` // items known so far; it grows as folders are listed
	Mailboxes     int           `json:"mailboxes"`
	MailboxesDone int           `json:"mailboxes_done"` // finished or stopped
	Stopped       int           `json:"stopped_mailboxes"`
	Waiting       []string      `json:"waiting,omitempty"` // reasons, oldest first
	Elapsed       time.Duration `json:"-"`
}

// Progress tells how far the run is.
func (r *Recorder) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := Progress{Counts: Counts{Failed: r.failed}, Mailboxes: len(r.mailboxes), Elapsed: time.Since(r.started)}
	for _, m := range r.mailboxes {
		p.add(m.counts)
		p.Done += m.done
		if m.state == Stopped {
			p.Stopped++
		}
		if m.state == Finished || m.state == Stopped {
			p.MailboxesDone++
			p.Total += m.done
		} else {
			p.Total += m.total()
		}
	}
	for _, reason := range r.waits {
		if !slices.Contains(p.Waiting, *reason) {
			p.Waiting = append(p.Waiting, *reason)
		}
	}
	return p
}
