package calendar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
)

var (
	// These changed their rules, or have some that no yearly rule can state.
	places = []string{
		"UTC", "Europe/Berlin", "America/New_York", "Europe/Moscow", "Australia/Sydney", "America/Sao_Paulo",
		"Asia/Jerusalem", "Europe/Dublin", "Asia/Kathmandu", "Pacific/Auckland", "Africa/Casablanca",
	}
)

func TestRandomSeriesExpandAsInOutlook(t *testing.T) {
	for seed := range uint64(scale.Count(30, 250)) {
		random := rand.New(rand.NewPCG(seed, 1))
		ctx, allDay := contextIn(t, places[random.IntN(len(places))]), random.IntN(4) == 0
		place := ctx.Zone
		if allDay {
			place = time.UTC
		}
		blob, want := rt.RandomSeries(random, place, allDay)
		r := run(t, Appointment, itemOf(repeating(blob), mapi.Props{pid.AppointmentSubType: allDay}), ctx)

		// Zimbra's weeks start on Sunday, and iCalendar's on Monday.
		for _, c := range r.Components {
			if rule := c.Props.Get("RRULE"); rule != nil {
				checkWithinLimit(t, c)
				if seed%2 == 0 {
					rule.Value += ";WKST=SU"
				}
			}
		}
		got := shownDays(t, r, place)
		// An endless series is exact for as long as Zimbra shows it.
		if blob.Count == 0 && blob.End.IsZero() {
			limit := map[bool]int{true: 700, false: 3600}[blob.Type == rt.Day]
			late := func(s rt.Span) bool { return s.Start > ctx.Cut.AddDate(0, 0, limit).Unix() }
			got, want = slices.DeleteFunc(got, late), slices.DeleteFunc(want, late)
		}
		slices.SortFunc(want, func(a, b rt.Span) int { return int(a.Start - b.Start) })
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d in %s: %d occurrences, want %d; %s of %+v", seed, ctx.Zone, len(got), len(want), r.main().Value("RRULE"), blob)
		}
	}
}

func shownDays(t *testing.T, r result, place *time.Location) (spans []rt.Span) {
	instances, err := r.Instances(time.Date(rt.Horizon.Year(), 1, 1, 0, 0, 0, 0, place))
	check(t, err)
	for _, instance := range instances {
		spans = append(spans, rt.Span{Start: instance.Start.Unix(), End: instance.End.Truncate(time.Minute).Unix()})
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
