package calendar

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
	tz "e4l2zimbra/mapi/timezone/timezonetest"
)

var allDay = mapi.Props{pid.AppointmentSubType: true}

func everyDay(start string, count int) rt.Blob {
	return rt.Blob{Frequency: rt.Daily, Period: 1440, Start: utc(start), Count: count, StartMinute: 600, EndMinute: 660}
}

func TestPatternsKeepTheirDays(t *testing.T) {
	const weekend, weekdays = 0x41, 0x3E
	for name, test := range map[string]struct {
		blob rt.Blob
		want string
	}{
		"last Monday":      {rt.Blob{Type: rt.MonthNth, Days: 2, Nth: 5}, "2024-01-29 2024-02-26 2024-03-25 2024-04-29"},
		"last weekday":     {rt.Blob{Type: rt.MonthNth, Days: weekdays, Nth: 5}, "2024-02-29 2024-03-29 2024-04-30"},
		"2nd weekend day":  {rt.Blob{Type: rt.MonthNth, Days: weekend, Nth: 2}, "2024-08-04 2024-09-07 2024-10-06"},
		"the 31st":         {rt.Blob{Type: rt.Month, Days: 31}, "2024-01-31 2024-02-29 2024-03-31 2024-04-30"},
		"the 30th":         {rt.Blob{Type: rt.Month, Days: 30}, "2023-01-30 2023-02-28 2023-03-30"},
		"the 29th":         {rt.Blob{Type: rt.Month, Days: 29}, "2023-02-28 2023-03-29"},
		"month end":        {rt.Blob{Type: rt.MonthEnd, Days: 30}, "2023-04-30 2023-05-31"},
		"leap birthday":    {rt.Blob{Frequency: rt.Yearly, Type: rt.Month, Period: 12, Days: 29}, "2023-02-28 2024-02-29 2025-02-28"},
		"every other year": {rt.Blob{Frequency: rt.Yearly, Type: rt.MonthNth, Period: 24, Days: 16, Nth: 4}, "2023-11-23 2025-11-27"},
		"every weekday":    {rt.Blob{Frequency: rt.Daily, Type: rt.Week, Days: weekdays}, "2024-01-04 2024-01-05 2024-01-08"},
		"fortnight from Monday": {
			rt.Blob{Type: rt.Week, Period: 2, Days: weekend, WeekStart: time.Monday}, "2024-01-06 2024-01-07 2024-01-20 2024-01-21",
		},
		"fortnight from Sunday": {rt.Blob{Type: rt.Week, Period: 2, Days: weekend}, "2024-01-06 2024-01-14 2024-01-20 2024-01-28"},
	} {
		t.Run(name, func(t *testing.T) {
			want := strings.Fields(test.want)
			test.blob.Period, test.blob.Start, test.blob.Count, test.blob.EndMinute = max(test.blob.Period, 1), utc(want[0]), len(want), 1440
			inBerlin(t, itemOf(repeating(test.blob), allDay)).wantStarts(t, want...)
		})
	}
}

func TestSeriesKeepTheirWallClockTime(t *testing.T) {
	marches := rt.Blob{Frequency: rt.Yearly, Type: rt.Month, Period: 12, Days: 20, Start: utc("2005-03-20"), Count: 3, StartMinute: 600, EndMinute: 660}
	newYork := mapi.Props{
		pid.TimeZoneStruct: mapi.BlobOf(tz.NewYork2007.Struct()),
		pid.SeriesTimeZone: mapi.BlobOf(tz.Definition("Eastern Standard Time", tz.NewYork2006, tz.NewYork2007)),
	}
	acrossTheChange := []string{"2005-03-20 15:00", "2006-03-20 15:00", "2007-03-20 14:00"}

	t.Run("across summer time", func(t *testing.T) {
		inBerlin(t, itemOf(repeating(mondays("2024-03-25", 2)))).wantStarts(t, "2024-03-25 09:00", "2024-04-01 08:00")
	})
	t.Run("of an organizer elsewhere", func(t *testing.T) {
		inBerlin(t, itemOf(repeating(mondays("2024-03-04", 2)), newYork)).wantStarts(t, "2024-03-04 15:00", "2024-03-11 14:00")
	})
	t.Run("across a definition's rules", func(t *testing.T) {
		inBerlin(t, itemOf(repeating(marches), newYork)).wantStarts(t, acrossTheChange...)
	})
	t.Run("across the configured zone's rules", func(t *testing.T) {
		run(t, Appointment, itemOf(repeating(marches)), contextIn(t, "America/New_York")).wantStarts(t, acrossTheChange...)
	})
	t.Run("after an older Outlook changed the zone", func(t *testing.T) {
		item := itemOf(repeating(mondays("2024-03-04", 1)), newYork, mapi.Props{pid.TimeZoneStruct: mapi.BlobOf(tz.Tokyo.Struct())})
		inBerlin(t, item).wantStarts(t, "2024-03-04 01:00")
	})
	t.Run("made elsewhere with no zone", func(t *testing.T) {
		r := inBerlin(t, itemOf(repeating(mondays("2024-03-25", 2)), between("2024-03-25 10:00", "2024-03-25 11:00")))
		r.wantStarts(t, "2024-03-25 10:00", "2024-04-01 09:00")
		r.wantFindings(t, guessedZone)
	})
}

func TestUntilIsNeverMidnightInUTC(t *testing.T) {
	evenings := everyDay("2024-01-08", 0)
	evenings.StartMinute, evenings.EndMinute, evenings.End = 19*60, 20*60, utc("2024-01-09")
	r := run(t, Appointment, itemOf(repeating(evenings)), contextIn(t, "America/New_York"))
	wantValues(t, r.main(), "RRULE", "FREQ=DAILY;UNTIL=20240110T045959Z;INTERVAL=1")
}

func moved(original, start string) rt.Exception {
	return rt.Exception{Original: utc(original), Start: utc(start), End: utc(start).Add(time.Hour)}
}

func messageOf(originalUTC string, props mapi.Props, files ...mapi.Attachment) mapi.Attachment {
	props[pid.ExceptionReplaceTimeUTC] = utc(originalUTC)
	return mapi.Attachment{Props: mapi.Props{pid.AttachmentFlags: int64(attachmentIsException)}, Embedded: &mapi.Item{Props: props, Attachments: files}}
}

func TestOccurrencesMovedIntoEachOthersSlots(t *testing.T) {
	blob := mondays("2024-01-01", 4)
	blob.Exceptions = []rt.Exception{
		moved("2024-01-08 10:00", "2024-01-15 10:00"), moved("2024-01-15 10:00", "2024-01-08 10:00"), moved("2024-01-22 10:00", "2024-01-15 10:00"),
	}
	blob.Exceptions[2].Subject, blob.Exceptions[2].Busy = "Last", new(0)
	item := meetingOf("bob@example.org", stateMeeting|stateReceived, 3, guest("ann@example.org", 1, 0))
	item.Props = itemOf(item.Props, repeating(blob), between("2024-01-01 09:00", "2024-01-01 10:00"), mapi.Props{pid.Body: "series", pid.Sensitivity: int64(2)}).Props
	item.Attachments = []mapi.Attachment{
		messageOf("2024-01-15 09:00", mapi.Props{pid.Body: "third", pid.Sensitivity: int64(0), pid.ResponseStatus: int64(4)}, fileOf("own.txt", "own")),
		fileOf("series.txt", "series"),
		messageOf("2024-01-08 09:00", mapi.Props{pid.Body: "second"}),
		messageOf("2024-01-01 09:00", mapi.Props{pid.Body: "stale"}),
	}
	r := inBerlin(t, item)
	r.wantStarts(t, "2024-01-01 09:00", "2024-01-08 09:00", "2024-01-15 09:00", "2024-01-15 09:00")
	r.wantFindings(t, staleException, coincidingOccurrences)
	for i, want := range []struct{ subject, body, file, transparency string }{
		{"Review", "series", "series.txt", "OPAQUE"}, {"Review", "third", "own.txt", "OPAQUE"},
		{"Review", "second", "series.txt", "OPAQUE"}, {"Last", "series", "series.txt", "TRANSPARENT"},
	} {
		got := r.instances(t)[i].Component
		wantValues(t, got, "SUMMARY", want.subject, "DESCRIPTION", want.body, "TRANSP", want.transparency,
			"CLASS", "PRIVATE", "ORGANIZER", "mailto:bob@example.org", StampProperty, "STAMP")
		wantFiles(t, got, want.file)
	}
	for _, invite := range r.parts[0].Exceptions {
		if declined := bytes.Contains(bytesOf(t, invite.MIME), []byte("own.txt")); invite.PartStat != map[bool]string{true: "DE", false: "AC"}[declined] {
			t.Errorf("the owner's answer is %s where declined is %v", invite.PartStat, declined)
		}
	}
}

func TestAnOccurrenceBecomesAllDay(t *testing.T) {
	blob := mondays("2024-01-01", 2)
	blob.Exceptions = []rt.Exception{{Original: utc("2024-01-08 10:00"), Start: utc("2024-01-09"), End: utc("2024-01-10"), AllDay: new(1)}}
	inBerlin(t, itemOf(repeating(blob))).wantStarts(t, "2024-01-01 09:00", "2024-01-09")
}

func TestLargeFilesAreNotRepeatedWithoutEnd(t *testing.T) {
	blob := mondays("2024-01-01", 2)
	blob.Exceptions = []rt.Exception{moved("2024-01-08 10:00", "2024-01-09 10:00")}
	item := itemOf(repeating(blob))
	item.Attachments = []mapi.Attachment{{Props: mapi.Props{pid.AttachData: mapi.NewBlob(strings.NewReader(""), 0, maxRepeatedBytes+1)}}}
	var found finding.List
	entry, err := Appointment(item, contextIn(t, "UTC"), &found)
	check(t, err)
	if part := entry.parts[0]; len(part.master.files) != 1 || len(part.exceptions[0].files) != 0 || !found.Has(filesOnSeriesOnly) {
		t.Errorf("files are %v and %v, with the findings %v", part.master.files, part.exceptions[0].files, found)
	}
}

func uidsOf(r result) (uids []string) {
	for _, part := range r.parts {
		uids = append(uids, part.UID)
	}
	return uids
}

func TestAFortnightAcrossSundayNeedsNoWeekStart(t *testing.T) {
	weekends := rt.Blob{Type: rt.Week, Period: 2, Days: 0x41, WeekStart: time.Monday, Start: utc("2024-01-06"), Count: 4}
	r := inBerlin(t, itemOf(repeating(weekends), allDay))
	if len(r.parts) != 2 {
		t.Fatalf("%d parts, want one for each day", len(r.parts))
	}
	wantValues(t, r.Components[0], "DTSTART", "20240107", "RRULE", "FREQ=WEEKLY;UNTIL=20240121;INTERVAL=2;BYDAY=SU")
	wantValues(t, r.Components[1], "DTSTART", "20240106", "RRULE", "FREQ=WEEKLY;UNTIL=20240120;INTERVAL=2;BYDAY=SA")
}

func TestADeletionDoesNotMoveTheUIDToAnotherPart(t *testing.T) {
	weekends := rt.Blob{Type: rt.Week, Period: 2, Days: 0x41, WeekStart: time.Monday, Start: utc("2006-01-14")}
	organizers := inBerlin(t, itemOf(repeating(weekends), allDay))
	wantValues(t, organizers.main(), "DTSTART", "20270102")
	weekends.Deleted = []time.Time{utc("2027-01-02")}
	attendees := inBerlin(t, itemOf(repeating(weekends), allDay))
	wantValues(t, attendees.main(), "DTSTART", "20270116")
	if !slices.Equal(uidsOf(attendees), uidsOf(organizers)) {
		t.Errorf("an attendee has %q, and the organizer %q", uidsOf(attendees), uidsOf(organizers))
	}
}

func TestOldSeriesStayAlive(t *testing.T) {
	blob := mondays("2006-01-02", 0)
	organizers := inBerlin(t, itemOf(repeating(blob)))
	wantValues(t, organizers.main(), "UID", "UID", "DTSTART", "20270104T100000", "RRULE", "FREQ=WEEKLY;INTERVAL=1;BYDAY=MO")
	organizers.wantFindings(t, splitSeries, endlessSeries)
	want := []string{"UID", "UID-from-19980404", "UID-from-20071103", "UID-from-20170603"}
	if !slices.Equal(uidsOf(organizers), want) {
		t.Errorf("UIDs are %q, want %q", uidsOf(organizers), want)
	}

	blob.Deleted = []time.Time{utc("2017-06-05"), utc("2027-01-04")}
	blob.Exceptions = []rt.Exception{moved("2026-12-28 10:00", "2027-01-05 10:00")}
	attendees := inBerlin(t, itemOf(repeating(blob)))
	wantValues(t, attendees.main(), "DTSTART", "20270111T100000")
	if !slices.Equal(uidsOf(attendees), want) {
		t.Errorf("an attendee's UIDs are %q, want %q", uidsOf(attendees), want)
	}
	for i, part := range attendees.parts {
		if changed := i == 3; part.Silent != (i == 1 || i == 2) || changed != (len(part.Exceptions) == 1) {
			t.Errorf("part %d is silent: %v, and has %d exceptions", i, part.Silent, len(part.Exceptions))
		}
	}
}

func TestOnlySeriesThatOutrunTheLimitAreSplit(t *testing.T) {
	birthday := rt.Blob{Frequency: rt.Yearly, Type: rt.Month, Period: 12, Days: 5, Start: utc("1970-05-05")}
	gap := everyDay("2027-01-02", 1500)
	for i := range 700 {
		gap.Deleted = append(gap.Deleted, utc("2027-01-02").AddDate(0, 0, 700+i))
	}
	for _, test := range []struct {
		blob  rt.Blob
		parts int
	}{
		{mondays("2020-01-06", 519), 1}, {mondays("2020-01-06", 520), 2}, {everyDay("2026-01-01", 729), 1}, {everyDay("2026-01-01", 730), 2},
		{mondays("2027-02-01", 0), 1}, {birthday, 1}, {everyDay("2027-01-02", 1500), 3}, {gap, 2},
	} {
		if r := inBerlin(t, itemOf(repeating(test.blob), allDay)); len(r.parts) != test.parts {
			t.Errorf("%d from %v give %d parts, want %d", test.blob.Count, test.blob.Start, len(r.parts), test.parts)
		}
	}
}

func TestAbsurdSeriesAreBounded(t *testing.T) {
	far := everyDay("2020-01-01", 0)
	far.End = utc("4000-01-01")
	for _, blob := range []rt.Blob{everyDay("1601-01-02", 0), everyDay("1601-01-02", 1<<31-1), everyDay("1601-01-02", 1000000), far} {
		r := run(t, Appointment, itemOf(repeating(blob)), contextIn(t, "UTC"))
		wantValues(t, r.main(), "DTSTART", "20270102T100000")
		if len(r.parts) > 64 || !r.found.Has(clippedSeries) {
			t.Errorf("%d parts, with the findings %v", len(r.parts), r.found)
		}
	}
}

func TestPatternsThatCannotBeUsedDoNotCostTheItem(t *testing.T) {
	hebrew := rt.Blob{Frequency: rt.Yearly, Type: rt.Month, Calendar: 8, Period: 12, Days: 1, Start: utc("2024-06-03")}
	changed := mondays("2024-06-03", 2)
	changed.Exceptions = []rt.Exception{moved("2024-06-10 10:00", "2024-06-11 10:00")}
	whole, head := changed.Appointment(), len(changed.Task())
	for _, test := range []struct {
		raw  []byte
		rule finding.Rule
		want []string
	}{
		{hebrew.Appointment(), lunarRecurrence, []string{"2024-06-03 08:00"}},
		{whole[:20], damagedRecurrence, []string{"2024-06-03 08:00"}},
		{mondays("2024-06-03", 2).Task(), damagedRecurrence, []string{"2024-06-03 08:00", "2024-06-10 08:00"}},
		{whole[:head+18+14+10], damagedRecurrence, []string{"2024-06-03 08:00", "2024-06-11 08:00"}},
	} {
		r := inBerlin(t, itemOf(review, mapi.Props{pid.AppointmentRecur: mapi.BlobOf(test.raw)}))
		r.wantStarts(t, test.want...)
		r.wantFindings(t, test.rule)
		if files := r.main().Content.Files; len(files) != 1 || !bytes.Equal(files[0].Data, test.raw) {
			t.Errorf("files are %v, want the raw pattern", files)
		}
	}
	r := inBerlin(t, itemOf(review, mapi.Props{pid.Recurring: true, pid.RecurrencePattern: "every Monday"}))
	wantValues(t, r.main(), "DESCRIPTION", "Repeated in Outlook: every Monday")
	r.wantFindings(t, damagedRecurrence)
}

func TestASeriesWithNoOccurrenceLeftIsKept(t *testing.T) {
	blob := mondays("2024-06-03", 1)
	blob.Deleted = []time.Time{blob.Start}
	r := inBerlin(t, itemOf(review, repeating(blob)))
	wantValues(t, r.main(), "RRULE", "", "EXDATE", "", "TRANSP", "TRANSPARENT")
	r.wantFindings(t, emptySeries)
}

func FuzzSeries(f *testing.F) {
	changed := mondays("2006-01-02", 0)
	changed.Exceptions = []rt.Exception{moved("2024-06-10 10:00", "2024-06-11 10:00")}
	definition := tz.Definition("Eastern Standard Time", tz.NewYork2006, tz.NewYork2007)
	f.Add(changed.Appointment(), definition, false)
	f.Add(rt.Blob{Frequency: rt.Yearly, Type: rt.MonthNth, Period: 12, Days: 0x3E, Nth: 5, Start: utc("2024-05-31"), Count: 5}.Appointment(), definition, true)
	ctx := contextIn(f, "Europe/Berlin")
	f.Fuzz(func(t *testing.T, pattern, zone []byte, isAllDay bool) {
		item := itemOf(review, mapi.Props{
			pid.AppointmentRecur: mapi.BlobOf(pattern), pid.TaskRecurrence: mapi.BlobOf(pattern),
			pid.SeriesTimeZone: mapi.BlobOf(zone), pid.AppointmentSubType: isAllDay,
		})
		run(t, Task, item, ctx)
		r := run(t, Appointment, item, ctx)
		uids := uidsOf(r)
		slices.Sort(uids)
		if len(slices.Compact(uids)) != len(r.parts) || r.parts[0].UID != "UID" {
			t.Errorf("UIDs are %q", uidsOf(r))
		}
	})
}

func BenchmarkAppointment(b *testing.B) {
	ctx := contextIn(b, "Europe/Berlin")
	for name, item := range map[string]*mapi.Item{
		"single":            itemOf(review, madeIn(tz.Berlin), mapi.Props{pid.Body: strings.Repeat("An agenda.\n", 50)}),
		"weekly since 2006": itemOf(repeating(mondays("2006-01-02", 0)), madeIn(tz.Berlin)),
		"daily since 2006":  itemOf(repeating(everyDay("2006-01-02", 0))),
		"daily since 1601":  itemOf(repeating(everyDay("1601-01-02", 1000000))),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				entry, err := Appointment(item, ctx, new(finding.List))
				check(b, err)
				for _, part := range entry.Parts(entry.OwnUID, "stamp") {
					check(b, part.Default.MIME.Write(io.Discard))
				}
			}
		})
	}
}
