package calendar

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
)

func TestSamples(t *testing.T) {
	mapitest.Each(t, func(t *testing.T, item *mapi.Item, want mapitest.Want) {
		mapItem := map[string]mapFunc{"appointment": Appointment, "task": Task}[want.Kind]
		for _, place := range []string{"Europe/Berlin", "America/Los_Angeles", "Pacific/Auckland"} {
			r := run(t, mapItem, item, contextIn(t, place))
			mapitest.CheckInvites(t, r.messages, want)
			ics, files := r.export(t)
			mapitest.CheckICS(t, ics, files, want)
			for _, found := range r.found {
				if found.Severity != finding.Info && found.Code != address.Unresolved.Code {
					t.Errorf("a sound item has the finding %v", found)
				}
			}
			if again := run(t, mapItem, item, contextIn(t, place)); !slices.EqualFunc(r.messages, again.messages, bytes.Equal) {
				t.Error("the same item gave other bytes")
			}
		}
	}, "appointment", "task")
}

func TestTheCheckNoticesFaults(t *testing.T) {
	blob := mondays("2024-01-01", 3)
	blob.Deleted = []time.Time{utc("2024-01-08")}
	r := inBerlin(t, itemOf(repeating(blob)))
	first := mapitest.Occurrence{Start: utc("2024-01-01 09:00"), End: utc("2024-01-01 10:00")}
	series := func(want mapitest.Want) mapitest.Want {
		want.Start, want.Occurrences = first.Start, append(want.Occurrences, first)
		return want
	}
	if faults := mapitest.CalendarFaults(r.Calendar, series(mapitest.Want{OccurrenceCount: 2, Deleted: []time.Time{utc("2024-01-08 09:00")}})); faults != nil {
		t.Errorf("a true want has the faults %q", faults)
	}
	for _, wrong := range []mapitest.Want{
		{Subject: "Other"}, {Start: utc("2024-01-01 10:00")}, {AllDay: new(true)}, {Busy: "free"}, {ReminderMinutes: new(5)},
		{BodyPhrases: []string{"agenda"}}, {Attachments: []mapitest.Attachment{{Name: "a"}}}, {Required: []mapitest.Person{{Email: "bob@example.org"}}},
		{TimeZone: "Tokyo Standard Time"}, {Kind: "task"},
		series(mapitest.Want{OccurrenceCount: 3}), series(mapitest.Want{Endless: true}),
		series(mapitest.Want{Occurrences: []mapitest.Occurrence{first}}),
		series(mapitest.Want{Deleted: []time.Time{first.Start}}),
		series(mapitest.Want{Exceptions: []mapitest.Want{{OriginalStart: first.Start}}}),
	} {
		if mapitest.CalendarFaults(r.Calendar, wrong) == nil {
			t.Errorf("no fault for %+v", wrong)
		}
	}
}

func TestFieldsNameEachPropertyOnce(t *testing.T) {
	for _, fields := range []model.Fields{AppointmentFields, TaskFields} {
		seen := map[pid.ID]bool{}
		for _, field := range fields {
			if seen[field.Property] {
				t.Errorf("%s has two rows", field.Property)
			}
			seen[field.Property] = true
		}
	}
}
