// Package console shows a run's progress: as a bar on a terminal, and as plain
// lines anywhere else.
package console

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report"
)

const refreshInterval = 200 * time.Millisecond

// Safe makes text from a server fit to print: it cannot carry a terminal
// escape or begin a new line.
func Safe(text string) string { return human.Safe(text) }

type display interface {
	update(reading)
	close()
}

// Show displays progress on w until stop is called. Once stop has returned,
// the bar is gone and nothing more is written.
func Show(w io.Writer, progress func() report.Progress) (stop func()) {
	var screen display = newLines(w)
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		screen = newBar(w, func() int { return columns(file) })
	}
	quit := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		defer screen.close()
		ticker := time.NewTicker(refreshInterval)
		defer ticker.Stop()
		var m meter
		for {
			select {
			case <-ticker.C:
				screen.update(m.read(progress()))
			case <-quit:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(quit)
		showing.Wait()
	})
}

func columns(terminal *os.File) int {
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
