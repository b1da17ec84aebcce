// Package shareddata finds the recorded data from ZSI, Zimbra and Outlook that
// some tests read. Its licences keep it out of this repository.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir gives a folder of shared/testdata beside the checkout. Where that is
// absent the test is skipped, or fails if E4L2ZIMBRA_REQUIRE_TESTDATA is set.
func Dir(t testing.TB, name string) string {
	t.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	dir := filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..", "shared", "testdata", name)
	if _, err := os.Stat(dir); err != nil {
		if os.Getenv("E4L2ZIMBRA_REQUIRE_TESTDATA") != "" {
			t.Fatalf("the recorded data is required: %v", err)
		}
		t.Skipf("no recorded data: %v", err)
	}
	return dir
}
