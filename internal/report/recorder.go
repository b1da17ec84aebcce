package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/atomicfile"
)

// Options say what is being recorded.
type Options struct {
	Mode    Mode
	Dir     string // the state folder
	Version string
	// Zone, if set, is the one in which items' dates are shown.
	Zone *time.Location
}

// Recorder gathers one run. It and its mailboxes are safe for concurrent use,
// and its memory does not grow with the number of items.
type Recorder struct {
	options    Options
	started    time.Time
	sizes      Sizes // of the last dry run
	properties properties
	status     *statusWriter // nil unless migrating

	mu        sync.Mutex // guards the rest, and every Mailbox
	mailboxes []*Mailbox
	bySource  map[string]*Mailbox
	failed    int // failures outside any mailbox
	waits     []*wait
	tally     tally
	lists     *lists // nil if nothing is written
	// limit is called once the failures have reached its count.
	limit struct {
		left    int
		reached func()
	}
}

type wait struct {
	reason  string
	waiters int
}

// NewRecorder begins a run, which Finish must end. A migration takes over
// status.json, so it must hold the checkpoint's lock by now.
func NewRecorder(options Options) (*Recorder, error) {
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the state folder: %w", err)
	}
	if err := atomicfile.Sweep(options.Dir, isAlive); err != nil {
		return nil, fmt.Errorf("tidying the state folder: %w", err)
	}
	lists, err := newLists(options.Dir)
	if err != nil {
		return nil, fmt.Errorf("starting the report: %w", err)
	}
	r := InMemory(options)
	r.lists = lists
	if options.Mode == Migrate {
		r.status = startStatus(r)
	}
	return r, nil
}

// InMemory begins a run that leaves no files, for a command with a report of its own.
func InMemory(options Options) *Recorder {
	r := &Recorder{options: options, started: time.Now(), bySource: map[string]*Mailbox{}, tally: newTally()}
	r.sizes, _ = ReadSizes(options.Dir) // without them, the total just grows as folders are listed
	return r
}

// Mode gives the kind of run.
func (r *Recorder) Mode() Mode { return r.options.Mode }

// AtFailures has reached called, under the recorder's lock, once so many failures have been recorded.
func (r *Recorder) AtFailures(count int, reached func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.limit.left, r.limit.reached = count, reached
}

// Mailbox gives a store's recorder, the same one each time. Call it early for
// every mailbox of the run, so that those still to come show in the progress.
func (r *Recorder) Mailbox(source, target string) *Mailbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.bySource[storeKey(source)]
	if m == nil {
		m = newMailbox(r, source, target)
		r.bySource[storeKey(source)] = m
		r.mailboxes = append(r.mailboxes, m)
	}
	return m
}

func storeKey(source string) string { return strings.ToLower(source) }

// Note records a finding about the whole run. A Failed one counts as a failure.
func (r *Recorder) Note(f finding.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally.add(Place{}, 1, finding.List{f})
	if f.Severity == finding.Failed {
		r.failed++
		r.fail(Case{Finding: f})
	}
}

func (r *Recorder) fail(c Case) {
	r.tally.failures.add(c)
	r.lists.failure(c)
	r.limit.left -= max(c.Count, 1)
	if r.limit.reached != nil && r.limit.left <= 0 {
		r.limit.reached()
	}
}

// Waiting shows the reason for a wait until done is called.
func (r *Recorder) Waiting(reason string) (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.waits, func(w *wait) bool { return w.reason == reason })
	if i < 0 {
		i, r.waits = len(r.waits), append(r.waits, &wait{reason: reason})
	}
	w := r.waits[i]
	w.waiters++
	return sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		w.waiters--
		r.waits = slices.DeleteFunc(r.waits, func(w *wait) bool { return w.waiters == 0 })
	})
}

// Progress is a run at one moment.
type Progress struct {
	Counts
	Done          int           `json:"done"`  // items settled, whatever their outcome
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
		if m.ended() {
			p.MailboxesDone++
			p.Total += m.done
		} else {
			p.Total += m.total()
		}
	}
	for _, w := range r.waits {
		p.Waiting = append(p.Waiting, w.reason)
	}
	return p
}
