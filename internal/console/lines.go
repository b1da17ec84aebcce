package console

import (
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"e4l2zimbra/internal/console/human"
)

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
