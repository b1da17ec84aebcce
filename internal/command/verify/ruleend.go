package verify

import (
	"regexp"
	"strings"
	"time"

	"e4l2zimbra/zimbraclient"
)

const wallLayout = "20060102T150405"

// parseAsUTC reads a date or a time as if it were in UTC.
func parseAsUTC(text string) time.Time {
	text = strings.TrimSuffix(text, "Z")
	at, _ := time.Parse(wallLayout[:min(len(text), len(wallLayout))], text)
	return at
}

var until = regexp.MustCompile(`;UNTIL=([0-9TZ]+)`)

// seriesLimits lie just within Zimbra's defaults, in years, months and days.
var seriesLimits = map[string][3]int{
	"FREQ=DAILY": {0, 0, 728}, "FREQ=WEEKLY": {0, 0, 519*7 - 1}, "FREQ=MONTHLY": {0, 359, -4}, "FREQ=YEARLY": {99, 0, -2},
}

// withEndAsSent takes back the end that Zimbra's XML form gives a rule at its
// limit, past which it shows no occurrence in any case.
func withEndAsSent(stored string, sent zimbraclient.Component) string {
	got := until.FindStringSubmatch(stored)
	if got == nil {
		return stored
	}
	frequency, _, _ := strings.Cut(sent.Rule, ";")
	limit := seriesLimits[frequency]
	end := parseAsUTC(got[1])
	want := until.FindStringSubmatch(sent.Rule)
	if end.Before(parseAsUTC(sent.Start.Text).AddDate(limit[0], limit[1], limit[2])) || want != nil && end.After(parseAsUTC(want[1])) {
		return stored
	}
	return until.ReplaceAllString(stored, "") + until.FindString(sent.Rule)
}
