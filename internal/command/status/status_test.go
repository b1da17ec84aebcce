package status

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/testutil/assert"
)

var tooLarge = finding.Rule{Code: "oversize", Severity: finding.Failed, Summary: "The item is too large.", Remedy: "Raise the limit."}

func begin(t *testing.T, mode report.Mode, dir string) *report.Writer {
	t.Helper()
	r, err := report.NewWriter(report.Options{Mode: mode, Dir: dir})
	assert.NoError(t, err)
	return r
}

func finish(t *testing.T, r *report.Writer, ending report.Ending) {
	t.Helper()
	if _, err := r.Finish(ending); !errors.Is(err, ending.Err) {
		t.Fatal(err)
	}
}

func open(r *report.Writer, user string) *report.Mailbox {
	m := r.Mailbox(config.Mailbox{Source: user, Target: user + "@example.org"})
	m.Start()
	return m
}

// wantText compares without regard to the spacing.
func wantText(t *testing.T, dir string, wanted ...string) {
	t.Helper()
	status, err := Run(&config.Config{State: dir}, nil)
	assert.NoError(t, err)
	var text strings.Builder
	status.WriteText(&text)
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("%q is missing from\n%s", want, &text)
		}
	}
}

func TestSourceTextStaysText(t *testing.T) {
	const text = "a\x1b[2J\u202e\nforged"
	dir := t.TempDir()
	r := begin(t, report.Migrate, dir)
	open(r, text).Stop(tooLarge.With("%s", text))
	finish(t, r, report.Ending{Err: errors.New(text)})
	const shown = `a\x1b[2J\u202e\nforged`
	wantText(t, dir, "s: "+shown, shown+"@example.org stopped", shown+" stopped: The item is too large. "+shown)
}

func TestStatusFollowsRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		finish(t, begin(t, report.DryRun, dir), report.Ending{})
		if _, err := Run(&config.Config{State: dir}, nil); err == nil || !strings.Contains(err.Error(), "no migration has run yet") {
			t.Errorf("after a dry run: %v", err)
		}

		r := begin(t, report.Migrate, dir)
		m := open(r, "ada")
		m.Listed("f", 10)
		m.Item(report.Item{Folder: "f", Outcome: report.Failed, Findings: finding.List{tooLarge.With("")}})
		r.Waiting("Zimbra is busy")
		time.Sleep(3 * time.Second / 2)
		wantText(t, dir, "Running since", "Waiting: Zimbra is busy", "ada@example.org running 1 10", "1 failed: The item is too large. Remedy: Raise the limit.")
		finish(t, r, report.Ending{Interrupted: true})
		wantText(t, dir, "Interrupted at", "ada@example.org interrupted 1 10")

		r = begin(t, report.Migrate, dir)
		open(r, "bob").Done()
		open(r, "cy").Stop(tooLarge.With(""))
		finish(t, r, report.Ending{})
		wantText(t, dir, "Finished at", "1 of 2 mailboxes finished, 1 stopped.", "ada@example.org interrupted 1 10", "bob@example.org finished")

		r = begin(t, report.Migrate, dir)
		r.Mailbox(config.Mailbox{Source: "bob", Target: "bob@example.org"})
		finish(t, r, report.Ending{Err: errors.New("wrong password")})
		wantText(t, dir, "Stopped at", "wrong password", "bob@example.org finished")
	})
}

func TestStatusKnowsAKilledRun(t *testing.T) {
	gone := exec.Command(os.Args[0], "-test.run=^$")
	host, err := os.Hostname()
	if err := errors.Join(err, gone.Run()); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		status report.Status
		want   string
	}{
		{report.Status{Host: host, PID: gone.Process.Pid, Heartbeat: time.Now()}, "Killed"},
		{report.Status{Host: host, PID: os.Getpid(), Heartbeat: time.Now().Add(-2 * time.Minute)}, "Killed"},
		{report.Status{Host: "another host", PID: gone.Process.Pid, Heartbeat: time.Now()}, "Running"},
	} {
		dir := t.TempDir()
		test.status.State = report.Running
		if err := atomicfile.WriteJSON(filepath.Join(dir, "status.json"), test.status); err != nil {
			t.Fatal(err)
		}
		wantText(t, dir, test.want)
	}
}
