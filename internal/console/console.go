// Package console shows a run's progress: as a bar on a terminal, and as plain
// lines anywhere else. It also asks the one question that the program has.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"e4l2zimbra/internal/report"
)

const refreshInterval = 200 * time.Millisecond

// Show displays progress on w until stop is called. Once stop has returned,
// the bar is gone and nothing more is written.
func Show(w io.Writer, progress func() report.Progress) (stop func()) {
	var screen display = newLines(w)
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		screen = newBar(w, func() int { return columns(file) })
	}
	var m meter
	stopUpdates := report.Repeat(refreshInterval, func() { screen.update(m.read(progress())) })
	return sync.OnceFunc(func() {
		stopUpdates()
		screen.close()
	})
}

func columns(terminal *os.File) int {
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Confirm asks on out, and takes nothing but "yes" for an answer.
func Confirm(ctx context.Context, in io.Reader, out io.Writer) bool {
	fmt.Fprint(out, "\nType yes to go ahead: ")
	defer fmt.Fprintln(out)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // the end of the input ends the answer too
		answer <- line
	}()
	select {
	case line := <-answer:
		return strings.EqualFold(strings.TrimSpace(line), "yes")
	case <-ctx.Done():
		return false
	}
}
