package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"e4l2zimbra/internal/console/human"
)

// maxSilence is how long a run may miss its heartbeat before it counts as dead.
// This catches a run on another host, and a process id that was used again.
const maxSilence = time.Minute

// ErrNoStatus means that no migration has used the state folder.
var ErrNoStatus = errors.New("no migration has run yet")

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
	Since     time.Time `json:"since"` // when it entered its state
	Done      int       `json:"done"`
	Total     int       `json:"total"`
	Delivered Delivered `json:"delivered"` // by all runs
	Causes    []Cause   `json:"failures,omitempty"`
}

// ReadStatus reads a state folder's status, which needs no lock. A run that
// claims to be running but is gone reads as Killed.
func ReadStatus(dir string) (*Status, error) {
	var s Status
	if err := readJSON(filepath.Join(dir, statusFile), &s); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w with the state folder %s", ErrNoStatus, dir)
	} else if err != nil {
		return nil, err
	}
	if s.State == Running && (time.Since(s.Heartbeat) > maxSilence || s.Host == hostname() && !isAlive(s.PID)) {
		s.end(Killed)
	}
	return &s, nil
}

// Keep drops all mailboxes but the named ones. A name is a source or a target,
// in any letter case.
func (s *Status) Keep(names []string) error {
	var kept []MailboxStatus
	for _, name := range names {
		isNamed := func(m MailboxStatus) bool {
			return strings.EqualFold(name, m.Source) || strings.EqualFold(name, m.Target)
		}
		if i := slices.IndexFunc(s.Mailboxes, isNamed); i < 0 {
			return fmt.Errorf("no migration has had a mailbox %q so far", name)
		} else if !slices.ContainsFunc(kept, isNamed) {
			kept = append(kept, s.Mailboxes[i])
		}
	}
	s.Mailboxes = kept
	return nil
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

// WriteText prints the status for a person.
func (s *Status) WriteText(w io.Writer) {
	p := printer{w}
	s.printRun(p)
	if len(s.Mailboxes) == 0 {
		return
	}
	p.line("")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	const row = "%s\t%s\t%s\t%9s\t%9s\t%9s\t%7s\t%s"
	printer{table}.line(row, "MAILBOX", "ACCOUNT", "STATE", "DONE", "OF", "MIGRATED", "FAILED", "SINCE")
	for _, m := range s.Mailboxes {
		printer{table}.line(row, m.Source, m.Target, m.stateText(), human.Count(m.Done), human.Count(m.Total),
			human.Count(m.Migrated+m.AlreadyMigrated+m.Existing+m.Updated), human.Count(m.Failed), clock(m.Since))
	}
	table.Flush()
	for _, m := range s.Mailboxes {
		m.printTrouble(p)
	}
}

func (s *Status) printRun(p printer) {
	const resume = "Run migrate again to carry on: nothing is lost or doubled."
	took := human.Duration(s.Heartbeat.Sub(s.Started))
	switch s.State {
	case Running:
		p.line("Running since %s (%s) as process %d on %s.", clock(s.Started), took, s.PID, s.Host)
	case Finished:
		p.line("Finished at %s after %s.", clock(s.Heartbeat), took)
	case Interrupted:
		p.line("Interrupted at %s after %s. %s", clock(s.Heartbeat), took, resume)
	case Killed:
		p.line("Killed: process %d on %s was last alive at %s. %s", s.PID, s.Host, clock(s.Heartbeat), resume)
	default:
		p.line("Stopped at %s after %s: %s", clock(s.Heartbeat), took, s.Error)
	}
	progress := s.Progress
	if progress.Mailboxes == 0 {
		return
	}
	p.line("This run: %s of %s done, %s failed, %s moved; %s of %s finished, %s stopped.",
		human.Count(progress.Done), human.Plural(progress.Total, "item"), human.Count(progress.Failed), human.Bytes(progress.Bytes),
		human.Count(progress.MailboxesDone-progress.Stopped), human.Plural(progress.Mailboxes, "mailbox"), human.Count(progress.Stopped))
	for _, reason := range progress.Waiting {
		p.line("Waiting: %s", reason)
	}
}

func (m MailboxStatus) stateText() string {
	if m.State == Finished && m.Failed > 0 {
		return "has failures"
	}
	return string(m.State)
}

func (m MailboxStatus) printTrouble(p printer) {
	if m.Stop == nil && len(m.Causes) == 0 {
		return
	}
	p.line("\n%s", m.Source)
	if m.Stop != nil {
		p.line("  Stopped: %s", m.Stop.Error())
		p.line("    Remedy: %s", m.Stop.Remedy)
	}
	for _, cause := range slices.SortedStableFunc(slices.Values(m.Causes), func(a, b Cause) int { return cmp.Compare(b.Count, a.Count) }) {
		p.line("  %s failed: %s", human.Count(cause.Count), cause.Summary)
		p.line("    Remedy: %s", cause.Remedy)
	}
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
