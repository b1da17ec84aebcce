package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/config"
)

// maxSilence is how long a run may leave its status unwritten before it counts as dead.
// This catches a run on another host, and a process id that was used again.
const maxSilence = time.Minute

// Status is the latest migration, with what earlier ones said of other mailboxes.
type Status struct {
	State     State           `json:"state"`
	Error     string          `json:"error,omitempty"`
	PID       int             `json:"pid"`
	Host      string          `json:"host"`
	Started   time.Time       `json:"started"`
	Heartbeat time.Time       `json:"heartbeat"`
	Progress  Progress        `json:"progress"` // of the latest run alone
	Mailboxes []MailboxStatus `json:"mailboxes"`
}

// MailboxStatus is a mailbox as its latest run left it.
type MailboxStatus struct {
	MailboxSummary
	Since     time.Time    `json:"since"` // when it entered its state
	Done      int          `json:"done"`
	Total     int          `json:"total"`
	Delivered Delivered    `json:"delivered"` // by all runs
	Causes    Groups[Case] `json:"failures,omitempty"`
}

// ReadStatus reads a state folder's status, which needs no lock. A run that
// claims to be running but is gone reads as Killed.
func ReadStatus(dir string) (*Status, error) {
	var s Status
	err := readJSON(filepath.Join(dir, statusFile), &s)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no migration has run yet with the state folder %s", dir)
	}
	if err != nil {
		return nil, err
	}
	if s.State == Running && (time.Since(s.Heartbeat) > maxSilence || s.Host == hostname() && !isAlive(s.PID)) {
		s.end(Killed)
	}
	return &s, nil
}

// Of gives a store's status, or the zero one.
func (s *Status) Of(store string) MailboxStatus {
	for _, m := range s.Mailboxes {
		if m.key() == storeKey(store) {
			return m
		}
	}
	return MailboxStatus{}
}

// FollowList gives each file the name that its row has now. It drops a file whose
// row is gone or names another place, unless Zimbra still holds items of it.
func (s *Status) FollowList(rows []config.Mailbox) {
	names := map[string]string{}
	for _, row := range rows {
		names[storeKey(row.Store())] = row.Source
	}
	s.Mailboxes = slices.DeleteFunc(s.Mailboxes, func(m MailboxStatus) bool {
		return len(rows) > 0 && m.FileStore != "" && names[m.key()] == "" && m.Delivered == Delivered{}
	})
	for i, m := range s.Mailboxes {
		if m.FileStore != "" {
			s.Mailboxes[i].Source = cmp.Or(names[m.key()], m.Source)
		}
	}
}

func (s *Status) end(state State) {
	s.State, s.Progress.Waiting = state, nil
	for i, m := range s.Mailboxes {
		if m.State == Running {
			s.Mailboxes[i].State, s.Mailboxes[i].Since = Interrupted, s.Heartbeat
		}
	}
}

func hostname() string {
	name, _ := os.Hostname() // only ever compared and shown
	return name
}

// isAlive works on Unix, where signal 0 probes a process, and on Windows,
// where finding it does.
func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

const statusInterval = time.Second

// statusWriter keeps status.json up to date, since the checkpoint's lock keeps
// other processes out of the checkpoint.
type statusWriter struct {
	recorder *Recorder
	earlier  map[string]MailboxStatus
	stop     func()
}

func startStatusWriter(r *Recorder) *statusWriter {
	w := &statusWriter{recorder: r, earlier: map[string]MailboxStatus{}}
	last, err := ReadStatus(r.options.Dir)
	if err == nil { // a damaged file is replaced
		last.end(last.State) // none of its mailboxes is running any more
		for _, m := range last.Mailboxes {
			w.earlier[m.key()] = m
		}
	}
	// A failed update is no reason to stop a migration, and finish reports a fault that lasts.
	update := func() { _ = w.write(w.snapshot()) }
	update()
	w.stop = Repeat(statusInterval, update)
	return w
}

// Repeat calls step at each interval. stop, which is for one call, waits for a step that is under way.
func Repeat(interval time.Duration, step func()) (stop func()) {
	quit := make(chan struct{})
	ticks := time.Tick(interval)
	go func() {
		for {
			select {
			case <-ticks:
				step()
			case <-quit:
				return
			}
		}
	}()
	return func() { quit <- struct{}{} }
}

func (w *statusWriter) finish(run Run) error {
	w.stop()
	status := w.snapshot()
	status.Error = run.Error
	status.end(run.State)
	return w.write(status)
}

func (w *statusWriter) write(status *Status) error {
	return atomicfile.WriteJSON(filepath.Join(w.recorder.options.Dir, statusFile), status)
}

func (w *statusWriter) snapshot() *Status {
	r := w.recorder
	status := &Status{State: Running, PID: os.Getpid(), Host: hostname(), Started: r.started, Heartbeat: time.Now(), Progress: r.Progress()}
	mailboxes := maps.Clone(w.earlier)

	r.mu.Lock()
	for key, m := range r.byStore {
		// Until a mailbox is begun, what an earlier run said of it still holds.
		if _, known := mailboxes[key]; !known || m.state != Queued {
			mailboxes[key] = MailboxStatus{
				MailboxSummary: m.summary(), Since: m.changedAt, Done: m.done, Total: m.total(), Causes: slices.Clone(m.causes),
				Delivered: m.deliveredAfter(w.earlier[key].Delivered),
			}
		}
	}
	r.mu.Unlock()

	status.Mailboxes = slices.AppendSeq([]MailboxStatus{}, maps.Values(mailboxes))
	slices.SortFunc(status.Mailboxes, func(a, b MailboxStatus) int { return cmp.Compare(storeKey(a.Source), storeKey(b.Source)) })
	return status
}

// MarkUndone keeps the status and the user's sheet from claiming that a mailbox
// is migrated. The caller holds the checkpoint's lock.
func MarkUndone(dir, store string) error {
	if err := forgetSheet(dir, store); err != nil {
		return err
	}
	status, err := ReadStatus(dir)
	if err != nil {
		return nil //nolint:nilerr // a missing or damaged file claims nothing
	}
	for i, m := range status.Mailboxes {
		if m.key() == storeKey(store) {
			// The run's totals would still count what is gone.
			status.Progress = Progress{}
			status.Mailboxes[i] = MailboxStatus{Source: m.Source, Target: m.Target, Into: m.Into, FileStore: m.FileStore, State: Undone, Since: time.Now()}
		}
	}
	return atomicfile.WriteJSON(filepath.Join(dir, statusFile), status)
}

func forgetSheet(dir, store string) error {
	dir = filepath.Join(dir, sheetsFolder)
	sheets := readMap[sheet](filepath.Join(dir, sheetsFile))
	forgotten, known := sheets[storeKey(store)]
	if !known {
		return nil
	}
	if err := os.Remove(filepath.Join(dir, sheetName(forgotten.Account))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(sheets, storeKey(store))
	return saveSheets(dir, sheets)
}
