package mapitest

import (
	"strings"
	"time"
	_ "time/tzdata" // for places
)

// places gives a place for each of Windows' zones that a want names.
var places = map[string]string{
	"UTC":                   "UTC",
	"Eastern Standard Time": "America/New_York",
	"India Standard Time":   "Asia/Kolkata",
	"Pacific Standard Time": "America/Los_Angeles",
	"Romance Standard Time": "Europe/Paris",
	"Tokyo Standard Time":   "Asia/Tokyo",
}

// zone goes by the clock, since Zimbra names a zone after one of its own that
// has the same rules. A date has no zone, but must be the day that begins there.
func (c *calendarCheck) zone(got *CalendarComponent, want Want) {
	if want.TimeZone == "" {
		return
	}
	place, err := time.LoadLocation(places[want.TimeZone])
	if err != nil || places[want.TimeZone] == "" {
		c.fault("no place is known for the zone %q (%v)", want.TimeZone, err)
		return
	}
	wall := got.Value("DTSTART")
	if len(wall) == len("20060102") {
		wall += "T000000"
	}
	c.equal("the start in "+want.TimeZone, strings.TrimSuffix(wall, "Z"), want.Start.In(place).Format(wallLayout))
}
