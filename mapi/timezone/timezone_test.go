package timezone_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"e4l2zimbra/mapi/timezone"
	tz "e4l2zimbra/mapi/timezone/timezonetest"
)

func load(t *testing.T, name string) timezone.Zone {
	place, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return timezone.FromLocation(place)
}

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

func wantSameClock(t *testing.T, name string, got timezone.Zone, from, to int) {
	t.Helper()
	want := load(t, name)
	for at := newYear(from); at.Year() <= to; at = at.Add(time.Hour) {
		if got.Offset(at) != want.Offset(at) {
			t.Fatalf("%s at %v is %v ahead, want %v", name, at, got.Offset(at), want.Offset(at))
		}
	}
}

func TestStructsAgreeWithTheZoneDatabase(t *testing.T) {
	absolute := tz.Berlin
	absolute.ToStandard, absolute.ToDaylight = tz.SystemTime{Year: 2010, Month: 10, Day: 31, Hour: 3}, tz.SystemTime{Year: 2010, Month: 3, Day: 28, Hour: 2}
	backwards := tz.Rule{Bias: -60, DaylightBias: 60, ToStandard: tz.SystemTime{Month: 3, Day: 5, Hour: 1}, ToDaylight: tz.SystemTime{Month: 10, Day: 5, Hour: 2}}
	for name, stored := range map[string]tz.Rule{
		"Europe/Berlin": tz.Berlin, "Pacific/Auckland": tz.Auckland, "Asia/Tokyo": tz.Tokyo, "Europe/Paris": absolute, "Europe/Dublin": backwards,
	} {
		rule, err := timezone.ParseStruct(stored.Struct())
		if err != nil || rule.Daylight < rule.Standard {
			t.Fatalf("%s gives %+v, %v", name, rule, err)
		}
		wantSameClock(t, name, rule, 2010, 2012)
	}
}

func TestADefinitionHasARuleForEachYear(t *testing.T) {
	definition, err := timezone.ParseDefinition(tz.Definition("Eastern Standard Time", tz.NewYork2006, tz.NewYork2007))
	if err != nil || definition.Name != "Eastern Standard Time" || definition.Effective.ToDaylight.Month != time.March {
		t.Fatalf("got %+v, %v", definition, err)
	}
	wantSameClock(t, "America/New_York", definition, 2004, 2009)
}

func TestALocationsRuleHoldsForItsEra(t *testing.T) {
	for name, years := range map[string][2]int{
		"America/New_York": {1998, 2006}, "Europe/Moscow": {1999, 2010}, "Australia/Sydney": {2008, 2014}, "Asia/Kolkata": {2000, 2001},
		"America/Indiana/Indianapolis": {1999, 2005},
	} {
		wantSameClock(t, name, load(t, name).RuleAt(newYear(years[0]).AddDate(0, 6, 0)), years[0], years[1])
	}
}

func TestALocationsRuleIsRightInOddYears(t *testing.T) {
	for _, name := range []string{"Europe/Moscow", "Africa/Casablanca", "Africa/Cairo", "Pacific/Apia", "America/Santiago"} {
		zone := load(t, name)
		for at := newYear(2005); at.Year() < 2045; at = at.Add(499 * time.Hour) {
			if got := zone.RuleAt(at).Offset(at); got != zone.Offset(at) {
				t.Fatalf("%s at %v is %v ahead, want %v", name, at, got, zone.Offset(at))
			}
		}
	}
}

func TestInstantsAroundAChange(t *testing.T) {
	for wall, want := range map[string]string{
		"2024-03-31 02:30:00": "2024-03-31 01:30:00", "2024-03-31 03:00:00": "2024-03-31 01:00:00",
		"2024-10-27 02:30:00": "2024-10-27 00:30:00", "2024-10-27 03:00:00": "2024-10-27 02:00:00",
	} {
		parsed, err := time.Parse(time.DateTime, wall)
		if got := timezone.Instant(load(t, "Europe/Berlin"), parsed).Format(time.DateTime); err != nil || got != want {
			t.Errorf("%s is %s in UTC (%v), want %s", wall, got, err, want)
		}
	}
}

func TestDamagedStructuresAreRefused(t *testing.T) {
	farOff, month13, week6 := tz.Berlin, tz.Berlin, tz.Berlin
	farOff.Bias, month13.ToDaylight.Month, week6.ToStandard.Day = -1<<31, 13, 6
	for _, stored := range []tz.Rule{farOff, month13, week6} {
		if rule, err := timezone.ParseStruct(stored.Struct()); err == nil {
			t.Errorf("%+v gives %+v", stored, rule)
		}
	}
	whole := tz.Definition("Zone", tz.Berlin)
	for size := range whole {
		if _, err := timezone.ParseDefinition(whole[:size]); err == nil {
			t.Errorf("%d bytes of a definition are accepted", size)
		}
	}
	if _, err := timezone.ParseDefinition(tz.Definition("Zone")); err == nil {
		t.Error("a definition without rules is accepted")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(tz.Auckland.Struct())
	f.Add(tz.Definition("Eastern Standard Time", tz.NewYork2006, tz.NewYork2007))
	f.Fuzz(func(t *testing.T, raw []byte) {
		var zones []timezone.Zone
		if rule, err := timezone.ParseStruct(raw); err == nil {
			zones = append(zones, rule)
		}
		if definition, err := timezone.ParseDefinition(raw); err == nil {
			zones = append(zones, definition)
		}
		for _, zone := range zones {
			at := newYear(2007).AddDate(0, 6, 0)
			if rule := zone.RuleAt(at); rule.Daylight < rule.Standard || zone.Offset(at).Abs() >= 24*time.Hour {
				t.Fatalf("impossible rule %+v", rule)
			}
		}
	})
}
