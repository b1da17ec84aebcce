package report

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
)

func statusText(t *testing.T, dir string) string {
	t.Helper()
	status, err := ReadStatus(dir)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	status.WriteText(&text)
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestStatusFollowsRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		finish(t, begin(t, DryRun, dir), Ending{})
		if _, err := ReadStatus(dir); !errors.Is(err, ErrNoStatus) {
			t.Errorf("after a dry run: %v", err)
		}

		r := begin(t, Migrate, dir)
		m := open(r, "ada")
		m.Listed("f", 10)
		m.Item(Item{Folder: "f", Outcome: Failed, Findings: finding.List{oversize.With("")}})
		r.Waiting("Zimbra is busy")
		time.Sleep(3 * heartbeatInterval / 2)
		wantIn(t, statusText(t, dir), "Running since", "Waiting: Zimbra is busy", "ada@example.org running 1 10", "1 failed: The item is too large. Remedy: Raise the limit.")
		finish(t, r, Ending{Interrupted: true})
		wantIn(t, statusText(t, dir), "Interrupted at", "ada@example.org interrupted 1 10")

		r = begin(t, Migrate, dir)
		open(r, "bob").Done()
		open(r, "cy").Stop(full.With(""))
		finish(t, r, Ending{})
		wantIn(t, statusText(t, dir), "Finished at", "1 of 2 mailboxes finished, 1 stopped.", "ada@example.org interrupted 1 10", "bob@example.org finished")

		r = begin(t, Migrate, dir)
		r.Mailbox("bob", "bob@example.org")
		finish(t, r, Ending{Err: errors.New("wrong password")})
		wantIn(t, statusText(t, dir), "Stopped at", "wrong password", "bob@example.org finished")
	})
}

func TestStatusKnowsAKilledRun(t *testing.T) {
	gone := exec.Command(os.Args[0], "-test.run=^$")
	wantEqual(t, gone.Run(), nil)
	for _, test := range []struct {
		status Status
		want   string
	}{
		{Status{Host: hostname(), PID: gone.Process.Pid, Heartbeat: time.Now()}, "Killed"},
		{Status{Host: hostname(), PID: os.Getpid(), Heartbeat: time.Now().Add(-2 * maxSilence)}, "Killed"},
		{Status{Host: "another host", PID: gone.Process.Pid, Heartbeat: time.Now()}, "Running"},
	} {
		dir := t.TempDir()
		test.status.State = Running
		wantEqual(t, atomicfile.WriteJSON(filepath.Join(dir, statusFile), test.status), nil)
		wantIn(t, statusText(t, dir), test.want)
	}
}
