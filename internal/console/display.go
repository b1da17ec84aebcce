package console

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"

	"e4l2zimbra/internal/console/human"
)

type display interface {
	update(reading)
	close()
}

const (
	lineInterval = 5 * time.Second
	// A reason that comes and goes, such as throttling, is news once a minute.
	waitMemory = time.Minute
)

// lines is the display for logs and pipes.
type lines struct {
	out      io.Writer
	lastLine time.Duration
	told     map[string]time.Duration // when each reason for a wait was last printed
}

func newLines(out io.Writer) *lines { return &lines{out: out, told: map[string]time.Duration{}} }

func (l *lines) update(r reading) {
	maps.DeleteFunc(l.told, func(_ string, at time.Duration) bool { return r.Elapsed-at >= waitMemory })
	for _, reason := range r.Waiting {
		if _, told := l.told[reason]; !told {
			l.told[reason] = r.Elapsed
			l.print(r, "waiting: "+human.Safe(reason))
		}
	}
	if r.Elapsed-l.lastLine >= lineInterval {
		l.lastLine = r.Elapsed
		l.print(r, fmt.Sprintf("%d%%, %s", r.percent(), strings.Join(r.facts(), ", ")))
	}
}

func (l *lines) print(r reading, text string) {
	seconds := int(r.Elapsed.Seconds())
	fmt.Fprintf(l.out, "[%d:%02d:%02d] %s\n", seconds/3600, seconds/60%60, seconds%60, text)
}

func (l *lines) close() {}

const (
	barWidth = 14
	// barColumns is what the bar takes of a line, with its percentage and margins.
	barColumns = barWidth + 11
)

// bar is the display for a terminal. It keeps to one line, since a line that
// wraps cannot be redrawn.
type bar struct {
	bar     *progressbar.ProgressBar
	columns func() int
}

func newBar(out io.Writer, columns func() int) *bar {
	// The total keeps growing, and a bar that was once full draws no more. So
	// it counts per cent, and never the last.
	return &bar{columns: columns, bar: progressbar.NewOptions(100,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetTheme(progressbar.Theme{Saucer: "█", SaucerPadding: "░"}),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)}
}

// A terminal that cannot be written to is no reason to stop a migration, so
// update and close drop the bar's errors.
func (b *bar) update(r reading) {
	b.bar.Describe(caption(r, b.columns()-barColumns))
	_ = b.bar.Set(min(r.percent(), 99))
}

func (b *bar) close() { _ = b.bar.Clear() }

// caption says as much as fits. The reason for a wait comes before the rates.
func caption(r reading, room int) string {
	facts := r.facts()
	if len(r.Waiting) > 0 {
		reason := "waiting: " + human.Safe(r.Waiting[0])
		if more := len(r.Waiting) - 1; more > 0 {
			reason += fmt.Sprintf(" (+%d)", more)
		}
		facts = slices.Insert(facts, 0, reason)
	}
	for len(facts) > 1 && runewidth.StringWidth(strings.Join(facts, ", ")) > room {
		facts = facts[:len(facts)-1]
	}
	return runewidth.Truncate(strings.Join(facts, ", "), room, "…")
}
