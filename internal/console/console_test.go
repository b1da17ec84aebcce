package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"

	"e4l2zimbra/internal/report"
)

// steady is a run of 6,000 items at 100 a second.
func steady(elapsed time.Duration) report.Progress {
	done := int(elapsed / (10 * time.Millisecond))
	return report.Progress{Counts: report.Counts{Bytes: int64(done) << 10}, Done: done, Total: 6000, Mailboxes: 2, Elapsed: elapsed}
}

func TestPlainLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		start := time.Now()
		stop := Show(&out, func() report.Progress {
			p := steady(time.Since(start))
			if second := int(p.Elapsed.Seconds()); second == 6 || second == 8 {
				p.Waiting = []string{"Zimbra is\x1b busy"}
			}
			return p
		})
		time.Sleep(11 * time.Second)
		stop()
		stop()
		want := "[0:00:05] 8%, 500/6,000 items, 500 KiB, 55 s left, 100/s, 100 KiB/s, 0/2 mailboxes\n" +
			"[0:00:06] waiting: Zimbra is\\x1b busy\n" +
			"[0:00:10] 16%, 1,000/6,000 items, 1000 KiB, 50 s left, 100/s, 100 KiB/s, 0/2 mailboxes\n"
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
	})
}

func TestRateForgetsAQuickResume(t *testing.T) {
	var m meter
	r := m.read(report.Progress{})
	for elapsed := time.Second; elapsed <= window+time.Second; elapsed += time.Second {
		p := steady(elapsed)
		p.Done += 1_000_000
		r = m.read(p)
	}
	if r.itemRate != 100 {
		t.Errorf("the rate is %v", r.itemRate)
	}
}

func TestBarKeepsToOneLineAndOutlivesAFullTotal(t *testing.T) {
	for _, columns := range []int{40, 80, 200} {
		var out strings.Builder
		b := newBar(&out, func() int { return columns })
		b.update(reading{Progress: report.Progress{Done: 5, Total: 5}})
		waiting := steady(30 * time.Second)
		waiting.Waiting = []string{"\n" + strings.Repeat("受信", 20)}
		b.update(reading{Progress: waiting})
		for line := range strings.SplitSeq(out.String(), "\r") {
			if runewidth.StringWidth(line) >= columns || strings.Contains(line, "\n") {
				t.Errorf("%q does not fit in %d columns", line, columns)
			}
		}
		if !strings.Contains(out.String(), "50%") || !strings.Contains(out.String(), "waiting: ") {
			t.Errorf("got %q", out.String())
		}
	}
}
