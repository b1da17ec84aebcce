package scene

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
)

// ExpectVerified wants these differences, with and without --deep.
func (s *Scene) ExpectVerified(differences ...string) {
	s.T.Helper()
	for _, deep := range []bool{false, true} {
		result, err := verify.Run(s.T.Context(), s.Setup(), verify.Options{Deep: deep})
		assert.NoError(s.T, err)
		var got []string
		for _, group := range result.Differences {
			got = append(got, fmt.Sprint(group.Code, " ", group.Count))
		}
		assert.Equal(s.T, "differences", got, differences)
		assert.Equal(s.T, "clean", result.Clean, differences == nil)
	}
}

// Undo runs a confirmed undo that has to be clean.
func (s *Scene) Undo() *undo.Result {
	s.T.Helper()
	result, err := undo.Run(s.T.Context(), s.Setup(), func(*undo.Result) bool { return true })
	if err != nil || !result.Clean {
		s.T.Fatalf("undo: %v, %+v", err, result)
	}
	return result
}

func ExpectCounts(t *testing.T, result *report.Report, want report.Counts) {
	t.Helper()
	got := result.Counts
	got.Bytes, got.Changed = 0, 0
	assert.Equal(t, "counts", got, want)
}

// ExpectFailure wants exactly one failure, with this code, a remedy, and the detail in its text.
func ExpectFailure(t *testing.T, result *report.Report, code, detail string) {
	t.Helper()
	cause := assert.One(t, result.Failures.Entries).Finding
	if cause.Code != code || cause.Remedy == "" || !strings.Contains(cause.Detail+cause.Remedy, detail) {
		t.Errorf("failure %+v, want %s with %q", cause, code, detail)
	}
}

func (s *Scene) CheckpointPath() string { return filepath.Join(s.State(), checkpoint.FileName) }

// WaitForLateWrites sets a settle time that no test outlasts.
func (s *Scene) WaitForLateWrites() {
	s.Config = func(cfg *config.Config) { cfg.Target.SettleTime = time.Hour }
}

// CleanContents gives what one undisturbed pass makes of a store.
func CleanContents(t *testing.T, store *swapsim.Store) []string {
	clean := testrig.Of(t, store)
	clean.Migrate()
	return clean.Contents(store.Name)
}

func (s *Scene) LoseCheckpoint() { assert.NoError(s.T, os.Remove(s.CheckpointPath())) }

// CopyCheckpoint gives a function that puts the copy back.
func (s *Scene) CopyCheckpoint() func() {
	content, err := os.ReadFile(s.CheckpointPath())
	assert.NoError(s.T, err)
	return func() { assert.NoError(s.T, os.WriteFile(s.CheckpointPath(), content, 0o600)) }
}

// RunToStop runs a pass in which Anna's mailbox has to stop, and gives the cause as "code: detail".
func (s *Scene) RunToStop(options migrate.Options) string {
	s.T.Helper()
	result, _ := s.Try(s.T.Context(), options)
	for _, mailbox := range result.Mailboxes {
		if mailbox.Source == "anna" && mailbox.Stop != nil && !result.Clean() {
			return mailbox.Stop.Code + ": " + mailbox.Stop.Detail
		}
	}
	return "no stop"
}
