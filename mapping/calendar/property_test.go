package calendar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
)

var (
	epoch   = utc("1601-01-01")
	horizon = utc("2040-01-01")
	// These changed their rules, or have some that no yearly rule can state.
	places = []string{
		"UTC", "Europe/Berlin", "America/New_York", "Europe/Moscow", "Australia/Sydney", "America/Sao_Paulo",
		"Asia/Jerusalem", "Europe/Dublin", "Asia/Kathmandu", "Pacific/Auckland", "Africa/Casablanca",
	}
)

func daysSinceEpoch(t time.Time) int { return int((t.Unix() - epoch.Unix()) / 86400) }

func monthsSinceEpoch(t time.Time) int { return (t.Year()-1601)*12 + int(t.Month()) - 1 }

func weekStart(t time.Time, first time.Weekday) time.Time {
	return t.AddDate(0, 0, -int(t.Weekday()-first+7)%7)
}

// fallsOn asks of one day what [MS-OXOCAL] 2.2.1.44.1.1 asks: is it a whole
// number of periods from FirstDateTime?
func fallsOn(b rt.Blob, day time.Time) bool {
	inMask := func(t time.Time) bool { return b.Days&(1<<t.Weekday()) != 0 }
	switch b.Type {
	case rt.Day:
		return (daysSinceEpoch(day)-daysSinceEpoch(b.First))*1440%b.Period == 0
	case rt.Week:
		return inMask(day) && (daysSinceEpoch(weekStart(day, b.WeekStart))-daysSinceEpoch(b.First))%(7*b.Period) == 0
	}
	if (monthsSinceEpoch(day)-monthsSinceEpoch(b.First))%b.Period != 0 {
		return false
	}
	isLast := day.AddDate(0, 0, 1).Day() == 1
	switch {
	case b.Type == rt.MonthEnd:
		return isLast
	case b.Type == rt.Month:
		return day.Day() == b.Days || isLast && day.Day() < b.Days
	case !inMask(day):
		return false
	}
	step, want, seen := -1, b.Nth, 0
	if b.Nth == 5 {
		step, want = 1, 1
	}
	for other := day; other.Month() == day.Month(); other = other.AddDate(0, 0, step) {
		if inMask(other) {
			seen++
		}
	}
	return seen == want
}

// outlookDays tries every day up to the horizon.
func outlookDays(b rt.Blob) (days []time.Time) {
	for day := b.Start; day.Before(horizon) && (b.End.IsZero() || !day.After(b.End)); day = day.Add(24 * time.Hour) {
		if fallsOn(b, day) {
			if days = append(days, day); len(days) == b.Count {
				break
			}
		}
	}
	return days
}

func randomPattern(random *rand.Rand) rt.Blob {
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	interval := pick(1, 1, 1, 2, 2, 3, 5)
	b := rt.Blob{
		Type: random.IntN(5), Period: interval, Days: 1 + random.IntN(127), WeekStart: time.Weekday(random.IntN(7)),
		Start:   utc("1988-01-01").AddDate(0, 0, random.IntN(42*365)),
		Version: pick(rt.Outlook2000, rt.Outlook2003, rt.Outlook2007),
	}
	switch b.Type {
	case rt.Day:
		b.Frequency, b.Period, b.First = rt.Daily, interval*1440, epoch.AddDate(0, 0, random.IntN(interval))
	case rt.Week:
		b.Frequency, b.First = rt.Weekly, weekStart(epoch.AddDate(0, 0, 6+7*random.IntN(interval)), b.WeekStart)
	default:
		if b.Frequency = pick(rt.Monthly, rt.Yearly); b.Frequency == rt.Yearly {
			b.Period *= 12
		}
		b.First = epoch.AddDate(0, random.IntN(b.Period), 0)
		if b.Days = pick(1+random.IntN(31), 29, 30, 31); b.Type == rt.MonthNth {
			b.Days, b.Nth = pick(1<<random.IntN(7), 1<<random.IntN(7), 0x3E, 0x41, 0x7F), 1+random.IntN(5)
		}
	}
	// Outlook stores the first occurrence as the start; other programs do not.
	first := b.Start
	for !fallsOn(b, first) {
		first = first.AddDate(0, 0, 1)
	}
	everyPeriod := b
	everyPeriod.Period = 1
	if b.Type == rt.Day || fallsOn(everyPeriod, b.Start) || random.IntN(4) > 0 {
		b.Start = first
	}
	switch random.IntN(3) {
	case 0:
		b.Count = 1 + random.IntN(pick(10, 999))
	case 1:
		b.End = first.AddDate(0, 0, random.IntN(pick(400, 15000)))
	}
	return b
}

type span struct{ Start, End int64 }

// randomSeries adds times, deletions and moves, and gives what Outlook shows.
func randomSeries(random *rand.Rand, place *time.Location, allDay bool) (b rt.Blob, want []span) {
	b = randomPattern(random)
	// Package time leaves open what a time in a skipped hour means, so these stay clear of the night.
	if b.StartMinute, b.EndMinute = 0, 1440; !allDay {
		b.StartMinute = 300 + 30*random.IntN(30)
		b.EndMinute = b.StartMinute + 30*(1+random.IntN(4))
	}
	days := outlookDays(b)
	for i, day := range days {
		start, end := day.Add(time.Duration(b.StartMinute)*time.Minute), day.Add(time.Duration(b.EndMinute)*time.Minute)
		switch roll := random.IntN(4 + len(days)/2); {
		case roll == 0 && i != len(days)/2:
			b.Deleted = append(b.Deleted, day)
			continue
		case roll == 1:
			moved := rt.Exception{Original: start}
			by := random.IntN(15) - 7
			start, end = start.AddDate(0, 0, by), end.AddDate(0, 0, by)
			moved.Start, moved.End = start, end
			b.Exceptions = append(b.Exceptions, moved)
		}
		instant := func(wall time.Time) int64 {
			return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, place).Unix()
		}
		want = append(want, span{instant(start), instant(end)})
	}
	return b, want
}

func TestRandomSeriesExpandAsInOutlook(t *testing.T) {
	const rounds = 250
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 1))
		ctx, allDay := contextIn(t, places[random.IntN(len(places))]), random.IntN(4) == 0
		place := ctx.Zone
		if allDay {
			place = time.UTC
		}
		blob, want := randomSeries(random, place, allDay)
		r := run(t, Appointment, itemOf(repeating(blob), mapi.Props{pid.AppointmentSubType: allDay}), ctx)

		// Zimbra's weeks start on Sunday, and iCalendar's on Monday.
		for _, c := range r.Components {
			if rule := c.Props.Get("RRULE"); rule != nil {
				if checkWithinLimit(t, c); seed%2 == 0 {
					rule.Value += ";WKST=SU"
				}
			}
		}
		got := shownDays(t, r, place)
		// An endless series is exact for as long as Zimbra shows it.
		if blob.Count == 0 && blob.End.IsZero() {
			limit := map[bool]int{true: 700, false: 3600}[blob.Type == rt.Day]
			late := func(s span) bool { return s.Start > ctx.Cut.AddDate(0, 0, limit).Unix() }
			got, want = slices.DeleteFunc(got, late), slices.DeleteFunc(want, late)
		}
		slices.SortFunc(want, func(a, b span) int { return int(a.Start - b.Start) })
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d in %s: %d occurrences, want %d; %s of %+v", seed, ctx.Zone, len(got), len(want), r.main().Value("RRULE"), blob)
		}
	}
}

func shownDays(t *testing.T, r result, place *time.Location) (spans []span) {
	instances, err := r.Instances(time.Date(horizon.Year(), 1, 1, 0, 0, 0, 0, place))
	check(t, err)
	for _, instance := range instances {
		spans = append(spans, span{instance.Start.Unix(), instance.End.Unix()})
	}
	return spans
}

// checkWithinLimit holds a series against Zimbra's defaults, as ZRecur applies them.
func checkWithinLimit(t *testing.T, c *mapitest.CalendarComponent) {
	t.Helper()
	start, err := c.Time("DTSTART")
	check(t, err)
	rule := c.Value("RRULE")
	frequency, _, _ := strings.Cut(strings.TrimPrefix(rule, "FREQ="), ";")
	limit := map[string]time.Time{
		"DAILY": start.AddDate(0, 0, 729), "WEEKLY": start.AddDate(0, 0, 519*7),
		"MONTHLY": start.AddDate(0, 359, 0), "YEARLY": start.AddDate(99, 0, 0),
	}[frequency]
	instances, err := (&mapitest.Calendar{Components: []*mapitest.CalendarComponent{c}}).Instances(limit.AddDate(6, 0, 0))
	check(t, err)
	if len(instances) == 0 {
		t.Fatalf("the part from %v has no instance", start)
	}
	finite := strings.Contains(rule, "UNTIL") || strings.Contains(rule, "COUNT")
	if last := instances[len(instances)-1].Start; finite && !last.Before(limit) {
		t.Fatalf("%s from %v runs until %v", rule, start, last)
	}
}
