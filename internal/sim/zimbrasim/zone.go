package zimbrasim

import (
	"sync"
	"time"
	_ "time/tzdata" // the known zones must not depend on the machine
)

// accountZoneID is Zimbra's default zimbraPrefTimeZoneId. Dates and floating times are read in it.
const accountZoneID = "America/Los_Angeles"

// zone has one yearly rule for all time, like every zone in Zimbra.
type zone struct {
	id                 string
	standard, daylight observance
}

type observance struct {
	name   string
	offset time.Duration
	onset
	clock time.Duration // the time of day at which it starts, on the clock that it replaces
}

// onset is a day of the year: a weekday of a month, or a fixed date if week is 0.
type onset struct {
	month, week, weekday, day int // week -1 is the last; weekday 0 is Sunday
}

var utcZone = &zone{id: "UTC"}

func (o observance) startIn(year int) time.Time {
	first, day := date(year, o.month, 1), o.day
	if o.week != 0 {
		day = 1 + (o.weekday-int(first.Weekday())+7)%7
		last := day + (daysIn(year, o.month)-day)/7*7
		day = min(day+7*(o.week-1), last)
		if o.week < 0 {
			day = last
		}
	}
	return first.Add(time.Duration(day-1)*oneDay + o.clock)
}

func (z *zone) hasDaylight() bool { return z.standard.offset != z.daylight.offset }

func (z *zone) offsetAt(instant time.Time) time.Duration {
	if !z.hasDaylight() {
		return z.standard.offset
	}
	year := instant.UTC().Add(z.standard.offset).Year()
	begins := z.daylight.startIn(year).Add(-z.standard.offset)
	ends := z.standard.startIn(year).Add(-z.daylight.offset)
	begun, ended := !instant.Before(begins), !instant.Before(ends)
	if begun && !ended || ends.Before(begins) && (begun || !ended) {
		return z.daylight.offset
	}
	return z.standard.offset
}

// instantOf reads a skipped or a repeated time as standard time, as Java does.
func (z *zone) instantOf(wall time.Time) time.Time {
	asStandard, asDaylight := wall.Add(-z.standard.offset), wall.Add(-z.daylight.offset)
	if z.offsetAt(asStandard) != z.standard.offset && z.offsetAt(asDaylight) == z.daylight.offset {
		return asDaylight
	}
	return asStandard
}

// sameRules ignores the time of day of the changes, as WellKnownTimeZones does.
func (z *zone) sameRules(other *zone) bool {
	return z.standard.offset == other.standard.offset && z.daylight.offset == other.daylight.offset &&
		(!z.hasDaylight() || z.standard.onset == other.standard.onset && z.daylight.onset == other.daylight.onset)
}

// canonical gives the known zone of the same id, else one with the same rules, else z.
func (z *zone) canonical() *zone {
	if known := knownZone(z.id); known != nil {
		return known
	}
	for _, names := range windowsZones {
		if known := knownZone(names.iana); known != nil && known.sameRules(z) {
			return known
		}
	}
	return z
}

// rulesYear is the year whose rules the known zones have.
const rulesYear = 2025

var knownZones sync.Map

// knownZone gives today's rules for an IANA or a Windows id, or nil.
func knownZone(id string) *zone {
	if cached, ok := knownZones.Load(id); ok {
		return cached.(*zone)
	}
	name := id
	for _, names := range windowsZones {
		if names.windows == id {
			name = names.iana
		}
	}
	var z *zone
	if name == utcZone.id {
		z = utcZone
	} else if location, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		z = todaysRules(location)
	}
	knownZones.Store(id, z)
	return z
}

func todaysRules(location *time.Location) *zone {
	at := time.Date(rulesYear, 1, 1, 0, 0, 0, 0, location)
	name, seconds := at.Zone()
	fixed := observance{name: name, offset: time.Duration(seconds) * time.Second}
	var changes []observance
	for {
		_, before := at.Zone()
		_, at = at.ZoneBounds()
		if at.IsZero() || at.Year() > rulesYear {
			break
		}
		wall := at.UTC().Add(time.Duration(before) * time.Second)
		name, seconds = at.Zone()
		o := observance{name: name, offset: time.Duration(seconds) * time.Second, clock: clockOf(wall)}
		o.onset = onset{month: int(wall.Month()), week: (wall.Day() + 6) / 7, weekday: int(wall.Weekday())}
		if wall.AddDate(0, 0, 7).Month() != wall.Month() {
			o.week = -1
		}
		changes = append(changes, o)
	}
	switch {
	case len(changes) != 2:
		return &zone{location.String(), fixed, fixed}
	case changes[0].offset < changes[1].offset:
		return &zone{location.String(), changes[0], changes[1]}
	}
	return &zone{location.String(), changes[1], changes[0]}
}

// windowsZones are the Windows ids that are known. A custom zone is snapped to the first with its rules.
var windowsZones = []struct{ windows, iana string }{
	{"Hawaiian Standard Time", "Pacific/Honolulu"},
	{"Alaskan Standard Time", "America/Anchorage"},
	{"Pacific Standard Time", "America/Los_Angeles"},
	{"Mountain Standard Time", "America/Denver"},
	{"US Mountain Standard Time", "America/Phoenix"},
	{"Central Standard Time", "America/Chicago"},
	{"Canada Central Standard Time", "America/Regina"},
	{"Eastern Standard Time", "America/New_York"},
	{"SA Pacific Standard Time", "America/Bogota"},
	{"Atlantic Standard Time", "America/Halifax"},
	{"Newfoundland Standard Time", "America/St_Johns"},
	{"E. South America Standard Time", "America/Sao_Paulo"},
	{"Greenwich Standard Time", "Africa/Monrovia"},
	{"GMT Standard Time", "Europe/London"},
	{"W. Europe Standard Time", "Europe/Berlin"},
	{"Central Europe Standard Time", "Europe/Belgrade"},
	{"Central European Standard Time", "Europe/Warsaw"},
	{"Romance Standard Time", "Europe/Brussels"},
	{"GTB Standard Time", "Europe/Athens"},
	{"FLE Standard Time", "Europe/Helsinki"},
	{"South Africa Standard Time", "Africa/Harare"},
	{"Russian Standard Time", "Europe/Moscow"},
	{"Arabian Standard Time", "Asia/Muscat"},
	{"India Standard Time", "Asia/Kolkata"},
	{"SE Asia Standard Time", "Asia/Bangkok"},
	{"China Standard Time", "Asia/Hong_Kong"},
	{"Singapore Standard Time", "Asia/Singapore"},
	{"Tokyo Standard Time", "Asia/Tokyo"},
	{"Korea Standard Time", "Asia/Seoul"},
	{"Cen. Australia Standard Time", "Australia/Adelaide"},
	{"E. Australia Standard Time", "Australia/Brisbane"},
	{"AUS Eastern Standard Time", "Australia/Sydney"},
	{"New Zealand Standard Time", "Pacific/Auckland"},
}
