package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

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

// RenameFiles gives each file the name that its row has now.
func (s *Status) RenameFiles(rows []config.Mailbox) {
	names := map[string]string{}
	for _, row := range rows {
		names[storeKey(row.Store())] = row.Source
	}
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
