package verify

import (
	"regexp"
	"strings"
	"time"

	"e4l2zimbra/zimbraclient"
)

const dateLayout, wallLayout = "20060102", "20060102T150405"

// roughly reads a date or a time as if it were in UTC.
func roughly(text string) time.Time {
	text = strings.TrimSuffix(text, "Z")
	at, _ := time.Parse(wallLayout[:min(len(text), len(wallLayout))], text)
	return at
}

var until = regexp.MustCompile(`;UNTIL=([0-9TZ]+)`)

// seriesLimits lie just within Zimbra's defaults, in years, months and days.
var seriesLimits = map[string][3]int{
	"FREQ=DAILY": {0, 0, 728}, "FREQ=WEEKLY": {0, 0, 519*7 - 1}, "FREQ=MONTHLY": {0, 359, -4}, "FREQ=YEARLY": {99, 0, -2},
}

// withEndAsSent takes back what Zimbra's XML form does to a rule without changing
// what a calendar shows: it ends the rule with the last second of its last day in
// the account's zone, and at the latest at Zimbra's limit.
func withEndAsSent(stored string, sent zimbraclient.Component) string {
	got := until.FindStringSubmatch(stored)
	if got == nil {
		return stored
	}
	frequency, _, _ := strings.Cut(sent.Rule, ";")
	limit, end, want := seriesLimits[frequency], roughly(got[1]), until.FindStringSubmatch(sent.Rule)
	same := !end.Before(roughly(sent.Start.Text).AddDate(limit[0], limit[1], limit[2]))
	if want != nil {
		after := end.Sub(roughly(want[1]))
		same = same && after < 0 || len(want[1]) == len(dateLayout) && after > 9*time.Hour && after < 36*time.Hour
	}
	if !same {
		return stored
	}
	return until.ReplaceAllString(stored, "") + until.FindString(sent.Rule)
}
