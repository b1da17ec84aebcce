package calendar

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"time"

	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
	"e4l2zimbra/mapping/contentline"
)

const (
	dateLayout = "20060102"
	wallLayout = "20060102T150405"
	utcLayout  = "20060102T150405Z"

	day = 24 * time.Hour
)

// zone is the clock by which an item was made.
type zone struct {
	timezone.Zone
	name string
}

// vtimezone is one rule under a TZID that Zimbra does not know. A known one
// would get today's rules, whatever the calendar says of it.
type vtimezone struct {
	id   string
	rule timezone.Rule
}

var oddInTZID = regexp.MustCompile(`[^A-Za-z0-9/_.+-]+`)

// with names a rule. Clients keep zones by name, so no two rules share one.
func (z zone) with(rule timezone.Rule) vtimezone {
	name := strings.TrimSpace(oddInTZID.ReplaceAllString(z.name, " "))
	if name == "" || len(name) > 64 {
		name = "UTC" + offsetText(rule.Standard)
	}
	return vtimezone{fmt.Sprintf("%s (rule %08x)", name, crc32.ChecksumIEEE(fmt.Append(nil, rule))), rule}
}

// at states an instant by the zone's clock. Near a change of the clock it uses
// UTC: readers disagree on the hour that comes twice, and Zimbra swaps a rule
// for a known one with the same days but perhaps other hours (WellKnownTimeZones).
func (z zone) at(instant time.Time) moment {
	const near = 4 * time.Hour
	rule := z.RuleAt(instant)
	if rule.Offset(instant.Add(-near)) != rule.Offset(instant.Add(near)) {
		return moment{wall: instant.UTC()}
	}
	return moment{wall: timezone.Wall(rule, instant), zone: z.with(rule)}
}

// moment is a date, a wall-clock time in a zone, or a time in UTC. The zero
// moment is absent.
type moment struct {
	wall   time.Time
	zone   vtimezone
	isDate bool
}

func onDate(date recurrence.Date) moment { return moment{wall: date.Time(), isDate: true} }

// text gives the moment as iCalendar and Zimbra's XML both write it.
func (m moment) text() string {
	switch {
	case m.isDate:
		return m.wall.Format(dateLayout)
	case m.zone.id == "":
		return m.wall.Format(utcLayout)
	}
	return m.wall.Format(wallLayout)
}

func (m moment) write(out *contentline.Writer, name string) {
	switch {
	case m.wall.IsZero():
	case m.isDate:
		out.Raw(name, m.text(), param("VALUE", "DATE"))
	default:
		out.Raw(name, m.text(), param("TZID", m.zone.id))
	}
}

// write starts the rule in the given year.
func (v vtimezone) write(out *contentline.Writer, year int) {
	out.Begin("VTIMEZONE")
	out.Text("TZID", v.id)
	observance := func(name string, onset timezone.Onset, from, to time.Duration) {
		out.Begin(name)
		if v.rule.HasDaylight() {
			out.Raw("DTSTART", onset.In(year).Format(wallLayout))
			out.Raw("RRULE", fmt.Sprintf("FREQ=YEARLY;BYMONTH=%d;BYDAY=%d%s", onset.Month, ordinal(onset.Week), dayCode(onset.Weekday.String())))
		} else {
			out.Raw("DTSTART", fmt.Sprintf("%04d0101T000000", year))
		}
		out.Raw("TZOFFSETFROM", offsetText(from))
		out.Raw("TZOFFSETTO", offsetText(to))
		out.End(name)
	}
	observance("STANDARD", v.rule.ToStandard, v.rule.Daylight, v.rule.Standard)
	if v.rule.HasDaylight() {
		observance("DAYLIGHT", v.rule.ToDaylight, v.rule.Standard, v.rule.Daylight)
	}
	out.End("VTIMEZONE")
}

func offsetText(offset time.Duration) string {
	return time.Time{}.In(time.FixedZone("", int(offset.Seconds()))).Format("-0700")
}

// instant gives the moment that lies some wall-clock time after a day's midnight.
func (z zone) instant(date recurrence.Date, clock time.Duration) time.Time {
	return timezone.Instant(z, date.Time().Add(clock))
}
