package acceptance_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testrig"
)

// checkEntry checks all parts of an appointment or a task.
func checkEntry(t testing.TB, rig *testrig.Rig, parts []zimbrasim.CalendarItem, want mapitest.Want) {
	calendar := &mapitest.Calendar{}
	for _, part := range parts {
		checkPlace(t, part.Item, want)
		calendar.Components = append(calendar.Components, componentsOf(t, rig, part)...)
	}
	for _, fault := range mapitest.CalendarFaults(calendar, want) {
		t.Error(fault)
	}
	if want.Kind == "appointment" {
		checkShown(t, parts, want)
	}
}

// componentsOf reads an item as Zimbra writes it, and adds the bodies and files that Zimbra holds.
func componentsOf(t testing.TB, rig *testrig.Rig, item zimbrasim.CalendarItem) []*mapitest.CalendarComponent {
	address := testrig.Address(owner)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("%s/home/%s/?id=%d&fmt=ics", rig.TargetURL, address, item.ID), nil)
	must(t, err)
	request.SetBasicAuth(address, zimbrasim.DefaultPassword)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	must(t, err)
	calendar, err := mapitest.ParseICS(raw, nil)
	must(t, err)

	invites := append([]zimbrasim.Invite{item.Invite}, item.Exceptions...)
	for _, component := range calendar.Components {
		original, err := component.Time("RECURRENCE-ID")
		must(t, err)
		invite := only(t, slices.DeleteFunc(slices.Clone(invites), func(i zimbrasim.Invite) bool { return !i.RecurrenceID.Equal(original) }))
		component.Content = &mapitest.Mail{Text: invite.Description, HTML: invite.HTML}
		for _, file := range invite.Attachments {
			component.Content.Files = append(component.Content.Files, fileOf(file))
		}
	}
	return calendar.Components
}

// shown gives what Zimbra's own expansion puts into the calendar, by start.
func shown(parts []zimbrasim.CalendarItem, from, to time.Time) (instances []zimbrasim.Instance) {
	for _, part := range parts {
		instances = append(instances, part.Instances(from, to)...)
	}
	slices.SortStableFunc(instances, func(a, b zimbrasim.Instance) int { return a.Start.Compare(b.Start) })
	return instances
}

func checkShown(t testing.TB, parts []zimbrasim.CalendarItem, want mapitest.Want) {
	nextYear := time.Now().AddDate(1, 0, 0)
	got, wanted := shown(parts, want.Start.AddDate(-1, 0, 0), nextYear), want.Occurrences
	if wanted == nil {
		wanted, want.OccurrenceCount = []mapitest.Occurrence{{Start: want.Start, End: want.End}}, 1
	}
	if len(got) < len(wanted) || !want.Endless && len(got) != want.OccurrenceCount {
		t.Fatalf("%d occurrences show, want %d", len(got), max(len(wanted), want.OccurrenceCount))
	}
	for i, occurrence := range wanted {
		if !isAt(got[i].Start, occurrence.Start, want) || !isAt(got[i].End, occurrence.End, want) {
			t.Errorf("occurrence %d shows from %v to %v, want %v", i+1, got[i].Start, got[i].End, occurrence)
		}
	}
	for _, exception := range want.Exceptions {
		if !slices.ContainsFunc(got, func(in zimbrasim.Instance) bool {
			return in.Exception && isAt(in.Start, exception.Start, want) && (exception.Subject == "" || in.Name == exception.Subject)
		}) {
			t.Errorf("the changed occurrence of %v does not show", exception.OriginalStart)
		}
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
func checkWithoutGaps(t testing.TB, instances []zimbrasim.Instance, until time.Time) {
	t.Helper()
	const week, settled = 7 * 24 * time.Hour, 60 // the series have no exceptions after that many weeks
	for i := settled; i < len(instances); i++ {
		if before, at := instances[i-1].Start, instances[i].Start; at.Sub(before).Round(24*time.Hour) != week || at.Hour() != before.Hour() {
			t.Errorf("%v follows %v", at, before)
		}
	}
	if last := instances[len(instances)-1].Start; until.Sub(last) > week+time.Hour {
		t.Errorf("the endless series ends at %v", last)
	}
}

func checkQuiet(t testing.TB, mailbox zimbrasim.Snapshot) {
	t.Helper()
	if mailbox.MailsSent != 0 {
		t.Errorf("%d mails were sent", mailbox.MailsSent)
	}
	// A reminder may have come due while the test ran.
	past := time.Now().Add(-time.Hour)
	for _, item := range mailbox.CalendarItems {
		if !item.NextAlarm.IsZero() && item.NextAlarm.Before(past) {
			t.Errorf("%q still has its reminder of %v", item.Name, item.NextAlarm)
		}
	}
}

func TestDemoCompany(t *testing.T) {
	stores, _ := company.Demo(1)
	rig := testrig.Of(t, stores...)
	rig.Migrate()
	for _, store := range stores {
		checkQuiet(t, rig.Zimbra.Mailbox(testrig.Address(store.Name)).Snapshot())
	}

	parts := slices.DeleteFunc(rig.Zimbra.Mailbox(company.Anna.Address).Snapshot().CalendarItems,
		func(item zimbrasim.CalendarItem) bool { return item.Name != "Montagsrunde" })
	january := func(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }
	want := []string{"04 09:30", "11 09:30", "18 09:30", "25 09:30"} // both years begin on a Friday
	for _, year := range []int{2010, 2027} {
		var got []string
		for _, instance := range shown(parts, january(year), january(year).AddDate(0, 1, 0)) {
			got = append(got, instance.Start.Format("02 15:04"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("in January %d the weekly series of 2006 shows at %q, want %q", year, got, want)
		}
	}
	nextYear := time.Now().AddDate(1, 0, 0)
	checkWithoutGaps(t, shown(parts, january(2006), nextYear), nextYear)
}
