package acceptance_test

import (
	"slices"
	"testing"
	"time"

	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
)

// checkEntry checks all parts of an appointment or a task.
func checkEntry(t testing.TB, parts []*entry, want mapitest.Want) {
	calendar := &mapitest.Calendar{}
	for _, part := range parts {
		checkPlace(t, part.item, want)
		calendar.Components = append(calendar.Components, componentsOf(t, part)...)
	}
	for _, fault := range mapitest.CalendarFaults(calendar, want) {
		t.Error(fault)
	}
	if want.Kind == "appointment" {
		checkShown(t, parts, want)
	}
}

// componentsOf reads an item as Zimbra writes it, and adds the bodies and files that Zimbra holds.
func componentsOf(t testing.TB, item *entry) []*mapitest.CalendarComponent {
	calendar, err := mapitest.ParseICS(item.ics, nil)
	assert.NoError(t, err)
	for _, component := range calendar.Components {
		read := assert.One(t, slices.DeleteFunc(slices.Clone(item.invites), func(i invite) bool {
			return i.first("exceptId").get("d") != component.Value("RECURRENCE-ID")
		}))
		component.Content = &mapitest.Mail{Text: read.first("desc").Text, HTML: read.first("descHtml").Text, Files: read.files}
	}
	return calendar.Components
}

func checkShown(t testing.TB, parts []*entry, want mapitest.Want) {
	nextYear := time.Now().AddDate(1, 0, 0)
	got := shown(parts, want.Start.AddDate(-1, 0, 0), nextYear)
	wanted := want.Occurrences
	if wanted == nil {
		wanted = []mapitest.Occurrence{{Start: want.Start, End: want.End}}
		want.OccurrenceCount = 1
	}
	if len(got) < len(wanted) || !want.Endless && len(got) != want.OccurrenceCount {
		t.Fatalf("%d occurrences show, want %d", len(got), max(len(wanted), want.OccurrenceCount))
	}
	for i, occurrence := range wanted {
		if !isAt(got[i].start, occurrence.Start, want) || !isAt(got[i].end, occurrence.End, want) {
			t.Errorf("occurrence %d shows from %v to %v, want %v", i+1, got[i].start, got[i].end, occurrence)
		}
	}
	for _, exception := range want.Exceptions {
		if !slices.ContainsFunc(got, func(in instance) bool {
			return in.changed && isAt(in.start, exception.Start, want) && (exception.Subject == "" || in.name == exception.Subject)
		}) {
			t.Errorf("the changed occurrence of %v does not show", exception.OriginalStart)
		}
	}
	if len(want.Exceptions) == 0 && slices.ContainsFunc(parts, func(part *entry) bool { return !part.found }) {
		t.Error("a search without dates does not find it")
	}
	if want.Endless {
		checkWithoutGaps(t, got, nextYear)
	}
}

// isAt compares an all-day time by its day, since the want has it as midnight in the item's zone.
func isAt(got, wanted time.Time, of mapitest.Want) bool {
	firstDay, err := time.Parse(time.DateOnly, of.StartDate)
	if err != nil {
		return got.Equal(wanted)
	}
	return got.Format(time.DateOnly) == firstDay.Add(wanted.Sub(of.Start)).Round(24*time.Hour).Format(time.DateOnly)
}

// checkWithoutGaps finds a lost or doubled occurrence where the parts of a weekly series meet.
func checkWithoutGaps(t testing.TB, instances []instance, until time.Time) {
	t.Helper()
	const week, lastException = 7 * 24 * time.Hour, 60 // the series have no exceptions after that many weeks
	for i := lastException; i < len(instances); i++ {
		if before, at := instances[i-1].start, instances[i].start; at.Sub(before).Round(24*time.Hour) != week || (at.Sub(before)-week).Abs() > time.Hour {
			t.Errorf("%v follows %v", at, before)
		}
	}
	if last := instances[len(instances)-1].start; until.Sub(last) > week+time.Hour {
		t.Errorf("the endless series ends at %v", last)
	}
}

// checkQuiet wants no reminder to ring for the past.
func checkQuiet(t testing.TB, found *account) {
	t.Helper()
	// A reminder may have come due while the test ran.
	past := time.Now().Add(-time.Hour)
	for _, item := range found.entries {
		if !item.nextAlarm.IsZero() && item.nextAlarm.Before(past) {
			t.Errorf("%q still has its reminder of %v", item.invites[0].get("name"), item.nextAlarm)
		}
	}
}
