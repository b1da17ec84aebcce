package testrig

import (
	"os"
	"testing"
)

// TempDir is t.TempDir in memory, where the system offers that. On a disk, the
// checkpoint's syncs and the reports take a third of a small migration's time.
func TempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/dev/shm", "e4l2zimbra-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}
