package zimbrasim

import (
	"strings"
	"time"
)

const (
	dateLayout = "20060102"
	timeLayout = "20060102T150405"
	oneDay     = 24 * time.Hour
)

// moment is a date, or a date and a time, on the clocks of a zone. The zero moment is none.
type moment struct {
	wall     time.Time // labelled UTC
	zone     *zone
	dateOnly bool
}

func date(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

func clockOf(wall time.Time) time.Duration { return wall.Sub(wall.Truncate(oneDay)) }

func daysInMonth(wall time.Time) int { return daysIn(wall.Year(), int(wall.Month())) }

func daysIn(year, month int) int {
	if month == 2 {
		return date(year, 3, 0).Day()
	}
	return 30 + (month+month/8)%2 // the long months are odd up to July, and even from August
}

func onDay(wall time.Time, day int) time.Time { return wall.AddDate(0, 0, day-wall.Day()) }

// addMonths stops at the end of a short month.
func addMonths(wall time.Time, months int) time.Time {
	first := onDay(wall, 1).AddDate(0, months, 0)
	return onDay(first, min(wall.Day(), daysInMonth(first)))
}

func weekdaysOfMonth(wall time.Time, weekday time.Weekday) (days []time.Time) {
	first := onDay(wall, 1)
	for day := 1 + int(weekday-first.Weekday()+7)%7; day <= daysInMonth(wall); day += 7 {
		days = append(days, onDay(wall, day))
	}
	return days
}

// parseMoment reads a date, and a time without a zone, in the account's zone.
func parseMoment(text string, in *zone) moment {
	text, zulu := strings.CutSuffix(text, "Z")
	m, layout := moment{zone: in, dateOnly: len(text) == len(dateLayout)}, timeLayout
	if m.dateOnly {
		layout = dateLayout
	}
	switch {
	case zulu:
		m.zone = utcZone
	case m.dateOnly || in == nil:
		m.zone = knownZone(accountZoneID)
	}
	wall, err := time.Parse(layout, text)
	if err != nil {
		throw(fault("service.PARSE_ERROR", "parse error: Invalid date/time specified: %s", text))
	}
	return m.at(wall)
}

func momentAt(instant time.Time, in *zone) moment {
	return moment{wall: instant.UTC().Add(in.offsetAt(instant)), zone: in}
}

func (m moment) exists() bool { return m.zone != nil }

func (m moment) instant() time.Time { return m.zone.instantOf(m.wall) }

func (m moment) millis() int64 {
	if !m.exists() {
		return 0
	}
	return m.instant().UnixMilli()
}

func (m moment) at(wall time.Time) moment {
	m.wall = wall
	return m
}

// add counts whole days on the calendar, and the rest as time that passes.
func (m moment) add(d time.Duration) moment {
	m.wall = m.wall.Add(d - d%oneDay)
	if d%oneDay == 0 {
		return m
	}
	return m.at(momentAt(m.instant().Add(d%oneDay), m.zone).wall)
}

// tzid is "" for a date and for UTC.
func (m moment) tzid() string {
	if m.dateOnly || !m.exists() || m.zone == utcZone {
		return ""
	}
	return m.zone.id
}

func (m moment) String() string {
	switch {
	case m.dateOnly:
		return m.wall.Format(dateLayout)
	case m.zone == utcZone:
		return m.wall.Format(timeLayout) + "Z"
	}
	return m.wall.Format(timeLayout)
}

// zulu is the form of ridZ.
func (m moment) zulu() string {
	if m.dateOnly {
		return m.String()
	}
	return momentAt(m.instant(), utcZone).String()
}

// window is a span of time in milliseconds, without its end.
type window struct{ start, end int64 }

var (
	noWindow = window{-1, -1}
	allTime  = window{date(1601, 1, 1).UnixMilli(), date(9999, 1, 1).UnixMilli()}
)

func windowOf(search *element) window {
	return window{search.number("calExpandInstStart", -1), search.number("calExpandInstEnd", -1)}
}

func (w window) overlaps(start, end int64) bool { return start < w.end && end > w.start }
