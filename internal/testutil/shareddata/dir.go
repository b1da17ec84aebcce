// Package shareddata finds the recorded test data that lies beside the repository.
package shareddata

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var moduleFile = sync.OnceValues(exec.Command("go", "env", "GOMOD").Output)

// Dir gives a folder of ../shared/testdata. The test is skipped where there is
// no ../shared at all, and fails where that lacks the folder.
func Dir(t testing.TB, name string) string {
	t.Helper()
	module, err := moduleFile()
	if err != nil {
		t.Fatal(err)
	}
	shared := filepath.Join(filepath.Dir(string(module)), "..", "shared")
	if _, err := os.Stat(shared); err != nil {
		t.Skipf("no recorded data: %v", err)
	}
	dir := filepath.Join(shared, "testdata", name)
	if _, err := os.Stat(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}
