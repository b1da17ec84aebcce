//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const mib = 1 << 20

// row is one line of the table. One with no target has no verdict.
type row struct{ what, target, measured, verdict string }

func verdictOf(ok bool) string {
	if ok {
		return "yes"
	}
	return "**no**"
}

// sprintf formats with separators between thousands.
func sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (b *bench) writeHeading(w io.Writer) {
	fmt.Fprintf(w, "Command: `%s`, seed %d.\n", strings.Join(append([]string{"go run ./cmd/bench"}, os.Args[1:]...), " "), b.seed)
	fmt.Fprintf(w, "Hardware: %s, shared by the client and the simulators; %s/%s, %s.\n\n", hardware(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Fprintln(w, "| Case | Target | Measured | Holds |\n| --- | --- | --- | --- |")
}

func writeRows(w io.Writer, rows []row) {
	for _, r := range rows {
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", r.what, r.target, r.measured, r.verdict)
	}
}

func writeFooter(w io.Writer, took time.Duration) {
	fmt.Fprintf(w, "\n\\* The client alone: Zimbra's time a message and ZSI's quadratic listing are switched off.\n"+
		"All figures come from simulators. Rates count the whole process, start-up and report included. The run took %s.\n", took.Round(time.Second))
}

// hardware names the processor and the memory where the system shows them in /proc.
func hardware() string {
	parts := []string{fmt.Sprintf("%d cores", runtime.NumCPU())}
	if model := procValue("/proc/cpuinfo", "model name"); model != "" {
		parts[0] += " of " + model
	}
	var kib float64
	if _, err := fmt.Sscan(procValue("/proc/meminfo", "MemTotal"), &kib); err == nil {
		parts = append(parts, fmt.Sprintf("%.0f GiB of memory", kib/mib))
	}
	return strings.Join(parts, ", ")
}

func procValue(path, key string) string {
	content, _ := os.ReadFile(path)
	if match := regexp.MustCompile(key + `\s*: *(.*)`).FindSubmatch(content); match != nil {
		return string(match[1])
	}
	return ""
}
