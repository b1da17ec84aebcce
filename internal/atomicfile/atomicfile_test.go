package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

func wantDir(t *testing.T, path, content string, entries int) {
	t.Helper()
	raw, err := os.ReadFile(path)
	all, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(raw) != content || len(all) != entries {
		t.Errorf("got %q (%v) among %v, want %q among %d", raw, err, all, content, entries)
	}
}

func TestFailedWriteKeepsTheOldVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := WriteJSON(path, 1); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return errors.Join(err, broken)
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	wantDir(t, path, "1\n", 1)
}

func TestRemoveDraftsRemovesOnlyDraftsOfTheDead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := WriteJSON(path, 1); err != nil {
		t.Fatal(err)
	}
	f, err := Create(path)
	assert.NoError(t, err)
	f.draft.Close()
	for _, step := range []struct{ living, entries int }{{os.Getpid(), 2}, {0, 1}} {
		if err := RemoveDrafts(filepath.Dir(path), func(pid int) bool { return pid == step.living }); err != nil {
			t.Fatal(err)
		}
		wantDir(t, path, "1\n", step.entries)
	}
}
