//go:build unix

package trial

import (
	"bytes"
	"runtime"
	"strings"
	"testing"
)

func TestMeasure(t *testing.T) {
	dir := t.TempDir()
	program, err := Build(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	site, err := Open(dir, Plan{})
	if err != nil {
		t.Fatal(err)
	}
	defer site.Close()

	t.Run("leaves out the caller's memory", func(t *testing.T) {
		ballast := bytes.Repeat([]byte{1}, 64<<20)
		usage, err := program.Measure(t.Context(), program.Command(t.Context(), site, "migrate", "--help"))
		if err != nil || usage.Wall <= 0 || usage.PeakRSS < 1<<20 || usage.PeakRSS >= int64(len(ballast)) {
			t.Errorf("%s, peak RSS %d: %v", usage.Wall, usage.PeakRSS, err)
		}
		runtime.KeepAlive(ballast)
	})
	t.Run("fails with the program", func(t *testing.T) {
		_, err := program.Measure(t.Context(), program.Command(t.Context(), site, "nonsense"))
		if err == nil || !strings.Contains(err.Error(), "unknown command") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("drops the caller's settings", func(t *testing.T) {
		t.Setenv("E4L2ZIMBRA_TARGET_URL", site.ZimbraURL)
		if env := program.Command(t.Context(), site).Env; strings.Contains(strings.Join(env, "\n"), "E4L2ZIMBRA_TARGET_URL") {
			t.Error("the variable reaches the program")
		}
	})
}
