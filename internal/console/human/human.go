// Package human turns values into text for people to read.
package human

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Safe spells out every character that a terminal would obey instead of show:
// escapes, line breaks and changes of writing direction.
func Safe(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) && r != utf8.RuneError {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isUnsafe(r rune) bool {
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Linef prints a line. Its text arguments may come from a server, so each is
// made Safe and cut to a bearable length.
func Linef(w io.Writer, format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Safe(Clip(text, 600))
		}
	}
	fmt.Fprintf(w, format+"\n", args...)
}

// Clip shortens text to at most limit characters, and marks the cut.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// Count writes 1234567 as 1,234,567.
func Count(n int) string { return english.Sprint(n) }

var english = message.NewPrinter(language.English)

// List writes the first names, and counts the others: "a, b and 3 more".
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Count(len(names)-most) + " more"
}

// Plural writes a count with its English noun: "1 item", "2 mailboxes".
func Plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "ty"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Bytes writes a size in binary units, to about three digits.
func Bytes(n int64) string {
	size := float64(n)
	unit := 0
	units := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for ; size >= 1023.5 && unit < len(units)-1; unit++ {
		size /= 1024
	}
	if unit == 0 || size >= 99.95 {
		return fmt.Sprintf("%.0f %s", size, units[unit])
	}
	return fmt.Sprintf("%.1f %s", size, units[unit])
}

// Seconds is Duration for a number of seconds.
func Seconds(s float64) string { return Duration(time.Duration(s * float64(time.Second))) }

// Duration writes a time span in its two largest units.
func Duration(d time.Duration) string {
	seconds, minutes := int(d.Round(time.Second)/time.Second), int(d.Round(time.Minute)/time.Minute)
	switch {
	case d < time.Second:
		return "under 1 s"
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 600 && seconds%60 != 0:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes%60 == 0 || minutes >= 48*60:
		return fmt.Sprintf("%s h", Count((minutes+30)/60))
	}
	return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
}
