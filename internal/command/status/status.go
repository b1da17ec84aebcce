// Package status shows how far the migration is, from the file that it writes
// every second. It needs neither a server nor the checkpoint.
package status

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report"
)

// Result is the status of the chosen mailboxes.
type Result struct{ *report.Status }

// Run reads the status in the state folder. Each of only is a source or a target,
// in any letter case; none means all.
func Run(cfg *config.Config, only []string) (Result, error) {
	status, err := report.ReadStatus(cfg.State)
	if err != nil {
		return Result{}, err
	}
	status.FollowList(cfg.Mailboxes)
	if len(only) == 0 {
		return Result{status}, nil
	}
	isNamed := func(m report.MailboxStatus, name string) bool {
		return strings.EqualFold(name, m.Source) || strings.EqualFold(name, m.Target)
	}
	for _, name := range only {
		if !slices.ContainsFunc(status.Mailboxes, func(m report.MailboxStatus) bool { return isNamed(m, name) }) {
			return Result{}, &config.Error{Problem: fmt.Sprintf("no migration has had a mailbox %q so far", name)}
		}
	}
	status.Mailboxes = slices.DeleteFunc(status.Mailboxes, func(m report.MailboxStatus) bool {
		return !slices.ContainsFunc(only, func(name string) bool { return isNamed(m, name) })
	})
	return Result{status}, nil
}

// WriteText prints the status for a person.
func (r Result) WriteText(w io.Writer) {
	r.writeRun(w)
	if len(r.Mailboxes) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	const row = "%s\t%s\t%s\t%9s\t%9s\t%9s\t%7s\t%s"
	human.Linef(table, "\n"+row, "MAILBOX", "ACCOUNT", "STATE", "DONE", "OF", "MIGRATED", "FAILED", "SINCE")
	for _, m := range r.Mailboxes {
		state := string(m.State)
		if m.State == report.Finished && m.Failed > 0 {
			state = "has failures"
		}
		human.Linef(table, row, m.Source, report.Destination(m.Target, m.Into), state, human.Count(m.Done), human.Count(m.Total),
			human.Count(m.Moved()+m.AlreadyMigrated+m.Existing), human.Count(m.Failed), clock(m.Since))
	}
	table.Flush()
	for _, m := range r.Mailboxes {
		if m.Stop != nil {
			report.PrintFinding(w, m.Source+" stopped", *m.Stop)
		}
		m.Causes.Sort()
		for _, cause := range m.Causes {
			cause.Print(w, m.Source+", "+human.Count(cause.Count)+" failed")
		}
	}
}

func (r Result) writeRun(w io.Writer) {
	const resume = "Run migrate again to carry on: nothing is lost or doubled."
	took := human.Duration(r.Heartbeat.Sub(r.Started))
	switch r.State {
	case report.Running:
		human.Linef(w, "Running since %s (%s) as process %d on %s.", clock(r.Started), took, r.PID, r.Host)
	case report.Finished:
		human.Linef(w, "Finished at %s after %s.", clock(r.Heartbeat), took)
	case report.Interrupted:
		human.Linef(w, "Interrupted at %s after %s. %s", clock(r.Heartbeat), took, resume)
	case report.Killed:
		human.Linef(w, "Killed: process %d on %s was last alive at %s. %s", r.PID, r.Host, clock(r.Heartbeat), resume)
	default:
		human.Linef(w, "Stopped at %s after %s: %s", clock(r.Heartbeat), took, r.Error)
	}
	p := r.Progress
	if p.Mailboxes == 0 {
		return
	}
	human.Linef(w, "This run: %s of %s done, %s failed, %s moved; %s of %s finished, %s stopped.",
		human.Count(p.Done), human.Plural(p.Total, "item"), human.Count(p.Failed), human.Bytes(p.Bytes),
		human.Count(p.MailboxesDone-p.Stopped), human.Plural(p.Mailboxes, "mailbox"), human.Count(p.Stopped))
	for _, reason := range p.Waiting {
		human.Linef(w, "Waiting: %s", reason)
	}
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
