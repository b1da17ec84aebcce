package recurrence_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
)

func january(day, hour int) time.Time { return time.Date(2024, 1, day, hour, 0, 0, 0, time.UTC) }

func changedSeries(version int) rt.Blob {
	return rt.Blob{
		Frequency: rt.Weekly, Type: rt.Week, Period: 1, Days: 2, Start: january(1, 0), Count: 4,
		Version: version, StartMinute: 600, EndMinute: 660, Deleted: []time.Time{january(22, 0)},
		Exceptions: []rt.Exception{
			{Original: january(8, 10), Start: january(9, 12), End: january(9, 13), Busy: new(3)},
			{Original: january(15, 10), Start: january(15, 10), End: january(15, 11), Subject: "\xc4\xe0?", WideSubject: "Да😀", Location: "Hall"},
		},
	}
}

func TestExceptionsOfEveryOutlook(t *testing.T) {
	for version, subject := range map[int]string{rt.Outlook2000: "Да?", rt.Outlook2003: "Да😀", rt.Outlook2007: "Да😀"} {
		series, err := recurrence.ParseSeries(changedSeries(version).Appointment(), 1251)
		if err != nil || len(series.Exceptions) != 2 {
			t.Fatalf("version %#x gives %+v, %v", version, series, err)
		}
		first, second := series.Exceptions[0], series.Exceptions[1]
		if first.Original.String() != "2024-01-08" || !first.Start.Equal(january(9, 12)) || first.Changes.Int(pid.BusyStatus) != 3 {
			t.Errorf("version %#x: the first exception is %+v", version, first)
		}
		if second.Changes.Text(pid.Subject) != subject || second.Changes.Text(pid.Location) != "Hall" {
			t.Errorf("version %#x: the second exception is %+v", version, second)
		}
		if !slices.Equal(series.Deleted, []recurrence.Date{recurrence.DateOf(january(22, 0))}) || series.StartTime != 10*time.Hour {
			t.Errorf("version %#x: the series is %+v", version, series)
		}
	}
}

func TestATruncatedSeriesKeepsWhatCameBefore(t *testing.T) {
	blob := changedSeries(rt.Outlook2000)
	raw, head := blob.Appointment(), len(blob.Task())
	for size := range len(raw) - 4 {
		series, err := recurrence.ParseSeries(raw[:size], 1252)
		if err == nil || (series != nil) != (size >= head) {
			t.Fatalf("%d bytes give %+v, %v", size, series, err)
		}
	}
}

func TestImpossiblePatternsAreRefused(t *testing.T) {
	for name, blob := range map[string]rt.Blob{
		"no period":         {Type: rt.Week, Days: 1},
		"part of a day":     {Type: rt.Day, Period: 60},
		"no weekday":        {Type: rt.Week, Period: 1},
		"day 32":            {Type: rt.Month, Period: 1, Days: 32},
		"sixth Monday":      {Type: rt.MonthNth, Period: 1, Days: 2, Nth: 6},
		"unknown type":      {Type: 7, Period: 1},
		"ends before start": {Type: rt.Day, Period: 1440, End: january(1, 0)},
	} {
		blob.Start = january(8, 0)
		if pattern, err := recurrence.ParseTask(blob.Task()); err == nil {
			t.Errorf("%s gives %+v", name, pattern)
		}
	}
}

func TestOnlyOtherMonthsMakeACalendarLunar(t *testing.T) {
	for _, test := range []struct {
		patternType, calendar int
		lunar                 bool
	}{{rt.Month, 3, false}, {rt.Month, 7, false}, {rt.Week, 8, false}, {rt.Month, 8, true}, {rt.MonthEnd, 15, true}, {0xA, 0, true}} {
		blob := rt.Blob{Type: test.patternType, Calendar: test.calendar, Period: 1, Days: 2, Start: january(2, 0)}
		if _, err := recurrence.ParseTask(blob.Task()); errors.Is(err, recurrence.ErrLunar) != test.lunar {
			t.Errorf("%+v gives %v", test, err)
		}
	}
}

func TestPatternsInWords(t *testing.T) {
	for want, blob := range map[string]rt.Blob{
		"every 3 days, until 2024-01-04":                       {Period: 3 * 1440, Count: 2},
		"every 2 weeks on Monday, Friday":                      {Type: rt.Week, Period: 2, Days: 0x22},
		"every month on day 1":                                 {Type: rt.Month, Period: 1, Days: 1},
		"every year on the last Sunday or Saturday of January": {Frequency: rt.Yearly, Type: rt.MonthNth, Period: 12, Days: 0x41, Nth: 5},
	} {
		blob.Start = january(1, 0)
		if got, err := recurrence.ParseTask(blob.Task()); err != nil || got.String() != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func FuzzParseSeries(f *testing.F) {
	f.Add(changedSeries(rt.Outlook2007).Appointment())
	f.Add(rt.Blob{Frequency: rt.Yearly, Type: rt.MonthNth, Period: 12, Days: 0x41, Nth: 5, Start: january(1, 0)}.Appointment())
	f.Fuzz(func(t *testing.T, raw []byte) {
		series, err := recurrence.ParseSeries(raw, 1252)
		if series == nil {
			if err == nil {
				t.Fatal("neither a series nor an error")
			}
			return
		}
		if !series.Includes(series.Start) {
			t.Fatalf("%+v does not start on an occurrence", series.Pattern)
		}
		if next, ok := series.Next(series.Start + 1); ok && (next <= series.Start || next > series.Until) {
			t.Fatalf("%+v goes on with %v", series.Pattern, next)
		}
	})
}
